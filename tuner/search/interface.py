"""The interface between the tuning loop and a search, and the data that passes through it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from tuner.core.constraints import Constraint
from tuner.core.params import Param, Value, Values
from tuner.core.tally import Tally

if TYPE_CHECKING:  # Every run imports this module, and only a search needs Optuna.
    from optuna.samplers import BaseSampler
    from optuna.trial import FrozenTrial

SamplerFactory = Callable[[int], "BaseSampler"]
"""A function from a seed to an Optuna sampler. Seeding each round makes resuming exact."""


@dataclass(frozen=True)
class Problem:
    """What a search is told before it begins: the parameters, the start and the kind of games."""

    space: tuple[Param, ...]
    """The tuned parameters, with the study's ranges. A default may lie outside its range."""
    start: Values
    """Where the search begins: the defaults or another study's values, moved into the ranges."""
    against_opponents: bool
    """Whether the reference is the study's opponents. Otherwise it is the defaults."""
    games_per_block: int
    seed: int
    constraints: tuple[Constraint, ...] = ()
    """Limits on the tuned numbers, which no played or recommended values may break."""
    costly_candidates: bool = False
    """Whether each set of values needs a build, so that a search should try fewer of them."""
    self_share: float = 0.0
    """With `against_opponents`, the share of the reference's games that the defaults play.

    Above 0, a search may also play duels between two sets of values.
    """
    may_replay: bool = False
    """Whether games take a seed, so that a search may ask to play one again with other values."""
    least_blocks: int = 1
    """The fewest blocks that a pairing should get, where new values cost an engine's start."""


@dataclass(frozen=True)
class Pairing:
    """A request to play so many blocks between two sets of values for the tuned parameters."""

    first: Values
    second: Values | None
    """None stands for the reference: the opponents if there are any, otherwise the defaults."""
    blocks: int
    memo: Mapping[str, Any] = field(default_factory=dict)
    """JSON that the search wants back in `tell`. It is logged with the pairing."""

    @property
    def replayed(self) -> int | None:
        """The place of its one seed among the study's, if it does not take a new one."""
        return self.memo.get("replay")


@dataclass
class ReplayTally(Tally):
    """The result of a `replayed` pairing."""

    ending: str | None = None
    """The ranks and scores of its games, for comparison, or None if the block was dropped."""


Round = Sequence[Pairing]
"""Pairings that are chosen together, and whose results are told together."""

MAX_PENDING = 2
"""The most rounds that are still being played when the next one is asked for."""


class Search(Protocol):
    """Chooses pairings round by round, learns from their results and recommends values.

    Rounds overlap, so that no worker waits for a round's slowest game. They are told whole, in the
    order in which they were asked. The order of all calls never depends on the workers.

    Its state must follow from the problem and the calls to `extend`, `resize` and `tell` alone,
    because a resumed run makes those calls again from the log, without `ask`.
    """

    left_out: tuple[str, ...]
    """The parameters that it has found to do nothing, and keeps at their start."""

    def extend(self, blocks: int) -> None:
        """Begin a stage in which to spend exactly this many blocks. No round is pending."""

    def resize(self, blocks: int) -> None:
        """Change the size of the running stage, as a study with a time limit does every round.

        `blocks` is the whole stage's, and at least those of its told and pending rounds.
        """

    def ask(self, pending: Sequence[Round] = ()) -> Round:
        """Return the round that follows the `pending` ones, from the results told so far.

        `pending` holds the rounds that were asked and not yet told, the oldest first. Returns
        nothing if their results are needed first, or if they spend the rest of the stage.
        """

    def tell(self, pairings: Round, tallies: Sequence[Tally]) -> None:
        """Learn the results of the oldest pending round. Player 0 of a tally is `first`.

        A tally may hold fewer blocks than were asked, or none: dropped blocks are left out, and a
        stage can be ended in the middle of any round. `recommend` then follows, so a stage with a
        huge budget should begin with small rounds.
        """

    def last_trials(self) -> "Sequence[FrozenTrial]":
        """Return a finished trial, valued in Elo, for each set of values in the last round."""

    def recommend(self) -> dict[str, Value]:
        """Return the best values by the results told so far."""
