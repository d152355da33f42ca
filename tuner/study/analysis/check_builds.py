"""The time that `tuner check` expects a study to spend on builds."""

import math
from collections.abc import Sequence

from tuner.core.params import Param
from tuner.external.bots.commands import Command
from tuner.external.bots.one_build.planning import OneBuild
from tuner.study.config.setup import Setup
from tuner.study.runs.budget import CONFIRM_SHARE

USUAL_CANDIDATES = 1000
"""About how many candidates the default sampler tries in a long search."""


def search_seconds(setup: Setup, searched: OneBuild, space: Sequence[Param], budget: int) -> float:
    """The time that one core would spend on building a search's candidates."""
    bot = searched.player.bot
    if not isinstance(bot, Command):
        return 0.0
    built = [param for param in space if bot.needs_build([param.name])]
    if not built:
        return 0.0
    distinct = math.prod(map(_count_values, built))
    search_games = max(0, budget - (setup.search.confirm or CONFIRM_SHARE * budget))
    return min(distinct, search_games, USUAL_CANDIDATES) * bot.build_seconds(searched.player)


def fixed_seconds(setup: Setup, searched: OneBuild) -> float:
    """After one build for the search, the recommended values still need a true one."""
    bot = setup.bot.bot
    if not (isinstance(bot, Command) and searched.read_at_start):
        return 0.0
    return bot.build_seconds(setup.bot)


def _count_values(param: Param) -> float:
    step = param.step or (1 if param.kind == "int" else 0)
    return len(param.choices) or ((param.high - param.low) // step + 1 if step else math.inf)
