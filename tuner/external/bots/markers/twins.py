"""Make one parameter of all the values that have one name: a constant, twins or a scaled table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.core.params import SWITCH, Param, Value, format_value
from tuner.external.bots.markers.c_types import Field
from tuner.external.bots.markers.code import SourceCode
from tuner.external.bots.markers.comments import Request
from tuner.external.bots.markers.coverage import Covered
from tuner.external.bots.markers.parameters import NumberType, narrowed, number_param, number_type

_RENAME = "or give one another name: `tune NAME 0..1`."


class Place(NamedTuple):
    """One value in the source, and what its marker asks for."""

    name: str
    tokens: range
    value: Value
    line: int
    """The line of the marker's comment."""
    request: Request
    covered: Covered | None = None
    """All that its marker covers. None for a switch, a text or a name."""
    type_words: Sequence[str] = ()
    stores: Sequence[Field] = ()
    """What it is stored in, as far as a C or C++ project's declarations tell."""
    kind: NumberType | None = None


def shared_param(code: SourceCode, places: list[Place]) -> tuple[Param, list[Place]]:
    """Return the parameter of these places, and the places with their types. Raises InputError."""
    first = places[0]
    request = next((place.request for place in places if place.request.has_range), first.request)
    for place in places[1:]:
        twice = f"{first.name} is marked twice, first on line {first.line},"
        is_alike = place.request.is_scale == first.request.is_scale
        is_alike &= bool(place.covered) == bool(first.covered)
        if not is_alike or not (request.is_scale or place.value == first.value):
            values = f"{format_value(first.value)} and {format_value(place.value)}"
            raise InputError(f"{twice} but as {values}. Make them equal, {_RENAME}")
        if place.request.has_range and place.request.range != request.range:
            raise InputError(f"{twice} but with two ranges. Keep one range, {_RENAME}")
    if first.covered is None:
        choices = request.choices or SWITCH
        return Param(first.name, first.value, choices=choices, help=request.help), places
    asked = Request() if request.is_scale else request
    kinds = [
        narrowed(
            number_type(code, place.tokens[-1], place.covered, list(place.type_words), asked),
            place.stores,
            place.value,
        )
        for place in places
        if place.covered
    ]
    typed = [
        place._replace(kind=kind, request=request)
        for place, kind in zip(places, kinds, strict=True)
    ]
    if request.is_scale:
        return _scale(first.name, typed, request), typed
    assert not isinstance(first.value, str)
    return number_param(first.name, first.value, reduce(NumberType.within, kinds), request), typed


def _scale(name: str, members: list[Place], request: Request) -> Param:
    """Return the parameter that multiplies a table, by no more than its members' types hold."""
    limits = NumberType(True)
    for member in members:
        if member.kind and (value := float(member.value)):
            ends = (member.kind.least / value, member.kind.greatest / value)
            limits = limits.within(NumberType(True, min(ends), max(ends)))
    param = number_param(name, 1.0, NumberType(True), request)
    if param.choices:
        return number_param(name, 1.0, limits, request)
    return replace(param, low=max(param.low, limits.least), high=min(param.high, limits.greatest))
