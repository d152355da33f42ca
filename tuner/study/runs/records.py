"""The typed records that a run stores: its request, and its stages, conclusions and other notes.

Each kind of run subclasses them. Rows of earlier releases pass through `upgrade` as they are read.
"""

import shlex
from collections.abc import Sequence
from importlib.metadata import version
from platform import python_version
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field

from tuner.store.runs import Run
from tuner.study.runs import upgrade


class Record(BaseModel):
    """A value that is stored as JSON. A new field needs a default, or a step in `upgrade`."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def changed(self, **fields: Any) -> Self:
        """Return a copy with these fields."""
        return self.model_copy(update=fields)


class Note(Record):
    """One of a run's numbered records on a topic."""

    topic: ClassVar[str]

    @classmethod
    def all(cls, run: Run) -> list[Self]:
        """Return the run's notes on this topic, in order."""
        return [cls.model_validate(content) for content in upgrade.notes(run, cls.topic)]

    @classmethod
    def last(cls, run: Run) -> Self | None:
        """Return the run's last note on this topic, if it has any."""
        contents = upgrade.notes(run, cls.topic)
        return cls.model_validate(contents[-1]) if contents else None

    @classmethod
    def delete(cls, run: Run, first: int = 0) -> None:
        """Delete the run's notes on this topic, from the number `first` on."""
        run.delete_notes(cls.topic, first)

    def store(self, run: Run, number: int) -> None:
        """Store this note under its number, in place of any that has it."""
        run.set_note(self.topic, number, self.model_dump())


def package_versions() -> dict[str, str]:
    """Return the versions of Python and of the packages that can affect a result."""
    packages = {name: version(name) for name in ("tuner", "optuna", "numba", "numpy")}
    return packages | {"python": python_version()}


class Stage(Note):
    """A run's first budget of games, or an extension of it."""

    topic = "stage"

    source: str
    """The game's name or the study file's path, as the stage's command gave it."""
    budget: int
    """The games of the whole run at the end of this stage. Under a time limit, an estimate."""
    versions: dict[str, str] = Field(default_factory=package_versions)

    @classmethod
    def latest(cls, run: Run) -> Self:
        """Return the last stage. Every run is stored together with its first."""
        stage = cls.last(run)
        assert stage is not None
        return stage


class Conclusion(Note):
    """What a stage found. It is stored once, and never computed again."""

    topic = "conclusion"

    @classmethod
    def of(cls, run: Run) -> Self | None:
        """Return a finished run's last conclusion, and None for an unfinished run."""
        return cls.last(run) if run.is_finished() else None

    def conclude(self, run: Run) -> None:
        """Store this as the conclusion of each stage that has none."""
        for number in range(run.count_notes(self.topic), run.count_notes(Stage.topic)):
            self.store(run, number)


class Request(Record):
    """What a run was asked to find out, with all that it takes to read it without its file."""

    kind: ClassVar[str]

    source: str
    game: str
    seed: int
    fingerprint: dict[str, Any] = Field(exclude=True)
    """What must stay the same for the run to go on. It is only compared and shown."""
    limit: str = ""
    """The limit at which it plays, such as "2,000 nodes a move". It is set as it is stored."""

    @classmethod
    def of(cls, run: Run) -> Self:
        """Read a stored run's request."""
        return cls.model_validate(upgrade.request(run))

    @property
    def seed_key(self) -> str:
        """The text from which the run's sequence of seeds is derived."""
        return f"{self.kind} {self.seed}"

    def command(
        self,
        name: str,
        games: int,
        stage: Stage,
        arguments: Sequence[str] = (),
        flags: Sequence[str] = (),
    ) -> str:
        """Return the command that plays a stage of this run again."""
        words = ["tuner", self.kind, stage.source, *arguments, "--name", name]
        return shlex.join([*words, "--games", str(games), "--seed", str(self.seed), *flags])
