"""A match's stored records, and its result: the first player against the others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any

from tuner.core.tally import Tally
from tuner.engine.seatings import Seatings, game_score
from tuner.stats.sample import PENTANOMIAL
from tuner.stats.sprt import Sprt
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run
from tuner.study.runs import estimates, upgrade
from tuner.study.runs.failures import FailureReport, logged_failures
from tuner.study.runs.game_list import DRAWN, LOST, WON, count_results
from tuner.study.runs.player_stats import Stats, contest_stats
from tuner.study.runs.records import Conclusion, Stage
from tuner.study.runs.repeats import Outcome, distinct_outcomes, distinct_tally, repeat_warnings
from tuner.study.runs.splits import Split, splits_of
from tuner.study.tournaments.requests import TournamentRequest

KEPT_FAILURES = 100
"""How many failures a match's result lists."""
FIGURES = ("elo", "elo_low", "elo_high", "nelo", "los")
"""The figures that are stored at a match's end, with its test, and never computed again."""


@dataclass(frozen=True)
class PlayerScore:
    """One player's mean score in a match, and the number of games in which it failed."""

    name: str
    score: float
    failures: int
    stats: Stats = field(default_factory=dict, hash=False)
    """The figures that its bot reports of itself."""


@dataclass(frozen=True)
class SprtResult:
    """A sequential test's log-likelihood ratio and decision, with its bounds and hypotheses."""

    llr: float
    decision: str
    """`H0`, `H1` or `undecided`."""
    lower: float
    upper: float
    elo0: float
    elo1: float
    scale: str
    alpha: float
    beta: float

    @classmethod
    def of(cls, test: Sprt, llr: float) -> "SprtResult":
        hypotheses = (test.elo0, test.elo1, test.scale, test.alpha, test.beta)
        return cls(llr, test.decide(llr), test.lower, test.upper, *hypotheses)


class MatchRequest(TournamentRequest):
    """The players of a match, by name, and the test that may stop it."""

    kind = "match"

    players: list[str]
    sprt: Sprt | None

    def question(self) -> dict[str, Any]:
        return {"players": self.players, "sprt": self.sprt and asdict(self.sprt)}

    def flags(self) -> list[str]:
        """Return the test as the command's options."""
        if (test := self.sprt) is None:
            return []
        errors = ["--alpha", str(test.alpha), "--beta", str(test.beta)]
        return [f"--sprt={test.elo0},{test.elo1}", "--scale", test.scale, *errors]


class MatchStage(Stage):
    """A match's first budget, or a larger one."""

    keep_lost: int | None


class MatchConclusion(Conclusion):
    """The figures with which a match ended."""

    figures: dict[str, float | None]
    sprt: SprtResult | None


@dataclass(frozen=True)
class MatchRecord:
    """A match's result, from the first player's side. An unbounded end of the interval is None."""

    games: int
    score: float
    elo: float
    elo_low: float | None
    elo_high: float | None
    nelo: float
    los: float
    sprt: SprtResult | None
    referee_failures: int
    players: tuple[PlayerScore, ...]
    seed: int
    splits: tuple[Split, ...] = field(repr=False)
    failures: tuple[FailureReport, ...] = field(repr=False)
    """The first KEPT_FAILURES of them."""
    warnings: tuple[str, ...]
    name: str | None = field(compare=False)
    """None for a match whose database is in memory."""
    wins: int
    """The games in which its best seat outranked every seat of the others."""
    draws: int
    losses: int
    pentanomial: tuple[int, ...] | None
    """With two seats: how many pairs of games brought it 0, 0.5, 1, 1.5 and 2 points."""
    limit: str | None
    """The limit at which it plays, if the game or [cheap] names one."""
    finished: bool
    _request: MatchRequest = field(repr=False, compare=False)
    _command: str = field(repr=False, compare=False)
    _versions: dict[str, str] = field(repr=False, compare=False)
    _db: str = field(repr=False, compare=False)


def read_match(run: Run) -> MatchRecord:
    """Return a stored match's result: with its conclusion's figures, or else as it stands."""
    log, contest = Log(run), match_contest(run)
    request, stage = MatchRequest.of(run), MatchStage.latest(run)
    tally, outcomes = distinct_tally(log, contest), list(log.outcomes(contest))
    results = count_results(contest.seatings, outcomes)
    pentanomial = _count_pairs(contest.seatings, outcomes)
    if tally.repeated:
        outcomes = [] if contest.is_one_game else list(distinct_outcomes(log, contest))
    found, test = estimates.strength(tally), request.sprt
    warnings = estimates.failure_warnings(contest.names, tally)
    if found.all_level and not tally.failures:
        warnings.append(estimates.ALL_LEVEL)
    stats = contest_stats(log, [(tuple(range(len(contest.names))), contest)])
    record = MatchRecord(
        games=tally.played,
        score=tally.score(),
        **{key: getattr(found, key) for key in FIGURES},
        sprt=SprtResult.of(test, llr_of(test, tally)) if test else None,
        referee_failures=tally.referee_failures,
        players=tuple(
            PlayerScore(name, tally.score(place), tally.failures[place], stats.of(place))
            for place, name in enumerate(contest.names)
        ),
        seed=request.seed,
        splits=splits_of(contest.names, contest.seatings, outcomes),
        failures=tuple(islice(logged_failures(log), KEPT_FAILURES)),
        warnings=(*warnings, *repeat_warnings([tally])),
        name=run.name if run.database.path else None,
        wins=results[WON],
        draws=results[DRAWN],
        losses=results[LOST],
        pentanomial=pentanomial,
        limit=request.limit or None,
        finished=False,
        _request=request,
        _command=request.command(run.name, stage.budget, stage, request.players, request.flags()),
        _versions=stage.versions,
        _db=run.database.label,
    )
    if (conclusion := MatchConclusion.of(run)) is None:
        return record
    figures: dict[str, Any] = conclusion.figures
    return replace(record, **figures, sprt=conclusion.sprt, finished=True)


def conclude_match(run: Run) -> MatchRecord:
    """Store the figures of a match whose games are all played, and return its result."""
    record = read_match(run)
    figures = {key: getattr(record, key) for key in FIGURES}
    MatchConclusion(figures=figures, sprt=record.sprt).conclude(run)
    return replace(record, finished=True)


def match_contest(run: Run) -> LoggedContest:
    """Return a match's only contest, which grows when the match is extended."""
    (contest,) = upgrade.contests(run)
    return contest


def _count_pairs(seatings: Seatings, outcomes: Sequence[Outcome]) -> tuple[int, ...] | None:
    """Count the first player's pairs by their half points. A block has a pair for each opponent."""
    if any(len(seating) != 2 for seating in seatings):
        return None
    counts = [0] * len(PENTANOMIAL)
    for block, _, count in outcomes:
        half_points: Counter[int] = Counter()
        for seating, ranks in zip(seatings, block, strict=True):
            half_points[max(seating)] += round(2 * game_score(seating, ranks, 0))
        for total in half_points.values():
            counts[total] += count
    return tuple(counts)


def llr_of(test: Sprt, tally: Tally) -> float:
    """Return the log-likelihood ratio. Dropped blocks count against the leading hypothesis."""
    if not tally.dropped:
        return test.llr(estimates.sample_of(tally))
    least, most = (test.llr(estimates.sample_of(case)) for case in estimates.extremes(tally))
    return min(max(least, 0.0), most)
