"""Sources together with the local files that they include or import."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tuner.external.bots.file_kinds import is_installed
from tuner.external.bots.markers.project import MAX_SOURCE_BYTES, read_source
from tuner.external.bots.markers.tokens import language_of
from tuner.external.program_files import dependencies

_SCRIPT_IMPORT = re.compile(rb"""\b(?:require|import|from)[\s(]*["'](\.\.?/[^"'\n]+)["']""")
_RUST_MODULE = re.compile(rb"\bmod\s+(\w+)\s*;")
_ANY_INCLUDE = re.compile(rb'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)')
_TEXT_INCLUDE = re.compile(rb'(?m)(?:^[ \t]*#[ \t]*include|\binclude!\()[ \t]*"([^"\n]+)"')


def with_includes(
    sources: Sequence[Path], home: Path, headers: Sequence[Path] = ()
) -> dict[str, bytes]:
    """Read these files and all that they reach, by paths from `home`. `headers` are `-I` paths."""
    files, seen = {}, set()
    waiting = [(path, path.parent, True) for path in sources]
    for path, root, is_named in waiting:
        if not is_named and not (os.path.isfile(path) and path.stat().st_size <= MAX_SOURCE_BYTES):
            continue
        if (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            content = read_source(path, any_bytes=not is_named or len(sources) > 1)
            files[os.path.relpath(path, home)] = content
            waiting += [(used, root, False) for used in _used_files(path, content, root, headers)]
    return files


def _used_files(path: Path, content: bytes, root: Path, headers: Sequence[Path]) -> Iterator[Path]:
    """Yield the paths where a file's local includes and imports may be."""
    yield from dependencies(path, content, root)
    for name in _ANY_INCLUDE.findall(content) if headers else ():
        found = (folder / os.fsdecode(name) for folder in headers)
        yield from (header for header in found if not is_installed(header, root))
    language = language_of(path.name)
    if language in ("c", "cpp", "rust"):
        yield from (path.parent / os.fsdecode(name) for name in _TEXT_INCLUDE.findall(content))
    if language == "rust":
        for name in map(os.fsdecode, _RUST_MODULE.findall(content)):
            for folder in (path.parent, path.with_suffix("")):
                yield from (folder / f"{name}.rs", folder / name / "mod.rs")
    if language in ("javascript", "typescript"):
        for name in map(os.fsdecode, _SCRIPT_IMPORT.findall(content)):
            endings = ("", ".js", ".ts", "/index.js", "/index.ts")
            yield from (path.parent / f"{name}{ending}" for ending in endings)
