"""The code that runs in an agent's own process, which lives for one seat of one game."""

import io
import os
import reprlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tuner.external.functions.forks import set_variables
from tuner.external.functions.loader import describe_raised, user_traceback
from tuner.external.kaggle.environment import built_in_agents
from tuner.external.kaggle.generators import seed_generators
from tuner.external.kaggle.local_modules import ImportWatcher, compiled


class Imports(NamedTuple):
    """What an agent has imported, so that later ones can find it ready."""

    libraries: Sequence[str]
    library_folders: Sequence[str]
    variables: Mapping[str, str]
    """Its environment, by which many libraries configure themselves as they are imported."""
    set_by_agent: frozenset[tuple[str, str]]
    """The variables that its code has set or removed."""
    files: Sequence[Path]


class Move(NamedTuple):
    """What one call of an agent gave."""

    action: object = None
    error: tuple[str, str] | None = None
    """What it raised, and the traceback."""
    stdout: str = ""
    stderr: str = ""
    imports: Imports | None = None


class AgentSource(NamedTuple):
    """Where a seat's agent comes from: a user's file, or else one of the environment's own."""

    environment: str
    name: str
    library_folders: Sequence[str]
    file: Path | None = None
    packages: Sequence[str] = ()
    """The folders of its PYTHONPATH, whose modules are its own too."""


class _Agent:
    """An agent, run as on Kaggle: its file is loaded at the first move, for its last callable."""

    def __init__(self, source: AgentSource, seed: int, seat: int) -> None:
        self._source = source
        self._function: Callable[..., Any] | None = None
        self._first_variables = dict(os.environ)
        self._imports = ImportWatcher(source.library_folders)
        if source.file:
            self._imports.files.append(source.file)
            sys.path[:] = [*source.packages, *source.library_folders, str(source.file.parent)]
        sys.stdout, sys.stderr = self._printed = io.StringIO(), io.StringIO()
        seed_generators(seed, 1 + seat)
        if torch := sys.modules.get("torch"):  # Or all forks would draw the same numbers.
            torch.default_generator.manual_seed(seed << 8 | seat)

    def move(self, observation: Any, configuration: Any) -> Move:
        action = error = None
        try:
            if self._source.file:
                configuration["__raw_path__"] = str(self._source.file)
            if self._function is None:
                self._function = self._load()
            code = getattr(self._function, "__code__", None)
            arguments = (observation, configuration)[: code.co_argcount if code else 2]
            action = _plain(self._function(*arguments))
        except BaseException as raised:
            error = describe_raised(raised), user_traceback(raised)
        stdout, stderr = map(_drain, self._printed)
        return Move(action, error, stdout, stderr, self._new_imports())

    def _load(self) -> Callable[..., Any]:
        if (file := self._source.file) is None:
            agent: Callable[..., Any] = built_in_agents(self._source.environment)[self._source.name]
            return agent
        namespace: dict[str, Any] = {}
        exec(compiled(file), namespace)
        callables = [value for value in namespace.values() if callable(value)]
        if not callables:
            raise LookupError(f"{file.name} defines no function. The last one is the agent")
        return callables[-1]

    def _new_imports(self) -> Imports | None:
        seen = self._imports
        if not (seen.libraries or seen.files):
            return None
        libraries = [name for name in seen.libraries if name in sys.modules]
        variables = dict(os.environ) if libraries else self._first_variables
        changed = frozenset(variables.items() ^ self._first_variables.items())
        imports = Imports(libraries, self._source.library_folders, variables, changed, seen.files)
        seen.libraries, seen.files = [], []
        return imports


_agent: _Agent


def prepare_server(environment: str) -> None:
    """Import what every seat needs: this module, and the environment's."""
    os.dup2(2, 1)
    built_in_agents(environment)


def preload(imports: Imports) -> set[str]:
    """Import an agent's libraries and compile its files, in the server that forks later agents.

    Return the names of the environment variables that the libraries have looked up.
    """
    if imports.libraries:
        sys.path[:] = imports.library_folders
        set_variables(imports.variables)
    with _watching_variables() as looked_up:
        for name in imports.libraries:
            with suppress(Exception, SystemExit):
                import_module(name)
    for file in imports.files:
        with suppress(Exception):
            compiled(file)
    return looked_up


@contextmanager
def _watching_variables() -> Iterator[set[str]]:
    """Yield a set that gathers the names which are looked up in `os.environ`."""
    names: set[str] = set()
    environ_class: Any = type(os.environ)
    look_up = environ_class.__getitem__

    def noting(environ: Any, name: str) -> Any:
        names.add(os.fsdecode(name))
        return look_up(environ, name)

    environ_class.__getitem__ = noting
    try:
        yield names
    finally:
        environ_class.__getitem__ = look_up


def sit_down(source: AgentSource, seed: int, seat: int) -> None:
    """Make this process that of one seat."""
    global _agent
    _agent = _Agent(source, seed, seat)


def move(observation: Any, configuration: Any) -> Move:
    return _agent.move(observation, configuration)


def _drain(stream: io.StringIO) -> str:
    if stream.closed:
        return ""
    text = stream.getvalue()
    stream.seek(0)
    stream.truncate()
    return text


def _plain(action: Any) -> object:
    """Return an action without the agent's own classes, which the game's process does not know."""
    if action is None or isinstance(action, bool | np.generic):
        return action
    if isinstance(action, dict):
        return {_plain(key): _plain(value) for key, value in action.items()}
    if isinstance(action, list | tuple):
        return (list if isinstance(action, list) else tuple)(map(_plain, action))
    if isinstance(action, str):
        return str.__str__(action)
    if isinstance(action, int | float):
        return int(action) if isinstance(action, int) else float(action)
    if hasattr(action, "__array__") and (array := np.asarray(action)).dtype != object:
        return array
    raise TypeError(f"its action holds {reprlib.repr(action)}, which cannot be sent as JSON")
