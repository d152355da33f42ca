"""Number literals: their value, and a new value written in the same style."""

import re
from decimal import Decimal
from typing import NamedTuple

from tuner.core.errors import InputError

_DIGITS = r"\d(?:[_']*\d)*"
DIGITS = (
    r"0[xX][\da-fA-F](?:[_']*[\da-fA-F])*|0[bB][01](?:[_']*[01])*|0[oO][0-7](?:_*[0-7])*"
    rf"|(?:{_DIGITS}(?:\.{_DIGITS}|\.(?!\.)(?=\W|$|[fFdDlL]\b|[eE][-+]?\d))?|\.{_DIGITS})"
    r"(?:[eE][-+]?\d+)?"
)
"""A number without its sign and suffix. The point of `1..2` and `2.max(x)` is no part of it."""
LITERAL = re.compile(rf"(?P<digits>{DIGITS})(?P<suffix>\w*)")
_FLOAT_SUFFIX = re.compile(r"_?(?:[fFdDmM]|f\d+)")
_BASES = {"0x": "x", "0b": "b", "0o": "o"}


class Literal(NamedTuple):
    """A number as it is written, without its sign."""

    digits: str
    suffix: str = ""

    @classmethod
    def parse(cls, text: str) -> "Literal":
        match = LITERAL.fullmatch(text)
        if not match or re.fullmatch(r"[ijJ]|[pP]\d*", match["suffix"]):
            raise InputError(f"{text} is not a number that can be tuned.")
        return cls(match["digits"], match["suffix"])

    @property
    def is_whole(self) -> bool:
        """Return whether it has neither a point nor an exponent."""
        return self.digits[:2].lower() in _BASES or not re.search("[.eE]", self.digits)

    @property
    def has_float_suffix(self) -> bool:
        return bool(_FLOAT_SUFFIX.fullmatch(self.suffix))

    @property
    def value(self) -> int | float:
        plain = re.sub("[_']", "", self.digits)
        if len(plain) > 300 and self.is_whole:
            raise InputError(f"{plain[:10]}... is too large a number.")
        if plain[:2].lower() in _BASES:
            return int(plain, 0)
        return int(plain) if self.is_whole else float(plain)

    def restyled(self, size: int | float) -> str:
        """Write a number that is not negative in this literal's base, notation and grouping."""
        base = _BASES.get(self.digits[:2].lower())
        if base and isinstance(size, int):
            old = self.digits[2:]
            width = len(re.sub("[_']", "", old)) if old.startswith("0") else 1
            digits = format(size, f"0{width}{base}")
            digits = digits if re.search("[a-f]", old) else digits.upper()
            return self.digits[:2] + self._grouped(digits, 4)
        exact = Decimal(repr(size))
        letter = None if base else re.search("[eE]", self.digits)
        scientific = f"{exact.normalize():e}".replace("e+", "e") if size else "0e0"
        if isinstance(size, int):
            is_round = letter and "." not in scientific
            return scientific if is_round else self._grouped(str(size), 3)
        if letter or (size and not 1e-9 < size < 1e16):
            return scientific.replace("e", letter[0] if letter else "e")
        whole, _, fraction = f"{exact:f}".partition(".")
        whole = "" if whole == "0" and self.digits.startswith(".") else self._grouped(whole, 3)
        return f"{whole}.{fraction or 0}"

    def _grouped(self, digits: str, size: int) -> str:
        mark = re.search("[_']", self.digits)
        return re.sub(rf"(?<=.)(?=(?:.{{{size}}})+$)", mark[0], digits) if mark else digits
