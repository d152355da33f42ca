"""When the referee fails, control games tell whether a candidate's values are the cause."""

import math
from collections.abc import Sequence

from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.engine.drops import DROP_STREAK
from tuner.engine.runner import Runner
from tuner.store.log import LoggedContest
from tuner.study.runs.controls import dropped_blocks

MAX_UNEXPLAINED_STREAKS = 3
"""So many streaks that nobody is to blame for are dropped, before their contest is given up."""
SUSPECT_SHARE = 0.03
"""Below this share of dropped blocks, control games cost more than they could tell."""
EXPECTED_DROPS = 6
TELLING_DROPS = 3

WITHDRAWN = (
    "The referee keeps failing or hanging with the best values found, and not with the defaults. "
    "Those values are withdrawn, and the defaults are recommended."
)
DEFAULTS_FAIL = (
    "The dropped games gather on the defaults, so the games that remain are no fair sample."
)


def fails_always(runner: Runner, player: Player, opponents: Sequence[Player]) -> bool:
    """One good block clears a player. It takes a whole streak to rule out a few bad seeds."""
    return all(
        dropped_blocks(runner, player, opponents, count) == count for count in (1, DROP_STREAK)
    )


def failing_candidates(
    runner: Runner, players: Sequence[Player], defaults: Player, opponents: Sequence[Player]
) -> list[int]:
    """The places of a contest's candidates that fail without the other's help."""
    return [
        place
        for place, player in enumerate(players)
        if player not in (defaults, *opponents) and fails_always(runner, player, opponents)
    ]


def arm_causing_drops(
    runner: Runner,
    arms: Sequence[Player],
    opponents: Sequence[Player],
    entry: LoggedContest,
    tally: Tally,
) -> int | None:
    """The arm of a confirmation with which the referee drops blocks, if just one of them does."""
    if entry.blamed:
        return entry.blamed[0]
    share = tally.dropped / entry.blocks
    if share < SUSPECT_SHARE or arms[0].items == arms[1].items:
        return None
    blocks = math.ceil(EXPECTED_DROPS / share)
    drops = [dropped_blocks(runner, arm, opponents, blocks) for arm in arms]
    return drops.index(max(drops)) if max(drops) >= TELLING_DROPS and min(drops) == 0 else None
