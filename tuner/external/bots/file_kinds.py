"""Tell the kinds of file in a bot's folder apart: sources, output, secrets, installed software."""

import os
import re
from pathlib import Path

from tuner.core.files import SQLITE_HEADER
from tuner.external.program_files import BUILD_FILES, CODE_SUFFIXES, NATIVE_STARTS

BINARY_SUFFIXES = frozenset({".jar", ".class", ".dll", ".exe", ".so", ".wasm", ".pyz"})
SOURCE_SUFFIXES = CODE_SUFFIXES - BINARY_SUFFIXES | {".awk", ".inc", ".inl", ".cjs", ".bash"}
PROJECT_FILES = BUILD_FILES | {"pom.xml", "build.gradle", "package.json", "Cargo.lock"}
CMAKE_OUTPUT = frozenset({"CMakeCache.txt", "CMakeFiles", "Makefile", "build.ninja"})
PACKAGE_FOLDERS = frozenset({"node_modules", "site-packages"})
SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/lib", "/etc/", "/nix/", "/snap/", "/System/")
DEVICE_FOLDERS = ("/dev/", "/proc/", "/sys/")
_SECRET = re.compile(
    r"\.env(\..*|rc)?|.*\.(env|pem|key|p12|pfx|jks)|id_(rsa|dsa|ecdsa|ed25519).*|kaggle\.json"
    r"|\.netrc|\.npmrc|\.pypirc|\.?(credentials?|secrets?|cookies?)(\.(json|toml|ya?ml|txt|ini))?",
    re.IGNORECASE,
)
_OUTPUT = re.compile(r"logs?|replays?|nohup\.out|.*\.(log|hlt)(\.\d+)?", re.IGNORECASE)


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1]  # noqa: PTH122 - Many times faster than a Path.


def is_source(path: str) -> bool:
    return suffix_of(path) in SOURCE_SUFFIXES or path.rpartition("/")[2] in PROJECT_FILES


def copy_time(path: str) -> int:
    """The modification time for a file's copy: long ago, and a minute later for a source.

    So `make` takes no old output for up to date, and a write to the copy shows.
    """
    return 10**9 + 60 * is_source(path)


def is_native(content: bytes) -> bool:
    """Whether this is the start of a compiled program."""
    return content.startswith(NATIVE_STARTS)


def is_secret(name: str) -> bool:
    return bool(_SECRET.fullmatch(name))


def stays_live(name: str) -> bool:
    """Whether an entry is read where it lies, unless asked for: hidden, secret, or output."""
    return (
        name[0] == "."
        or name in PACKAGE_FOLDERS
        or is_secret(name)
        or bool(_OUTPUT.fullmatch(name))
    )


def is_environment(folder: Path) -> bool:
    """Whether a folder is a virtual environment, a conda prefix or a toolchain."""
    marks = ("pyvenv.cfg", "conda-meta", "bin/python3", "bin/java", "bin/node", "bin/rustc")
    return any(os.path.lexists(folder / mark) for mark in marks)


def is_installed(path: Path, project: Path) -> bool:
    """Whether a file belongs to installed software, which finds its parts by where it lies."""
    own = [parent for parent in (path, *path.parents) if not project.is_relative_to(parent)]
    is_system = str(path).startswith(SYSTEM_FOLDERS) and not path.is_relative_to(project)
    return (
        is_system
        or (str(path).startswith(DEVICE_FOLDERS) and not path.is_relative_to(project))
        or any(parent.name in PACKAGE_FOLDERS or is_environment(parent) for parent in own)
    )


def is_database(name: str, siblings: set[str]) -> bool:
    """Whether an entry is one of tuner's databases, or a file that goes with one."""
    stem = re.sub(r"(-wal|-shm|-journal|\.locks)$", "", name)
    return f"{stem}.locks" in siblings


def holds_database(content: bytes) -> bool:
    """Whether this is the start of a tuner database, such as a copy without its locks."""
    return content.startswith(SQLITE_HEADER) and b"tuner_meta" in content


def is_build_output(path: Path, siblings: set[str]) -> bool:
    """Whether a build makes this entry again. A stale one would be taken for up to date.

    What CMake writes holds the paths of the user's own tree, and would build that.
    """
    name = path.name
    if name == "target" and not siblings.isdisjoint({"Cargo.toml", "pom.xml", "build.sbt"}):
        return True
    if name in CMAKE_OUTPUT and "CMakeCache.txt" in siblings:
        return True
    is_configured = os.path.lexists(f"{path}/CMakeCache.txt")
    is_cmake_folder = is_configured and not os.path.lexists(f"{path}/CMakeLists.txt")
    return is_cmake_folder or suffix_of(name) in (".o", ".hi", ".gch")
