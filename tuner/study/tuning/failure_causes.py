"""Find out, with control games, whether a candidate's values make the referee fail."""

import math
from collections.abc import Sequence

from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.engine.runner import Runner
from tuner.store.log import LoggedContest
from tuner.study.runs.controls import MAX_CONTROL_BLOCKS, dropped_blocks, seconds_for

SUSPECT_SHARE = 0.03
"""The smallest share of a confirmation's blocks whose dropping is worth control games."""
EXPECTED_DROPS = 6
"""How many drops a batch of an arm's control games should hold, at the confirmation's rate."""
MIN_CULPRIT_DROPS = 3
"""How many control blocks an arm must drop, while the other drops none, to be the cause."""
DROPS_PER_STRAY = 6
"""How many more it must drop for each that the other drops, as any game may fail by accident."""
MAX_STRAYS = 4
"""If both arms drop more control blocks than this, the referee fails whoever plays."""

WITHDRAWN = (
    "The referee keeps failing or hanging with the best values found, and not with the defaults. "
    "Those values are withdrawn, and the defaults are recommended."
)
DEFAULTS_FAIL = (
    "The dropped games gather on the defaults, so the games that remain are no fair sample."
)


def has_many_drops(tally: Tally) -> bool:
    """Return whether the referee dropped enough of these blocks to ask for the cause."""
    return tally.dropped >= max(1, SUSPECT_SHARE * (tally.dropped + tally.blocks.total()))


def arm_causing_drops(
    runner: Runner,
    arms: Sequence[Player],
    opponents: Sequence[Player],
    entry: LoggedContest,
    tally: Tally,
    seconds: float,
) -> int | None:
    """Return the arm of a confirmation with which the referee drops blocks, if one stands out.

    The arms play batches of control games until that is clear, for no more than about `seconds`.
    """
    if entry.blamed:
        return entry.blamed[0]
    if not has_many_drops(tally) or arms[0].items == arms[1].items:
        return None
    batch = math.ceil(EXPECTED_DROPS * entry.blocks / tally.dropped)
    games_per_block = len(entry.seatings) * (1 if opponents else 2)
    drops = [0, 0]
    for start in range(0, MAX_CONTROL_BLOCKS, batch):
        blocks = min(batch, MAX_CONTROL_BLOCKS - start)
        if (needed := seconds_for(runner, blocks * games_per_block)) > seconds:
            blocks = int(blocks * seconds / needed) if seconds > 0 else 0
        if blocks < MIN_CULPRIT_DROPS:
            break
        seconds -= needed
        for at, arm in enumerate(arms):
            drops[at] += dropped_blocks(runner, arm, opponents, blocks, start)
        fewer, more = sorted(drops)
        if more >= MIN_CULPRIT_DROPS + DROPS_PER_STRAY * fewer:
            return drops.index(more)
        if not more or fewer > MAX_STRAYS:
            break
    return None
