"""A marked number's type and range, from its literal, its declaration and its marker."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.core.params import Param, as_written
from tuner.core.params import to_number as finite
from tuner.external.bots.markers.code import SourceCode
from tuner.external.bots.markers.comments import Request, to_number
from tuner.external.bots.markers.coverage import Covered
from tuner.external.bots.markers.literals import Literal
from tuner.external.bots.markers.tokens import TYPED

_FLOAT = re.compile(r"[dD]ouble|[fF]loat(?:32|64)?|f32|f64|decimal")
_INTEGER = re.compile(
    r"u?int\d*(?:_t)?|U?Int|U?Long|u?long|u?short|unsigned|size_t|[iu](?:8|16|32|64|128|size)"
)
_UNSIGNED = re.compile(
    r"unsigned|size_t|U(?:Int|Long)|u(?:int.*|long|short|\d+|size)|[lL]*[uU][lL]*"
)
_WIDTH = re.compile(r"(?:u?int|[iu])(8|16|32)(?:_t)?")
_NEEDED_SUFFIXES = {("java", "float"): "f", ("csharp", "float"): "f", ("csharp", "decimal"): "m"}


class NumberType(NamedTuple):
    """Which values a literal can be given without changing its type."""

    is_float: bool
    least: float = -math.inf
    greatest: float = math.inf
    needed_suffix: str = ""
    """What a value with a point needs after it, where the literal has none: Java's `f`."""


def type_words(code: SourceCode, covered: Covered) -> list[str]:
    """Return the words of the declaration that name a number type, as in `new double[] {`."""
    found = covered.declaration
    if found is None:
        return []
    opening = next((at for at in found.value if code[at].text in ("{", "(")), found.value.start)
    words = [code[at].text for at in range(found.head.start, opening)]
    return [w for w in words if w != found.name and (_FLOAT.fullmatch(w) or _INTEGER.fullmatch(w))]


def number_type(
    code: SourceCode, at: int, covered: Covered, words: list[str], request: Request
) -> NumberType:
    """Return the type of one covered number, given its `type_words`. Raises InputError."""
    literal, name = Literal.parse(code[at].text), covered.names[at]
    floats = [word for word in words if _FLOAT.fullmatch(word)]
    if covered.is_table and floats and len(floats) < len(words):
        words = floats = []  # As in pair<int, double>: each literal speaks for itself.
    asked = request.numbers()
    asks_fractions = any(isinstance(number, float) for number in asked)
    if floats == ["decimal"] and literal.is_whole and not asks_fractions:
        words = floats = []  # C#'s decimal counts things as often as it measures them.
    if floats or literal.has_float_suffix:
        needed = "" if literal.suffix else _NEEDED_SUFFIXES.get((code.language, floats[0]), "")
        return NumberType(True, needed_suffix=needed)
    if re.fullmatch(r"0[\d_']+", literal.digits):
        raise InputError(f"{name} may be read as octal. Remove its leading zero.")
    if not literal.is_whole and not words:
        return NumberType(True)
    is_typed = bool(words or literal.suffix)
    if not is_typed and _may_be_float(code, covered):
        if asks_fractions or _is_among_floats(code, at, covered):
            return NumberType(True)
    elif not is_typed and any("." in text for text in (*request.ends, *request.choices)):
        raise InputError(
            f"{name} is an integer, so its marker needs whole numbers. "
            f"For fractions, write it as {literal.value}.0."
        )
    elif any(number % 1 for number in (literal.value, *asked)):
        raise InputError(f"{name} is an integer, so its marker needs whole numbers.")
    return _integer_type([literal.suffix.lstrip("_")] if literal.suffix else words)


def number_param(name: str, value: float, kind: NumberType, request: Request) -> Param:
    """Return the parameter for a number with this value in the source. Raises InputError."""
    convert = float if kind.is_float else int
    for number in (value, *request.numbers()):
        finite(number, name)
    default = convert(value)
    asked = [convert(to_number(text)) for text in request.choices or request.ends]
    if beyond := [number for number in asked if not kind.least <= number <= kind.greatest]:
        raise InputError(f"The type of {name} cannot hold {beyond[0]}. Narrow its range.")
    if request.choices:
        return Param(name, default, choices=tuple(dict.fromkeys(asked)), help=request.help)
    step = None if request.step is None else convert(to_number(request.step))
    low, high = asked or map(convert, _ends_round(default, kind, request, step))
    # A study file may search a wider range, and write back a value from beyond this one.
    limits = None if low <= default <= high else (min(low, default), max(high, default))
    return Param(
        name, default, low, high, log=request.log, limits=limits, help=request.help, step=step
    )


def _ends_round(
    value: float, kind: NumberType, request: Request, step: float | None
) -> list[Fraction]:
    """Return a relative range's ends, within the type's limits and whole steps from the value."""
    middle, reach = as_written(value), as_written(to_number(request.reach or "0"))
    reach *= abs(middle) / 100 if request.is_percent else 1
    finite(abs(middle) + reach, "The range")
    unit = as_written(step) if step else 0 if kind.is_float else 1
    spaces = (max(0, value - kind.least), max(0, kind.greatest - value))
    room = [reach if reach < space else Fraction(space) for space in spaces]
    down, up = (space // unit * unit if unit else space for space in room)
    return [middle - down, middle + up]


def _may_be_float(code: SourceCode, covered: Covered) -> bool:
    """Return whether a whole literal can become a fraction, and no type change with it."""
    found = covered.declaration
    if found and code[found.head.start].text == "#":
        return False
    has_declared_type = found is not None and not found.is_inferred and not covered.is_table
    return code.language not in TYPED or has_declared_type


def _is_among_floats(code: SourceCode, at: int, covered: Covered) -> bool:
    """Return whether a number is in a list with fractions, such as `[1, 0.5, 0]`."""
    return (
        covered.is_table
        and code[code.parent[at] or 0].text == "["
        and any("." in code[other].text for other in covered.names)
    )


def _integer_type(words: list[str]) -> NumberType:
    is_unsigned = any(map(_UNSIGNED.fullmatch, words))
    width = _WIDTH.fullmatch(words[0]) if len(words) == 1 else None
    if len(words) > 1 and "unsigned" not in words:
        return NumberType(False)
    if not width:
        return NumberType(False, 0 if is_unsigned else -math.inf)
    count = 2 ** int(width[1])
    least = 0 if is_unsigned else -count // 2
    return NumberType(False, least, least + count - 1)
