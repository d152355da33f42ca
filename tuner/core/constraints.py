"""Linear limits on several parameters together, such as `retreat < attack`."""

from dataclasses import dataclass
from fractions import Fraction

from tuner.core.params import Values, as_written


@dataclass(frozen=True)
class Constraint:
    """Requires that a weighted sum of numeric parameters is at most `bound`, or below it."""

    terms: tuple[tuple[str, float], ...]
    """Each parameter's name and weight. A parameter that is not tuned belongs in `bound`."""
    bound: float
    strict: bool = False
    """Whether the sum must stay below `bound`, and may not equal it."""
    text: str = ""
    """The constraint as the user wrote it, for messages."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.terms)

    def holds(self, values: Values) -> bool:
        """Return whether the values meet it.

        The sum is of decimals, so 0.1 + 0.2 is at most 0.3.
        """
        products = (as_written(w) * as_written(float(values[name])) for name, w in self.terms)
        room = as_written(self.bound) - sum(products, Fraction())
        return room > 0 if self.strict else room >= 0

    def __str__(self) -> str:
        total = " + ".join(f"{weight:g}*{name}" for name, weight in self.terms)
        return self.text or f"{total} {'<' if self.strict else '<='} {self.bound:g}"
