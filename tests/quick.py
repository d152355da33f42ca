"""`pytest --quick` skips each test as soon as it asks for something slow, so tests need no mark.

The slow things are Numba's compiler, a whole study, the large optional packages, and any program
but a shell script. That last rule covers compilers, engines and Python workers.
"""

import functools
import re
import subprocess
import sys
from pathlib import Path

import pytest

LARGE_PACKAGES = ("distributed", "kaggle_environments", "optuna_dashboard", "playwright")
SHELL = re.compile(r"(ba)?sh|.*\.sh")

_reasons = []
"""Why the current test was stopped."""


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="skip the tests that do slow things")


def pytest_collection(session):
    """Set the rule up only now, since pytest and its workers run programs as they start."""
    config = session.config
    only_starts_workers = config.getoption("numprocesses") and not hasattr(config, "workerinput")
    if not config.getoption("--quick") or only_starts_workers:
        return
    from numba.core.dispatcher import Dispatcher

    from tuner.api import running

    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    for package in LARGE_PACKAGES:
        patch.setitem(sys.modules, package, None)
    patch.setattr(Dispatcher, "compile", _skipped(Dispatcher.compile, "needs Numba"))
    patch.setattr(running, "tune", _skipped(running.tune, "plays a study"))
    patch.setattr(subprocess.Popen, "__init__", _shells_only(subprocess.Popen.__init__))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Skip the test also if a worker thread was stopped, whatever the test then made of that."""
    _reasons.clear()
    try:
        return (yield)
    finally:
        if _reasons:
            pytest.skip(_reasons[0])


def _skip(reason):
    _reasons.append(reason)
    pytest.skip(reason)


def _skipped(function, reason):
    return functools.wraps(function)(lambda *_, **__: _skip(reason))


def _shells_only(start):
    def start_if_shell(process, args, *others, **options):
        if not isinstance(args, list | tuple) or not SHELL.fullmatch(Path(args[0]).name):
            _skip("starts a program")
        start(process, args, *others, **options)

    return start_if_shell
