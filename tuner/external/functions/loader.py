"""Load users' Python files, keep their prints off standard output, and trim their tracebacks."""

import ctypes
import importlib
import linecache
import os
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from tuner.core.errors import InputError

MAX_REASON, MAX_TRACEBACK = 300, 4000
PACKAGE_FOLDER = Path(__file__).parents[2]


@dataclass
class _LoadedGame:
    """The one game whose code is loaded in this process."""

    key: tuple[Path, object]
    """Its file and version."""
    folders: Sequence[Path]
    """Where its local modules lie."""
    added: set[str]
    """The entries that it added to `sys.path`."""
    earlier_modules: set[str]
    module: ModuleType | None = None


_lock = threading.RLock()
_loaded: _LoadedGame | None = None
_redirection = ExitStack()
_redirecting = 0


def run_as_module(path: Path, name: str, source: bytes | None = None) -> ModuleType:
    """Run a user's file as a new module of this name. Raises InputError with their traceback.

    `source` is the file's content, if the caller has read it. Cached bytecode is never used,
    since it can miss an edit made within the same second.
    """
    spec = ModuleSpec(name, SourceFileLoader(name, str(path)), origin=str(path))
    module = sys.modules[name] = module_from_spec(spec)
    module.__file__ = str(path)
    try:
        source = path.read_bytes() if source is None else source
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} could not be imported:\n{user_traceback(error)}") from None
    return module


def load_with_neighbours(path: Path, version: object, packages: Sequence[Path] = ()) -> ModuleType:
    """Load a game's file in place of the last game's, with its folder and `packages` importable."""
    global _loaded
    with _lock:
        if _loaded and _loaded.module and _loaded.key == (path, version):
            return _loaded.module
        _unload()
        folders = [path.parent, *packages]
        added = set(map(str, folders)) - set(sys.path)
        _loaded = _LoadedGame((path, version), folders, added, set(sys.modules))
        sys.path[:] = dict.fromkeys([*map(str, folders), *sys.path])
        name = f"tuner_game_{path.stem}" if path.stem in sys.modules else path.stem
        _loaded.module = run_as_module(path, name)
        return _loaded.module


def plain_import_path() -> list[str]:
    """Return `sys.path` without the folders that were added for a game."""
    return [entry for entry in sys.path if not (_loaded and entry in _loaded.added)]


def _unload() -> None:
    """Unload the last game's local modules: another study, or an edit, may reuse the names.

    They are looked for only now, since a game may import some as it plays.
    """
    if _loaded is None:
        return
    sys.path[:] = plain_import_path()
    for name in sys.modules.keys() - _loaded.earlier_modules:
        tops = [folder / name.partition(".")[0] for folder in _loaded.folders]
        file = Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "")
        is_local = any(file.is_relative_to(top) or file == top.with_suffix(".py") for top in tops)
        if (is_local or file == _loaded.key[0]) and not file.is_relative_to(PACKAGE_FOLDER):
            del sys.modules[name]
    importlib.invalidate_caches()
    linecache.checkcache()


def describe_raised(error: BaseException) -> str:
    """Say what a user's code raised, briefly. It completes "The agent ..."."""
    return f"raised {type(error).__name__}: {error}"[:MAX_REASON]


def user_traceback(error: BaseException) -> str:
    """Format an exception's traceback without tuner's own frames."""
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link:
        link.stack[:] = [f for f in link.stack if PACKAGE_FOLDER not in Path(f.filename).parents]
        link = link.__cause__ or link.__context__
    return "".join(report.format()).rstrip()[-MAX_TRACEBACK:]


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Send standard output to standard error, also for C libraries and child processes."""
    global _redirecting
    with _lock:
        if not _redirecting:
            _redirection.enter_context(_descriptor_redirected())
            _redirection.enter_context(redirect_stdout(sys.stderr))
        _redirecting += 1
    try:
        yield
    finally:
        with _lock:
            _redirecting -= 1
            if not _redirecting:
                _redirection.close()


@contextmanager
def prints_to_files(folder: Path) -> Iterator[None]:
    """Send output to stdout.txt and stderr.txt. Threads take turns, as they share the streams."""
    with _lock, ExitStack() as undo:
        out, errors = (
            undo.enter_context((folder / name).open("a", 1, "utf-8", "replace"))
            for name in ("stdout.txt", "stderr.txt")
        )
        undo.enter_context(_descriptor_redirected(out.fileno()))
        undo.enter_context(redirect_stdout(out))
        undo.enter_context(redirect_stderr(errors))
        yield


@contextmanager
def _descriptor_redirected(target: int = 2) -> Iterator[None]:
    _flush()
    with ExitStack() as undo:
        with suppress(OSError):  # One of them is closed.
            saved = os.dup(1)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, 1)
            undo.callback(_flush)
            os.dup2(target, 1)
        yield


def _flush() -> None:
    for stream in (sys.stdout, sys.__stdout__):
        if stream is not None:
            with suppress(OSError, ValueError):
                stream.flush()
    _c_library().fflush(None)


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)
