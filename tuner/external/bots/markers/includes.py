"""A single source together with the local files that it includes or imports."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tuner.external.bots.markers.project import MAX_SOURCE_BYTES, MarkedProject, read_source
from tuner.external.bots.markers.tokens import language_of
from tuner.external.process.templates import is_file
from tuner.external.program_files import dependencies

_SCRIPT_IMPORT = re.compile(rb"""\b(?:require|import|from)[\s(]*["'](\.\.?/[^"'\n]+)["']""")
_RUST_MODULE = re.compile(rb"\bmod\s+(\w+)\s*;")
_TEXT_INCLUDE = re.compile(rb'(?m)(?:^[ \t]*#[ \t]*include|\binclude!\()[ \t]*"([^"\n]+)"')


def read_marked(source: Path) -> MarkedProject:
    """Find the markers of a source and its includes, by paths from its folder."""
    files, seen = {source.name: read_source(source)}, {source.resolve()}
    waiting = [source]
    for path in waiting:
        for used in _used_files(path, files[os.path.relpath(path, source.parent)], source.parent):
            is_new = is_file(used) and used.resolve() not in seen
            if is_new and used.stat().st_size <= MAX_SOURCE_BYTES:
                seen.add(used.resolve())
                waiting.append(used)
                files[os.path.relpath(used, source.parent)] = read_source(used, any_bytes=True)
    return MarkedProject.parse(files)


def _used_files(path: Path, content: bytes, root: Path) -> Iterator[Path]:
    """Yield the paths where a file's local includes and imports may be."""
    yield from dependencies(path, content, root)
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
