"""The engines that stay alive between games, since starting one can cost more than a game."""

import threading
from collections.abc import Hashable, Mapping
from contextlib import suppress

from tuner.core.params import Value
from tuner.external.chess.engine import Engine
from tuner.external.process.bot_process import BotFault
from tuner.external.process.tree import Interrupted, Launch

ALIVE_PER_PLAYING = 2
"""How many engines may be alive for each of the most that have played at one time."""


class EnginePool:
    """Lends engines to games, on any thread. Players that differ only in values share them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: dict[Engine, Hashable] = {}
        """Each engine's key, the longest unused first."""
        self._lent: dict[Engine, Hashable] = {}
        self._most_lent = 0

    def borrow_ready(
        self, launch: Launch, values: Mapping[str, Value], owner: str, timeout: float
    ) -> Engine | None:
        """Return an idle engine, ready for a game with these options. None if there is none.

        One that has died while idle is dropped: that is no loss for the next player.
        """
        key = _key(launch, values)
        with self._lock:
            fitting = [
                engine for engine, idle_key in reversed(self._idle.items()) if idle_key == key
            ]
            if not fitting:
                return None
            engine = max(fitting, key=lambda engine: engine.values == values)
            self._lend(engine, self._idle.pop(engine))
        is_ready = False
        try:
            with suppress(BotFault, Interrupted):
                engine.new_game(values, owner, timeout)
                is_ready = True
        finally:
            if not is_ready:
                self.give_back(engine, keep=False)
        return engine if is_ready else None

    def start(self, launch: Launch, values: Mapping[str, Value]) -> Engine:
        """Start and lend an engine, ending the longest unused ones if too many are alive."""
        engine = Engine(launch)
        with self._lock:
            self._lend(engine, _key(launch, values))
            room = ALIVE_PER_PLAYING * self._most_lent - len(self._lent)
            surplus = list(self._idle)[: max(len(self._idle) - room, 0)]
            for unused in surplus:
                del self._idle[unused]
        for unused in surplus:
            unused.close()
        return engine

    def give_back(self, engine: Engine, *, keep: bool) -> None:
        """Return a lent engine. It is ended, unless it is worth keeping."""
        with self._lock:
            key = self._lent.pop(engine)
            if keep:
                self._idle[engine] = key
                return
        engine.close()

    def close(self) -> None:
        """End the idle engines."""
        with self._lock:
            idle, self._idle, self._most_lent = self._idle, {}, len(self._lent)
        for engine in idle:
            engine.close()

    def _lend(self, engine: Engine, key: Hashable) -> None:
        self._lent[engine] = key
        self._most_lent = max(self._most_lent, len(self._lent))


def _key(launch: Launch, values: Mapping[str, Value]) -> Hashable:
    """Return what tells engines apart. It has the options' names, so none is ever left over."""
    return launch.command_line, frozenset(values)
