"""What the tuning loop asks of a search, whichever sampler is behind it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial

from tuner.core.params import Param, Value, Values
from tuner.core.tally import Tally

SamplerFactory = Callable[[int], BaseSampler]
"""Builds a sampler from a seed, so that a resumed search goes on as an unbroken one would."""


@dataclass(frozen=True)
class Problem:
    space: tuple[Param, ...]
    """The tuned parameters, with the study's ranges. A default may lie outside its range."""
    start: Values
    """Where the search begins: the defaults or another study's values, moved into the ranges."""
    against_opponents: bool
    games_per_block: int
    seed: int


@dataclass(frozen=True)
class Pairing:
    """Blocks to be played between two sets of values for the tuned parameters."""

    first: Values
    second: Values | None
    """None stands for the reference: the opponents if there are any, otherwise the defaults."""
    blocks: int
    memo: Mapping[str, Any] = field(default_factory=dict)
    """JSON that the search wants back in `tell`. It is logged with the pairing."""


@dataclass(frozen=True)
class Recommendation:
    values: dict[str, Value]
    at_edge: tuple[str, ...] = ()
    """The parameters whose best value may lie beyond their range."""


class Search(Protocol):
    """Its state follows from the problem and the calls to `extend` and `tell` alone.

    A resumed run makes those calls again from the log, without `ask`. So `ask` changes nothing
    that matters, and `tell` learns all it needs from its arguments.
    """

    def extend(self, blocks: int) -> None:
        """Begin a stage in which to spend exactly this many blocks."""

    def ask(self) -> Sequence[Pairing]:
        """The next round, whose width never depends on the workers. Empty when all is spent."""

    def tell(self, pairings: Sequence[Pairing], tallies: Sequence[Tally]) -> None:
        """A round's results. Player 0 of a tally is `first`. Dropped blocks are not in it."""

    def last_trials(self) -> Sequence[FrozenTrial]:
        """One finished trial for each set of values in the round last told, valued in Elo."""

    def recommend(self) -> Recommendation:
        """The best values by what has been told so far."""
