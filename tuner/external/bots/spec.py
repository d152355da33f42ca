"""How to build and run a bot, with the placeholders not yet filled in."""

from dataclasses import dataclass, field
from pathlib import Path

from tuner.core.params import Param
from tuner.external.bots.sources import Sources
from tuner.external.process.templates import Words

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class CommandSpec:
    """A bot's commands and files."""

    folder: Path
    run: Words
    env: Pairs = ()
    build: Words = ()
    build_env: Pairs = ()
    sources: Sources | None = field(default=None, hash=False)
    """Read once, so that an edit during a run changes no candidate."""
    builds_in_copy: bool = False
    """Whether each candidate has a copy of the whole project, which is its build's folder."""
    runs_in_copy: bool = False
    build_params: tuple[str, ...] = ()
    """The parameters that the source or the build depend on."""
    read_at_start: tuple[Param, ...] = ()
    """The marked ones that this build reads when it starts. A true build has none."""
    fixed_file: str | None = None
    """The name under which the bot reads its values, in its working folder."""
    files: Pairs = ()
    """The user's program files, and their hashes."""
    stamp: str = ""
    """A hash of the other code in the folder, so that an edit there forces new builds."""
    literal: bool = False
    """Whether braces in the command are plain text, as after `exec:`."""

    @property
    def main(self) -> Path | None:
        """The one file that `source` is."""
        return self.sources.main if self.sources else None

    @property
    def code_key(self) -> tuple[object, ...]:
        """All that decides a build, except the values."""
        layout = (self.builds_in_copy, self.sources and tuple(self.sources.project.files))
        return self.folder, self.main, self.files, self.build, self.build_env, self.stamp, layout
