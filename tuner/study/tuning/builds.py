"""Which build of the bot a study's search plays, and whether it plays as the true builds do."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tuner.core.game import KeepsBotsAlive
from tuner.core.params import Param, Value
from tuner.core.players import Bot, Player
from tuner.core.wording import counted
from tuner.engine.runner import Runner
from tuner.external.bots.build import BuildFailed
from tuner.external.bots.commands import Command
from tuner.external.bots.one_build.planning import one_build
from tuner.search.interface import Search
from tuner.search.samplers import make_search
from tuner.study.config.setup import Setup
from tuner.study.runs import controls
from tuner.study.runs.driver import Driver
from tuner.study.runs.study_records import BuildChoice
from tuner.study.tuning.spec import StudySpec

log = logging.getLogger(__name__)

BLOCKS = 2
TRIALS = 3
"""A difference counts once it has shown so many times in a row, each time in BLOCKS blocks."""
MUCH_SLOWER = 1.5
LEAST_SECONDS = 0.1
"""The least difference in time that is not put down to the machine."""
BLOCKS_PER_START = 5
"""The fewest blocks for which a search starts two engines.

Fewer sets of values teach less in as many games, so this pays only where games are short. Neither
rests on a measured speed, so that timing cannot change a result.
"""
REMEDY = "Set build_once = false under [bot] to search with true builds."


class _Trial(NamedTuple):
    results: tuple[object, ...]
    fails: bool
    seconds: float


class SearchBuild(NamedTuple):
    """A study's settings, with the bot replaced by the build that its search plays."""

    spec: StudySpec
    is_costly: bool
    """Whether tuned values still need a build each."""

    def new_search(self) -> Search:
        spec = self.spec
        least = least_blocks(spec.setup, spec.space)
        problem = replace(spec.problem, costly_candidates=self.is_costly, least_blocks=least)
        return make_search(spec.sampler, problem)


def cheapened(spec: StudySpec) -> StudySpec:
    """Return a study's settings with the game and the bot of [cheap], if it has that table."""
    if spec.cheap is None:
        return spec
    swapped = _with_bot(spec, spec.cheap.bot.bot)
    return replace(swapped, setup=replace(swapped.setup, game=spec.cheap.game))


def search_build(spec: StudySpec, driver: Driver) -> SearchBuild:
    """Choose the build that a search plays. It is built and tried here."""
    true, run, searched = spec.setup.bot, driver.run, spec
    tuned = [param.name for param in spec.space]
    if not needs_builds(true, tuned):
        return SearchBuild(spec, False)
    note = BuildChoice.last(run)
    if note is None or note.once:
        chosen = one_build(true, [*tuned, *spec.inherited])
        if chosen.compiled_in:
            log.warning(chosen.notice())
        searched = _with_bot(spec, chosen.player.bot) if chosen.read_at_start else spec
    if note is None:
        if _plays_otherwise_at_start(spec, searched, driver.runner):
            searched = spec
        note = BuildChoice(
            once=searched is not spec, costly=needs_builds(searched.setup.bot, tuned)
        )
        note.store(run, 0)
    return SearchBuild(searched, note.costly)


def needs_builds(player: Player, names: Sequence[str]) -> bool:
    return isinstance(player.bot, Command) and player.bot.needs_build(names)


def needs_starts(setup: Setup, space: Sequence[Param]) -> bool:
    """Return whether a living engine has to be started again for new values of these."""
    bot = setup.bot.bot
    if not (isinstance(setup.game, KeepsBotsAlive) and isinstance(bot, Command)):
        return False
    return any(param.name not in bot.option_params for param in space)


def least_blocks(setup: Setup, space: Sequence[Param]) -> int:
    """Return the fewest blocks that a search should give a pairing."""
    game = setup.game
    is_short = isinstance(game, KeepsBotsAlive) and game.has_short_games(setup.bot)
    return BLOCKS_PER_START if is_short and needs_starts(setup, space) else 1


def build_seconds(spec: StudySpec, values: dict[str, Value]) -> float:
    """Build a candidate unless it is built, and return how long that takes. 0 if none needs it."""
    player = spec.candidate(values, "recommended") if values else spec.defaults
    if not needs_builds(player, [*(param.name for param in spec.space), *spec.inherited]):
        return 0.0
    assert isinstance(player.bot, Command)
    try:
        return player.bot.build_seconds(player)
    except BuildFailed:  # Its games will fail, and say why.
        return 0.0


def _with_bot(spec: StudySpec, bot: Bot) -> StudySpec:
    """Put this bot in the tuned one's place, for the defaults too, so that neither is faster."""

    def swapped(player: Player) -> Player:
        return replace(player, bot=bot) if player.bot == spec.setup.bot.bot else player

    setup = replace(spec.setup, bot=swapped(spec.setup.bot))
    field = replace(spec.field, players=tuple(map(swapped, spec.opponents)))
    return replace(spec, setup=setup, field=field)


def _plays_otherwise_at_start(spec: StudySpec, searched: StudySpec, runner: Runner) -> bool:
    """Compare the two builds before the search, and say so if the one build has to go.

    A value that the one build reads too late is 0. That shows at the defaults, unless the default
    is 0 too. So such parameters are also tried at another value, which costs one more build.
    """
    bot = searched.setup.bot.bot
    if searched is spec or not isinstance(bot, Command):
        return False
    read = {param.name for param in bot.spec.read_at_start}
    moved = {p.name: _other_value(p) for p in spec.space if p.name in read and not p.default}
    for values in [{}, moved] if moved else [{}]:
        if difference := _compare(spec, searched, runner, values):
            log.warning(f"The one build {difference}, so each candidate is built instead.")
            return True
    return False


def _other_value(param: Param) -> Value:
    values = param.choices or map(param.coerce, (param.high, param.low))
    return next((value for value in values if value != param.default), param.default)


def compare_builds(
    spec: StudySpec, searched: StudySpec, driver: Driver, recommended: dict[str, Value]
) -> None:
    """Compare the two builds after the search. If they differ, later stages play true builds."""
    if searched is not spec and (
        difference := _compare(spec, searched, driver.runner, recommended)
    ):
        log.warning(
            f"With the recommended values, the one build of the search {difference}. The verdict "
            "is on true builds, and so is any further search in this study."
        )
        BuildChoice.all(driver.run)[0].changed(once=False).store(driver.run, 0)


def _compare(
    spec: StudySpec, searched: StudySpec, runner: Runner, values: dict[str, Value]
) -> str | None:
    """Play the same seeds with both builds, and return how their results differ, if they do.

    A large difference in speed alone gives a warning.
    """
    true: list[_Trial] = []
    once: list[_Trial] = []
    for _ in range(TRIALS):
        true.append(_trial(runner, spec, values))
        once.append(_trial(runner, searched, values))
        pairs = list(zip(true, once, strict=True))
        fails = all(b.fails and not a.fails for a, b in pairs)
        repeats = len({(a.results, b.results) for a, b in pairs}) == 1
        differs = repeats and true[0].results != once[0].results
        is_slower = all(_is_much_slower(b, a) for a, b in pairs)
        is_faster = all(_is_much_slower(a, b) for a, b in pairs)
        if not (fails or differs or is_slower or is_faster):
            return None
    if fails:
        return "fails where a true build plays"
    if differs:
        return f"plays differently from a true build on the same {counted(BLOCKS, 'seed')}"
    ratio = min(trial.seconds for trial in once) / min(trial.seconds for trial in true)
    log.warning(
        f"The one build of the search takes {ratio:.1f} times as long for a game as a true build. "
        f"That can mislead the search if the bot plays against a clock. {REMEDY}"
    )
    return None


def _trial(runner: Runner, spec: StudySpec, values: dict[str, Value]) -> _Trial:
    first = spec.candidate(values, "candidate") if values else spec.defaults
    started = time.perf_counter()
    blocks = controls.play(runner, first, [spec.defaults], BLOCKS)
    seconds = time.perf_counter() - started
    results = sorted((block.number, controls.ranks_and_scores(block)) for block in blocks)
    fails = all(result.failures for block in blocks for result in block.results)
    return _Trial(tuple(results), fails, seconds)


def _is_much_slower(one: _Trial, other: _Trial) -> bool:
    return one.seconds > max(MUCH_SLOWER * other.seconds, other.seconds + LEAST_SECONDS)
