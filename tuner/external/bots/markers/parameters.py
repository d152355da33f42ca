"""A marked number's type and range, from its literal, its declaration and its marker."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.core.params import Param, Value, as_written
from tuner.core.params import to_number as finite
from tuner.external.bots.markers.c_types import Field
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
_NAMED_WIDTHS = {"char": 8, "byte": 8, "sbyte": 8, "ubyte": 8, "short": 16, "ushort": 16}
_NAMED_WIDTHS |= {"int": 32, "uint": 32, "unsigned": 32}
"""The bits of the types whose name has no number."""
_SINGLE_PRECISION = re.compile(r"[fF]loat|float32|_?f32|[fF]")
_MAX_SINGLE = 3.4e38
_NEEDED_SUFFIXES = {("java", "float"): "f", ("csharp", "float"): "f", ("csharp", "decimal"): "m"}


class NumberType(NamedTuple):
    """Which values a literal can be given without changing its type."""

    is_float: bool
    least: float = -math.inf
    greatest: float = math.inf
    needed_suffix: str = ""
    """What a value with a point needs after it, where the literal has none: Java's `f`."""

    def within(self, other: "NumberType") -> "NumberType":
        """Return the type of the values that fit both."""
        least, greatest = max(self.least, other.least), min(self.greatest, other.greatest)
        return NumberType(self.is_float and other.is_float, least, greatest)


def type_words(code: SourceCode, covered: Covered) -> list[str]:
    """Return the words of the declaration that name a number type, as in `new double[] {`."""
    found = covered.declaration
    if found is None:
        return []
    opening = next((at for at in found.value if code[at].text in ("{", "(")), found.value.start)
    words = [code[at].text for at in range(found.head.start, opening)]
    words = [word for word in words if word != found.name]
    types = [word for word in words if _FLOAT.fullmatch(word) or _INTEGER.fullmatch(word)]
    if code.first_syntax or code.language not in TYPED or any(map(_FLOAT.fullmatch, types)):
        return types
    words = [part for word in words for part in code.aliases.get(word, [word])]
    return [word for word in words if _INTEGER.fullmatch(word) or word.lower() in _NAMED_WIDTHS]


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
    if _is_argument(code, at, covered) and not (asks_fractions or code.first_syntax):
        words = floats = []
    if floats == ["decimal"] and literal.is_whole and not asks_fractions:
        words = floats = []  # C#'s decimal counts things as often as it measures them.
    if floats or literal.has_float_suffix:
        needed = "" if literal.suffix else _NEEDED_SUFFIXES.get((code.language, floats[0]), "")
        is_single = code.language in TYPED and _SINGLE_PRECISION.fullmatch(
            literal.suffix or floats[0]
        )
        greatest = _MAX_SINGLE if is_single and not code.first_syntax else math.inf
        return NumberType(True, -greatest, greatest, needed)
    if re.fullmatch(r"0[\d_']+", literal.digits):
        raise InputError(f"{name} may be read as octal. Remove its leading zero.")
    if not literal.is_whole and not words:
        return NumberType(True)
    is_typed = bool(words or literal.suffix)
    asks_decimals = any("." in text for text in (*request.ends, *request.choices))
    needs_real = not is_typed and (asks_decimals or any(number % 1 for number in asked))
    if needs_real and (factor := decimal_factor(code, at)):
        return NumberType(True, needed_suffix=factor.suffix)
    if not is_typed and _may_be_float(code, covered):
        if asks_fractions or _is_among_floats(code, at, covered):
            return NumberType(True)
    elif not is_typed and asks_decimals:
        raise InputError(
            f"{name} is an integer, so its marker needs whole numbers. "
            f"For fractions, write it as {literal.value}.0."
        )
    elif any(number % 1 for number in (literal.value, *asked)):
        raise InputError(f"{name} is an integer, so its marker needs whole numbers.")
    kind = _integer_type([literal.suffix.lstrip("_")] if literal.suffix else words)
    if code.first_syntax or code.language not in TYPED:
        return kind
    narrow = kind.within(_named_type(code.language, words, literal))
    return narrow if literal.value <= narrow.greatest + 1 else kind  # Else it has another type.


def narrowed(kind: NumberType, stores: Sequence[Field], value: Value) -> NumberType:
    """Return a number's type, within the limits of the C integers that it is stored in."""
    for store in stores:
        words = [word for word in store.words if _INTEGER.fullmatch(word) or word in _NAMED_WIDTHS]
        if not words or any(map(_FLOAT.fullmatch, store.words)):
            continue
        limits = _integer_type(words).within(_named_type("c", words, Literal("0")))
        if store.bits:
            limits = _with_bits(store.bits, is_unsigned=limits.least == 0)
        if limits.least <= float(value) <= limits.greatest:  # Else it is meant to wrap.
            kind = kind.within(limits._replace(is_float=kind.is_float))
    return kind


def decimal_factor(code: SourceCode, at: int) -> Literal | None:
    """Return the decimal literal that makes a number's product real, whatever its other factors.

    There is none in `x / 4 * 0.5`, which may divide whole numbers first.
    """
    opener = code.parent[at]
    inside = code.statement(at)
    if opener is not None and opener in inside:
        inside = range(opener + 1, code.partner.get(opener, inside.stop))
    product: list[int] = []
    for place in code.outermost(inside):
        token = code[place]
        is_sign = token.text in ("+", "-") and not code.is_operand(place - 1)
        is_part = token.text in ("*", "/", "%", ".", "->", "::", "(", "[") or is_sign
        if is_part or (token.kind != "symbol" and code.is_operand(place)):
            product.append(place)
        elif place > at:
            break
        else:
            product = []
    texts = [code[place].text for place in product]
    decimals = {
        index: literal
        for index, place in enumerate(product)
        if code[place].kind == "number" and not (literal := Literal.parse(texts[index])).is_whole
    }
    is_cast = "as" in texts or any(
        code[place].text == "(" and code[code.partner.get(place, place) + 1].kind == "number"
        for place in product
    )
    if not decimals or at not in product or "%" in texts or is_cast:
        return None
    first = min(decimals)
    last_operator = max((i for i in range(first) if texts[i] in ("*", "/")), default=0)
    if product.index(at) < first and "/" in texts[:last_operator]:
        return None
    return min(decimals.values(), key=lambda literal: len(literal.suffix))


def suitable_range(value: float, kind: NumberType) -> tuple[float, float]:
    """Return the range for a marker that gives none: from half the value to twice the value.

    It keeps the value's sign and type, and a fraction stays at or below 1.
    """
    size = abs(as_written(value))
    if not kind.is_float and size > 2**52:
        raise InputError(f"{value} is too large a whole number to tune.")
    ends: tuple[Fraction | int, Fraction | int]
    if not size:
        ends = (-1, 1) if kind.is_float else (0, 2)
    elif not kind.is_float:
        ends = (max(1, size // 2), max(2 * size, size + 2))
    elif 0.9 <= value < 1:  # What counts in a decay is its distance from 1.
        ends = (1 - 3 * (1 - size), 1 - (1 - size) / 4)
    else:
        ends = (size / 2, min(2 * size, Fraction(1)) if 0 < value < 1 else 2 * size)
    finite(ends[1], "The range")
    low, high = sorted(-end if value < 0 else end for end in ends)
    convert = float if kind.is_float else int
    return convert(max(low, kind.least)), convert(min(high, kind.greatest))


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
    if request.reach:
        asked = [*map(convert, _ends_round(default, kind, request, step))]
    low, high = asked or suitable_range(default, kind)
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


def _is_argument(code: SourceCode, at: int, covered: Covered) -> bool:
    """Return whether a number is passed to a function, whose result has the declared type."""
    opener, found = code.parent[at], covered.declaration
    if opener is None or found is None or opener - 1 not in found.value:
        return False
    called = code[opener - 1]
    is_type = _FLOAT.fullmatch(called.text) or _INTEGER.fullmatch(called.text)
    return code[opener].text == "(" and called.kind == "word" and not is_type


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
    return _with_bits(int(width[1]), is_unsigned)


def _named_type(language: str, words: list[str], literal: Literal) -> NumberType:
    """Return the limits of a type such as `unsigned char`, whose size the language gives."""
    names = [word.lower() for word in words]
    if language == "java" and not literal.suffix and names in ([], ["long"]):
        names = ["int"]  # A larger literal would need an L.
    sizes = [name for name in names if name not in ("unsigned", "int")] or names[:1]
    if len(sizes) != 1 or sizes[0] not in _NAMED_WIDTHS or (language, names) == ("go", ["int"]):
        return NumberType(False)
    if sizes == ["char"] and language not in ("c", "cpp"):
        return _with_bits(16, True)
    is_unsigned = any(name.startswith("u") for name in names)
    is_unsigned |= sizes == ["byte"] and language not in ("java", "kotlin")
    return _with_bits(_NAMED_WIDTHS[sizes[0]], is_unsigned)


def _with_bits(bits: int, is_unsigned: bool) -> NumberType:
    count = 2**bits
    least = 0 if is_unsigned else -count // 2
    return NumberType(False, least, least + count - 1)
