"""Freeze the code of a set-up's players, and point their commands at the frozen copies."""

import json
import logging
import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tuner.core.players import Code, Player
from tuner.external.bots.file_kinds import PROJECT_FILES
from tuner.external.bots.sources import (
    Sources,
    listed_files,
    pattern_folder,
    read_sources,
    single_file,
)
from tuner.external.process.templates import split_command
from tuner.external.snapshots.copies import Copy
from tuner.external.snapshots.selection import Needs, path_pieces, take_snapshot
from tuner.external.snapshots.snapshot import Snapshot
from tuner.study.config.schema import BotTable

log = logging.getLogger(__name__)


@dataclass
class Place:
    """Where one player's code is: a frozen copy or, with `files = []`, the user's folder."""

    folder: Path
    copy: Copy | None = None
    _renames: dict[str, str] = field(default_factory=dict)

    def path(self, text: str) -> str:
        """Point a path at the copy, if it is absolute and frozen. A relative one needs nothing."""
        whole = os.path.expanduser(text)
        if self.copy is None or not whole.startswith("/") or not self.copy.holds(whole):
            return text
        return f"{self.copy.root}{whole}"

    def word(self, text: str) -> str:
        """Point the absolute paths within a word at the copy."""
        for piece in path_pieces(text):
            if (moved := self.path(piece)) != piece:
                before, _, after = text.partition(piece)
                return self.word(before) + moved + self.word(after)
        return text

    def command(self, text: str) -> str:
        words = shlex.split(text.replace("\\\n", " "))
        moved = list(map(self.word, words))
        return self._noted(text, text if moved == words else shlex.join(moved))

    def table(self, table: BotTable) -> BotTable:
        """Return the table with its absolute paths pointing at the copy."""
        changes: dict[str, Any] = {
            key: self.command(text) for key in ("run", "build") if (text := getattr(table, key))
        }
        if isinstance(table.source, str):
            changes["source"] = self._source(table.source)
        elif table.source:
            changes["source"] = tuple(map(self._source, table.source))
        if table.env:
            changes["env"] = {k: self._noted(v, self.word(v)) for k, v in table.env.items()}
        if table.options:
            texts = {k: self._noted(v, self.path(v)) for k, v in _text_options(table).items()}
            changes["options"] = table.options | texts
        return table.model_copy(update=changes)

    def sources(self, table: BotTable) -> Sources:
        """Read the files of a table that has a `source`, and find their markers."""
        moved = self.table(table)
        return read_sources(
            self.folder, moved.source or (), moved.build, main_only=table.markers_in_source_only
        )

    def mark(self, player: Player, recipe: Mapping[str, Any]) -> Player:
        """Return the player with its `Code`. `recipe` is the JSON that makes its bot again."""
        renames = (*self._renames.items(), *([(str(self.copy.root), "")] if self.copy else ()))
        digest = self.copy.snapshot.code_digest if self.copy else ""
        code = Code(json.dumps(recipe), digest, renames, self.copy)
        return replace(player, bot=replace(player.bot, code=code))

    def _source(self, entry: str) -> str:
        """Point a path, or the folder in front of a pattern, at the copy."""
        fixed = entry if self.path(entry) != entry else pattern_folder(entry)
        return self._noted(entry, self.path(fixed) + entry[len(fixed) :])

    def _noted(self, text: str, moved: str) -> str:
        if moved != text:
            self._renames[moved] = text
        return moved


class Freezer:
    """Gives each player of one set-up its frozen code: a stored run's, or else today's."""

    def __init__(self, folder: Path, stored: Mapping[str, Snapshot] | None = None) -> None:
        self.folder = folder
        self.snapshots = dict(stored or {})
        """Each player's snapshot, by its place in the study file or its PLAYER text."""
        self.not_own: frozenset[str] = frozenset()
        self._copies: dict[str, Copy] = {}
        self._said: set[str] = set()

    def exclude(self, paths: Iterable[Path]) -> None:
        """Keep these files, such as the referee's, from counting as a bot's."""
        self.not_own |= {os.path.realpath(path) for path in paths}

    def program(self, key: str, table: BotTable) -> Place:
        """Freeze the program that a table describes."""
        if table.files == ():
            return Place(self.folder)
        name = key.removeprefix("players.")
        commands = [
            _words(text, f"The {kind} command of {name}")
            for kind in ("run", "build")
            if (text := getattr(table, kind)) is not None
        ]
        needs = Needs(
            self.folder,
            (*commands, ("", *table.env.values(), *_text_options(table).values())),
            () if key in self.snapshots else self._sources(table),
            table.files,
            builds=table.build is not None,
        )
        return self._place(key, needs)

    def command(self, text: str, folder: Path) -> Place:
        """Freeze the program of `exec:COMMAND`."""
        words = _words(text, "The command after exec:")
        return self._place(f"exec:{text}", Needs(folder, (words,), whole_folder=False))

    def strategy(self, path: str, folder: Path) -> Place:
        """Freeze a compiled strategy's file, with the files that it mentions."""
        return self._place(path, Needs(folder, sources=(path,), whole_folder=False, is_loaded=True))

    def function(self, path: str, files: tuple[str, ...] | None = None) -> Place:
        """Freeze a function game's code, with `files`, or the study's folder if it reads data."""
        needs = Needs(self.folder, sources=(path,) if path else (), patterns=files, is_loaded=True)
        return self._place("function", needs)

    def unpack(self, snapshot: Snapshot) -> Place:
        """Unpack a snapshot. If its folder is gone, this set-up's supplies what is not frozen."""
        if snapshot.left_out and snapshot.left_out not in self._said:
            self._said.add(snapshot.left_out)
            log.warning(snapshot.left_out)
        if snapshot.digest not in self._copies:
            home = None if Path(snapshot.origin).is_dir() else self.folder.resolve()
            self._copies[snapshot.digest] = Copy(snapshot, home)
        copy = self._copies[snapshot.digest]
        return Place(copy.folder, copy)

    def _sources(self, table: BotTable) -> tuple[str, ...]:
        """The files of `source`, and the project's build files above them."""
        if table.source is None or (main := single_file(self.folder, table.source)):
            return () if table.source is None else (str(main),)
        files = listed_files(self.folder, table.source)
        above = {up for path in files for up in path.parents if up.is_relative_to(self.folder)}
        recipes = (up / name for up in sorted(above) for name in sorted(PROJECT_FILES))
        return tuple(map(str, [*files, *filter(os.path.isfile, recipes)]))

    def _place(self, key: str, needs: Needs) -> Place:
        if key not in self.snapshots:
            self.snapshots[key] = take_snapshot(replace(needs, not_own=self.not_own))
        return self.unpack(self.snapshots[key])


def _text_options(table: BotTable) -> dict[str, str]:
    """A chess engine's options that may name a file, such as its network."""
    return {name: value for name, value in table.options.items() if isinstance(value, str)}


def _words(text: str, what: str) -> tuple[str, ...]:
    words, settings = split_command(text, what)
    return (*words, *settings.values())
