"""One running UCI engine.

tuner speaks UCI itself. python-chess's client has no deadline under a node or depth limit, takes a
thread for each engine, and would leave the engine outside our process trees.
"""

import re
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tuner.core.params import Value
from tuner.external.chess.options import Option, find_option, parse_option
from tuner.external.process.bot_process import BotFault, BotProcess
from tuner.external.process.tree import Launch

MATE = 100_000
"""The score in centipawns of mate on the board. Each move until then takes off one."""
MAX_LATE_LINES = 2000
"""How many lines that are already waiting are read after a deadline."""
MAX_LOG_LINES = 200_000

_SCORE = re.compile(r"\sscore\s+(cp|mate)\s+([-+]?\d{1,9})")
_DEPTH = re.compile(r"\sdepth\s+(\d{1,9})")
_NOT_MAIN_LINE = re.compile(r"\sstring\s|\smultipv\s+(?!1\b)")


class Answer(NamedTuple):
    """What one search gave."""

    move: str
    """The word after `bestmove`, legal or not."""
    score: int | None
    """In centipawns, from the engine's side. See MATE."""
    depth: int | None
    seconds: float


class Engine:
    """A started engine, until `close`. Each method raises BotFault if the engine fails."""

    def __init__(self, launch: Launch) -> None:
        self.options: dict[str, Option] = {}
        """What it advertises, by folded name. Filled by `greet`."""
        self.values: dict[str, Value] = {}
        """The options that have been set."""
        self.log: list[str] | None = None
        """If a list, it gets each line that is sent or read."""
        self._process = BotProcess(launch).__enter__()

    @property
    def stderr_tail(self) -> str:
        return self._process.stderr_tail

    def close(self) -> None:
        self._process.__exit__()

    def greet(self, timeout: float) -> None:
        """Start UCI, and collect the engine's options."""
        found = map(parse_option, self._ask("uci", "uciok", timeout))
        self.options = {option.name.casefold(): option for option in found if option}

    def new_game(self, values: Mapping[str, Value], owner: str, timeout: float) -> None:
        """Set the options that differ, and have the engine forget its last game.

        Raises InputError for a value that the engine, named `owner`, does not take.
        """
        commands = []
        for name, value in values.items():
            if name not in self.values or self.values[name] != value:
                option = find_option(self.options, name, owner)
                commands.append(f"setoption name {option.name} value {option.text(value, owner)}")
        self.values.update(values)
        for _ in self._ask("\n".join([*commands, "ucinewgame", "isready"]), "readyok", timeout):
            pass

    def search(self, commands: str, timeout: float) -> Answer:
        """Send `position` and `go`, and wait for the move."""
        started = time.monotonic()
        scored = line = ""
        for line in self._ask(commands, "bestmove", timeout):
            if "score" in line and _SCORE.search(line) and not _NOT_MAIN_LINE.search(line):
                scored = line
        seconds = time.monotonic() - started
        depth = _DEPTH.search(scored)
        move = "".join(line.split()[1:2])
        return Answer(move, _score(scored), int(depth[1]) if depth else None, seconds)

    def _ask(self, commands: str, last_word: str, timeout: float) -> Iterator[str]:
        """Send commands, and yield the lines up to the one that starts with `last_word`.

        An answer that is already waiting is never late, so a pause of ours costs no game.
        """
        deadline = time.monotonic() + timeout
        if self.log is not None:
            self.log += [f"> {command}" for command in commands.split("\n")]
        late_lines = 0
        try:
            self._process.send(f"{commands}\n", timeout)
            while late_lines < MAX_LATE_LINES:
                left = deadline - time.monotonic()
                late_lines += left <= 0
                line = self._process.read_line(left)
                if self.log is not None and len(self.log) < MAX_LOG_LINES:
                    self.log.append(f"< {line}")
                yield line
                if line.split(None, 1)[:1] == [last_word]:
                    return
        except BotFault as fault:
            if not fault.timed_out:
                raise
        raise BotFault(f"hung: no {last_word} in {timeout:.3g} s", timed_out=True)


def _score(info: str) -> int | None:
    if not (found := _SCORE.search(info)):
        return None
    number = int(found[2])
    if found[1] == "cp":
        return number
    return MATE - number if number > 0 else -MATE - number
