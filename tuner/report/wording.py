"""Format the numbers and phrases that tables, summaries and figures share."""

from collections.abc import Sequence
from typing import Protocol

from tuner.core.params import Value, Values, format_value
from tuner.study.tournaments.matches import MatchRecord, SprtResult
from tuner.study.tournaments.sweeps import Sweep, SweepRow

ESTIMATES = "Estimated from the search's games, with 95% intervals, and not confirmed."


class HasElo(Protocol):
    """An Elo estimate with its interval. An end that the games do not bound is None."""

    @property
    def elo(self) -> float: ...
    @property
    def elo_low(self) -> float | None: ...
    @property
    def elo_high(self) -> float | None: ...


def short_value(value: Value) -> str:
    """A parameter's value, rounded for reading. Exports keep every digit."""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return format_value(value)


def value_labels(values: Sequence[Value]) -> list[str]:
    """A label for each value: rounded, unless two would then read the same."""
    labels = [*map(short_value, values)]
    return labels if len(set(labels)) == len(labels) else [*map(format_value, values)]


def values_text(values: Values) -> str:
    return ", ".join(f"{name} = {short_value(value)}" for name, value in values.items())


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
    return f"Normalized Elo {signed(nelo)}, likelihood of superiority {los:.1%}."


def match_title(match: MatchRecord) -> str:
    first, *others = [player.name for player in match.players]
    return f"{first} against {', '.join(others)}"


def best_row(sweep: Sweep) -> SweepRow | None:
    """The row that a sweep's finding names: the top score, among rows that have games."""
    return max((row for row in sweep.rows if row.games), key=lambda row: row.score, default=None)


def sprt_line(test: SprtResult) -> str:
    meaning = {
        "H1": f"H1, the gain is nearer {test.elo1:g} than {test.elo0:g}",
        "H0": f"H0, the gain is nearer {test.elo0:g} than {test.elo1:g}, which need not mean worse",
    }.get(test.decision, test.decision)
    return (
        f"SPRT [{test.elo0:g}, {test.elo1:g}] in {test.scale} Elo: {meaning}. "
        f"LLR {test.llr:z.2f}, bounds {test.lower:.2f} and {test.upper:.2f}."
    )
