"""cg-brutaltester's old protocol: pass lines between a referee and the bots, as ### lines say."""

import re
import time
from collections.abc import Callable, Iterator

from tuner.external.bots.programs import Programs
from tuner.external.process.bot_process import BotFault, BotProcess
from tuner.external.process.tree import Launch
from tuner.external.referees.formats import Unreadable

NO_ANSWER = "TIMEOUT"
"""What the referee gets for each line that a failed bot owes, so that it puts the bot out."""
MAX_INPUT = 1 << 24
"""The most characters that may wait for one seat."""

_COMMAND = re.compile(r"###(Input|Output|Error|End)\b(.*)")
_PIECE = re.compile(r"###.*\n|(?:(?!###).*\n)+")
"""Matches a line that may be a command, or all the lines up to the next such."""
_ERROR = re.compile(r"^###Error +(\d)\b *(.*)", re.MULTILINE)


class GameTimedOut(Unreadable):
    """The whole game passed its time-out."""


class Relay:
    """One game between a running referee and running bots."""

    def __init__(
        self,
        referee: BotProcess,
        bots: Programs,
        seats: int,
        *,
        timeout: float,
        turn_timeout: float,
        log: Callable[[str], object],
    ) -> None:
        """`log` gets each line that the referee prints, and after "> " each that it is sent."""
        self._referee, self._bots, self._log = referee, bots, log
        self._timeout, self._turn_timeout = timeout, turn_timeout
        self._deadline = time.monotonic() + timeout
        self._inputs = [""] * seats
        """What waits for each seat. It is sent with the next question, which starts its clock."""
        self._turns = [0] * seats

    def play(self, opening: str) -> str | None:
        """Relay until ###End, and return that line. None if at most one bot has not failed.

        Raises Unreadable if the referee fails.
        """
        try:
            return self._relay(opening)
        except BotFault as fault:
            self._seconds_left()
            raise Unreadable(f"{fault.reason} before ###End") from None

    def _relay(self, opening: str) -> str | None:
        self._tell(opening)
        listener, errors = None, dict[int, str]()
        pieces = self._pieces()
        while len(self._bots.failures) < len(self._inputs) - 1:
            text = next(pieces)
            self._log(text)
            command = _COMMAND.match(text)
            if command is None:
                if listener is not None:  # Otherwise these are log lines.
                    self._queue(listener, text)
                continue
            listener, line = None, command[0]
            if command[1] == "Input":
                (listener,) = self._numbers(command, 1)
            elif command[1] == "Output":
                self._ask(*self._numbers(command, 2))
            elif command[1] == "Error":
                errors = _broken_rules(line) | errors
            else:  # Most referees print ###Error on standard error.
                for seat, text in (_broken_rules(self._referee.stderr_tail) | errors).items():
                    self._bots.fail(seat, f"the referee reported: {text}")
                return line
        return None

    def _pieces(self) -> Iterator[str]:
        """Yield the referee's output: each ### line alone, and the lines between them in bulk."""
        while True:
            self._seconds_left()
            text = self._referee.read_lines(self._deadline).decode(errors="replace")
            if "\r" in text:
                text = "\n".join(line.rstrip("\r") for line in text.split("\n"))
            yield from _PIECE.findall(text)

    def _queue(self, seat: int, lines: str) -> None:
        self._inputs[seat] += lines
        if len(self._inputs[seat]) > MAX_INPUT:
            raise Unreadable(f"printed over {MAX_INPUT:,} characters for seat {seat} in one turn")

    def _ask(self, seat: int, lines: int) -> None:
        """Send a seat its input, and pass its answer to the referee."""
        text, self._inputs[seat] = self._inputs[seat], ""
        self._turns[seat] += 1
        seconds = min(self._turn_timeout, self._seconds_left())
        answer = self._bots.ask(seat, text, lines, seconds, f"on turn {self._turns[seat]}")
        self._tell("".join(f"{line}\n" for line in answer or [NO_ANSWER] * lines))

    def _tell(self, text: str) -> None:
        for line in text.splitlines():
            self._log(f"> {line}\n")
        self._referee.send(text, self._seconds_left())

    def _numbers(self, command: re.Match[str], count: int) -> list[int]:
        """Return the seat of ###Input, or the seat and the number of lines of ###Output."""
        words = command[2].split()
        is_plain = len(words) == count and all(re.fullmatch("[0-9]{1,5}", word) for word in words)
        if not is_plain or int(words[0]) >= len(self._inputs):
            raise Unreadable(
                f"printed {command[0][:80]!r}, which does not fit a game of "
                f"{len(self._inputs)} players"
            )
        return list(map(int, words))

    def _seconds_left(self) -> float:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise GameTimedOut(f"did not end in {self._timeout:g} s (timeout under [game])")
        return left


def _broken_rules(text: str) -> dict[int, str]:
    """Return each seat's first ###Error.

    "Lost hit by a bomb" is a defeat within the rules, so none.
    """
    return {
        int(seat): message.strip()[:200] or "an error"
        for seat, message in reversed(_ERROR.findall(text))
        if not message.startswith("Lost") or "invalid" in message.lower()
    }


def opening_lines(seats: int, seed: int | None) -> str:
    return ("" if seed is None else f"###Seed {seed}\n") + f"###Start {seats}\n"


def takes_seed_line(referee: Launch, seats: int, timeout: float) -> bool:
    """Return whether ###Seed may be sent to this referee. It is asked, since nothing else tells.

    Many skip one line unread, expecting ###Start. After a ###Seed, they would take ###Start for
    the first bot's first move. Others stop at a line that they do not know.
    """

    def starts_after(text: str) -> bool:
        deadline = time.monotonic() + timeout
        with BotProcess(referee) as process:
            try:
                process.send(text, timeout)
                process.close_input()
                while time.monotonic() < deadline:
                    if line := _COMMAND.match(process.read_line(deadline - time.monotonic())):
                        return line[1] in ("Input", "Output")
            except BotFault:
                pass
        return False

    if starts_after("###Seed 1\n"):
        return False
    return starts_after(opening_lines(seats, 1)) or not starts_after(opening_lines(seats, None))
