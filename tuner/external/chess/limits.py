"""How long an engine may think, and the clocks of one game."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tuner.core.errors import InputError

MAX_SECONDS = 1e6
_SECONDS = r"\d+\.?\d*|\.\d+"
_TIME_CONTROL = re.compile(
    rf"(?:(?P<moves>\d+)/)?(?:(?P<minutes>\d+):)?(?P<base>{_SECONDS})s?(?:\+(?P<inc>{_SECONDS})s?)?"
)


class TimeControl(NamedTuple):
    """A clock's setting, in seconds."""

    seconds: float
    increment: float = 0.0
    moves: int = 0
    """After each this many moves, `seconds` are added again. 0 for never."""

    def __str__(self) -> str:
        """Write it as PGN's TimeControl tag does."""
        text = f"{self.moves}/{self.seconds:g}" if self.moves else f"{self.seconds:g}"
        return f"{text}+{self.increment:g}" if self.increment else text


def parse_time_control(text: str) -> TimeControl:
    """Read `[moves/][minutes:]seconds[+increment]`, as fastchess and cutechess-cli write it."""
    if found := _TIME_CONTROL.fullmatch(re.sub(r"\s*([+/:])\s*", r"\1", text.strip())):
        seconds = 60 * float(found["minutes"] or 0) + float(found["base"])
        control = TimeControl(seconds, float(found["inc"] or 0), int(found["moves"] or 0))
        if 0.001 <= control.seconds + control.increment <= MAX_SECONDS:
            return control
    hint = " Write decimals with a point." if "," in text else ""
    raise InputError(
        f"tc = {text!r} is no time control. Write [moves/][minutes:]seconds[+increment], "
        f'as in "10+0.1", "40/60" or "2:30+1".{hint}'
    )


@dataclass(frozen=True)
class Limits:
    """What ends a search. An engine is given all that are set."""

    tc: TimeControl | None = None
    movetime: float | None = None
    nodes: int | None = None
    depth: int | None = None
    margin: float = 0.0
    """The seconds by which a move may overrun `tc` or `movetime`."""

    def __post_init__(self) -> None:
        if not (self.tc or self.movetime or self.nodes or self.depth):
            raise InputError(
                'chess needs a limit: tc = "10+0.1", movetime = 0.1, nodes = 5000 or depth = 6.'
            )
        if self.tc and self.movetime:
            raise InputError("chess takes tc or movetime, not both.")


class Clocks:
    """Both sides' time in one game. Side 0 is White."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._left = [limits.tc.seconds + limits.tc.increment if limits.tc else 0.0] * 2
        self._moves = [0, 0]
        movetime = limits.movetime and _milliseconds(limits.movetime)
        fixed = {"movetime": movetime, "nodes": limits.nodes, "depth": limits.depth}
        self._fixed = "".join(f" {name} {value}" for name, value in fixed.items() if value)

    def go(self, side: int) -> str:
        """Return the UCI command that starts this side's search."""
        if not (tc := self._limits.tc):
            return f"go{self._fixed}"
        text = f"go wtime {_milliseconds(self._left[0])} btime {_milliseconds(self._left[1])}"
        if tc.increment:
            text += f" winc {_milliseconds(tc.increment)} binc {_milliseconds(tc.increment)}"
        if tc.moves:
            text += f" movestogo {tc.moves - self._moves[side] % tc.moves}"
        return text + self._fixed

    def allowed(self, side: int) -> float | None:
        """Return the seconds after which this side loses on time.

        None if it plays without a clock.
        """
        seconds = self._left[side] if self._limits.tc else self._limits.movetime
        return None if seconds is None else seconds + self._limits.margin

    def charge(self, side: int, seconds: float) -> None:
        """Take a finished move's time from the clock, and add what the move earns."""
        self._moves[side] += 1
        if tc := self._limits.tc:
            self._left[side] = max(self._left[side] - seconds, 0) + tc.increment
            if tc.moves and self._moves[side] % tc.moves == 0:
                self._left[side] += tc.seconds


def _milliseconds(seconds: float) -> int:
    """At least 1, since many engines take 0 for no limit."""
    return max(1, round(1000 * seconds))
