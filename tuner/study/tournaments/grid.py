"""Parse the values that a sweep plays: `1,2,3`, or `0:1:0.25` with both ends."""

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import islice

from tuner.core.errors import InputError
from tuner.core.params import Param, Value, find_param, format_value, to_number
from tuner.core.players import Bot

MAX_CELLS = 2500

Grid = Mapping[str, str | Iterable[Value]]
"""For each swept parameter, its values: as a text to parse, or listed."""


def parse_axes(texts: Iterable[str]) -> dict[str, str]:
    """Split the command line's `P=VALUES` arguments into names and texts."""
    axes: dict[str, str] = {}
    for text in texts:
        name, equals, values = map(str.strip, text.partition("="))
        if not equals:
            raise InputError(f"{text!r} is not P=1,2,3 or P=START:STOP:STEP.")
        if name in axes:
            raise InputError(f"{name} is swept twice.")
        axes[name] = values
    return axes


def expand_grid(bot: Bot, grid: Grid) -> dict[str, list[Value]]:
    """Return each swept parameter's values, checked against the bot's declarations."""
    if not 1 <= len(grid) <= 2:
        raise InputError(f"A sweep takes one parameter or two, not {len(grid)}.")
    axes = {
        name: _values(find_param(bot.params, name, f"of {bot.name}"), given)
        for name, given in grid.items()
    }
    _check_size(math.prod(map(len, axes.values())))
    return axes


def _values(param: Param, given: str | Iterable[Value]) -> list[Value]:
    raw: Iterable[object]
    if not isinstance(given, str):
        raw = given if isinstance(given, Iterable) else [given]
    elif ":" in given and not param.choices:
        raw = _steps(param.name, given)
    else:
        raw = [item.strip() for item in given.split(",")]
    values = [param.coerce(item) for item in islice(raw, MAX_CELLS + 1)]
    _check_size(len(values))
    if not values:
        raise InputError(f"The sweep lists no value for {param.name}.")
    if repeated := [value for value in values if values.count(value) > 1]:
        raise InputError(
            f"The sweep lists {param.name} = {format_value(repeated[0])} twice. "
            "Commas separate values, so write decimals with a point."
        )
    return values


def _steps(name: str, text: str) -> list[float]:
    """Expand START:STOP:STEP, in decimal arithmetic so that 0:0.3:0.1 ends on 0.3."""
    parts = text.split(":")
    if len(parts) != 3:
        raise InputError(f"{name}={text} is not START:STOP:STEP, as in {name}=1:4:0.25.")
    start, stop, step = (Decimal(repr(to_number(part, name))) for part in parts)
    if step <= 0 or stop < start:
        raise InputError(f"{name}={text} needs a step above 0, and a stop at or above its start.")
    count = int((stop - start) / step) + 1
    _check_size(count)
    return [float(start + index * step) for index in range(count)]


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"The sweep is over the limit of {MAX_CELLS:,} cells. Take larger steps.")
