"""Take a snapshot: choose the files that a bot needs, and read them."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.wording import name_list
from tuner.external.bots import file_kinds
from tuner.external.program_files import hash_files, named_programs, without_tuner_imports
from tuner.external.snapshots import live_files, mentions
from tuner.external.snapshots.listing import Listing, is_live
from tuner.external.snapshots.snapshot import READS_FILES, File, Snapshot, digest_of

MAX_FILES = 10_000
MAX_BYTES = 200_000_000
"""Past either limit, only the sources, the named programs and the data that fits are frozen."""
MAX_SEARCHED_BYTES = 4_000_000
"""How much text is searched for mentions. Past it, every file counts."""
MAX_SETTINGS_BYTES = 100_000
"""A data file up to this size is searched too, as a configuration may name other files."""
MAX_LIVE_NAMES = 200


@dataclass(frozen=True)
class Needs:
    """What a study file says about a bot's files."""

    folder: Path
    commands: tuple[tuple[str, ...], ...] = ()
    """The words of each command, and the values of its variables."""
    sources: tuple[str, ...] = ()
    """Files, folders or patterns that are certainly the bot's."""
    patterns: tuple[str, ...] | None = None
    """The `files` key, which replaces the guess."""
    builds: bool = False
    whole_folder: bool = True
    """Whether to freeze the folder's other files too, in case the guess missed one."""
    is_loaded: bool = False
    """Whether tuner loads the code itself, as it does a function game or a compiled strategy."""
    not_own: frozenset[str] = frozenset()
    """The real paths of the referee's files and the study file, which only count if named."""


def take_snapshot(needs: Needs) -> Snapshot:
    """Freeze a bot's files as they are now."""
    return _Selection(needs).snapshot()


def path_pieces(word: str) -> list[str]:
    """The parts of a word that may be paths, as in `--net=a.bin`, `-I../lib` and `a.jar:b.jar`."""
    pieces = [word, *re.split(r"[=:,\s]", word), re.sub(r"^-[A-Za-z]", "", word)]
    return [piece for piece in dict.fromkeys(pieces) if piece and "\0" not in piece]


class _Selection:
    """The state of one choice of files. Paths are real and absolute until `snapshot` ends."""

    def __init__(self, needs: Needs) -> None:
        self._needs = needs
        self._folder = needs.folder.resolve()
        self._listing = Listing(self._folder, needs.builds)
        self._required: set[str] = set()
        """The files that are frozen whatever their size."""
        self._counted: set[str] = set()
        self._written: set[str] = set()
        """The names of the files that the bot or the referee writes."""
        self._shared: set[str] = set()
        """Those that the referee writes."""
        self._contents: dict[str, bytes] = {}
        self._spelled_out: set[str] = set()
        """The paths in the bot's text that lead to the user's own files, not to the copy."""

    def snapshot(self) -> Snapshot:
        needs = self._needs
        self._listing.walk(self._folder)
        self._leave_referees_output()
        self._add_named()
        if needs.patterns is None:
            self._add_mentioned()
        for pattern in needs.patterns or ():
            if not self._require(self._matches(pattern)):
                raise InputError(f"{pattern!r} under files matches no file in {self._folder}.")
        kept, left_out = self._within_limits()
        files, contents = {}, {}
        for path in kept:
            content = self._read(path)
            if content is not None and not file_kinds.holds_database(content):
                digest = digest_of(content)
                contents[digest] = content
                is_executable = os.access(path, os.X_OK)
                files[path] = File(digest, len(content), is_executable, path in self._counted)
        links = self._links(files)
        return Snapshot(
            str(self._folder),
            {self._relative(path): file for path, file in files.items()},
            {self._relative(path): self._relative(target) for path, target in links.items()},
            self._live([*files, *links]),
            f"{self._notice(left_out)} {live_files.notice(self._reached(files))}".strip(),
            contents.__getitem__,
        )

    def _leave_referees_output(self) -> None:
        """Keep the files that the referee writes live, since a bot may read them in a game."""
        for path in self._needs.not_own:
            if _size(path) <= MAX_SETTINGS_BYTES and (content := self._read(path)):
                self._shared |= mentions.written_by(path, content)
        for name in self._shared:
            self._listing.files.pop(f"{self._folder}/{name}", None)
        self._written |= self._shared

    def _add_named(self) -> None:
        """Require the sources, the programs that the commands name, and what those include."""
        for pattern in self._needs.sources:
            self._require(self._matches(pattern))
        for words in self._needs.commands:
            self._require(named_programs(words, self._folder))
        readable = [Path(path) for path in self._required if os.access(path, os.R_OK)]
        included = hash_files(readable, self._folder, is_loaded=self._needs.is_loaded)
        self._require(self._folder / key for key in included)

    def _require(self, paths: Iterable[Path]) -> bool:
        found = list(paths)
        for path in found:
            real = path if str(path) in self._listing.files else self._listing.follow(path)
            if real and real.is_file():
                self._listing.files[str(real)] = None
                self._required.add(str(real))
                self._counted.add(str(real))
        return bool(found)

    def _matches(self, pattern: str) -> Iterator[Path]:
        """The files that a path or a pattern stands for. A folder stands for all in it."""
        path = self._folder / os.path.expanduser(pattern)
        is_plain = os.path.lexists(path)
        if is_plain and not path.is_dir():
            yield path
            return
        whole = f"{glob.escape(str(path))}/**" if is_plain else pattern
        for name in glob.iglob(whole, root_dir=self._folder, recursive=True):  # noqa: PTH207
            if "__pycache__" not in name and (self._folder / name).is_file():
                yield self._folder / name

    def _add_path(self, path: Path) -> list[str]:
        """List a file or a folder that a text names. Return the files that count for it."""
        real = self._listing.follow(path)
        if real is None or self._folder.is_relative_to(real) or real == Path.home():
            return []
        if real.is_dir():
            if is_live(real.parent, real.name):
                return []
            self._listing.walk(real)
            return [file for file in self._listing.files if file.startswith(f"{real}/")]
        if not real.is_file() or (real.name[0] != "." and file_kinds.stays_live(real.name)):
            return []
        if self._relative(str(real)) in self._shared:
            return []
        self._listing.files[str(real)] = None
        return [str(real)]

    def _add_mentioned(self) -> None:
        """Count the files that the commands mention, those that these mention, and so on."""
        for parent in sorted({Path(path).parent for path in self._required}):
            if not parent.is_relative_to(self._folder) and parent != Path.home():
                self._listing.walk(parent)
        for words in self._needs.commands:
            is_on_path = bool(words) and "/" not in words[0]
            for piece in (piece for word in words[is_on_path:] for piece in path_pieces(word)):
                self._counted.update(self._add_path(self._folder / piece))
        by_key = self._index()
        waiting, budget = sorted(self._counted), MAX_SEARCHED_BYTES
        loadable: set[str] = set()  # What a computed import may load. It is searched last.

        def count(found: mentions.Mentions, base: Path) -> None:
            self._written |= found.written
            if mentions.ANY_MODULE in found.keys:
                loadable.update(by_key.pop(mentions.ANY_MODULE, ()))
            paths = {path for key in found.keys for path in by_key.pop(key, ())}
            for text in sorted(found.outside):
                paths.update(self._add_path(base / text), self._add_path(self._folder / text))
            waiting.extend(sorted(paths - self._counted))
            self._counted |= paths

        def search(*, warns: bool) -> None:
            nonlocal budget
            while waiting and budget > 0:
                path = waiting.pop()
                is_code = path in self._required or file_kinds.is_source(path)
                if (is_code or _size(path) <= MAX_SETTINGS_BYTES) and (content := self._text(path)):
                    budget -= 0 if file_kinds.is_native(content) else len(content)
                    if budget > 0:
                        count(mentions.in_file(path, content, by_key), Path(path).parent)
                        if is_code and warns:
                            self._spelled_out.update(live_files.named_in(content, self._folder))

        for words in self._needs.commands:
            count(mentions.in_command(words), self._folder)
        search(warns=True)
        waiting += sorted(loadable - self._counted)
        self._counted |= loadable
        search(warns=False)  # Most of these are neighbours that the bot never loads.
        if budget <= 0:
            self._counted.update(*by_key.values())

    def _text(self, path: str) -> bytes:
        """The content in which to look for mentions."""
        content = self._read(path) or b""
        return without_tuner_imports(content) if self._needs.is_loaded else content

    def _index(self) -> dict[str, list[str]]:
        """The listed files by each key that mentions them, also through a link."""
        by_key = defaultdict(list)
        links = self._listing.links
        through: dict[str, list[str]] = defaultdict(list)
        for link, target in links.items():
            through[target].append(link)
        for path in self._listing.files.keys() - self._needs.not_own:
            names = [path]
            if through:
                for target in (path, *map(str, Path(path).parents)):
                    names += [link + path[len(target) :] for link in through.get(target, ())]
            for name in names:
                for key in mentions.keys_of(self._relative(name)):
                    by_key[key].append(path)
        return by_key

    def _within_limits(self) -> tuple[list[str], list[str]]:
        """Return the files to freeze, and the paths that the limits leave out."""
        needs, inside = self._needs, f"{self._folder}/"
        if needs.patterns is not None:
            return sorted(self._required), []
        spare, is_whole = [], needs.whole_folder and self._may_find_other_files()
        if is_whole and not Path.home().resolve().is_relative_to(self._folder):
            others = self._listing.files.keys() - self._counted
            spare = [path for path in others if path.startswith(inside) and self._is_input(path)]
        too_large = [own for own in self._listing.too_large if is_whole and own.startswith(inside)]
        every = [*self._counted, *spare]
        if len(every) <= MAX_FILES and sum(map(_size, every)) <= MAX_BYTES:
            return sorted(every), too_large
        wanted = [*(self._counted - self._required), *filter(file_kinds.is_source, spare)]
        wanted.sort(
            key=lambda p: (not file_kinds.is_source(p), p not in self._counted, _size(p), p)
        )
        kept, room = sorted(self._required), MAX_BYTES
        for path in wanted[:MAX_FILES]:
            if (size := _size(path)) <= room:
                kept.append(path)
                room -= size
        left = sorted(set(every) - set(kept), key=lambda path: (path not in self._counted, path))
        return kept, [*too_large, *left]

    def _may_find_other_files(self) -> bool:
        """Loaded code that reads no data works in the user's folder, so it needs only itself."""
        return not self._needs.is_loaded or any(
            not file_kinds.is_source(path)
            or b"__file__" in (text := self._text(path))
            or READS_FILES.search(text)
            for path in self._counted
        )

    def _is_input(self, path: str) -> bool:
        """Whether a file that nothing reads is worth keeping: no bot's or build's output."""
        if self._relative(path) in self._written and not file_kinds.is_source(path):
            return False
        if self._needs.builds and not file_kinds.suffix_of(path) and os.access(path, os.X_OK):
            folder, _, name = path.rpartition("/")
            if file_kinds.is_native(self._read(path) or b""):
                with suppress(KeyError, ValueError):
                    self._listing.entries[folder].remove(name)
                return False
        return True

    def _links(self, files: Iterable[str]) -> dict[str, str]:
        """The links that lead to something frozen. Any other is followed where it lies."""
        frozen = _with_parents(files)
        return {link: to for link, to in sorted(self._listing.links.items()) if to in frozen}

    def _live(self, frozen: list[str]) -> dict[str, list[str]]:
        """For each folder of the project that holds something frozen, the names that are not."""
        present = _with_parents(frozen) | {str(self._folder)}
        live = {}
        for folder, names in self._listing.entries.items():
            if folder in present and Path(folder).is_relative_to(self._folder):
                written = self._written if folder == str(self._folder) else set()
                rest = sorted(n for n in {*names, *written} if f"{folder}/{n}" not in present)
                if len(rest) <= MAX_LIVE_NAMES:
                    live[self._relative(folder)] = rest
        return live

    def _reached(self, files: Mapping[str, File]) -> set[str]:
        """The user's files and folders that the bot reaches without passing through the copy."""
        hidden = {path for path in files if Path(path).name[0] == "."} if self._spelled_out else ()
        reached = self._spelled_out.difference(hidden)
        commands = [words for words in self._needs.commands if words]
        searched_first = {Path(path).parent for path in self._required} | {
            Path(os.path.normpath(self._folder / piece))
            for words in commands
            for word in words
            for piece in path_pieces("." if word == "-m" else word)
        }
        for program in filter(None, (words[0] for words in commands)):
            for root in set(live_files.editable_installs(program, self._folder)) - searched_first:
                if any(path.startswith(f"{root}/") for path in self._counted):
                    reached.add(str(root))
        return reached

    def _notice(self, left_out: list[str]) -> str:
        if not left_out:
            return ""
        names = name_list([*map(self._relative, left_out)])
        return (
            f"{self._folder} holds over {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB, so some "
            f"are left out of the frozen code, and are read where they lie: {names}. "
            'Name the bot\'s own under [bot], as in files = ["src/**", "net.bin"].'
        )

    def _read(self, path: str) -> bytes | None:
        """A file's content, read once. None if it cannot be read: it then stays where it is."""
        if path not in self._contents:
            try:
                self._contents[path] = Path(path).read_bytes()
            except OSError:
                return None
        return self._contents[path]

    def _relative(self, path: str) -> str:
        inside = path.removeprefix(f"{self._folder}/")
        return inside if inside != path else os.path.relpath(path, self._folder)


def _size(path: str) -> int:
    try:
        return os.stat(path).st_size  # noqa: PTH116 - Many times faster than a Path.
    except OSError:
        return 0


def _with_parents(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found
