"""A saved version, as `save` and `load` return it."""

from dataclasses import dataclass
from typing import Any

from tuner.api.results.base import ShownResult
from tuner.core.params import format_value
from tuner.core.wording import counted
from tuner.report.document import Summary, Table
from tuner.report.wording import to_minute
from tuner.study.runs.saved_versions import KIND, SavedVersion


@dataclass(frozen=True)
class Version(SavedVersion, ShownResult):
    """A bot's frozen code and values, which play as `@name`.

    Attributes:
        name: Its name, without the `@`.
        note: What its author said about it.
        created: When it was saved, in UTC.
        game: The game's name.
        source: The study file or the built-in game from which it was saved.
        id: A hash of its code and values, which is equal only for the same files and values.
        files: How many files are frozen.
        bytes: Their total size, before compression.
        git: Its `commit` and `branch`, and whether it was `dirty`. None outside a repository.
        values: Each parameter's value.
    """

    def to_dict(self) -> dict[str, Any]:
        """Convert the version to plain data.

        Returns:
            What `save` and `show` print with `--json`.
        """
        return {"kind": KIND, **super().to_dict()}

    def _summary(self) -> Summary:
        files = f"{counted(self.files, 'file')}, {self.bytes:,} bytes"
        about = f"{self.source}, {files if self.files else 'a built-in strategy'}"
        rows = [[name, format_value(value)] for name, value in self.values.items()]
        when = to_minute(self.created)
        finding = [*filter(None, [self.note]), f"Saved {when} UTC. It plays as @{self.name}."]
        if self.git:
            branch = f" of {self.git['branch']}" if self.git["branch"] else ""
            edits = ", with uncommitted changes" if self.git["dirty"] else ""
            finding.append(f"It is commit {str(self.git['commit'])[:10]}{branch}{edits}.")
        return Summary(f"Version {self.name}", about, finding, Table(["Parameter", ">Value"], rows))
