"""Running a user's Python inside our process: importing it, its prints and its tracebacks."""

import ctypes
import importlib
import linecache
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from tuner.core.errors import InputError

MAX_TRACEBACK = 4000
_OUR_FOLDER = str(Path(__file__).parent)

_lock = threading.RLock()
_modules: dict[tuple[Path, object], ModuleType] = {}
_imported: dict[str, ModuleType] = {}
"""What the latest file brought into sys.modules from its own folder, itself included."""
_redirection = ExitStack()
_redirecting = 0


def load_module(path: Path, version: object) -> ModuleType:
    """The file as a module that can import its neighbours, run once for each version."""
    with _lock:
        if (path, version) not in _modules:
            _forget_neighbours()
            _modules[path, version] = _run(path)
        return _modules[path, version]


def _forget_neighbours() -> None:
    """Another study, or this one after an edit, may have other modules by the same names."""
    for name, module in _imported.items():
        if sys.modules.get(name) is module:
            del sys.modules[name]
    _imported.clear()
    importlib.invalidate_caches()
    linecache.checkcache()


def _run(path: Path) -> ModuleType:
    folder = str(path.parent)
    sys.path[:] = [folder, *(entry for entry in sys.path if entry != folder)]
    known = set(sys.modules)
    module = ModuleType(f"tuner_game_{path.stem}" if path.stem in known else path.stem)
    module.__file__ = str(path)
    sys.modules[module.__name__] = _imported[module.__name__] = module
    try:
        # From the source: cached bytecode can miss an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} could not be imported:\n{user_traceback(error)}") from None
    finally:
        for name in sys.modules.keys() - known:
            top = path.parent / name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            if file.is_relative_to(top) or file == top.with_suffix(".py"):
                _imported[name] = sys.modules[name]
    return module


def user_traceback(error: BaseException) -> str:
    """The traceback without our own frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [f for f in report.stack if not f.filename.startswith(_OUR_FOLDER + os.sep)]
    return "".join(report.format()).rstrip()[-MAX_TRACEBACK:]


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Keep standard output for our results, also from C libraries and child processes."""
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
def _descriptor_redirected() -> Iterator[None]:
    _flush()
    with ExitStack() as undo:
        with suppress(OSError):  # One of them is closed.
            saved = os.dup(1)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, 1)
            undo.callback(_flush)
            os.dup2(2, 1)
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
