"""One running UCI engine.

tuner speaks UCI itself. python-chess's client has no deadline under a node or depth limit, takes a
thread for each engine, and would leave the engine outside our process trees.
"""

import re
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from tuner.core.params import Value
from tuner.external.chess.options import Option, find_option, parse_option
from tuner.external.process.bot_process import BotFault, BotProcess
from tuner.external.process.pipes import STDERR_TAIL
from tuner.external.process.tree import Interrupted, Launch
from tuner.external.self_reports import SelfReport

MATE = 100_000
"""The score in centipawns of mate on the board. Each ply until then takes off one."""
QUIT_SECONDS, HASTY_QUIT_SECONDS = 2.0, 0.25
"""How long an engine has to obey `quit`: when it is idle, and in the middle of an answer."""
MAX_LATE_READS = 4
"""How often output that is already waiting is taken after a deadline."""
MAX_ANSWER_BYTES = 1 << 22
"""A longer answer is cut down to its score and its end."""
MAX_LOG_LINES = 200_000

_LAST_LINES = {
    word: re.compile(rb"^[ \t]*%b(?!\S).*\n" % word, re.MULTILINE)
    for word in (b"uciok", b"readyok", b"bestmove")
}
_SCORE = re.compile(r"score\s+(cp|mate)\s+([-+]?\d{1,9})")
_SIDE_LINE = re.compile(r"multipv\s+(?!1\b)\d")
_ROUTINE = re.compile(r"\s*(info\s+(?!\s|string)|option\s|id\s|uciok|readyok|bestmove|$)")


class Answer(NamedTuple):
    """What one search gave."""

    move: str
    """The word after `bestmove`, legal or not."""
    score: int | None
    """In centipawns, from the engine's side. See MATE."""
    info: str
    """The line that gave the score."""
    seconds: float


class Engine:
    """A started engine, until `close`. Each method raises BotFault if the engine fails."""

    def __init__(self, launch: Launch, *, takes_bounds: bool = False) -> None:
        """With `takes_bounds`, a `lowerbound` or an `upperbound` counts as a score."""
        self.options: dict[str, Option] = {}
        """What it advertises, by folded name. Filled by `greet`."""
        self.values: dict[str, Value] = {}
        """The options that have been set."""
        self.settings: list[str] = []
        """The commands that set them."""
        self.log: list[str] | None = None
        """If a list, it gets each line that is sent or read."""
        self._takes_bounds = takes_bounds
        self._answers: deque[bytearray] = deque(maxlen=2)
        self._is_answering = self._was_told_to_quit = False
        self._report = SelfReport()
        self._process = BotProcess(launch, on_stderr=self._hear).__enter__()

    @property
    def stderr_tail(self) -> str:
        return self._process.stderr_tail

    def take_report(self) -> SelfReport:
        """Return what it has reported of itself since the last call."""
        _ = self.stderr_tail  # This reads what waits in the pipe.
        report, self._report = self._report, SelfReport()
        return report

    def _hear(self, stderr: bytes) -> None:
        self._report.read_bytes(stderr)

    def last_words(self) -> str:
        """Return its latest messages, which may say why it failed. UCI puts them on stdout."""
        output = b"".join([*self._answers, self._process.unread_output()])
        lines = output[-4 * STDERR_TAIL :].decode(errors="replace").splitlines()
        messages = "\n".join(line for line in lines if not _ROUTINE.match(line))
        return f"{messages[-STDERR_TAIL:]}\n{self.stderr_tail}".strip()

    def quit(self) -> None:
        """Tell it to end. Any thread may do so, and a game that it plays is then interrupted."""
        if not self._was_told_to_quit:
            self._was_told_to_quit = True
            with suppress(BotFault, Interrupted):
                self._process.send("quit\n", 0)

    def wait_for_exit(self, timeout: float) -> None:
        self._process.wait_for_exit(timeout)

    def close(self) -> None:
        """Let it end by itself, so that it frees what it holds, and then kill what is left."""
        try:
            self.quit()
            with suppress(BotFault):
                self._process.close_input()
            self.wait_for_exit(HASTY_QUIT_SECONDS if self._is_answering else QUIT_SECONDS)
        finally:
            self._process.__exit__()

    def greet(self, timeout: float) -> None:
        """Start UCI, and collect the engine's options."""
        lines = self._ask("uci", b"uciok", timeout).decode(errors="replace").splitlines()
        found = map(parse_option, lines)
        self.options = {option.name.casefold(): option for option in found if option}

    def new_game(self, values: Mapping[str, Value], owner: str, timeout: float) -> None:
        """Set the options, and have the engine forget its last game.

        If one has changed, all are sent, since some engines take them up only with the last.
        Raises InputError for a value that the engine, named `owner`, does not take.
        """
        commands = []
        if values != self.values:
            for name, value in values.items():
                option = find_option(self.options, name, owner)
                commands.append(f"setoption name {option.name} value {option.text(value, owner)}")
            self.values, self.settings = dict(values), commands
        self._ask("\n".join([*commands, "ucinewgame", "isready"]), b"readyok", timeout)

    def set_switches(self, switches: Mapping[str, bool], timeout: float) -> None:
        """Set those of these switches, by folded name, that it has and that start otherwise."""
        commands = [
            f"setoption name {option.name} value {str(is_on).lower()}"
            for name, is_on in switches.items()
            if (option := self.options.get(name)) and (option.default.lower() == "true") != is_on
        ]
        if commands:
            self._ask("\n".join([*commands, "isready"]), b"readyok", timeout)

    def search(self, commands: str, timeout: float) -> Answer:
        """Send `position` and `go`, and wait for the move."""
        started = time.monotonic()
        output = self._ask(commands, b"bestmove", timeout)
        seconds = time.monotonic() - started
        words = output[output.rfind(b"\n", 0, -1) + 1 :].decode("latin-1").split()
        score, info = self._last_score(output)
        return Answer(words[1] if len(words) > 1 else "", score, info, seconds)

    def _last_score(self, output: bytearray) -> tuple[int | None, str]:
        """Return the main line's last exact score, and the line that holds it."""
        start = len(output)
        while (place := output.rfind(b"score", 0, start)) >= 0:
            start = output.rfind(b"\n", 0, place) + 1
            line = output[start : output.find(b"\n", place) + 1].decode("latin-1")
            if "string" in line or ("bound" in line and not self._takes_bounds):
                continue
            if (found := _SCORE.search(line)) and not _SIDE_LINE.search(line):
                number = int(found[2])
                if found[1] == "cp":
                    return number, line
                return MATE + 1 - 2 * number if number > 0 else -MATE - 2 * number, line
        return None, ""

    def _ask(self, commands: str, last_word: bytes, timeout: float) -> bytearray:
        """Send commands, and return the lines up to the one that starts with `last_word`.

        An answer that is already waiting is never late, so a pause of ours costs no game.
        """
        deadline = time.monotonic() + timeout
        if self.log is not None:
            self.log += [f"> {command}" for command in commands.split("\n")]
        answer, late_reads = bytearray(), 0
        self._answers.append(answer)
        self._is_answering = True
        try:
            self._process.send(f"{commands}\n", timeout)
            while late_reads < MAX_LATE_READS:
                lines = self._process.read_lines(deadline)
                if self.log is not None and len(self.log) < MAX_LOG_LINES:
                    self.log += [f"< {x}" for x in lines.decode(errors="replace").splitlines()]
                place = lines.find(last_word)
                if place >= 0 and (
                    last := _LAST_LINES[last_word].search(lines, lines.rfind(b"\n", 0, place) + 1)
                ):
                    answer += lines[: last.end()]
                    self._is_answering = False
                    return answer
                if len(answer) > MAX_ANSWER_BYTES:
                    answer[:] = self._last_score(answer)[1].encode("latin-1")
                answer += lines
                late_reads += time.monotonic() > deadline
        except BotFault as fault:
            if self._was_told_to_quit:
                raise Interrupted from None
            if not fault.timed_out:
                raise
        raise BotFault(f"hung: no {last_word.decode()} in {timeout:.3g} s", timed_out=True)
