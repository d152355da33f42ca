"""Decide for each game whether a warm host or a new JVM plays it, and which outcome counts."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from pathlib import Path
from statistics import median

from tuner.core.matchups import GameResult, RefereeFailure
from tuner.external.process.templates import Words
from tuner.external.process.tree import ProcessTree, Start
from tuner.external.referees.command import RefereeCommand
from tuner.external.referees.warm.host import Host, HostCommand
from tuner.external.referees.warm.java import CannotHost
from tuner.external.referees.warm.playings import RESULT, WHOLE_INPUT, Played

log = logging.getLogger(__name__)

FIRST_COMPARISONS = 3
"""How many games on used hosts must equal their cold games, before any counts on its own."""
COLD_REPEATS = 24
"""How often a cold game must repeat, before a difference is put down to the host and not luck.

Lucky games end the repeats early. Even one that a side wins nine times in ten mostly does.
"""
MAX_LUCKY_RESULTS = 2
"""After this many results that differ by luck, results and whole inputs are not compared."""
MIN_SETBACKS = 5
"""Hosts are given up after this many setbacks, if those are most of their games."""
SETTLING_GAMES = 3
"""A new host may pause in this many games, while its memory grows, without that being a setback."""
MAX_SECONDS_LOST = 3.0
"""Hosts are given up once the compared games have taken this much longer warm than cold."""
TIMED_GAMES = 12
FAILS_ONLY_WARM = "a bot failed in warm games alone, which leave it less time to start"

Play = Callable[[Start], Played]
"""Plays one certain game, starting its referee in the given way."""


class HostPool:
    """The hosts of one referee in this process. It is safe to use from several threads."""

    def __init__(self, referee: RefereeCommand, folder: Path, stdin: int) -> None:
        self.why_cold = ""
        """A sentence that says why hosts were given up, if they were."""
        self._referee, self._folder, self._stdin = referee, folder, stdin
        self._lock = threading.Lock()
        self._in_doubt = threading.Lock()
        """Held while a difference is being explained. Meanwhile, all games are cold."""
        self._command: HostCommand | None = None
        self._idle: list[Host] = []
        self._agreed_bots: set[Words] = set()
        self._is_closed = False
        self._games = self._agreed = self._lucky_results = self._setbacks = 0
        self._seconds_lost = 0.0
        self._warm_seconds = deque[float](maxlen=TIMED_GAMES)
        self._cold_seconds = deque[float](maxlen=TIMED_GAMES)

    def play(self, play: Play, recorded: Play, bots: set[Words]) -> GameResult | RefereeFailure:
        """Play a game warm, cold or both, and return an outcome that a cold game could have had.

        `recorded` plays it for a comparison, and also notes what the bots are told. `bots` has
        their `run` commands. Each new one is compared, since it may be slow to start.
        """
        with self._lock:
            self._games += 1
            number = self._games
        is_first = number == 1  # A single game is not worth a host.
        if is_first or self._is_closed or self._in_doubt.locked():
            return self._cold(play).outcome
        is_due = self._agreed < FIRST_COMPARISONS or number.bit_count() == 1
        if is_due or not bots <= self._agreed_bots:
            return self._compared(recorded, bots).outcome
        warm, _ = self._warm(play)
        if not (warm and warm.result):
            return self._cold(play).outcome
        return (self._after_failure(play, warm) if warm.failed else warm).outcome

    def usual_seconds(self, *, warm: bool) -> float | None:
        """Return how long the latest warm or cold games took, if there were any."""
        times = self._warm_seconds if warm else self._cold_seconds
        return median(times) if times else None

    def close(self) -> None:
        """End the idle hosts, and the others after their games. Later games are cold."""
        with self._lock:
            self._is_closed = True
            idle, self._idle = self._idle, []
        for host in idle:
            host.end()

    def _compared(self, play: Play, bots: set[Words]) -> Played:
        """Return the cold game, and give hosts up if the warm one differs through no luck."""
        cold = self._cold(play)
        if not cold.result:
            return cold
        warm, was_used = self._warm(play)
        if warm is None:
            return cold
        differences = cold.differences(warm)
        if self._lucky_results >= MAX_LUCKY_RESULTS:
            differences -= {RESULT, WHOLE_INPUT}
        if differences and not self._is_luck(play, cold, warm, differences):
            return cold
        if RESULT in differences:
            self._lucky_results += 1
        if was_used:
            self._agreed += 1
            self._agreed_bots |= bots
            self._seconds_lost += warm.seconds - cold.seconds
        if self._seconds_lost > MAX_SECONDS_LOST:
            self._give_up("its warm games are slower")
        return cold

    def _after_failure(self, play: Play, warm: Played) -> Played:
        """Return the game that counts after a bot failed warm, and give up if it fails only so.

        A bot starts while its referee does, so a host leaves it less time before its first turn.
        A failure that does not repeat counts: dropping those would flatter a bot that has them.
        """
        cold = self._cold(play)
        if cold.result and (only_warm := warm.failed - cold.failed):
            again, _ = self._warm(play)
            if again and only_warm & again.failed:
                self._give_up(FAILS_ONLY_WARM)
                return cold
        return warm

    def _is_luck(self, play: Play, cold: Played, warm: Played, differences: set[Hashable]) -> bool:
        """Return whether cold games too have all these differences. Give up if they never do."""
        if not self._in_doubt.acquire(blocking=False):
            return False  # Another thread is finding out.
        try:
            unexplained = set(differences)
            for _ in range(COLD_REPEATS):
                if self._is_closed:
                    return False
                unexplained -= cold.differences(self._cold(play))
                if not unexplained:
                    return True
            if isinstance(warm.outcome, RefereeFailure):
                self._give_up(f"a warm game failed: {warm.outcome.reason.rstrip('.')}")
            elif warm.failed - cold.failed:
                self._give_up(FAILS_ONLY_WARM)
            else:
                self._give_up("a warm game differed from the same game played cold")
            return False
        finally:
            self._in_doubt.release()

    def _cold(self, play: Play) -> Played:
        return _timed(play, ProcessTree, self._cold_seconds)

    def _warm(self, play: Play) -> tuple[Played | None, bool]:
        """Return the game on a host, unless it is void, and whether that had played before."""
        host = played = None
        try:
            host = self._borrow()
            played = _timed(play, host.start, self._warm_seconds)
        except CannotHost as reason:
            self._give_up(str(reason))
            return None, False
        finally:
            if host and not (played and played.result):
                host.end()
        self._note_setback(host, played)
        game = None if host.has_paused else played, host.games > 1
        self._give_back(host)
        return game

    def _note_setback(self, host: Host, played: Played) -> None:
        """Give hosts up if most games end or pause them, so that they save nothing."""
        if played.result and played.failed:
            return  # A failed bot may cut a game short, through no fault of the referee.
        if not host.is_ready:
            cause = "most of its games fail, end the JVM, or leave threads, memory or hooks behind"
        elif host.has_paused and host.games > SETTLING_GAMES:
            cause = "most of its games pause for long enough to cost a bot its turn"
        else:
            return
        self._setbacks += 1
        if self._setbacks >= max(MIN_SETBACKS, self._games / 2):
            self._give_up(cause)

    def _borrow(self) -> Host:
        with self._lock:
            while self._idle:
                if (host := self._idle.pop()).is_ready:
                    return host
                host.end()
        self._command = self._command or HostCommand(self._referee, self._folder)
        return Host(self._command, self._stdin)

    def _give_back(self, host: Host) -> None:
        with self._lock:
            if host.is_ready and not self._is_closed:
                self._idle.append(host)
                return
        host.end()

    def _give_up(self, reason: str) -> None:
        with self._lock:
            if not self.why_cold:
                self.why_cold = f"The referee starts Java for every game, since {reason}."
                log.warning(self.why_cold)
        self.close()


def _timed(play: Play, start: Start, times: deque[float]) -> Played:
    started = time.perf_counter()
    played = play(start)._replace(seconds=time.perf_counter() - started)
    times.append(played.seconds)
    return played
