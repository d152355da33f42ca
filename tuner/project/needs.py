"""What a study file says about a bot's files, and the files that make its id."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tuner.core.errors import InputError
from tuner.project import mentions, references, rules
from tuner.project.references import Reach
from tuner.project.walk import (
    Tree,
    file_status,
    is_held_back,
    is_plain_file,
    matching,
    with_progress,
)

MAX_SEARCHED_BYTES = 4_000_000
"""How much text is searched for mentions. Past it, every file counts."""
MAX_SETTINGS_BYTES = 100_000
"""A data file up to this size is searched too, as a configuration may name other files."""


@dataclass(frozen=True)
class Needs:
    """What a study file says about a bot's files."""

    folder: Path
    commands: tuple[tuple[str, ...], ...] = ()
    """The words of each command, with the values of its variables. The first starts the bot."""
    sources: tuple[str, ...] = ()
    """Files, folders or patterns that are certainly the bot's."""
    patterns: tuple[str, ...] | None = None
    """The `files` key. It adds to what is stored, and replaces the guess in the player's id."""
    choices: tuple[tuple[str, str], ...] = ()
    """Each parameter's name with each text that it may be, since that may be a path."""
    builds: bool = False
    whole_folder: bool = True
    """Whether to store the rest of the project too."""
    is_loaded: bool = False
    """Whether tuner loads the code itself, as it does a function game or a compiled strategy."""
    not_own: frozenset[str] = frozenset()
    """The real paths of the referee's files and the study file, which only count if named."""
    search_path: str | None = None
    """The bot's PATH, if it has one of its own."""
    root: str = ""
    """The root of a copy that is read in place of the user's folders."""
    tracked: Sequence[str] | None = None
    """The paths that git tracks, if they are not those of today."""


class IdFiles:
    """The files that make a player's id: those that the study names, and those that they mention.

    Ids are stored, so what this finds must not change. `Uses` finds more. Paths are real and
    absolute.
    """

    def __init__(self, needs: Needs) -> None:
        self.needs = needs
        self.origin = needs.folder.resolve()
        self.folder = Path(f"{needs.root}{self.origin}")
        self.not_own = {f"{needs.root}{path}" for path in needs.not_own}
        self.tree = Tree(self.folder, needs.builds)
        self.required: set[str] = set()
        """The sources, the programs, what those include, and `files`."""
        self.secrets: set[str] = set()
        """Those that would be required, were they not on the list of secrets."""
        self.mentioned: set[str] = set()
        """The required files, and those that they mention, directly or not."""
        self.keys: set[str] = set()
        """All that the searched texts mention."""
        self.searched: set[str] = set()
        self.referee_output: set[str] = set()
        """The names of the files that the referee writes, which a bot may read in a game."""
        self._contents: dict[str, bytes] = {}

        self.tree.walk(self.folder)
        self._leave_referees_output()
        self._add_named()
        self._add_mentioned()

    @property
    def counted(self) -> set[str]:
        return self.mentioned if self.needs.patterns is None else self.required

    def locate(self, text: str) -> Path:
        """Return where a path that the study gives is read."""
        path = self.origin / text
        return copied if os.path.lexists(copied := Path(f"{self.needs.root}{path}")) else path

    def relative(self, path: str) -> str:
        """Return a path as a manifest has it."""
        path = path.removeprefix(self.needs.root)
        inside = path.removeprefix(f"{self.origin}/")
        return inside if inside != path else os.path.relpath(path, self.origin)

    def named_paths(self) -> Iterator[str]:
        """Yield the parts of the commands that may be paths."""
        for words in self.needs.commands:
            is_on_path = bool(words) and "/" not in words[0]
            for word in words[is_on_path:]:
                yield from references.path_pieces(word)

    def text(self, path: str | Path) -> bytes:
        """Return the content in which to look for references: of large data, only the start."""
        if (path := str(path)) not in self._contents:
            content = b""
            if is_plain_file(path):
                with suppress(OSError), open(path, "rb") as file:  # noqa: PTH123
                    content = file.read(min(size_of(path), MAX_SEARCHED_BYTES))
                    if rules.is_source(path) or rules.is_native(content):
                        content += file.read()
            if self.needs.is_loaded:
                content = references.without_tuner_imports(content)
            self._contents[path] = content
        return self._contents[path]

    def is_searched(self, path: str) -> bool:
        """Return whether a file is code, or small enough to be a configuration."""
        is_code = path in self.required or rules.is_source_to_ids(path)
        return is_code or size_of(path) <= MAX_SETTINGS_BYTES

    def index_of(self, paths: Iterable[str]) -> mentions.Index:
        """Index files by each key that mentions them, also through a link."""
        index, through = mentions.Index(), defaultdict(list)
        for link, target in self.tree.links.items():
            through[target].append(link)
        for path in paths:
            names, target = [path], path if through else ""
            while target:
                names += [link + path[len(target) :] for link in through.get(target, ())]
                target = target.rpartition("/")[0]
            for name in names:
                index.add(path, mentions.keys_of(self.relative(name)))
        return index

    def add_path(self, path: Path) -> list[str]:
        """List a file or a folder that a text names. Return the files that count for it."""
        real = self.tree.follow(path)
        if real is None or self.folder.is_relative_to(real):
            return []
        if real.is_dir():
            if is_held_back(str(real)):
                return []
            self.tree.walk(real)
            return self.tree.files_in(real)
        if not real.is_file() or rules.is_secret(real.name) or rules.is_output(real.name):
            return []
        if self.relative(str(real)) in self.referee_output:
            return []
        self.tree.files.add(str(real))
        return [str(real)]

    def add_outside(self, found: mentions.Mentions, base: str) -> set[str]:
        """List what a text in the folder `base` names with `../`. Return the files that count."""
        paths = set()
        for text in sorted(found.outside):
            for place in (f"{base}/{text}", f"{self.folder}/{text}"):
                if os.path.normpath(place) in self.required and not self.tree.links:
                    continue
                if os.path.exists(place):
                    paths.update(self.add_path(Path(place)))
        return paths

    def _leave_referees_output(self) -> None:
        for path in self.not_own:
            if size_of(path) <= MAX_SETTINGS_BYTES:
                self.referee_output |= mentions.written_by(path, self.text(path))
        self.tree.files -= {f"{self.folder}/{name}" for name in self.referee_output}

    def _add_named(self) -> None:
        """Require the sources, the named programs, what those include, and `files`."""
        for pattern in self.needs.sources:
            self._require(
                [pattern] if pattern in self.tree.files else matching(self.folder, pattern)
            )
        for words in self.needs.commands:
            self._require(references.named_programs(words, self.folder))
        self._require(
            references.read_reached(map(Path, sorted(self.required)), Reach.ID, self.text)
        )
        for pattern in self.needs.patterns or ():
            if not (found := list(matching(self.folder, pattern))):
                raise InputError(f"{pattern!r} under files matches no file in {self.origin}.")
            self._require(found)
        self.mentioned |= self.required

    def _require(self, paths: Iterable[Path | str]) -> None:
        for path in map(str, paths):
            if self.needs.root and not path.startswith(self.needs.root):
                path = str(self.locate(path))
            if not (real := self.tree.real_file(path)):
                continue
            if rules.is_secret(rules.name_of(real)):
                self.secrets.add(real)
            else:
                self.tree.files.add(real)
                self.required.add(real)

    def _add_mentioned(self) -> None:
        """Add the files that the commands mention, those that these mention, and so on."""
        for parent in map(Path, sorted({path.rpartition("/")[0] for path in self.required})):
            if not parent.is_relative_to(self.folder) and not rules.is_common_folder(parent):
                self.tree.walk(parent)
        for piece in self.named_paths():
            self.mentioned.update(self.add_path(self.locate(piece)))
        index = self.index_of(self.tree.files - self.not_own)
        waiting, budget = sorted(self.mentioned), MAX_SEARCHED_BYTES
        loadable: set[str] = set()  # What a computed import may load. It is searched last.

        def add(found: mentions.Mentions, base: str) -> None:
            loadable.update(index.take(found.keys & {mentions.ANY_MODULE}))
            self.keys |= found.keys
            paths = index.take(found.keys)
            paths |= self.add_outside(found, base)
            waiting.extend(sorted(paths - self.mentioned))
            self.mentioned |= paths

        def next_paths() -> Iterator[str]:
            while waiting and budget > 0:
                yield waiting.pop()
                if not waiting:
                    waiting.extend(sorted(loadable - self.mentioned))
                    self.mentioned |= loadable

        for words in self.needs.commands:
            add(mentions.in_command(words), str(self.folder))
        for path in with_progress(next_paths(), "Reading"):
            if self.is_searched(path) and (content := self.text(path)):
                budget -= 0 if rules.is_native(content) else len(content)
                if budget > 0:
                    self.searched.add(path)
                    add(mentions.in_file(path, content, index.data_names), path.rpartition("/")[0])
        if budget <= 0:
            self.mentioned.update(loadable, *index.files.values())


def size_of(path: str) -> int:
    return status.st_size if (status := file_status(path)) else 0
