"""What kind of thing a file is: its language, and whether it is left out, secret or installed."""

import os
import re
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from tuner.core.files import SQLITE_HEADER


class Language(NamedTuple):
    """The endings of a language's files, and what starts a comment in them."""

    suffixes: str
    comment: str
    has_lexer: bool = True
    """Whether markers are read with the Pygments lexer of the language's name."""


LANGUAGES = {
    "c": Language(".c", "//"),
    "cpp": Language(".cc .cpp .cxx .c++ .h .hh .hpp .hxx .inc .inl .ipp .tpp .cu", "//"),
    "rust": Language(".rs", "//"),
    "java": Language(".java", "//"),
    "kotlin": Language(".kt .kts", "//"),
    "csharp": Language(".cs", "//"),
    "go": Language(".go", "//"),
    "python": Language(".py", "#"),
    "javascript": Language(".js .mjs .cjs", "//"),
    "typescript": Language(".ts", "//"),
    "lua": Language(".lua", "--"),
    "shell": Language(".sh .bash", "#", has_lexer=False),
    "other scripts": Language(".rb .pl .jl .awk", "#", has_lexer=False),
    "other C-like": Language(".scala .swift .zig .d .php", "//", has_lexer=False),
    "haskell": Language(".hs", "--", has_lexer=False),
    "ocaml": Language(".ml", "", has_lexer=False),
}
LANGUAGE_BY_SUFFIX = {
    suffix: name for name, language in LANGUAGES.items() for suffix in language.suffixes.split()
}
BINARY_SUFFIXES = frozenset({".jar", ".class", ".dll", ".exe", ".so", ".wasm", ".pyz"})
BUILD_FILES = frozenset(
    {"Makefile", "makefile", "CMakeLists.txt", "Cargo.toml", "Cargo.lock", "go.mod"}
    | {"pom.xml", "build.gradle", "package.json"}
)
DATA_TO_IDS = frozenset({".c++", ".hxx", ".ipp", ".tpp", ".cu", ".kts"})
"""Sources that a player's id treats as data. Ids are stored, so this never changes."""
PROGRAM_SUFFIXES = BINARY_SUFFIXES | (
    LANGUAGE_BY_SUFFIX.keys() - DATA_TO_IDS - {".awk", ".inc", ".inl", ".cjs", ".bash"}
)
"""A file with such an ending is one of a command's programs, if the command names it."""

NEVER_STORED = GitIgnoreSpec.from_lines(
    [".git", ".hg", ".svn", ".jj", "__pycache__", ".*_cache", ".ipynb_checkpoints", ".gradle"]
)
"""Version control and caches."""
LOGS = GitIgnoreSpec.from_lines(
    ["log", "logs", "replay", "replays", "nohup.out", "*.log", "*.hlt", "*.log.[0-9]*", "!.*"]
)
OBJECT_SUFFIXES = frozenset({".o", ".hi", ".gch"})
CMAKE_SETTINGS = "CMakeCache.txt"
CMAKE_OUTPUT = frozenset({CMAKE_SETTINGS, "CMakeFiles", "Makefile", "build.ninja"})
BUILD_SETTINGS = frozenset({".cargo", ".mvn", ".swcrc", ".babelrc", ".tool-versions"})
"""Hidden files and folders that configure a build."""

PACKAGE_FOLDERS = frozenset({"node_modules", "site-packages"})
SYSTEM_FOLDERS = (
    *("/usr/", "/bin/", "/sbin/", "/lib/", "/lib32/", "/lib64/", "/etc/", "/nix/", "/snap/"),
    *("/System/", "/dev/", "/proc/", "/sys/"),
)
KERNEL_FILE = re.compile(r"/(proc|sys|dev(?!/shm/))(/|$)")
"""Matches the paths that are never listed or read, since such a file may have no end."""
_ENVIRONMENT_MARKS = (
    "pyvenv.cfg",
    "conda-meta",
    "bin/python3",
    "bin/java",
    "bin/node",
    "bin/rustc",
)
_NATIVE_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_SECRET = re.compile(
    r"\.env(\..*|rc)?|.*\.(env|pem|key|p12|pfx|jks)|id_(rsa|dsa|ecdsa|ed25519).*|kaggle\.json"
    r"|\.netrc|\.npmrc|\.pypirc|\.?(credentials?|secrets?|cookies?)(\.(json|toml|ya?ml|txt|ini))?",
    re.IGNORECASE,
)


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def suffix_of(path: str) -> str:
    """Return a path's ending, as `os.path.splitext` does, but several times as fast."""
    _, dot, ending = name_of(path).lstrip(".").rpartition(".")
    return dot and f".{ending}"


def language_of(path: str) -> str:
    """Return the name of the lexer for a file's language, or `other`."""
    name = LANGUAGE_BY_SUFFIX.get(suffix_of(path).lower())
    return name if name and LANGUAGES[name].has_lexer else "other"


def is_source(path: str) -> bool:
    return suffix_of(path).lower() in LANGUAGE_BY_SUFFIX or name_of(path) in BUILD_FILES


def is_code(path: str) -> bool:
    """Return whether a name is that of a source or a compiled program."""
    return is_source(path) or suffix_of(path) in BINARY_SUFFIXES


def is_source_to_ids(path: str) -> bool:
    """Return whether the guess that makes a player's id takes a file for a source."""
    suffix = suffix_of(path)
    return (suffix in LANGUAGE_BY_SUFFIX and suffix not in DATA_TO_IDS) or (
        name_of(path) in BUILD_FILES
    )


def is_shell(path: str, content: bytes) -> bool:
    return suffix_of(path) in (".sh", ".bash") or bool(re.match(rb"#!.*sh\b", content[:80]))


def is_native(content: bytes) -> bool:
    """Return whether this is the start of a compiled program: ELF, Mach-O or a Java class."""
    return content.startswith(_NATIVE_STARTS)


def is_secret(name: str) -> bool:
    return bool(_SECRET.fullmatch(name))


def is_output(name: str) -> bool:
    """Return whether a name is that of a log or a replay, or of a folder for them."""
    return LOGS.match_file(name.lower()) and not is_secret(name)


def is_log(path: str) -> bool:
    """Return whether a relative path is a log or a replay, or lies in a folder for them."""
    return any(is_output(name) for name in path.split("/"))


def is_environment(folder: str | Path) -> bool:
    """Return whether a folder is a virtual environment, a conda prefix or a toolchain."""
    return any(os.path.lexists(f"{folder}/{mark}") for mark in _ENVIRONMENT_MARKS)


def holds_packages(folder: str) -> bool:
    """Return whether a folder is installed software: packages, an environment or a toolchain."""
    return name_of(folder) in PACKAGE_FOLDERS or is_environment(folder)


def is_system(path: str, project: Path) -> bool:
    """Return whether a path lies in a system folder.

    A project may lie there too, as in a container's /usr/src/app. That folder is then the user's.
    """
    if not f"{path}/".startswith(SYSTEM_FOLDERS):
        return False
    is_project_there = f"{project}/".startswith(SYSTEM_FOLDERS)
    return not (is_project_there and Path(path).is_relative_to(Path(*project.parts[:4])))


def installed_folder(path: Path, project: Path) -> Path | None:
    """Return the outermost folder of installed software that holds a path, if there is one.

    Such software finds its parts by where it lies. A folder that holds the project is not one.
    """
    if is_system(str(path), project):
        return path
    for folder in reversed((path, *path.parents)):
        if not project.is_relative_to(folder) and holds_packages(str(folder)):
            return folder
    return None


def is_installed(path: Path, project: Path) -> bool:
    return installed_folder(path, project) is not None


def common_folders() -> set[Path]:
    """Return the folders that hold all sorts of things: home, temporary ones, and those above."""
    shared = (Path.home(), Path(tempfile.gettempdir()), Path("/tmp"), Path("/var/tmp"))
    return {folder for path in map(Path.resolve, shared) for folder in (path, *path.parents)}


def is_common_folder(folder: Path) -> bool:
    return folder in common_folders()


def is_database(name: str, siblings: Collection[str]) -> bool:
    """Return whether an entry is one of tuner's databases, or a file that goes with one."""
    stem = re.sub(r"(-wal|-shm|-journal|\.locks)$", "", name)
    return f"{stem}.locks" in siblings


def holds_database(content: bytes) -> bool:
    """Return whether this is the start of a tuner database, such as a copy without its locks."""
    return content.startswith(SQLITE_HEADER) and b"tuner_meta" in content


def is_build_folder(folder: str, siblings: Collection[str]) -> bool:
    """Return whether a folder is one that Cargo, Maven, sbt or CMake builds in."""
    recipes = ("Cargo.toml", "pom.xml", "build.sbt")
    if name_of(folder) == "target" and any(name in siblings for name in recipes):
        return True
    is_configured = os.path.lexists(f"{folder}/{CMAKE_SETTINGS}")
    return is_configured and not os.path.lexists(f"{folder}/CMakeLists.txt")


def is_build_output(path: str, siblings: Collection[str], *, is_folder: bool = True) -> bool:
    """Return whether a build makes this entry again. A stale one might be taken for up to date.

    What CMake writes holds the paths of the user's own tree, and would build that.
    """
    name = name_of(path)
    if suffix_of(name) in OBJECT_SUFFIXES or (name in CMAKE_OUTPUT and CMAKE_SETTINGS in siblings):
        return True
    return is_folder and is_build_folder(path, siblings)
