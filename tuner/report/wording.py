"""Results in words, the same in the terminal, in reports and in notebooks."""

from typing import Protocol

from tuner.core.params import Value, format_value
from tuner.study.tournaments.matches import SprtResult
from tuner.study.tuning.records import Study


class HasElo(Protocol):
    @property
    def elo(self) -> float: ...
    @property
    def elo_low(self) -> float | None: ...
    @property
    def elo_high(self) -> float | None: ...


def short(value: Value) -> str:
    """For reading. Exports keep every digit."""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return format_value(value)


def signed(elo: float) -> str:
    return f"{elo:+z.1f}"


def interval(found: HasElo) -> str:
    low, high = found.elo_low, found.elo_high
    if low is None:
        return "unbounded" if high is None else f"at most {signed(high)}"
    return f"at least {signed(low)}" if high is None else f"{signed(low)} to {signed(high)}"


def elo_with_interval(found: HasElo, confidence: float = 0.95) -> str:
    level = f"{100 * confidence:.6g}%"
    if (found.elo_low is None) != (found.elo_high is None):  # In a rout only the bound is a fact.
        return f"{interval(found)} Elo ({level} interval)"
    return f"{signed(found.elo)} Elo ({level} interval: {interval(found)})"


def verdict_lines(study: Study) -> list[str]:
    """The verdict first, then what it rests on."""
    gain = study.confirmation
    if gain is None:
        return [
            f"Unfinished: {study.games:,} of {study.budget:,} games are played.",
            "These values are unconfirmed. Run the same command to go on.",
        ]
    lines = [f"Verdict: {study.verdict}."]
    if gain.games:
        found = elo_with_interval(gain, gain.confidence)
        lines[0] += (
            f" {found[0].upper()}{found[1:]} over the defaults, on {gain.games:,} fresh games."
        )
    if gain.recommended and gain.default and gain.games:
        lines.append(
            f"Against {', '.join(study.opponents)}, the recommended values score "
            f"{gain.recommended.score:.1%} and the defaults {gain.default.score:.1%}."
        )
    if study.reason:
        lines.append(study.reason)
    elif study.verdict == "not_shown":
        lines.append("The interval includes 0, so no gain is shown. More --games may show one.")
    elif study.verdict == "worse":
        lines.append("Keep the defaults.")
    if len(study.stages) > 1:
        lines.append(f"This is stage {len(study.stages)}: each new try widens the interval.")
    return lines


def sprt_line(test: SprtResult) -> str:
    meaning = {
        "H1": f"H1, the gain is nearer {test.elo1:g} than {test.elo0:g}",
        "H0": f"H0, the gain is nearer {test.elo0:g} than {test.elo1:g}, which need not mean worse",
    }.get(test.decision, test.decision)
    return (
        f"SPRT [{test.elo0:g}, {test.elo1:g}] in {test.scale} Elo: {meaning}. "
        f"LLR {test.llr:z.2f}, bounds {test.lower:.2f} and {test.upper:.2f}."
    )
