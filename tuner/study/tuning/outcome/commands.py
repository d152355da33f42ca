"""Write the command that plays a stage again, in a form that runs."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from tuner.study.runs.study_records import StudyRequest, StudyStage

CUSTOM_PREFIX = "custom "
"""Starts the stored name of a sampler that the user supplied from Python."""
NO_FILE = "STUDY_FILE"
"""The stored source of a run whose tables were given as a dict."""
NUMBERS = ("games", "confirm", "seed")


def stage_command(name: str, request: StudyRequest, stage: StudyStage) -> str:
    """Return the command that plays this stage of the study `name`, of either kind."""
    if stage.searches:
        return str(TuneCommand.of(name, request, stage))
    return shlex.join(["tuner", "confirm", name, "--games", str(stage.confirm_games)])


@dataclass(frozen=True)
class TuneCommand:
    """One call of `tune`. As text it is a shell command, or Python where only that can say it."""

    source: str
    options: Mapping[str, object]
    """By flag, without the dashes."""

    @classmethod
    def of(cls, name: str, request: StudyRequest, stage: StudyStage) -> Self:
        """Return the call that plays this stage of the study `name`."""
        sizes = {"name": name, "games": stage.budget, "confirm": stage.confirm_games}
        command = cls(stage.source, sizes | {"seed": request.seed, "sampler": request.sampler})
        return command.changed({"only": ",".join(stage.only) or None, "from": stage.start_from})

    @property
    def custom_sampler(self) -> str | None:
        """The class of the user's own sampler, if there is one."""
        sampler = str(self.options.get("sampler"))
        return sampler.removeprefix(CUSTOM_PREFIX) if sampler.startswith(CUSTOM_PREFIX) else None

    def changed(self, changes: Mapping[str, object]) -> Self:
        """Return the same call with these options. None removes one."""
        options = {**self.options, **changes}
        return replace(self, options={k: v for k, v in options.items() if v is not None})

    def __str__(self) -> str:
        if self.custom_sampler or self.source == NO_FILE:
            return self._as_python()
        words = [word for flag, value in self.options.items() for word in (f"--{flag}", str(value))]
        return shlex.join(["tuner", "tune", self.source, *words])

    def _as_python(self) -> str:
        source, yours = repr(self.source), []
        arguments = {
            "start_from" if flag == "from" else flag: str(value) if flag in NUMBERS else repr(value)
            for flag, value in self.options.items()
        }
        if self.source == NO_FILE:
            source = "tables"
            yours.append("tables is the dict that you gave")
        if self.custom_sampler:
            arguments["sampler"] = "make_sampler"
            yours.append(f"make_sampler is your function from a seed to a {self.custom_sampler}")
        listed = ", ".join(f"{name}={text}" for name, text in arguments.items())
        return f"tuner.tune({source}, {listed})  # In Python: {', and '.join(yours)}."
