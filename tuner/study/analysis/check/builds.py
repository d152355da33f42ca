"""The time that `tuner check` expects a study to spend on builds, and on starting engines."""

import math
from collections.abc import Sequence

from tuner.core.params import Param
from tuner.engine.seatings import duels
from tuner.external.bots.commands import Command
from tuner.external.bots.one_build.planning import OneBuild
from tuner.study.config.setup import Setup
from tuner.study.runs.budget import CONFIRM_SHARE
from tuner.study.tuning.builds import least_blocks, needs_starts


def search_seconds(setup: Setup, searched: OneBuild, space: Sequence[Param], budget: int) -> float:
    """Return the time that one core would spend on building a search's candidates."""
    bot = searched.player.bot
    if not isinstance(bot, Command):
        return 0.0
    built = [param for param in space if bot.needs_build([param.name])]
    if not built:
        return 0.0
    distinct = math.prod(map(_count_values, built))
    candidates = min(distinct, _most_candidates(setup, len(space), _search_games(setup, budget)))
    return candidates * bot.build_seconds(searched.player)


def starting_seconds(setup: Setup, space: Sequence[Param], budget: int) -> float:
    """Return the time that one core would spend on starting an engine for each candidate."""
    if not needs_starts(setup, space):
        return 0.0
    games = _search_games(setup, budget)
    most = _most_candidates(setup, len(space), games, is_costly=False)
    return min(most, games / least_blocks(setup, space)) * setup.game.start_seconds


def _search_games(setup: Setup, budget: int) -> float:
    return max(0, budget - (setup.search.confirm or CONFIRM_SHARE * budget))


def _most_candidates(setup: Setup, parameters: int, games: float, is_costly: bool = True) -> float:
    """Estimate how many sets of values the study's sampler tries in so many games."""
    from tuner.search.duel.settings import SETTINGS
    from tuner.search.rounds import trial_count

    games_per_block = len(duels([0], [1], setup.game.seats))
    blocks = int(games) // games_per_block
    if setup.search.sampler not in (None, "duel"):
        return trial_count(blocks, games_per_block, None)
    layout = SETTINGS.layout(parameters, is_costly)
    return 2 * min(blocks, layout.rounds * layout.pairings)


def fixed_seconds(setup: Setup, searched: OneBuild) -> float:
    """Return the time for the recommended values' true build, after a search on one build."""
    bot = setup.bot.bot
    if not (isinstance(bot, Command) and searched.read_at_start):
        return 0.0
    return bot.build_seconds(setup.bot)


def _count_values(param: Param) -> float:
    step = param.spacing
    return len(param.choices) or ((param.high - param.low) // step + 1 if step else math.inf)
