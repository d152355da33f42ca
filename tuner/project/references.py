"""Find the files that a command names, and those that a source includes or imports.

These references are exact. `mentions` adds a guess from the rest of the text.
"""

import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.project import rules
from tuner.project.digests import hash_bytes
from tuner.project.walk import file_status, is_plain_file

MAX_SOURCE_BYTES = 20_000_000


class Reach(IntEnum):
    """How many kinds of reference are followed. Stored ids rest on the first two levels."""

    ID = 0
    MARKERS = 1
    ALL = 2


class _Reference(NamedTuple):
    """One way in which a source names another file."""

    reach: Reach
    suffixes: str
    pattern: str
    places: str
    """Where the file may be. `root` is the first source's folder. `stem` is this source's."""


_C, _JS = rules.LANGUAGES["cpp"].suffixes + " .c", ".js .mjs .cjs .ts"
_INCLUDE = r'\n[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"'
_MODULE_PLACES = "{folder}/{name}.rs {folder}/{name}/mod.rs"
_REFERENCES = (
    _Reference(Reach.ID, ".c .cc .cpp .cxx .h .hh .hpp", _INCLUDE, "{folder}/{name} {root}/{name}"),
    _Reference(Reach.ID, ".rs", r"\n[ \t]*(?:pub )?mod (\w+);", _MODULE_PLACES),
    _Reference(Reach.MARKERS, _C, r'\n[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', "{header}/{name}"),
    _Reference(Reach.MARKERS, _C, _INCLUDE, "{folder}/{name}"),
    _Reference(Reach.MARKERS, ".rs", r'\binclude!\([ \t]*"([^"\n]+)"', "{folder}/{name}"),
    _Reference(
        Reach.MARKERS,
        ".rs",
        r"\bmod\s+(\w+)\s*;",
        _MODULE_PLACES + " {stem}/{name}.rs {stem}/{name}/mod.rs",
    ),
    _Reference(
        Reach.MARKERS,
        _JS,
        r"""\b(?:require|import|from)[\s(]*["'](\.\.?/[^"'\n]+)["']""",
        " ".join(
            f"{{folder}}/{{name}}{end}" for end in ("", ".js", ".ts", "/index.js", "/index.ts")
        ),
    ),
    _Reference(
        Reach.ALL, ".rs", r'(?:include_\w+!\(|#\[path\s*=)\s*"([^"\n]+)"', "{folder}/{name}"
    ),
    _Reference(
        Reach.ALL,
        ".sh .bash",
        r"""(?:[\n;&|({]|\bthen|\bdo)[ \t]*(?:source|\.)[ \t]+(?:.*?[)}]"?/|"?\$\w+"?/)?["']?([\w./-]+)""",  # noqa: E501
        "{folder}/{name} {root}/{name}",
    ),
    _Reference(
        Reach.ALL,
        ".rb .lua .php .pl .jl",
        r"""\b(?:require\w*|include\w*|dofile|load)[\s(]*["']([^"'\n]+)["']""",
        "{folder}/{name} {folder}/{name}.rb {root}/{name}.lua",
    ),
)
_IMPORT = re.compile(r"\n[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*\)|[\w., \t]+)")
_TUNER_IMPORT = re.compile(rb"^[ \t]*(?:from tuner\b.*|import tuner\b[\w. ]*+(?!,))", re.MULTILINE)


def read_reached(
    paths: Iterable[Path],
    reach: Reach,
    read: Callable[[Path], bytes],
    *,
    headers: Sequence[Path] = (),
    is_loaded: bool = False,
) -> dict[Path, bytes]:
    """Read these files, and the local ones that they include or import, directly or not.

    `headers` are folders as after `-I`. `is_loaded` says that tuner itself loads the code.
    """
    contents, seen = {}, set()
    status_of = cache(file_status)

    def identity_of(place: str) -> object:
        status = status_of(place)
        is_only_name = status and status.st_nlink == 1
        return (
            (status.st_dev, status.st_ino) if status and is_only_name else os.path.realpath(place)
        )

    def is_followed(place: str) -> bool:
        if not (status := status_of(place)) or not stat.S_ISREG(status.st_mode):
            return False
        if not status.st_size and not is_plain_file(place):
            return False
        return reach != Reach.MARKERS or status.st_size <= MAX_SOURCE_BYTES

    named = {str(path): path for path in paths}
    waiting = deque((place, os.path.split(place)[0] or ".") for place in named)
    while waiting:
        place, root = waiting.pop() if reach == Reach.ID else waiting.popleft()
        if (identity := identity_of(place)) not in seen:
            seen.add(identity)
            path = named.get(place) or Path(place)
            content = contents[path] = read(path)
            code = without_tuner_imports(content) if is_loaded else content
            used = _places(place, code, root, reach, headers)
            waiting += [(other, root) for other in used if is_followed(other)]
    return contents


def reached(paths: Iterable[Path], headers: Sequence[Path] = ()) -> list[Path]:
    """Return these files, and all the local ones that they include, import or source."""
    return list(read_reached(paths, Reach.ALL, _read, headers=headers))


def hash_files(paths: Iterable[Path], folder: Path, *, is_loaded: bool = False) -> dict[str, str]:
    """Hash these files and the local ones that they include or import, keyed by `file_key`."""
    contents = read_reached(paths, Reach.ID, _read, is_loaded=is_loaded)
    return dict(sorted((file_key(path, folder), hash_bytes(c)) for path, c in contents.items()))


def file_key(path: Path, folder: Path) -> str:
    """Return a file's path from the folder, or its absolute path if it lies outside."""
    return os.path.normpath(str(path).removeprefix(f"{folder}/"))


def without_tuner_imports(content: bytes) -> bytes:
    """Blank the imports of tuner in code that tuner itself loads.

    They reach the running tuner, never the files of a clone in which the code happens to lie.
    """
    return _TUNER_IMPORT.sub(b"", content)


def path_pieces(word: str) -> list[str]:
    """Return the parts of a word that may be paths, as in `--net=a`, `-I../lib` and `a:b`."""
    pieces = [word, *re.split(r"[=:,\s]", word), re.sub(r"^-[A-Za-z]", "", word)]
    return [piece for piece in dict.fromkeys(pieces) if piece and "\0" not in piece]


def named_programs(words: Sequence[str], folder: Path) -> Iterator[Path]:
    """Yield the programs that a command names by a path, also in `-cp a.jar:b.jar`.

    Data files are left out: a command may as well name a log that it writes as a map that it reads.
    """
    for index, word in enumerate(words):
        if index == 0 and "/" not in word:
            continue
        names = dict.fromkeys([word, *re.split(r"[=:\s]", word)])
        if index and words[index - 1] == "-m":
            names[f"{word.replace('.', '/')}.py"] = None
        yield from (folder / name for name in names if _is_program(folder / name))


def _is_program(path: Path) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(4)
    return path.suffix in rules.PROGRAM_SUFFIXES or start[:2] == b"#!" or rules.is_native(start)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


@cache
def _references_in(suffix: str, reach: Reach) -> list[_Reference]:
    return [
        reference
        for reference in _REFERENCES
        if reference.reach <= reach
        and (suffix.lower() if reference.reach else suffix) in reference.suffixes.split()
    ]


def _places(
    path: str, content: bytes, root: str, reach: Reach, headers: Sequence[Path]
) -> Iterator[str]:
    """Yield the paths where a file's local includes and imports may be."""
    suffix = rules.suffix_of(path)
    stem = path.removesuffix(suffix)
    if rules.is_shell(path, content):
        suffix = ".sh"
    references = _references_in(suffix, reach)
    if not references and suffix != ".py":
        return
    # A pattern that starts with a line break is found several times faster than one with `^`.
    text = "\n" + content.decode("utf-8-sig", errors="surrogateescape")
    folder = path.rpartition("/")[0] if "/" in path else "."
    if suffix == ".py":
        yield from _modules(text, folder, root, reach)
    for reference in references:
        if "{header}" in reference.places and not headers:
            continue
        for name in re.findall(reference.pattern, text):
            if "{header}" in reference.places:
                found = (header / name for header in headers)
                yield from (str(file) for file in found if not rules.is_installed(file, Path(root)))
            elif name.startswith("/"):
                yield name
            else:
                for place in reference.places.split():
                    yield place.format(folder=folder, root=root, stem=stem, name=name)


def _modules(text: str, folder: str, root: str, reach: Reach) -> Iterator[str]:
    """Yield the places of the modules that a Python file imports, and of their packages."""
    for package, names in _IMPORT.findall(text):
        dots = len(package) - len(package.lstrip("."))
        base = folder if dots else root
        if dots and reach == Reach.ALL:
            base += "/.." * (dots - 1)
        for name in re.findall(r"[\w.]+", names) or [""]:
            module = base
            for part in filter(None, f"{package}.{name}".split(".")):
                module += f"/{part}"
                yield from (f"{module}.py", f"{module}/__init__.py")
