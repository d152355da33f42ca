"""Which build of the bot a study's search plays, and whether it plays as the true builds do."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tuner.core.params import Value
from tuner.core.players import Bot, Player
from tuner.core.wording import counted
from tuner.engine.runner import Runner
from tuner.external.bots.commands import Command
from tuner.external.bots.one_build.planning import one_build
from tuner.search.interface import Search
from tuner.search.samplers import make_search
from tuner.study.runs import controls
from tuner.study.runs.logged_play import LoggedPlay
from tuner.study.tuning.spec import StudySpec

log = logging.getLogger(__name__)

TOPIC = "builds"
"""The note of what was decided before the first round, on which the search's course depends."""
BLOCKS = 2
TRIALS = 3
"""A difference counts once it has shown so many times in a row, each time in BLOCKS blocks."""
MUCH_SLOWER = 1.5
LEAST_SECONDS = 0.1
"""The least difference in time that is not put down to the machine."""
REMEDY = "Set build_once = false under [bot] to search with true builds."


class _Trial(NamedTuple):
    results: tuple[object, ...]
    fails: bool
    seconds: float


class SearchBuild(NamedTuple):
    """The study as its search plays it."""

    spec: StudySpec
    """With the one build in the tuned bot's place, if there is one."""
    is_costly: bool
    """Whether tuned values still need a build each."""

    def new_search(self) -> Search:
        problem = replace(self.spec.problem, costly_candidates=self.is_costly)
        return make_search(self.spec.sampler, problem)


def search_build(spec: StudySpec, logged_play: LoggedPlay) -> SearchBuild:
    """Choose the build that a search plays. It is built and tried here."""
    true, run, searched = spec.setup.bot, logged_play.log.run, spec
    tuned = [param.name for param in spec.space]
    if not needs_builds(true, tuned):
        return SearchBuild(spec, False)
    note = next(iter(run.notes(TOPIC)), None)
    if note is None or note["once"]:
        chosen = one_build(true, [*tuned, *spec.inherited])
        if chosen.compiled_in:
            log.warning(chosen.notice())
        searched = _with_bot(spec, chosen.player.bot) if chosen.read_at_start else spec
    if note is None:
        if compare_builds(spec, searched, logged_play.runner, None):
            searched = spec
        is_new = not logged_play.log.entries()  # A search of format 1 goes on as it began.
        is_costly = is_new and needs_builds(searched.setup.bot, tuned)
        note = {"once": searched is not spec, "costly": is_costly}
        with run.database.transaction():
            run.add_note(TOPIC, 0, note)
    return SearchBuild(searched, note["costly"])


def needs_builds(player: Player, names: Sequence[str]) -> bool:
    return isinstance(player.bot, Command) and player.bot.needs_build(names)


def _with_bot(spec: StudySpec, bot: Bot) -> StudySpec:
    """The defaults play the same build as the probes, so that neither is faster."""

    def swapped(player: Player) -> Player:
        return replace(player, bot=bot) if player.bot is spec.setup.bot.bot else player

    setup = replace(spec.setup, bot=swapped(spec.setup.bot))
    field = replace(spec.field, players=tuple(map(swapped, spec.opponents)))
    return replace(spec, setup=setup, field=field)


def compare_builds(
    spec: StudySpec, searched: StudySpec, runner: Runner, recommended: dict[str, Value] | None
) -> bool:
    """Play the same seeds with true builds and with the searched one, and warn if they differ.

    Without `recommended`, the defaults play. Returns whether only the one build fails.
    """
    if searched is spec:
        return False
    true: list[_Trial] = []
    once: list[_Trial] = []
    for _ in range(TRIALS):
        true.append(_trial(runner, spec, recommended))
        once.append(_trial(runner, searched, recommended))
        pairs = list(zip(true, once, strict=True))
        fails = all(b.fails and not a.fails for a, b in pairs)
        repeats = len({(a.results, b.results) for a, b in pairs}) == 1
        differs = repeats and true[0].results != once[0].results
        is_slower = all(_is_much_slower(b, a) for a, b in pairs)
        is_faster = all(_is_much_slower(a, b) for a, b in pairs)
        if not (fails or differs or is_slower or is_faster):
            return False
    head = f"With the {'default' if recommended is None else 'recommended'} values, the one build"
    if fails and recommended is None:
        log.warning(f"{head} fails where a true build plays, so each candidate is built instead.")
    elif fails or differs:
        log.warning(
            f"{head} of the search plays differently from a true build, on the same "
            f"{counted(BLOCKS, 'seed')}. The verdict is on true builds. {REMEDY}"
        )
    else:
        ratio = min(own.seconds for own in once) / min(own.seconds for own in true)
        log.warning(
            f"{head} of the search takes {ratio:.1f} times as long for a game as a true build. "
            f"That can mislead the search if the bot plays against a clock. {REMEDY}"
        )
    return fails


def _trial(runner: Runner, spec: StudySpec, values: dict[str, Value] | None) -> _Trial:
    first = spec.defaults if values is None else spec.candidate(values, "recommended")
    started = time.perf_counter()
    blocks = controls.play(runner, first, [spec.defaults], BLOCKS)
    seconds = time.perf_counter() - started
    results = sorted((block.number, controls.ranks_and_scores(block)) for block in blocks)
    fails = all(result.failures for block in blocks for result in block.results)
    return _Trial(tuple(results), fails, seconds)


def _is_much_slower(one: _Trial, other: _Trial) -> bool:
    return one.seconds > max(MUCH_SLOWER * other.seconds, other.seconds + LEAST_SECONDS)
