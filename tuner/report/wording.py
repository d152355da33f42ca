"""Format the numbers and phrases that tables, summaries and figures share."""

import math
import shlex
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

from tuner.core.files import DEFAULT_DB
from tuner.core.params import Value, Values, format_value
from tuner.study.tournaments.matches import MatchRecord, SprtResult
from tuner.study.tournaments.sweeps import Sweep, SweepRow
from tuner.study.tuning.outcome.studies import Study

ESTIMATES = "Estimated from the search's games, with 95% intervals, and not confirmed."
STOPPED_BY_TEST = "Where an SPRT chose when to stop, trust its decision over the interval."
VERDICTS = {None: "unfinished", "not_shown": "gain not shown"}
MIN_DIGITS, TYPED_DIGITS = 4, 12
"""The significant digits of a number in a wide range, and of one that has no range."""


class HasElo(Protocol):
    """An Elo estimate with its interval. An end that the games do not bound is None."""

    @property
    def elo(self) -> float: ...
    @property
    def elo_low(self) -> float | None: ...
    @property
    def elo_high(self) -> float | None: ...


def games_of(game: str) -> str:
    """Return the words after a number of games. A referee's game has no name of its own."""
    return "games under the referee" if game == "referee" else f"games of {game}"


def with_limit(limit: str | None) -> str:
    """Return the words that name the limit of some games, after a space, if there is one."""
    return f" with {limit}" if limit else ""


def short_value(value: Value, span: float = 0) -> str:
    """Return a value, rounded to a hundredth of `span` or finer. Exports keep every digit."""
    if not isinstance(value, float):
        return format_value(value)
    digits = TYPED_DIGITS
    if span and value:
        size = math.floor(math.log10(abs(value))) + 1
        whole = size if size < TYPED_DIGITS else 0
        digits = max(MIN_DIGITS, whole, size + 2 - math.floor(math.log10(span)))
    return f"{value:.{min(digits, 17)}g}"


def study_value(study: Study, name: str, value: Value) -> str:
    """Return a value of one of a study's parameters, with the digits that its range needs."""
    return short_value(value, next((p.high - p.low for p in study.space if p.name == name), 0))


def value_labels(values: Sequence[Value]) -> list[str]:
    """Return a label for each value, with the digits that tell it from its nearest neighbour."""
    numbers = sorted({value for value in values if not isinstance(value, str)})
    gap = min((above - below for below, above in pairwise(numbers)), default=0)
    return [short_value(value, gap) for value in values]


def sweep_labels(sweep: Sweep) -> dict[str, dict[Value, str]]:
    """Return the label of each value of each swept parameter."""
    return {
        name: dict(zip(values, value_labels(values), strict=True))
        for name, values in sweep.axes.items()
    }


def values_text(values: Values, labels: dict[str, dict[Value, str]]) -> str:
    return ", ".join(
        f"{name} = {labels[name].get(value) or short_value(value)}"
        for name, value in values.items()
    )


def to_minute(time: str) -> str:
    """Return a stored time as its date, hour and minute."""
    return time[:16].replace("T", " ")


def verdict_text(verdict: str | None) -> str:
    return VERDICTS.get(verdict) or str(verdict)


def values_word(study: Study) -> str:
    """Return what a study's values are called. Only a confirmed gain makes them recommended."""
    return {"improved": "recommended", None: "provisional"}.get(study.verdict, "found")


def kept_defaults(study: Study) -> bool:
    """Return whether the confirmation's two sides were the same, as the search changed no value."""
    is_played = study.confirmation is not None and study.confirmation.games > 0
    return is_played and all(value == study.defaults[name] for name, value in study.params.items())


def results_text(wins: int, draws: int, losses: int) -> str:
    return f"{wins:,} won, {draws:,} drawn, {losses:,} lost"


def signed(elo: float) -> str:
    return f"{elo:+z.1f}"


def interval(found: HasElo) -> str:
    low, high = found.elo_low, found.elo_high
    if low is None:
        return "unbounded" if high is None else f"at most {signed(high)}"
    return f"at least {signed(low)}" if high is None else f"{signed(low)} to {signed(high)}"


def elo_with_interval(found: HasElo, confidence: float = 0.95) -> str:
    level = confidence_level(confidence)
    if (found.elo_low is None) != (found.elo_high is None):  # In a rout only the bound is a fact.
        return f"{interval(found)} Elo ({level} interval)"
    return f"{signed(found.elo)} Elo ({level} interval: {interval(found)})"


def confidence_level(confidence: float) -> str:
    return f"{100 * confidence:.6g}%"


def superiority_line(nelo: float, los: float) -> str:
    chance = "over 99.9%" if los > 0.999 else "under 0.1%" if los < 0.001 else f"{los:.1%}"
    return f"Normalized Elo {signed(nelo)}, likelihood of superiority {chance}."


def match_title(match: MatchRecord) -> str:
    first, *others = [player.name for player in match.players]
    return f"{first} against {', '.join(others)}"


def was_stopped(match: MatchRecord) -> bool:
    """Return whether a sequential test ended the match, which biases its interval."""
    return match.sprt is not None and match.sprt.decision != "undecided"


def run_command(verb: str, name: str, db: str, *flags: str) -> str:
    """Return the command that does something to a stored run.

    It names the database unless it is usual.
    """
    words = ["tuner", verb, name, *flags]
    if db != DEFAULT_DB:
        words += ["--db", db]
    return shlex.join(words)


def unfinished_line(name: str, db: str) -> str:
    return f"Unfinished: `{run_command('resume', name, db)}` goes on."


def best_row(sweep: Sweep) -> SweepRow | None:
    """Return the row that a sweep's finding names: the top score, among rows that have games."""
    return max((row for row in sweep.rows if row.games), key=lambda row: row.score, default=None)


def sprt_line(test: SprtResult) -> str:
    meaning = {
        "H1": f"H1, the games favour a gain of {test.elo1:g} or more over {test.elo0:g} or less",
        "H0": f"H0, the games favour a gain of {test.elo0:g} or less over {test.elo1:g} or more, "
        "which need not mean worse",
    }.get(test.decision, test.decision)
    return (
        f"SPRT [{test.elo0:g}, {test.elo1:g}] in {test.scale} Elo: {meaning}. "
        f"{llr_text(test.lower, test.llr, test.upper)}."
    )


def llr_text(lower: float, llr: float, upper: float) -> str:
    return f"LLR {llr:z.2f}, bounds {lower:.2f} and {upper:.2f}"
