"""How to build and run a bot, as its table is written: no placeholder or path is filled in yet."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tuner.core.params import Param
from tuner.external.bots import toolchain
from tuner.external.bots.sources import Sources
from tuner.external.process.templates import Words, placeholders
from tuner.project.checkout import Checkout

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class CommandSpec:
    """A bot's commands and files."""

    folder: Path
    """The study's folder in the frozen copy, or the user's own if there is none."""
    frozen: Checkout | None = field(compare=False)
    run: Words
    env: Pairs = ()
    build: Words = ()
    build_env: Pairs = ()
    sources: Sources | None = field(default=None, hash=False)
    in_place: bool = False
    """Whether it plays in the user's own folder, although its files come from a copy."""
    build_params: tuple[str, ...] = ()
    """The parameters that the source or the build depend on."""
    build_variables: frozenset[str] = frozenset()
    """The environment variables that its build files name."""
    read_at_start: tuple[Param, ...] = ()
    """The marked parameters that this build reads when it starts. A true build has none."""
    fixed_file: str | None = None
    """The name under which the bot reads its values, in its working folder."""
    files: Pairs = ()
    """The user's program files, and their hashes."""
    literal: bool = False
    """Whether braces in the command are plain text, as after `exec:`."""

    @property
    def base(self) -> Checkout:
        """The frozen copy, for a bot that is known to have one."""
        assert self.frozen is not None
        return self.frozen

    @property
    def main(self) -> Path | None:
        """The one file that `source` is."""
        return self.sources.main if self.sources else None

    @property
    def run_paths(self) -> list[str]:
        """The words of the run command, as paths from the study's folder."""
        return [word.removeprefix("{dir}/") for word in self.run]

    @property
    def needs_copy(self) -> bool:
        """Whether it finds its candidate's files only by starting in the candidate's folder."""
        is_named = {"source", "program"}.intersection(placeholders(self.run))
        return bool(self.fixed_file or ((self.sources or self.build) and not is_named))

    @property
    def code_key(self) -> tuple[object, ...]:
        """All that decides a build, except the values. It holds no path into the cache."""
        manifest, main = self.base.manifest, self.main and self.main.name
        files = (manifest.build_digest, str(self.base.home), manifest.installed)
        marked = self.sources and tuple(self.sources.project.files)
        tools = toolchain.describe(self.build[0], self.build_variables) if self.build else ()
        return files, main, marked, self.build, self.build_env, tools

    def stored_path(self, path: Path) -> str:
        """Return the manifest's path for a file of the frozen copy, past the links within it."""
        real = path.resolve()
        return os.path.relpath(real if real.is_relative_to(self.base.root) else path, self.folder)
