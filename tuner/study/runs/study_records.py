"""The records that a study stores. Other runs read them too, since `@NAME` may be a study."""

import json
from dataclasses import asdict
from typing import Annotated, Any, Self

from pydantic import PlainSerializer, PlainValidator

from tuner.core.params import Param, Value, param_from_json
from tuner.store.runs import Run
from tuner.study.runs.budget import LONGER_EVERY, BlockSizes
from tuner.study.runs.confirmation import Confirmation, LongerGain, Verdict
from tuner.study.runs.gains import OpponentGain, TagGain
from tuner.study.runs.records import Conclusion, Note, Request, Stage


def _as_param(given: Any) -> Param:
    return given if isinstance(given, Param) else param_from_json(given)


StoredParam = Annotated[Param, PlainValidator(_as_param), PlainSerializer(asdict)]


class StudyRequest(Request):
    """What a study tunes, against whom and how."""

    kind = "study"

    bot: str
    space: tuple[StoredParam, ...]
    defaults: dict[str, Value]
    """The defaults of all the bot's parameters, tuned or not."""
    fixed: tuple[str, ...]
    """The parameters that the study file holds at a value."""
    inherited: dict[str, Value]
    """The values from `--from` that differ from the defaults."""
    sampler: str
    opponents: tuple[str, ...]
    ladder: tuple[str, ...] | None = None
    """The opponents that came from the ladder, if the study file lists it."""
    search_limit: str | None = None
    """The limit at which its search plays, if it has a [cheap] table."""

    @property
    def seed_key(self) -> str:
        """The inherited values count, so that a study never meets its parent's search seeds."""
        return f"study {self.seed} {json.dumps(self.inherited, sort_keys=True)}"


class StudyStage(Stage):
    """A study's first budget or an extension of it, with a search and a confirmation."""

    number: int
    search_blocks: int
    confirm_blocks: int
    pool_blocks: int
    confirm_games: int
    """The games in `confirm_blocks`."""
    only: tuple[str, ...] = ()
    start_from: str | None = None
    """`--only` and `--from`, as they were given."""
    confirm: int | None = None
    """The confirmation's games, if the user or `finish` fixed them."""
    seconds: float | None = None
    """The `--time` that was given, which covers the earlier stages too."""
    duration: float | None = None
    """The seconds of it that this stage may take."""
    elapsed: float = 0.0
    """How many of them it has used."""
    first_search_blocks: int | None = None
    """The size with which the search began, once that has changed."""
    resizes: tuple[tuple[int, int], ...] = ()
    """Each round after which the search was given another size, with that size."""
    search_ended: bool = False
    """Whether the time limit or `finish` ended the search."""
    planned_budget: int | None = None
    """The budget before `finish` cut it."""
    searches: bool = True
    """False for `tuner confirm`, whose games are added to the last confirmation's."""
    has_longer: bool = False
    """Whether a part of `confirm_blocks` plays the game's longer limit."""
    slowdown: float = 1.0
    """How many times as long as the search's games the later ones take, for a time limit."""

    @classmethod
    def last_search(cls, run: Run) -> Self:
        """Return the last stage that searches, whose values any later ones confirm."""
        return next(stage for stage in reversed(cls.all(run)) if stage.searches)

    @property
    def longer_blocks(self) -> int:
        return self.confirm_blocks // LONGER_EVERY if self.has_longer else 0

    def games(self, sizes: BlockSizes) -> int:
        """Count the games of this stage alone."""
        return (
            self.search_blocks * sizes.search
            + self.confirm_blocks * sizes.confirm
            + self.pool_blocks * sizes.pool
        )


class StudyConclusion(Conclusion):
    """A stage's verdict, with the figures that it rests on."""

    params: dict[str, Value]
    """The recommended values. There are none if they were withdrawn."""
    at_edge: tuple[str, ...]
    verdict: Verdict
    reason: str | None
    confirmation: Confirmation
    pool: tuple[OpponentGain, ...] = ()
    against: tuple[OpponentGain, ...] = ()
    by_tag: tuple[TagGain, ...] = ()
    longer: LongerGain | None = None


class Progress(Note):
    """The values that the search would have recommended after a round."""

    topic = "progress"

    round: int
    params: dict[str, Value]
    left_out: tuple[str, ...] = ()
    """The parameters that changed no replayed game, and so keep their start values."""


class BuildChoice(Note):
    """What was decided about builds before the first round. The search's course depends on it."""

    topic = "builds"

    once: bool
    """Whether the search plays one build, which reads its values as it starts."""
    costly: bool
    """Whether the search plans for a build of each candidate."""


class FinishRequest(Note):
    """Asks whichever process plays the study to end its search. The verdict removes it."""

    topic = "finish"

    confirm: int | None


class WrittenValues(Note):
    """The values that an export put into the source, which a later export may replace."""

    topic = "written"

    params: dict[str, Value]


def recommended_values(run: Run) -> dict[str, Value]:
    """Return a study's values for its tuned and fixed parameters: final, or the best so far."""
    request, conclusion = StudyRequest.of(run), StudyConclusion.of(run)
    names = (*(param.name for param in request.space), *request.fixed)
    defaults = {name: request.defaults[name] for name in names}
    if conclusion and not conclusion.params:  # Withdrawn.
        return defaults
    best = conclusion or Progress.last(run)
    return {**defaults, **request.inherited, **(best.params if best else {})}
