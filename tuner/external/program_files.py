"""The user's program files behind a command, and their hashes.

Data files are left out: a command may as well name a log that it writes as a map that it reads.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

from tuner.core.errors import InputError
from tuner.external.process.templates import placeholders

C_SUFFIXES = frozenset({".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"})
SCRIPT_SUFFIXES = frozenset({".py", ".js", ".mjs", ".ts", ".rb", ".pl", ".php", ".lua", ".sh"})
CODE_SUFFIXES = (
    C_SUFFIXES
    | SCRIPT_SUFFIXES
    | {".rs", ".go", ".java", ".kt", ".scala", ".cs", ".hs", ".ml", ".swift", ".zig", ".d", ".jl"}
    | {".jar", ".class", ".dll", ".exe", ".so", ".wasm", ".pyz"}
)
BUILD_FILES = frozenset({"Makefile", "makefile", "CMakeLists.txt", "Cargo.toml", "go.mod"})
GENERATED_FOLDERS = frozenset({"target", "node_modules", "__pycache__", "site-packages"})
"""Folders of build output and installed packages, which `code_stamp` skips."""
MAX_FOLDERS = 200
NATIVE_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
"""How ELF and Mach-O programs begin."""
_INTERPRETER = re.compile(r"(?:python|pypy|node|ruby|perl|php|lua|sh|bash)[\d.]*")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)
_MODULE = re.compile(r"^[ \t]*(?:pub )?mod (\w+);", re.MULTILINE)
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*\)|[\w., \t]+)", re.MULTILINE
)
_TUNER_IMPORT = re.compile(rb"^[ \t]*(?:from tuner\b.*|import tuner\b[\w. ]*+(?!,))", re.MULTILINE)


def without_tuner_imports(content: bytes) -> bytes:
    """Blank the imports of tuner in code that tuner itself loads.

    They reach the running tuner, never the files of a clone in which the code happens to lie.
    """
    return _TUNER_IMPORT.sub(b"", content)


def hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def hash_files(paths: Iterable[Path], folder: Path, *, is_loaded: bool = False) -> dict[str, str]:
    """Hash these files and the local ones that they include or import, keyed by `file_key`.

    `is_loaded` says that tuner loads them itself, rather than running them as a program.
    """
    hashes: dict[str, str] = {}
    seen = set()
    waiting = [(path, path.parent) for path in paths]
    while waiting:
        path, root = waiting.pop()
        if (real := path.resolve()) in seen:
            continue
        seen.add(real)
        try:
            content = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        hashes[file_key(path, folder)] = hash_bytes(content)
        code = without_tuner_imports(content) if is_loaded else content
        waiting += [(used, root) for used in dependencies(path, code, root) if os.path.isfile(used)]
    return dict(sorted(hashes.items()))


def code_stamp(folder: Path, exclude: Path | None) -> str:
    """Hash the sizes and times of the folder's code: a build may read files no command names."""
    stamps = []
    for parent, folders, names in islice(os.walk(folder), MAX_FOLDERS):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in GENERATED_FOLDERS)
        for path in (Path(parent, name) for name in sorted(names)):
            is_code = path.suffix in CODE_SUFFIXES or path.name in BUILD_FILES
            if is_code and path != exclude and not path.name.startswith("tuner_"):
                with suppress(OSError):
                    stamps.append((path, path.stat().st_size, path.stat().st_mtime_ns))
    return hash_bytes(ascii(stamps).encode())


def file_key(path: Path, folder: Path) -> str:
    """A file's path from the folder, or its absolute path if it lies outside."""
    return os.path.normpath(path.relative_to(folder) if path.is_relative_to(folder) else path)


def named_programs(words: Sequence[str], folder: Path) -> Iterator[Path]:
    """The programs that a command names, also in `--jar=a.jar` and `-cp a.jar:b.jar`."""
    for index, word in enumerate(words):
        if index == 0 and "/" not in word:
            continue  # Found on the PATH: the system's, not the user's.
        names = dict.fromkeys([word, *re.split(r"[=:\s]", word)])
        if index and words[index - 1] == "-m":
            names[f"{word.replace('.', '/')}.py"] = None
        yield from (folder / name for name in names if _is_program(folder / name))


def require_scripts(words: Sequence[str], folder: Path, owner: str) -> None:
    """Raise InputError if a script or jar that the command names is missing.

    The interpreter would start and then fail, which would look like a crash of the bot.
    """
    is_interpreter = _INTERPRETER.fullmatch(Path(words[0]).name)
    for before, word in pairwise(words):
        is_script = is_interpreter and before == words[0] and Path(word).suffix in SCRIPT_SUFFIXES
        wanted = is_script or before == "-jar"
        if wanted and not placeholders([word]) and not os.path.isfile(folder / word):
            raise InputError(f"{owner} needs {word}, which does not exist (from {folder}).")


def _is_program(path: Path) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return path.suffix in CODE_SUFFIXES or file.read(4).startswith((b"#!", *NATIVE_STARTS))


def dependencies(path: Path, content: bytes, root: Path) -> Iterator[Path]:
    """Yield the paths where a C, Rust or Python file's local includes and imports may be."""
    if path.suffix not in C_SUFFIXES | {".rs", ".py"}:
        return
    text = content.decode("utf-8-sig", errors="replace")
    if path.suffix in C_SUFFIXES:
        yield from (base / name for name in _INCLUDE.findall(text) for base in (path.parent, root))
    elif path.suffix == ".rs":
        for name in _MODULE.findall(text):
            yield from (path.parent / f"{name}.rs", path.parent / name / "mod.rs")
    else:
        for package, names in _IMPORT.findall(text):
            base = path.parent if package.startswith(".") else root
            for name in re.findall(r"[\w.]+", names) or [""]:
                yield from _module_files(base, f"{package}.{name}")


def _module_files(base: Path, dotted: str) -> Iterator[Path]:
    for part in filter(None, dotted.split(".")):
        base /= part
        yield from (base.with_suffix(".py"), base / "__init__.py")
