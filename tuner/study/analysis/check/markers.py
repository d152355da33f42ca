"""The list of marked values that `tuner check` shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from tuner.core.param_names import array_of
from tuner.core.params import Param, Value, format_value
from tuner.core.players import Player
from tuner.external.bots.commands import Command

MAX_MEMBERS_LISTED = 4
"""A longer table takes one row."""
HEADER = ("Marked", "Value", "Type", "Range", "Place")


@dataclass(frozen=True)
class MarkedValue:
    """One marked value of the bot's source, with the range that the study gives it."""

    name: str
    value: Value
    """As it stands in the source."""
    type: str
    range: str
    tuned: bool
    file: str
    line: int


def marked_values(bot: Player, space: Sequence[Param]) -> tuple[MarkedValue, ...]:
    sources = bot.bot.spec.sources if isinstance(bot.bot, Command) else None
    markers = sources.project.markers if sources else ()
    scales = {m.param.name: m for m in reversed(markers) if m.request.is_scale}
    tuned = {param.name: param for param in space}
    return tuple(
        MarkedValue(
            name := marker.param.name,
            marker.param.default,
            "scale" if name in scales else marker.form,
            tuned.get(name, marker.param).describe_range(),
            name in tuned,
            marker.file,
            marker.line,
        )
        for marker in markers
        if scales.get(marker.param.name, marker) is marker
    )


def marker_rows(values: Sequence[MarkedValue]) -> list[list[str]]:
    """Return the rows under HEADER."""
    rows = []
    for _, group in groupby(values, lambda v: (array_of(v.name), v.type, v.tuned)):
        members = list(group)
        is_long = len(members) > MAX_MEMBERS_LISTED and "[" in members[-1].name
        rows += [_row(members)] if is_long else [_row([member]) for member in members]
    return rows


def _row(members: list[MarkedValue]) -> list[str]:
    first, last = members[0], members[-1]
    name, value, span = first.name, format_value(first.value), first.range
    if last is not first:
        name += f" to [{last.name.partition('[')[2]}"
        value += f", ..., {format_value(last.value)}"
        span += ", ..." if any(member.range != span for member in members) else ""
    lines = f"{first.line}" if first.line == last.line else f"{first.line}-{last.line}"
    return [name, value, first.type, span if first.tuned else "not tuned", f"{first.file}:{lines}"]
