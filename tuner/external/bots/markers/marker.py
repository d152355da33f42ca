"""One marked value: its parameter, its place, and how another value is written there."""

import re
from dataclasses import dataclass, field
from typing import Literal as OneOf

from tuner.core.errors import InputError
from tuner.core.param_names import array_of
from tuner.core.params import Param, Value, format_value
from tuner.external.bots.markers.comments import WORD, Request
from tuner.external.bots.markers.literals import Literal
from tuner.external.bots.markers.parameters import NumberType


@dataclass(frozen=True)
class Marker:
    """A marked number, switch, text or name in a source file."""

    param: Param
    file: str
    line: int
    language: str
    """A key of `tokens.SUFFIXES`, or `other`."""
    start: int
    end: int
    """Its place in the file's bytes: with its sign, and without suffix or quotation marks."""
    written: str
    """What stands in that place."""
    form: OneOf["int", "float", "switch", "text", "word"]
    suffix: str = ""
    """The letters after a number, such as `f` or `_u32`. They start at `end`."""
    number_type: NumberType | None = None
    brackets: OneOf["never", "if negative", "unless negative"] = "never"
    """When a new number needs brackets, to leave the expression round it as it is."""
    request: Request = field(default_factory=Request)
    unscaled: int | float | None = None
    """The number as it is written, if the parameter is a scale that multiplies it."""
    table: str = ""
    """The name of the table that it is a member of, without the file's label."""
    by_key: str = ""
    by_place: str = ""
    """A member's name by its key and by its place: `W.soil` and `W[0]`. Others have one name."""
    label: str = ""
    """What stands before its name if another file uses that too: `eval.`."""

    @property
    def group(self) -> str:
        """Return the name of its table, or else its own."""
        return self.label + self.table if self.table else array_of(self.param.name)

    def value_for(self, value: Value) -> Value:
        """Return what stands in this place when the parameter has a value."""
        if self.unscaled is None or value == 1:
            return value if self.unscaled is None else self.unscaled
        product = self.unscaled * float(value)
        return float(f"{product:.6g}") if self.form == "float" else round(product)

    @property
    def span(self) -> tuple[int, int]:
        """Return the bytes that `as_source` replaces: the value and its suffix."""
        return self.start, self.end + len(self.suffix.encode())

    def as_source(self, value: Value) -> str:
        """Write a value as source code in this marker's style. Raises InputError for a misfit."""
        if self.form == "switch" and isinstance(value, bool):
            return str(value) if self.written.istitle() else format_value(value)
        kind, value = self.number_type, self.value_for(value)
        if kind and not isinstance(value, bool | str) and kind.least <= value <= kind.greatest:
            if kind.is_float:
                return self._number(float(value), self.suffix or kind.needed_suffix)
            if float(value).is_integer():
                return self._number(int(value), self.suffix)
        pattern = {"text": r"[\w .,:/+-]*", "word": WORD}.get(self.form)
        if pattern and re.fullmatch(pattern, format_value(value)):
            return format_value(value)
        raise InputError(
            f"{format_value(value)} does not fit the constant {self.param.name}, which is "
            f"{self.written}{self.suffix} in {self.file}, line {self.line}."
        )

    def _number(self, value: int | float, suffix: str) -> str:
        digits = Literal(self.written.lstrip("+- \t")).restyled(abs(value))
        text = f"{'-' if value < 0 else ''}{digits}{suffix}"
        needs_brackets = self.brackets == ("if negative" if value < 0 else "unless negative")
        return f"({text})" if needs_brackets else text
