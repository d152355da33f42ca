"""Freeze the code of a set-up's players."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tuner.core.players import Code, Player
from tuner.external.bots.sources import (
    Sources,
    listed_files,
    read_sources,
    single_file,
)
from tuner.external.process.templates import split_command
from tuner.project.checkout import Checkout, frozen_copy
from tuner.project.manifest import Manifest, with_parents
from tuner.project.needs import Needs
from tuner.project.revisions import revision_copy
from tuner.project.rules import BUILD_FILES
from tuner.project.selection import take_manifest
from tuner.study.config.schema import BotTable

log = logging.getLogger(__name__)


@dataclass
class Place:
    """Where one player's code is: a frozen copy or, with `files = []`, the user's folder."""

    folder: Path
    copy: Checkout | None = None

    def path(self, text: str) -> str:
        """Point a path at the copy, if it is absolute and frozen. A relative one needs nothing."""
        return self.copy.resolve(text) if self.copy else text

    def sources(self, table: BotTable) -> Sources:
        """Read the files of a table that has a `source`, and find their markers."""
        source, in_source_only = table.source or (), table.markers_in_source_only
        return read_sources(
            self.folder, source, table.build, in_source_only, self.copy, table.first_marker_syntax
        )

    def mark(self, player: Player, recipe: Mapping[str, Any]) -> Player:
        """Return the player with its `Code`. `recipe` is the JSON that makes its bot again."""
        digest = self.copy.manifest.code_digest if self.copy else ""
        code = Code(json.dumps(recipe), digest, self.copy)
        return replace(player, bot=replace(player.bot, code=code))


class Freezer:
    """Gives each player of one set-up its frozen code: a stored run's, or else today's."""

    def __init__(
        self,
        folder: Path,
        stored: Mapping[str, Manifest] | None = None,
        params: Mapping[str, Any] = {},
    ) -> None:
        """`params` is the [params] table as written. A text in it may name a file."""
        self.folder = folder
        self.snapshots = dict(stored or {})
        """Each player's snapshot, by its place in the study file or its PLAYER text."""
        self.not_own: frozenset[str] = frozenset()
        self._choices = tuple(_texts_of(params))
        self._copies: dict[str, Checkout] = {}
        self._said: set[str] = set()
        self._prefix = ""

    def with_prefix(self, prefix: str) -> "Freezer":
        """Return a freezer that adds its snapshots to this one's, under keys that start so."""
        other = Freezer(self.folder)
        vars(other).update(vars(self), _prefix=prefix)
        return other

    def exclude(self, paths: Iterable[Path]) -> None:
        """Keep these files, such as the referee's, from counting as a bot's."""
        self.not_own |= {os.path.realpath(path) for path in paths}

    def program(self, key: str, table: BotTable) -> Place:
        """Freeze the program that a table describes."""
        if table.files == ():
            return Place(self.folder)
        return self._place(key, lambda: self.needs(key, table))

    def needs(self, key: str, table: BotTable) -> Needs:
        """Return what a table says about its program's files."""
        name = key.removeprefix("players.")
        commands = [
            _words(text, f"The {kind} command of {name}")
            for kind in ("run", "build")
            if (text := getattr(table, kind)) is not None
        ]
        templates = " ".join([table.run or "", table.build or "", *table.env.values()])
        choices = (c for c in self._choices if key == "bot" or f"{{{c[0]}}}" in templates)
        return Needs(
            self.folder,
            (*commands, ("", *table.env.values(), *_text_options(table).values())),
            self._sources(table),
            table.files,
            choices=tuple(choices),
            builds=table.build is not None,
            not_own=self.not_own,
            search_path=table.env.get("PATH"),
        )

    def command(self, text: str, folder: Path) -> Place:
        """Freeze the program of `exec:COMMAND`."""
        words = _words(text, "The command after exec:")
        return self._place(f"exec:{text}", lambda: Needs(folder, (words,)))

    def strategy(self, path: str, folder: Path) -> Place:
        """Freeze a compiled strategy's file, with the files that it mentions."""
        return self._place(
            path, lambda: Needs(folder, sources=(path,), whole_folder=False, is_loaded=True)
        )

    def function(self, path: str, files: tuple[str, ...] | None = None) -> Place:
        """Freeze a function game's code, with `files`, or the study's folder if it reads data."""
        needs = Needs(self.folder, sources=(path,) if path else (), patterns=files, is_loaded=True)
        return self._place("function", lambda: replace(needs, choices=self._choices))

    def revision(self, revision: str, today: Checkout, code: BotTable | str) -> Place:
        """Freeze the bot at a git revision. `code` is its table, or its strategy's file."""
        key = f"git:{revision}"

        def needs_in(folder: Path) -> Needs:
            if isinstance(code, str):
                needs = Needs(folder, sources=(code,), whole_folder=False, is_loaded=True)
            else:
                needs = Freezer(folder).needs("bot", _with_relative_source(code, self.folder))
                needs = replace(needs, choices=self._choices)
            return replace(needs, not_own=self.not_own)

        if key not in self.snapshots:
            copy = revision_copy(today.manifest, revision, needs_in)
            self.snapshots[key], self._copies[copy.manifest.digest] = copy.manifest, copy
        log.warning(f"{key} is commit {self.snapshots[key].commit[:10]}.")
        return self.unpack(self.snapshots[key])

    def unpack(self, snapshot: Manifest) -> Place:
        """Unpack a snapshot. If its folder is gone, this set-up's supplies what is not frozen."""
        if snapshot.left_out and snapshot.left_out not in self._said:
            self._said.add(snapshot.left_out)
            log.warning(snapshot.left_out)
        if snapshot.digest not in self._copies:
            if snapshot.home is None and not Path(snapshot.origin).is_dir():
                snapshot = replace(
                    snapshot, home=self.folder.resolve(), stored_digest=snapshot.digest
                )
            self._copies[snapshot.digest] = frozen_copy(snapshot)
        copy = self._copies[snapshot.digest]
        copy.check_pins("The frozen code")
        return Place(copy.folder, copy)

    def _sources(self, table: BotTable) -> tuple[str, ...]:
        """Return the files of `source`, and the project's build files above them."""
        if table.source is None:
            return ()
        if main := single_file(self.folder, table.source):
            return (str(main),)
        files = [str(path) for path in listed_files(self.folder, table.source)]
        folders = with_parents(path.rpartition("/")[0] for path in files)
        above = sorted(up for up in folders if Path(up).is_relative_to(self.folder))
        recipes = (f"{up}/{name}" for up in above for name in sorted(BUILD_FILES))
        return (*files, *filter(os.path.isfile, recipes))

    def _place(self, key: str, needs: Callable[[], Needs]) -> Place:
        key = self._prefix + key
        if key not in self.snapshots:
            self.snapshots[key] = take_manifest(replace(needs(), not_own=self.not_own))
        place = self.unpack(self.snapshots[key])
        assert place.copy
        self.snapshots[key] = place.copy.manifest  # It no longer reads the user's files.
        return place


def _with_relative_source(table: BotTable, folder: Path) -> BotTable:
    """Return the table with the absolute paths under `source` as paths from a folder."""
    if table.source is None:
        return table

    def relative(entry: str) -> str:
        return os.path.relpath(folder / os.path.expanduser(entry), folder)

    entries = table.source
    source = relative(entries) if isinstance(entries, str) else tuple(map(relative, entries))
    return table.model_copy(update={"source": source})


def _texts_of(params: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each parameter's name with each text that it may be. The table is not yet checked."""
    for key, value in params.items():
        name = prefix[:-1] if prefix and key in ("default", "choices") else f"{prefix}{key}"
        if isinstance(value, Mapping):
            yield from _texts_of(value, f"{name}.")
        elif key != "help":
            values = value if isinstance(value, list | tuple) else [value]
            yield from ((name, text) for text in values if isinstance(text, str))


def _text_options(table: BotTable) -> dict[str, str]:
    """A chess engine's options that may name a file, such as its network."""
    return {name: value for name, value in table.options.items() if isinstance(value, str)}


def _words(text: str, what: str) -> tuple[str, ...]:
    words, settings = split_command(text, what)
    return (*words, *settings.values())
