"""A match's result: the first player against the others, read from its totals or its log."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from tuner.engine.seatings import Seatings, duels, mixed
from tuner.stats.sprt import Sprt
from tuner.store.log import Log
from tuner.store.runs import Run
from tuner.study.runs import estimates
from tuner.study.runs.failures import FailureReport
from tuner.study.runs.game_list import DRAWN, LOST, WON
from tuner.study.runs.repeats import repeat_warnings
from tuner.study.runs.splits import Split
from tuner.study.tournaments.match_totals import MatchTotals, llr_of

MAX_PLAYERS = 64
CONCLUDED = ("elo", "elo_low", "elo_high", "nelo", "los")
"""The figures that are stored at a match's end, with its test, and never computed again."""


@dataclass(frozen=True)
class PlayerScore:
    """One player's mean score in a match, and the number of games in which it failed."""

    name: str
    score: float
    failures: int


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
    name: str | None = field(default=None, compare=False)
    """None for a match that is not stored."""
    wins: int = 0
    """The games in which its best seat outranked every seat of the others."""
    draws: int = 0
    losses: int = 0
    finished: bool = True
    _setting: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """The run's `fingerprint`, the names of its `game` and its `db`, and its last stage's note."""


def match_seatings(names: Sequence[str], seat_counts: Sequence[int]) -> Seatings:
    """Seat all players in one game where they fit, or else the first against each other one."""
    return tuple(
        seating
        for seats in seat_counts
        for seating in (
            mixed(names, seats)
            if len(names) <= seats
            else duels([0], range(1, len(names)), [seats])
        )
    )


def record_of(totals: MatchTotals, run: Run, setting: dict[str, Any], copies: bool) -> MatchRecord:
    """Return a match's result. `copies`: control games showed that the seed changes nothing."""
    totals.repeats.is_one_game = copies
    tally, distinct, test = totals.tally, totals.distinct, totals.sprt
    found = estimates.strength(distinct)
    warnings = estimates.failure_warnings(totals.names, tally)
    warnings += [estimates.ALL_LEVEL] if found.all_level and not tally.failures else []
    warnings += repeat_warnings([distinct])
    return MatchRecord(
        games=tally.games,
        score=distinct.score(),
        **{key: getattr(found, key) for key in CONCLUDED},
        sprt=SprtResult.of(test, llr_of(test, distinct)) if test else None,
        referee_failures=tally.referee_failures,
        players=tuple(
            PlayerScore(name, distinct.score(place), tally.failures[place])
            for place, name in enumerate(totals.names)
        ),
        seed=run.fingerprint["seed"],
        splits=() if copies else totals.splits(),
        failures=tuple(totals.failures),
        warnings=tuple(warnings),
        name=run.name if run.database.path else None,
        wins=totals.results[WON],
        draws=totals.results[DRAWN],
        losses=totals.results[LOST],
        _setting=setting,
    )


def conclusion_note(record: MatchRecord, copies: bool) -> dict[str, Any]:
    """Return what is stored at a match's end, for `with_conclusion` to read."""
    figures = {key: getattr(record, key) for key in CONCLUDED}
    return {"copies": copies, "figures": figures, "sprt": record.sprt and asdict(record.sprt)}


def with_conclusion(totals: MatchTotals, run: Run) -> MatchRecord:
    """Return a stored match's result: from its conclusion if it has one, and else as it stands."""
    note = run.conclusion()
    record = record_of(totals, run, setting_of(run), note.get("copies", False))
    if not run.is_finished():
        return replace(record, finished=False)
    return replace(record, **note["figures"], sprt=note["sprt"] and SprtResult(**note["sprt"]))


def read_match(run: Run) -> MatchRecord:
    return with_conclusion(MatchTotals.from_log(Log(run), sprt_of(run)), run)


def sprt_of(run: Run) -> Sprt | None:
    options = run.fingerprint["question"]["sprt"]
    return Sprt(**options) if options else None


def setting_of(run: Run) -> dict[str, Any]:
    about = {"fingerprint": run.fingerprint, "game": run.description["game"]}
    return {**about, "db": run.database.label, **run.notes("stage")[-1]}
