"""The engines that stay alive between games, since starting one can cost more than a game."""

import threading
import time
from collections.abc import Hashable, Mapping
from contextlib import suppress

from tuner.core.params import Value
from tuner.external.chess.engine import HASTY_QUIT_SECONDS, Engine
from tuner.external.process.bot_process import BotFault
from tuner.external.process.tree import Interrupted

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
        self, key: Hashable, values: Mapping[str, Value], owner: str, timeout: float
    ) -> Engine | None:
        """Return an idle engine with this key, ready for a game with these options, or None.

        One that has died while idle is dropped: that is no loss for the next player.
        """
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

    def add(self, engine: Engine, key: Hashable) -> None:
        """Count a new engine as lent, and end the longest unused ones if too many are alive."""
        with self._lock:
            self._lend(engine, key)
            room = ALIVE_PER_PLAYING * self._most_lent - len(self._lent)
            surplus = list(self._idle)[: max(len(self._idle) - room, 0)]
            for unused in surplus:
                del self._idle[unused]
        for unused in surplus:
            unused.close()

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
            engine.quit()
        for engine in idle:
            engine.close()

    def interrupt(self) -> None:
        """Tell all engines to quit, also those that are playing, and give them a moment for it."""
        with self._lock:
            engines = [*self._idle, *self._lent]
            for engine in engines:
                engine.quit()
        deadline = time.monotonic() + HASTY_QUIT_SECONDS
        for engine in engines:
            engine.wait_for_exit(max(deadline - time.monotonic(), 0))

    def _lend(self, engine: Engine, key: Hashable) -> None:
        self._lent[engine] = key
        self._most_lent = max(self._most_lent, len(self._lent))
