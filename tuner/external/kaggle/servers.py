"""Give each seat of each game a process, so that all that its agent holds ends with the game."""

import os
import sys
import threading
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from tuner.core.params import MAX_SEATS
from tuner.core.players import Player
from tuner.external.bots.commands import Command, launch
from tuner.external.functions.forks import ForkServer
from tuner.external.functions.worker import WorkerProcess
from tuner.external.kaggle.agent_process import (
    AgentSource,
    Imports,
    preload,
    prepare_server,
    sit_down,
)

MAX_SERVERS = MAX_SEATS + 1
"""Enough for any one game. Past that, the longest unused server ends."""


class AgentServers:
    """The processes that one environment's agents are forked from. Their methods raise WorkerDied.

    Libraries configure themselves from environment variables as they are imported. So a bot's first
    game forks from a server that has none, and its later ones from a server for its variables. A
    candidate with another value for one that those libraries have looked up imports them itself.
    """

    def __init__(self, environment: str) -> None:
        self._environment = environment
        self._lock = threading.Lock()
        self._servers: dict[Hashable, ForkServer] = {}
        """By the variables under which they import libraries, and None for the one without any."""
        self._variables: dict[Hashable, Hashable] = {}
        """Those of each bot that is known to import libraries."""
        self._looked_up: dict[Hashable, dict[str, str | None]] = {}
        """For each server, the variables that its libraries looked up, as the player set them."""

    @contextmanager
    def seats(
        self, players: Sequence[Player], seed: int
    ) -> Iterator[list[tuple[WorkerProcess, list[Imports]]]]:
        """Yield a new process for each seat, with a list for what it will import.

        Afterwards they end, with all that they have started.
        """
        servers = [self._server(self._server_key(player)) for player in players]
        seats: list[tuple[WorkerProcess, list[Imports]]] = []
        with ExitStack() as closing:
            try:
                for seat, (player, server) in enumerate(zip(players, servers, strict=True)):
                    source, env, cwd = _how_to_start(self._environment, player)
                    seats.append((process := server.fork(env, cwd), []))
                    closing.callback(process.close, sweep=False)
                    process.call(sit_down, source, seed, seat)
                yield seats
            except BaseException:
                for process, _ in seats:
                    process.kill()
                raise
            for process, _ in seats:
                process.dismiss()
        for server in set(servers):
            server.call(os.getpid)  # Had it died, its seats would be blamed.
        for player, (_, imported) in zip(players, seats, strict=True):
            self._preload(player, imported)

    def close(self) -> None:
        with self._lock:
            self._variables.clear()
            self._looked_up.clear()
            while self._servers:
                self._servers.popitem()[1].close()

    def _preload(self, player: Player, imported: Sequence[Imports]) -> None:
        bot = _bot_key(player)
        for imports in imported:
            packages = {name.partition(".")[0] for name in imports.libraries}
            if isinstance(player.bot, Command) and not packages <= sys.stdlib_module_names:
                self._variables.setdefault(bot, (player.bot.spec.env, imports.set_by_agent))
            if (key := self._server_key(player)) == self._variables.get(bot):
                names = self._server(key).call(preload, imports)
                if key is not None:
                    env = launch(player).env
                    self._looked_up.setdefault(key, {}).update({n: env.get(n) for n in names})

    def _server_key(self, player: Player) -> Hashable:
        """Return the key of the server whose libraries are as this player would import them."""
        key = self._variables.get(_bot_key(player))
        if looked_up := self._looked_up.get(key):
            env = launch(player).env
            if any(env.get(name) != value for name, value in looked_up.items()):
                return None
        return key

    def _server(self, variables: Hashable) -> ForkServer:
        with self._lock:
            if variables in self._servers and not self._servers[variables].is_alive:
                self._servers.pop(variables).close()
            if variables not in self._servers:
                # With a fixed hash seed, a set of strings has the same order in every run.
                hashing = {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED") or "0"}
                self._servers[variables] = ForkServer(hashing)
                self._servers[variables].call(prepare_server, self._environment)
            server = self._servers[variables] = self._servers.pop(variables)
            if len(self._servers) > MAX_SERVERS:
                self._servers.pop(next(iter(self._servers))).close()
            return server


@cache
def servers_for(environment: str) -> AgentServers:
    """Return this process's servers. A worker gets a new copy of the game with each batch."""
    return AgentServers(environment)


def _bot_key(player: Player) -> Hashable:
    """Return what a bot's candidates have in common."""
    bot = player.bot
    if not isinstance(bot, Command):
        return bot.name
    return bot.name, bot.spec.folder, bot.spec.main, bot.spec.env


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
