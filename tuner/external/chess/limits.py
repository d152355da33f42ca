"""How long an engine may think, and its clock in one game."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.core.wording import counted

MAX_SECONDS = 1e6
LONGER_NODES, LONGER_DEPTH = 5, 3
"""The factor on the nodes, and the further plies, of a search that is several times as long."""
SHORT_NODES, SHORT_DEPTH = 2000, 6
"""Up to these limits, an engine's start can cost most of a game. Beyond them, none that was
measured cost more than 0.4 of one, and trying more candidates is worth that."""
MOVETIME_MARGIN, MOVETIME_LAG = 0.05, 0.005
"""An engine thinks for all of `movetime`, so it always answers a little late.

Without a `margin`, each move is forgiven half its time, or the lag if that is more. What moves
take beyond that adds up, and may come to the margin.
"""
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

    def __post_init__(self) -> None:
        if not (self.tc or self.movetime or self.nodes or self.depth):
            raise InputError(
                'chess needs a limit: tc = "10+0.1", movetime = 0.1, nodes = 5000 or depth = 6.'
            )
        if self.tc and self.movetime:
            raise InputError("chess takes tc or movetime, not both.")

    def __str__(self) -> str:
        parts = [
            self.tc and f"{self.tc} s",
            self.movetime and f"{self.movetime:g} s a move",
            self.nodes and f"{counted(self.nodes, 'node')} a move",
            self.depth and f"depth {self.depth}",
        ]
        return " and ".join(part for part in parts if part)

    @property
    def has_clock(self) -> bool:
        return bool(self.tc or self.movetime)

    @property
    def is_short(self) -> bool:
        return 0 < (self.nodes or 0) <= SHORT_NODES or 0 < (self.depth or 0) <= SHORT_DEPTH

    def longer(self) -> "Limits":
        """Return these limits with several times the nodes and depth."""
        nodes, depth = self.nodes, self.depth
        return replace(
            self, nodes=nodes and nodes * LONGER_NODES, depth=depth and depth + LONGER_DEPTH
        )


class Clock:
    """One side's time in one game."""

    def __init__(self, limits: Limits, margin: float | None = None) -> None:
        """`margin` is the seconds by which each move may overrun `tc` or `movetime`."""
        self._tc, self._movetime, self._margin = limits.tc, limits.movetime, margin
        self._left = limits.tc.seconds + limits.tc.increment if limits.tc else 0.0
        self._overrun = 0.0
        self._moves = 0
        movetime = limits.movetime and _milliseconds(limits.movetime)
        fixed = {"movetime": movetime, "nodes": limits.nodes, "depth": limits.depth}
        self._fixed = "".join(f" {name} {value}" for name, value in fixed.items() if value)
        self.has_only_nodes = not (limits.tc or movetime or limits.depth)

    def go(self, side: int, other: "Clock") -> str:
        """Return the UCI command that starts its search. Side 0 is White.

        An opponent without a clock is said to have the same time, as engines expect both.
        """
        if not (tc := self._tc):
            return f"go{self._fixed}"
        sides = [(self._left, tc.increment)] * 2
        if other._tc:
            sides[1 - side] = other._left, other._tc.increment
        (white, white_gain), (black, black_gain) = sides
        text = f"go wtime {_milliseconds(white)} btime {_milliseconds(black)}"
        if white_gain or black_gain:
            text += f" winc {round(1000 * white_gain)} binc {round(1000 * black_gain)}"
        if tc.moves:
            text += f" movestogo {tc.moves - self._moves % tc.moves}"
        return text + self._fixed

    def allowed(self) -> float | None:
        """Return the seconds after which this side loses on time. None without a clock."""
        if self._tc:
            return self._left + (self._margin or 0.0)
        if self._movetime is None:
            return None
        margin = MOVETIME_MARGIN - self._overrun if self._margin is None else self._margin
        return self._movetime + margin

    def charge(self, seconds: float) -> None:
        """Take a finished move's time from the clock, and add what the move earns."""
        self._moves += 1
        if tc := self._tc:
            self._left = max(self._left - seconds, 0) + tc.increment
            if tc.moves and self._moves % tc.moves == 0:
                self._left += tc.seconds
        elif movetime := self._movetime:
            forgiven = movetime + max(movetime / 2, MOVETIME_LAG)
            self._overrun = min(max(self._overrun + seconds - forgiven, 0), MOVETIME_MARGIN)


def _milliseconds(seconds: float) -> int:
    """At least 1, since many engines take 0 for no limit."""
    return max(1, round(1000 * seconds))
