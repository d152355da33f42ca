"""Players as Kaggle agents: a user's file, or one of the environment's own. Each starts afresh."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from types import FunctionType
from typing import Any

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.external.bots.commands import Command, launch
from tuner.external.bots.program_game import table_heading
from tuner.external.bots.sources import in_copy, listed_files, single_file
from tuner.external.functions.loader import user_traceback
from tuner.external.kaggle.local_modules import LocalModules, compiled

Agent = Callable[[Any, Any], Any]
"""Takes the observation and the configuration, and returns the action."""


def agent_command(name: str, table: Mapping[str, Any]) -> str:
    """Return the `run` command of a Kaggle agent, which is only the path of its candidate's file.

    Of several files, that is the topmost main.py, as in an archive that is submitted.
    """
    where, folder, source = table_heading(name), table["folder"], table["source"]
    if stray := [key for key in ("build", "run") if table[key] is not None]:
        raise InputError(
            f"{stray[0]} in {where} does not go with kaggle, which loads the source itself. "
            "Remove it."
        )
    if source is None:
        raise InputError(f'{where} needs the file of the agent, such as source = "main.py".')
    if table["frozen"]:
        source = in_copy(source, table["frozen"])
    if single_file(folder, source):
        return "{source}"
    mains = [path for path in listed_files(folder, source) if path.name == "main.py"]
    depths = sorted(len(path.parts) for path in mains)
    if not mains or depths.count(depths[0]) > 1:
        raise InputError(
            f"source in {where} must hold exactly one topmost main.py, which is the agent. "
            "Or name the agent's file alone: what it imports counts too."
        )
    main = os.path.relpath(min(mains, key=lambda path: len(path.parts)), folder)
    return shlex.quote("{dir}/" + main.replace("{", "{{").replace("}", "}}"))


def new_agent(player: Player, built_in: Mapping[str, Any]) -> Agent:
    """Return the player's agent for one seat of one game.

    `built_in` holds the environment's agents.
    """
    if isinstance(player.bot, Command):
        return FileAgent(player)
    agent = _with_private_globals(built_in[player.bot.name])
    if callable(reset := getattr(agent, "reset", None)):
        reset()
    return lambda observation, configuration: _call(agent, observation, configuration)


def check_agent(player: Player) -> None:
    """Raise InputError if a player's file is not Python. It does not run the file."""
    if isinstance(player.bot, Command):
        try:
            compiled(Path(launch(player).argv[0]))
        except (SyntaxError, ValueError, OSError) as error:
            raise InputError(f"{player.name} cannot be loaded:\n{user_traceback(error)}") from None


class FileAgent:
    """A user's file, run as Kaggle runs it: at the first move, its last callable being the agent.

    Its modules, environment variables and working folder are in place only while it moves.
    """

    def __init__(self, player: Player) -> None:
        self._launch = launch(player)
        self._file = Path(self._launch.argv[0])
        entries = self._launch.env.get("PYTHONPATH", "").split(os.pathsep)
        packages = [str(self._launch.cwd / entry) for entry in entries if entry]
        self._modules = LocalModules(self._file, packages)
        self._function: Callable[..., Any] | None = None

    def __call__(self, observation: Any, configuration: Any) -> Any:
        with self._modules.in_use(), _variables(self._launch.env), chdir(self._launch.cwd):
            if self._function is None:
                self._function = self._load()
            configuration["__raw_path__"] = str(self._file)
            return _call(self._function, observation, configuration)

    def _load(self) -> Callable[..., Any]:
        namespace: dict[str, Any] = {}
        exec(compiled(self._file), namespace)
        callables = [value for value in namespace.values() if callable(value)]
        if not callables:
            raise LookupError(f"{self._file.name} defines no function. The last one is the agent")
        return callables[-1]


def _call(agent: Callable[..., Any], observation: Any, configuration: Any) -> Any:
    """Call an agent with as many of the two arguments as it takes."""
    code = getattr(agent, "__code__", None)
    return agent(*(observation, configuration)[: code.co_argcount if code else 2])


@contextmanager
def _variables(settings: Mapping[str, str]) -> Iterator[None]:
    usual = {name: os.environ[name] for name in settings if name in os.environ}
    try:
        os.environ.update(settings)
        yield
    finally:
        for name in settings:
            os.environ.pop(name, None)
        os.environ.update(usual)


def _with_private_globals(agent: Any) -> Any:
    """Copy a function with its module's variables, where built-in agents keep their memory."""
    if not isinstance(agent, FunctionType):
        return agent
    shared, private = agent.__globals__, dict(agent.__globals__)

    def rebound(function: FunctionType) -> FunctionType:
        copy = FunctionType(
            function.__code__,
            private,
            function.__name__,
            function.__defaults__,
            function.__closure__,
        )
        copy.__kwdefaults__ = function.__kwdefaults__
        vars(copy).update(vars(function))
        return copy

    for name, value in shared.items():
        if isinstance(value, FunctionType) and value.__globals__ is shared:
            private[name] = rebound(value)
        elif type(value) in (dict, list, set) and not name.startswith("__"):
            private[name] = value.copy()
    return rebound(agent)
