"""Make a copy of a player from its manifest: the frozen copy, or a candidate's.

A copy repeats the whole path of the study's folder under a root of its own, so that relative paths
work. It holds real files. Only what is installed or pinned is a link to the original.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import count, islice
from pathlib import Path
from types import MappingProxyType
from typing import Any

from tuner.core.errors import InputError, RunError
from tuner.core.files import names_in
from tuner.core.wording import name_list
from tuner.project import cache, rules
from tuner.project.digests import digest_of
from tuner.project.manifest import File, Manifest, with_parents
from tuner.project.references import path_pieces
from tuner.project.walk import is_held_back, stamps_in, with_progress

RECORD = ".tuner-copy"
"""The file in a root that holds the manifest, and the state in which each file was written."""
MIN_SHARED_BYTES = 1 << 20
MAX_PARENT_LINKS = 2000
"""For an unsealed manifest: how many entries of each folder above the study's are linked."""

Edits = Mapping[str, bytes | None]
"""New contents by their paths. None leaves a file out."""


class Checkout:
    """A copy on the disk. It is pickled as its root, and reads the rest from there when needed."""

    def __init__(self, root: Path, source: Manifest | None = None) -> None:
        self.root = root
        self.lease: cache.Lease | None = None
        self._source = source

    def __reduce__(self) -> tuple[Any, ...]:
        return Checkout, (self.root,)

    @cached_property
    def manifest(self) -> Manifest:
        """The manifest, which now reads its contents from this copy."""
        if self._source:
            return replace(self._source, read=self._read, stored_digest=self._source.digest)
        manifest = Manifest.from_json(self._record["manifest"], self._read, self._record["digest"])
        return replace(manifest, home=Path(self._record["home"]))

    @property
    def home(self) -> Path:
        """The user's own study folder."""
        return self.manifest.home or Path(self.manifest.origin)

    @property
    def folder(self) -> Path:
        """The copy of the study's folder."""
        return self.place(".")

    @property
    def python_path(self) -> list[Path]:
        """The folders of this copy from which Python must import editable packages."""
        return [self.place(path) for path in self.manifest.python_path]

    def place(self, path: str) -> Path:
        """Return where a path of the manifest lies in this copy."""
        return Path(f"{self.root}{_absolute(self.manifest, path)}")

    def resolve(self, word: str) -> str:
        """Point the absolute paths within a word at this copy, where it has them."""
        for piece in path_pieces(word):
            whole = os.path.expanduser(piece)
            if whole.startswith("/") and self._holds(whole):
                before, _, after = word.partition(piece)
                return f"{self.resolve(before)}{self.root}{whole}{self.resolve(after)}"
        return word

    def command(
        self, words: Sequence[str], env: Mapping[str, str]
    ) -> tuple[tuple[str, ...], dict[str, str]]:
        """Return a command and its variables as they must be to start it in this copy."""
        moved, env = [*map(self.resolve, words)], {k: self.resolve(v) for k, v in env.items()}
        if words and (program := self.manifest.programs.get(words[0])):
            moved[0] = str(self.place(program))
        if packages := [*map(str, self.python_path)]:
            if "PYTHONPATH" in env:
                folders = [env["PYTHONPATH"], *packages]
            else:
                folders = [*packages, os.environ.get("PYTHONPATH", "")]
            env["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
        return tuple(moved), env

    def original(self, text: str) -> str:
        """Return a text with the original paths in place of this copy's."""
        return text.replace(str(self.root), "")

    def check_pins(self, name: str) -> None:
        """Raise InputError if a file that the player needs, and that is not stored, has changed."""
        if changed := self.manifest.changed_pins():
            raise InputError(
                f"{name} cannot play as it was, since {name_list(changed)} has changed or gone. "
                "tuner holds no copy of a file that is private, too large, or named in the code by "
                "an absolute path. Put it back as it was, or play today's code."
            )

    def written(self) -> list[str]:
        """List the files that were changed, removed or added since the copy was made, less logs."""
        return self.changes()[0]

    def changes(self) -> tuple[list[str], bool]:
        """Return the `written` files, and whether there are new logs too."""
        now, then = stamps_in(self.root), self._record["stamps"]
        changed = [path for path, (_, *stamp) in then.items() if now.get(path) != tuple(stamp)]
        added = {*map(self._relative, now.keys() - then.keys() - {RECORD})}
        logs = set(filter(rules.is_log, added))
        return sorted([*map(self._relative, changed), *(added - logs)]), bool(logs)

    def settle(self) -> None:
        """Take the files as they are now, such as after a build, for those of the copy."""
        stamps = {path: ["", *stamp] for path, stamp in stamps_in(self.root).items()}
        del stamps[RECORD]
        self._record["stamps"] = stamps
        (self.root / RECORD).unlink()  # It may be a hard link.
        (self.root / RECORD).write_text(json.dumps(self._record))

    def hand_back_logs(self) -> None:
        """Move the logs that bots wrote here to the user's folder. A `.log` there is added to."""
        for key in stamps_in(self.root).keys() - self._record["stamps"].keys():
            if rules.is_log(path := self._relative(key)):
                source, target = self.root / key, Path(os.path.normpath(self.home / path))
                with suppress(OSError):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    mode = "ab" if target.suffix == ".log" else "wb"
                    with source.open("rb") as log, target.open(mode) as out:
                        shutil.copyfileobj(log, out)
                    source.unlink()

    @cached_property
    def _record(self) -> dict[str, Any]:
        return dict(json.loads((self.root / RECORD).read_bytes()))

    @cached_property
    def _paths_by_digest(self) -> dict[str, str]:
        return {file.digest: path for path, file in self.manifest.files.items()}

    def _relative(self, path: str) -> str:
        return os.path.relpath(f"/{path}", self.manifest.origin)

    def _read(self, digest: str) -> bytes:
        path = self._paths_by_digest[digest]
        with suppress(OSError):
            if digest_of(content := self.place(path).read_bytes()) == digest:
                return content
        if self._source is None:
            raise RunError(f"{path} was overwritten in the bot's frozen copy. Run this again.")
        return self._source.read(digest)

    def _holds(self, path: str) -> bool:
        """Return whether the copy stands in for an absolute path."""
        real = os.path.realpath(f"{self.root}{path}")
        if real != str(self.folder) and self.folder.is_relative_to(real):
            return os.path.relpath(real, self.folder) in self.manifest.folders
        return real.startswith(f"{self.root}/") and os.path.lexists(real)


def checkout(
    manifest: Manifest,
    root: Path,
    edits: Edits = MappingProxyType({}),
    *,
    real_pins: bool = False,
    share: Checkout | None = None,
) -> Checkout:
    """Fill the folder `root` with a copy. If it holds one already, mend only what differs.

    Files keep their modes and times. One that is edited or mended gets the present time, so that
    a build sees it. `real_pins` copies the pinned files of the study's folder too, for a build.
    Large and unnamed files are hard links to those of `share`, for a copy that is only read.
    """
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    root = root.resolve()
    before = Checkout(root)._record["stamps"] if (root / RECORD).exists() else {}
    files = {path: file for path, file in manifest.files.items() if path not in edits}
    for path, content in edits.items():
        if content is not None:
            file = manifest.files.get(path) or File("", 0, False, False, 0o600)
            files[path] = file._replace(digest=digest_of(content), time=time.time_ns())
    places = {path: _absolute(manifest, path) for path in files}
    for path in before.keys() - {place[1:] for place in places.values()}:
        (root / path).unlink(missing_ok=True)
    folders = _folders(manifest, [*files, *edits])
    for folder in folders:
        Path(f"{root}{folder}").mkdir(exist_ok=True)

    stamps = {}
    for path in with_progress(files, "Copying"):
        file, key, place = files[path], places[path][1:], f"{root}{places[path]}"
        if before and before.get(key) != [file.digest, *_stamp(place)]:
            Path(place).unlink(missing_ok=True)
            file = file._replace(time=time.time_ns())
        elif before:
            stamps[key] = before[key]
            continue
        if (content := edits.get(path)) is not None:
            _write(place, content, file)
        elif before or not share or not _is_shared(share, path, place):
            _write(place, manifest.read(file.digest), file)
        stamps[key] = [file.digest, *_stamp(place)]

    if real_pins:
        for path in manifest.pins:
            original, place = manifest.original(path), f"{root}{_absolute(manifest, path)}"
            if not path.startswith(("/", "../")) and path not in edits and os.path.isfile(original):
                shutil.copy2(original, place)
                stamps[place.removeprefix(f"{root}/")] = ["", *_stamp(place)]
    if real_pins and not before:
        for path in _live(manifest, folders):
            if not path.startswith("../") and path not in edits:
                _copy_live(manifest.original(path), f"{root}{_absolute(manifest, path)}")
    _link(manifest, root, folders, edits)
    home = str(manifest.home or manifest.origin)
    record = {"manifest": manifest.to_json(), "digest": manifest.digest, "home": home}
    (root / RECORD).write_text(json.dumps(record | {"stamps": stamps}))
    return Checkout(root, manifest)


def frozen_copy(manifest: Manifest) -> Checkout:
    """Return a cached copy without edits, which stays for as long as the object lives.

    A copy that a bot has written to is not used again.
    """
    made: list[Checkout] = []

    def make(root: Path) -> None:
        made.append(checkout(manifest, root))

    with _unpacking(), cache.holding():
        for attempt in count():
            key = ("frozen", manifest.digest, str(manifest.home or manifest.origin), attempt)
            folder = cache.get_or_create(key, make, owner=manifest.digest)
            copy = Checkout(folder.resolve(), manifest)
            if made or not copy.written():
                break
        copy.lease = cache.Lease(folder)
        if not made:
            _link(manifest, copy.root, _folders(manifest, manifest.files), {})
    return copy


@contextmanager
def original_paths_in_errors() -> Iterator[None]:
    """Let an `InputError` name the files that the user can mend, not their frozen copies."""
    try:
        yield
    except InputError as error:
        root = rf"{re.escape(str(cache.cache_folder().resolve()))}/[\w-]+\.files/\w+(?=/)"
        if (text := re.sub(root, "", str(error))) == str(error):
            raise
        raise InputError(text) from None


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"Cannot unpack the bot's frozen files into {cache.cache_folder()}: {error.strerror}. "
            "Free some space, or set TUNER_CACHE_DIR to another folder."
        ) from None


def _absolute(manifest: Manifest, path: str) -> str:
    """Return a path as it was at the origin. `..` stops at the root, as it does at `/`."""
    return os.path.normpath(f"{manifest.origin.rstrip('/')}/{path}")


def _linked(manifest: Manifest) -> list[str]:
    """Return the paths that are links to the originals."""
    return [*manifest.installed, *(path for path in manifest.pins if not path.startswith("/"))]


def _folders(manifest: Manifest, files: Iterable[str]) -> list[str]:
    """Return the real folders of a copy with these files, each before its subfolders."""
    paths = (*files, *manifest.links, *_linked(manifest))
    parents = {_absolute(manifest, path).rpartition("/")[0] for path in paths}
    listed = (_absolute(manifest, path) for path in (".", *manifest.folders))
    return sorted(with_parents([*parents, *listed]))


def _stamp(place: str) -> tuple[int, ...]:
    with suppress(FileNotFoundError):
        status = os.lstat(place)
        return status.st_size, status.st_mtime_ns
    return ()


def _write(place: str, content: bytes, file: File) -> None:
    """Write a new file, never through a link.

    Without a recorded time, sources are a minute newer than the rest, so that `make` builds.
    """
    when = file.time or (10**9 + 60 * rules.is_source(place)) * 10**9
    with open(place, "xb") as out:  # noqa: PTH123
        out.write(content)
        out.flush()
        os.fchmod(out.fileno(), file.mode or (0o755 if file.executable else 0o644))
        os.utime(out.fileno(), ns=(when, when))


def _is_shared(share: Checkout, path: str, place: str) -> bool:
    """Make a hard link to a large or unnamed file of another copy, if it is unchanged there."""
    file, key = share.manifest.files[path], _absolute(share.manifest, path)[1:]
    if file.size >= MIN_SHARED_BYTES or file.role != "used":
        with suppress(OSError):
            if share._record["stamps"].get(key) == [file.digest, *_stamp(f"{share.root}/{key}")]:
                os.link(f"{share.root}/{key}", place)
                return True
    return False


def _link(manifest: Manifest, root: Path, folders: Sequence[str], edits: Edits) -> None:
    """Add the links that a copy lacks. They come last, so nothing is written through one."""
    absolute: Callable[[str], str] = partial(_absolute, manifest)
    targets = {
        path: manifest.original(path) for path in (*_live(manifest, folders), *_linked(manifest))
    }
    for path, target in manifest.links.items():
        targets[path] = os.path.relpath(absolute(target), absolute(f"{path}/.."))
    for path in targets.keys() - edits.keys():
        with suppress(FileExistsError):
            Path(f"{root}{absolute(path)}").symlink_to(targets[path])


def _copy_live(original: str, place: str) -> None:
    """Copy what an unsealed manifest reads where it lies, so that a build writes to no original.

    Large files, and what is held back or installed, stay links. Old build output is left out.
    """
    if os.path.lexists(place) or not os.path.exists(original):
        return
    is_folder = os.path.isdir(original)
    is_installed = rules.holds_packages(original)
    names = set(islice(names_in(original), MAX_PARENT_LINKS))
    is_large = len(names) == MAX_PARENT_LINKS or Path(original).stat().st_size > MIN_SHARED_BYTES
    if is_installed or is_large or is_held_back(original) or os.path.islink(original):
        Path(place).symlink_to(original)
    elif is_folder:
        Path(place).mkdir()
        for name in names:
            if not rules.is_build_output(f"{original}/{name}", names):
                _copy_live(f"{original}/{name}", f"{place}/{name}")
    elif os.path.isfile(original):
        shutil.copy2(original, place)


def _live(manifest: Manifest, folders: Sequence[str]) -> Iterator[str]:
    """Yield the paths that an unsealed manifest reads where they lie."""
    if manifest.live is None:
        return
    for folder in ("/", *folders):
        path = os.path.relpath(folder, manifest.origin)
        original = manifest.original(path)
        names = names_in(original)
        if path in manifest.live:
            others = (
                n for n in names if n in rules.PACKAGE_FOLDERS or is_held_back(f"{original}/{n}")
            )
            names = iter([*manifest.live[path], *others])
        elif path.endswith(".."):
            names = islice(names, MAX_PARENT_LINKS)
        yield from (os.path.normpath(f"{path}/{name}") for name in names if name != "__pycache__")
