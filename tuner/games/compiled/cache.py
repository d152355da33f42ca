"""A compile cache that cannot go stale, and treats a damaged entry as a missing one.

Numba's own cache misses edits to a callee in another file, and trusts whatever it reads. Here a
game's folder is named by a hash of all its sources, and each entry carries a checksum.
"""

import hashlib
import os
import pickle
import shutil
import sys
import time
import uuid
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

from tuner.core.files import cache_root

SHARED = Path(__file__).resolve().parent
GAMES = SHARED.parent
CHECKSUM_BYTES = hashlib.sha256().digest_size
UNUSED_SECONDS = 30 * 24 * 3600
NUMBA_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")


def cache_for(function: Callable[..., Any]) -> NullCache:
    """Users' own kernels and closures are not cached: we cannot know all they depend on."""
    package = game_folder(function)
    folder = None if package is None or function.__closure__ else _folder(package)
    return NullCache() if folder is None else CheckedCache(folder, function)


def game_folder(function: Callable[..., Any]) -> str | None:
    """The folder under games/ that defines a function; None for a user's."""
    source = Path(function.__code__.co_filename).resolve()
    return source.relative_to(GAMES).parts[0] if source.is_relative_to(GAMES) else None


class CheckedCache(NullCache):
    """One file for each signature and processor, written atomically."""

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
        path = self._path(sig, cres.codegen)
        draft = path.with_name(uuid.uuid4().hex)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(hashlib.sha256(payload).digest() + payload)
            draft.replace(path)
        except OSError:  # A full or read-only disk costs a compilation next time, nothing more.
            with suppress(OSError):
                draft.unlink()

    def _path(self, sig: Any, codegen: Any) -> Path:
        key = hashlib.sha256(repr((str(sig), codegen.magic_tuple())).encode()).hexdigest()
        return self._folder / f"{self._name}-{key[:16]}.bin"


@cache
def _folder(package: str) -> Path | None:
    root = cache_root()
    if root is None:
        return None
    folder = root / "kernels" / f"{package}-{_source_hash(package)}"
    with suppress(OSError):
        if folder.exists():
            os.utime(folder)
        else:
            _remove_unused(folder.parent)
    return folder


def _source_hash(package: str) -> str:
    settings = [str(getattr(numba.config, name)) for name in NUMBA_SETTINGS]
    digest = hashlib.sha256(
        repr((sys.version, numba.__version__, np.__version__, settings)).encode()
    )
    for path in sorted({*SHARED.rglob("*.py"), *(GAMES / package).rglob("*.py")}):
        digest.update(path.relative_to(GAMES).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:20]


def _remove_unused(kernels: Path) -> None:
    for folder in kernels.iterdir():
        if time.time() - folder.stat().st_mtime > UNUSED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
