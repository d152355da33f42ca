"""The disk cache of compiled kernels. It cannot go stale, and ignores damaged entries.

Numba's own cache misses edits to a callee in another file, and trusts whatever it reads. Here a
game's folder is named by a hash of all its sources, and each entry carries a checksum.
"""

import hashlib
import os
import pickle
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from tuner.core.files import cache_root, write_atomically

SHARED_DIR = Path(__file__).resolve().parent
GAMES_DIR = SHARED_DIR.parent
CHECKSUM_BYTES = hashlib.sha256().digest_size
MAX_UNUSED_SECONDS = 30 * 24 * 3600
"""How long the kernels of other source versions are kept after their last use."""
NUMBA_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
"""The settings that change compiled code, and so belong in the cache's key."""


def cache_for(function: Callable[..., Any]) -> NullCache:
    """Return the disk cache for a kernel, or one that stores nothing.

    Users' own kernels and closures are not cached: we cannot know all they depend on.
    """
    game = defining_game(function)
    folder = None if game is None or function.__closure__ else _cache_folder(game)
    return NullCache() if folder is None else CheckedCache(folder, function)


def defining_game(function: Callable[..., Any]) -> str | None:
    """Return the name of the folder under games/ that defines a function.

    None for a user's function.
    """
    source = Path(function.__code__.co_filename).resolve()
    return source.relative_to(GAMES_DIR).parts[0] if source.is_relative_to(GAMES_DIR) else None


class CheckedCache(NullCache):
    """A Numba cache with one checksummed file for each signature and processor."""

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self._folder = folder
        self._name = f"{function.__module__}.{function.__qualname__}"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        try:
            content = self._path(sig, target_context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, payload = content[:CHECKSUM_BYTES], content[CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        try:
            stored_sig, reduced = pickle.loads(payload)
        except (ImportError, AttributeError):  # It names a type from a file that is not loaded.
            return None
        return CompileResult._rebuild(target_context, *reduced) if stored_sig == sig else None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:
            return
        payload = dumps((sig, cres._reduce()))
        content = hashlib.sha256(payload).digest() + payload
        with suppress(OSError):  # A full or read-only disk only costs a compilation next time.
            write_atomically(self._path(sig, cres.codegen), content)

    def _path(self, sig: Any, codegen: Any) -> Path:
        key = hashlib.sha256(repr((str(sig), codegen.magic_tuple())).encode()).hexdigest()
        return self._folder / f"{self._name}-{key[:16]}.bin"


@cache
def _cache_folder(game: str) -> Path | None:
    """Return the folder for this version of a game's kernels. None if nothing is writable."""
    root = cache_root()
    if root is None:
        return None
    folder = root / "kernels" / f"{game}-{_source_hash(game)}"
    with suppress(OSError):
        if folder.exists():
            os.utime(folder)
        else:
            _remove_unused(folder.parent)
    return folder


def _source_hash(game: str) -> str:
    """Hash the game's sources, the shared ones, and the compiler's version and settings."""
    settings = [str(getattr(numba.config, name)) for name in NUMBA_SETTINGS]
    digest = hashlib.sha256(
        repr((sys.version, numba.__version__, np.__version__, settings)).encode()
    )
    for path in sorted({*SHARED_DIR.rglob("*.py"), *(GAMES_DIR / game).rglob("*.py")}):
        digest.update(path.relative_to(GAMES_DIR).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:20]


def _remove_unused(kernels: Path) -> None:
    for folder in kernels.iterdir():
        if time.time() - folder.stat().st_mtime > MAX_UNUSED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
