"""Run the whole check, and report its findings and the study's likely time.

Faults that need no games are found earlier, in reading the file and preparing the game.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from tuner.core.players import Player
from tuner.core.wording import counted
from tuner.engine.worker_options import WorkerOptions, open_workers
from tuner.external.bots.one_build.planning import OneBuild, one_build
from tuner.external.process.tree import Interrupted
from tuner.study.analysis.check import builds
from tuner.study.analysis.check.clock import CheckClock
from tuner.study.analysis.check.games import CheckGames
from tuner.study.analysis.check.markers import MarkedValue, marked_values
from tuner.study.analysis.check.questions import Finding, Questions
from tuner.study.config.setup import Setup
from tuner.study.runs.stored_players import POOL, is_group
from tuner.study.tuning.field import required_pool
from tuner.study.tuning.stages import DEFAULT_GAMES

TIME_LIMIT = 180.0
"""The default, in seconds. It exceeds a game's default time-out, so that a hang is named."""


@dataclass(frozen=True)
class CheckReport:
    """The findings of a check, and how long the study would take."""

    ok: bool
    """No finding is a problem."""
    findings: tuple[Finding, ...]
    games: int
    """The study's budget."""
    games_per_second: float | None = None
    seconds: float | None = None
    """The estimate for the whole budget, builds included. None if games cannot be played."""
    build_seconds: float = 0.0
    """The part of that which goes into building candidates."""
    markers: tuple[MarkedValue, ...] = ()


def check_setup(
    setup: Setup,
    jobs: int | None = None,
    seconds: float = TIME_LIMIT,
    progress: Callable[[str], object] = lambda line: None,
) -> CheckReport:
    """Try the referee, the players, the seed and each parameter, and estimate the study's time.

    It ends within `seconds`, and names what it left untried. `progress` gets a line now and then.
    """
    space = setup.param_set.space((), setup.game.seats)
    others = _other_players(setup)
    budget = setup.search.games or DEFAULT_GAMES
    findings: list[Finding] = []
    rate, building, starting = None, 0.0, 0.0
    with CheckClock(setup.game, seconds, progress) as clock:
        try:
            with open_workers(setup.game, (setup.bot, *others), WorkerOptions(jobs)) as workers:
                searched = one_build(setup.bot, [param.name for param in space])
                one_core_building = builds.search_seconds(setup, searched, space, budget)
                games = CheckGames(setup.bot, workers, clock)
                check = Questions(games, searched.player, setup.param_set.constraints)
                findings.extend(check.try_defaults())
                if findings and _is_ok(findings):
                    rate, building = check.games_per_second(), one_core_building / workers.count
                    building += builds.fixed_seconds(setup, searched)
                    starting = builds.starting_seconds(setup, space, budget) / workers.count
                    findings.extend(_about_builds(searched))
                    findings.extend(check.try_the_rest(others, space))
        except Interrupted:
            if not clock.is_over:
                raise
            clock.cut_short = True
    if not findings:
        message = f"No game ended within {clock.limit}. Either a build or a game takes longer, or "
        findings.append(Finding("time", "problem", f"{message}it hangs. Give more with --time."))
    elif clock.cut_short:
        message = f"To end within {clock.limit}, the check played fewer games than it would. "
        findings.append(Finding("time", "warning", f"{message}Give more with --time."))
    total = rate and budget / rate + building + starting
    markers = marked_values(setup.bot, space)
    return CheckReport(_is_ok(findings), tuple(findings), budget, rate, total, building, markers)


def _is_ok(findings: Iterable[Finding]) -> bool:
    return all(finding.status != "problem" for finding in findings)


def _other_players(setup: Setup) -> list[Player]:
    """Return the named players and opponents, less `@NAME` and the ladder: the same bot."""
    registry, texts = setup.registry, setup.search.opponents
    named = [text for text in texts if not text.startswith("@") and not is_group(setup, text)]
    pool = required_pool(setup) if POOL in texts and is_group(setup, POOL) else ()
    players = [*registry.declared.values(), *map(registry.parse, named), *pool]
    return [player for player in dict.fromkeys(players) if player != setup.bot]


def _about_builds(searched: OneBuild) -> Iterator[Finding]:
    if searched.read_at_start:
        read = counted(len(searched.read_at_start), "marked value")
        yield Finding("builds", "ok", f"The search plays one build, which reads {read} at start.")
    if searched.compiled_in:
        yield Finding("builds", "warning", searched.notice())
