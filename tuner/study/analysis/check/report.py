"""Run the whole check, and report its findings, the study's time and the gain it can show.

Faults that need no games are found earlier, in reading the file and preparing the game.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from tuner.core.game import Game
from tuner.core.players import Player
from tuner.core.wording import counted
from tuner.engine.seatings import duels
from tuner.engine.worker_options import WorkerOptions, open_workers
from tuner.external.bots.one_build.planning import OneBuild, one_build
from tuner.external.process.tree import Interrupted
from tuner.study.analysis.check import builds
from tuner.study.analysis.check.clock import CheckClock
from tuner.study.analysis.check.games import CheckGames
from tuner.study.analysis.check.markers import MarkedValue, marked_values
from tuner.study.analysis.check.questions import Finding, Questions
from tuner.study.analysis.check.variance import measure_variance
from tuner.study.config.cheap import cheap_setup
from tuner.study.config.setup import Setup
from tuner.study.runs.budget import CONFIRM_SHARE, LONGER_EVERY
from tuner.study.runs.context import Stopwatch
from tuner.study.runs.controls import FORECAST_SECONDS, forecast_rate
from tuner.study.runs.detectable import (
    detectable_gain,
    distinct_games,
    game_variance,
    too_many_parameters,
)
from tuner.study.runs.estimates import ALPHA
from tuner.study.runs.stored_players import POOL, SELF, is_group
from tuner.study.tuning.field import required_pool
from tuner.study.tuning.stages import DEFAULT_GAMES, has_longer

TIME_LIMIT = 180.0
"""The default, in seconds. It exceeds a game's default time-out, so that a hang is named."""
REAL_SHARE = 0.75
"""The most of that time that goes to the real game, if a cheap or longer one follows."""


@dataclass(frozen=True)
class CheckReport:
    """The findings of a check, and how long the study would take."""

    ok: bool
    """No finding is a problem."""
    findings: tuple[Finding, ...]
    games: int
    """The study's budget."""
    games_per_second: float | None
    cheap_games_per_second: float | None
    """The search's rate, if the study file has a [cheap] table."""
    longer_games_per_second: float | None
    """The rate of the confirmation's games at a longer limit, if it has any."""
    seconds: float | None
    """The estimate for the whole budget, builds included. None if games cannot be played."""
    build_seconds: float
    """The part of that which goes into building candidates."""
    verdict_games: int
    """The games on which the verdict would rest."""
    detectable: float | None
    """The smallest gain, in Elo, that those are likely to show. None if they are too few."""
    markers: tuple[MarkedValue, ...]


@dataclass
class _Tried:
    """What the check has learnt of one game and bot: the real ones, or those of [cheap]."""

    findings: list[Finding]
    variance: float
    """Of a game's score, between players of about equal strength."""
    rate: float | None = None
    building: float = 0.0
    starting: float = 0.0
    """The seconds that a search would spend on builds, and on starting engines."""


def check_setup(
    setup: Setup,
    jobs: int | None = None,
    seconds: float = TIME_LIMIT,
    progress: Callable[[str], object] = lambda line: None,
) -> CheckReport:
    """Try the referee, the players, the seed and each parameter, and say what the study can do.

    It ends within `seconds`, and names what it left untried. `progress` gets a line now and then.
    """
    space, cheap = setup.param_set.space((), setup.game.seats), cheap_setup(setup)
    others, stopwatch = _other_players(setup), Stopwatch()
    budget = setup.search.games or DEFAULT_GAMES
    share = REAL_SHARE if cheap or has_longer(setup) else 1
    real = searched = _try(setup, others, jobs, share * seconds, progress)
    findings = list(real.findings)
    if cheap and _is_ok(findings):
        searched = _try(cheap, others, jobs, seconds - stopwatch.total(), progress)
        findings += [
            replace(finding, message=f"With the keys of [cheap]: {finding.message}")
            for finding in searched.findings
            if finding not in real.findings
        ]
    if advice := too_many_parameters(len(space), budget):
        findings.append(Finding("parameters", "warning", advice))
    block = len(duels([0], [1], setup.game.seats))
    confirm = block * max(1, round((setup.search.confirm or CONFIRM_SHARE * budget) / block))
    longer = confirm // block // LONGER_EVERY * block if has_longer(setup) else 0
    total, longer_rate, judged = None, None, confirm - longer
    if real.rate and searched.rate:
        total = max(0, budget - confirm) / searched.rate + judged / real.rate
        total += searched.building + searched.starting
        if longer and (game := setup.game.longer()):
            with CheckClock(game, max(seconds - stopwatch.total(), 0), progress) as clock:
                longer_rate = _time_longer(game, setup.bot, longer, jobs, clock, findings)
            total += longer / min(longer_rate or real.rate, real.rate)
    has_opponents = any(text != SELF for text in setup.search.opponents)
    arms_block = block * (2 * len(setup.search.opponents) if has_opponents else 1)
    judged, tries = distinct_games(setup.game, judged, arms_block, budget)
    return CheckReport(
        ok=_is_ok(findings),
        findings=tuple(findings),
        games=budget,
        games_per_second=real.rate,
        cheap_games_per_second=searched.rate if searched is not real else None,
        longer_games_per_second=longer_rate,
        seconds=total,
        build_seconds=searched.building,
        verdict_games=judged,
        detectable=detectable_gain(judged, real.variance, has_opponents, ALPHA / tries),
        markers=marked_values(setup.bot, space),
    )


def _try(
    setup: Setup,
    others: Sequence[Player],
    jobs: int | None,
    seconds: float,
    progress: Callable[[str], object],
) -> _Tried:
    """Ask the check's questions of a set-up's game and bot, within so many seconds."""
    space, budget = setup.param_set.space((), setup.game.seats), setup.search.games or DEFAULT_GAMES
    findings: list[Finding] = []
    tried = _Tried(findings, game_variance(setup.game.seats))
    with CheckClock(setup.game, seconds, progress) as clock:
        try:
            with open_workers(setup.game, (setup.bot, *others), WorkerOptions(jobs)) as workers:
                searched = one_build(setup.bot, [param.name for param in space])
                one_core_building = builds.search_seconds(setup, searched, space, budget)
                games = CheckGames(setup.bot, workers, clock)
                check = Questions(games, searched.player, setup.param_set.constraints)
                findings.extend(check.try_defaults())
                if findings and _is_ok(findings):
                    tried.rate = check.games_per_second()
                    tried.building = one_core_building / workers.count
                    tried.building += builds.fixed_seconds(setup, searched)
                    tried.starting = builds.starting_seconds(setup, space, budget) / workers.count
                    findings.extend(_about_builds(searched))
                    findings.extend(check.try_the_rest(others, space))
                    probe = check.nearby_player(space)
                    tried.variance = measure_variance(games, probe, tried.rate)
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
    return tried


def _time_longer(
    game: Game,
    bot: Player,
    games: int,
    jobs: int | None,
    clock: CheckClock,
    findings: list[Finding],
) -> float | None:
    """Return the rate of so many games at the longer limit, or the most that it can be."""
    limit, seconds, most = game.describe_limit([bot]), clock.seconds_left, None
    clock.is_counting = False
    clock.step(f"Timing games with {limit}", 1)
    try:
        with open_workers(game, [bot], WorkerOptions(jobs)) as workers:
            most = 2 * workers.count / seconds if seconds else None  # It times the second batch.
            return forecast_rate(workers, bot, (), games, min(FORECAST_SECONDS, seconds / 4))
    except Interrupted:
        if not clock.is_over:
            raise
    message = (
        f"The confirmation plays {games:,} games with {limit}, which are too slow to be timed "
        "here. So the study takes longer than estimated. Give the check more with --time."
    )
    findings.append(Finding("time", "warning", message))
    return most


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
