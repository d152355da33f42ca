"""Players as Kaggle agents. Each seat of each game gets a process, and all ends with that."""

import os
import shlex
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.external.bots.commands import Command, launch
from tuner.external.bots.program_game import table_heading
from tuner.external.bots.sources import in_copy, listed_files, single_file
from tuner.external.functions.forks import ForkServer
from tuner.external.functions.loader import user_traceback
from tuner.external.functions.worker import WorkerProcess
from tuner.external.kaggle.agent_process import AgentSource, prepare_server, sit_down
from tuner.external.kaggle.local_modules import compiled

_servers: dict[str, ForkServer] = {}
"""By environment."""
_servers_lock = threading.Lock()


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


def check_agent(player: Player) -> None:
    """Raise InputError if a player's file is not Python. It does not run the file."""
    if isinstance(player.bot, Command):
        try:
            compiled(Path(launch(player).argv[0]))
        except (SyntaxError, ValueError, OSError) as error:
            raise InputError(f"{player.name} cannot be loaded:\n{user_traceback(error)}") from None


def fork_server(environment: str) -> ForkServer:
    """Return the process that this environment's agents are forked from. Raises WorkerDied."""
    with _servers_lock:
        if environment in _servers and not _servers[environment].is_alive:
            _servers.pop(environment).close()
        if environment not in _servers:
            # With a fixed hash seed, a set of strings has the same order in every run.
            hashing = {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED") or "0"}
            _servers[environment] = ForkServer(hashing)
            _servers[environment].call(prepare_server, environment)
        return _servers[environment]


def end_fork_server(environment: str) -> None:
    with _servers_lock:
        if server := _servers.pop(environment, None):
            server.close()


@contextmanager
def agent_processes(
    server: ForkServer, environment: str, players: Sequence[Player], seed: int
) -> Iterator[list[WorkerProcess]]:
    """Yield a new process for each seat. Afterwards they end, with all that they have started."""
    processes: list[WorkerProcess] = []
    with ExitStack() as closing:
        try:
            for seat, player in enumerate(players):
                source, env, cwd = _how_to_start(environment, player)
                processes.append(process := server.fork(env, cwd))
                closing.callback(process.close, sweep=False)
                process.call(sit_down, source, seed, seat)
            yield processes
        except BaseException:
            for process in processes:
                process.kill()
            raise
        for process in processes:
            process.dismiss()


def _how_to_start(environment: str, player: Player) -> tuple[AgentSource, Mapping[str, str], Path]:
    """Return where a player's agent comes from, with its variables and its working folder."""
    folders = [str(Path(entry).absolute()) for entry in sys.path]
    if not isinstance(player.bot, Command):
        return AgentSource(environment, player.bot.name, folders), {}, Path.cwd()
    started = launch(player)
    file = Path(started.argv[0])
    # tuner may itself run from the user's folder, whose files are not the candidate's.
    libraries = [folder for folder in folders if not Path(folder, file.name).is_file()]
    entries = filter(None, started.env.get("PYTHONPATH", "").split(os.pathsep))
    packages = [path for entry in entries if (path := str(started.cwd / entry)) not in libraries]
    source = AgentSource(environment, player.name, libraries, file, packages)
    return source, started.env, started.cwd
