"""What decides a build besides the project: the installed compilers and the environment."""

import os
import re
import shlex
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

PROGRAMS = (
    "cc c++ gcc g++ clang clang++ ld as make cmake ninja meson cargo rustc go javac java kotlinc "
    "scalac mvn gradle dotnet ghc ocamlopt swiftc zig nim dmd ldc2 nvcc node tsc python3"
)
_VARIABLE = re.compile(
    r"\w*FLAGS|CC|CXX|CPP|AR|AS|LD|FC|LDLIBS|\w*ARCH|CPATH|\w+_INCLUDE_PATH|LIBRARY_PATH|SDKROOT"
    r"|(?:CMAKE|CARGO|RUSTC|CGO|PKG_CONFIG|MAVEN|GRADLE|DOTNET|JDK|JAVA|MACOSX)_\w+|RUSTC|CLASSPATH"
    r"|RUSTUP_TOOLCHAIN|GO(?:OS|ROOT|PATH|AMD64|ARM|ARM64|EXPERIMENT|TOOLCHAIN|WORK)|NODE_ENV"
)
_JOB_SERVER = re.compile(r"(?<!\S)(?:-j\d*|--jobserver-\S+)")
"""What an outer `make -j` puts into MAKEFLAGS. It changes no program."""
_MENTION = re.compile(r"""(?:\$[({]?|ENV\{|env!\("|(?:env::var|getenv)\(")([A-Za-z_]\w*)""")
_OF_THE_SHELL = frozenset({"_", "PWD", "OLDPWD", "SHLVL", "PATH", "MAKELEVEL", "TERM", "TMPDIR"})


def variables_named_in(text: str) -> frozenset[str]:
    """Return the names that a build file or command reads, as `$(EVALFILE)` or `$ENV{ARCH}`."""
    return frozenset(_MENTION.findall(text)) - _OF_THE_SHELL


def describe(program: str, variables: frozenset[str]) -> tuple[object, ...]:
    """Return the state of the usual compilers and variables, and of a build's own ones.

    It is read again each second, so an upgrade during a run rebuilds both sides of a match.
    """
    return _describe(program, variables, int(time.monotonic()))


def forget() -> None:
    """Read the compilers and the environment again at once."""
    _describe.cache_clear()


@lru_cache(maxsize=64)
def _describe(program: str, variables: frozenset[str], second: int) -> tuple[object, ...]:
    settings = {
        name: _JOB_SERVER.sub("", value).strip()
        for name, value in sorted(os.environ.items())
        if name in variables or _VARIABLE.fullmatch(name)
    }
    files = []
    for path in _tool_files([*PROGRAMS.split(), "" if "/" in program else program]):
        with suppress(OSError):
            status = path.stat()
            files.append((os.path.realpath(path), status.st_size, status.st_mtime_ns))
    return tuple(settings.items()), tuple(files)


def _tool_files(programs: list[str]) -> Iterator[Path]:
    """Yield the programs that are on the PATH, and the files that say which Rust is in use."""
    for name in ("CC", "CXX"):
        with suppress(ValueError):
            programs += shlex.split(os.environ.get(name, ""))
    yield from map(Path, filter(None, map(shutil.which, programs)))
    rustup = Path(os.environ.get("RUSTUP_HOME", Path.home() / ".rustup"))
    yield rustup / "settings.toml"  # `rustc` on the PATH is only rustup's stand-in.
    yield from sorted(rustup.glob("toolchains/*/bin/rustc"))
    yield Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"), "config.toml")
