"""Find out, with control games, whether a candidate's values make the referee fail."""

import math
from collections.abc import Sequence

from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.engine.runner import Runner
from tuner.store.log import LoggedContest
from tuner.study.runs.controls import dropped_blocks, seconds_for

SUSPECT_SHARE = 0.03
"""The smallest share of a confirmation's blocks whose dropping is worth control games."""
EXPECTED_DROPS = 6
"""How many drops an arm's control games should hold, at the confirmation's rate."""
MIN_CULPRIT_DROPS = 3
"""How many control blocks an arm must drop, while the other drops none, to be the cause."""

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
    """Return the arm of a confirmation with which the referee drops blocks, if only one does.

    The control games that show it take no more than about `seconds`.
    """
    if entry.blamed:
        return entry.blamed[0]
    if not has_many_drops(tally) or arms[0].items == arms[1].items:
        return None
    blocks = math.ceil(EXPECTED_DROPS * entry.blocks / tally.dropped)
    games = blocks * len(entry.seatings) * (1 if opponents else 2)
    if (needed := seconds_for(runner, games)) > seconds:
        blocks = int(blocks * seconds / needed) if seconds > 0 else 0
    if blocks < MIN_CULPRIT_DROPS:
        return None
    drops = [dropped_blocks(runner, arm, opponents, blocks) for arm in arms]
    return drops.index(max(drops)) if max(drops) >= MIN_CULPRIT_DROPS and min(drops) == 0 else None
