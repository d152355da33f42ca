"""Parameter declarations, from which search spaces, validation, help and labels are derived."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from fractions import Fraction
from numbers import Real
from typing import Any, Literal, get_args, get_type_hints

from tuner.core.errors import InputError, unknown

Value = bool | int | float | str
Values = Mapping[str, Value]

MAX_SEATS = 8
MAX_STEPS = 10**12
SWITCH = (False, True)
"""The choices of a boolean parameter."""
SWITCH_WORDS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}


@dataclass(frozen=True)
class Tune:
    """Marks a number in a NamedTuple: `falloff: Annotated[float, Tune(1, 4, "Help")] = 2.0`."""

    low: float
    high: float
    help: str = ""
    _: KW_ONLY
    log: bool = False
    limits: tuple[float, float] | None = None
    """The legal values, where they reach further than the range worth searching."""
    usual: bool = False
    """Whether it is tuned when a study lists no parameters. If none is marked, all are."""
    min_seats: int = 2
    max_seats: int = MAX_SEATS
    """It has an effect only in games with a number of seats between these two."""


@dataclass(frozen=True)
class Choice:
    """Marks a bool or an IntEnum in a NamedTuple. Users write a member's name in lower case."""

    help: str = ""
    _: KW_ONLY
    usual: bool = False
    min_seats: int = 2
    max_seats: int = MAX_SEATS


@dataclass(frozen=True)
class Param:
    """One parameter of a bot: a number searched from `low` to `high`, or one of `choices`."""

    name: str
    default: Value
    low: float = 0.0
    high: float = 0.0
    _: KW_ONLY
    choices: tuple[Value, ...] = ()
    log: bool = False
    limits: tuple[float, float] | None = None
    help: str = ""
    usual: bool = False
    min_seats: int = 2
    max_seats: int = MAX_SEATS
    step: float | None = None
    """If set, the legal values are the default and those a whole number of steps from `low`.

    `high` is lowered to the last of them.
    """
    c_end: float | None = None
    r_end: float | None = None
    """These two come from an SPSA list, and are only kept to write it back."""

    def __post_init__(self) -> None:
        if not self.choices:
            self._check_range()
            if not self.legal[0] <= to_number(self.default, self.name) <= self.legal[1]:
                raise InputError(
                    f"The default {self.name} = {self.default} is out of range "
                    f"({self.describe_range()}). Widen the range, or change the default."
                )
        self.coerce(self.default)

    @property
    def kind(self) -> Literal["float", "int", "choice"]:
        if self.choices:
            return "choice"
        return "int" if isinstance(self.default, int) else "float"

    @property
    def legal(self) -> tuple[float, float]:
        """Return the least and the greatest value that a player may have."""
        return self.limits or (self.low, self.high)

    @property
    def spacing(self) -> float:
        """Return the distance between neighbouring values, or 0 for a float without a step."""
        return self.step or float(self.kind == "int")

    def coerce(self, raw: object) -> Value:
        """Convert a value or its text to this parameter's type. Raises InputError if illegal."""
        if self.choices:
            return self._choose(raw)
        least, greatest = self.legal
        if type(raw) is type(self.default) is float and least < raw < greatest and not self.step:
            return raw  # The quick way, which nearly all of a search's many values take.
        number = to_number(raw, self.name)
        if not least <= number <= greatest:
            raise InputError(
                f"{self.name} = {number:.10g} is out of range: "
                f"use a value from {least:.10g} to {greatest:.10g}."
            )
        if self.step and number != self.default:
            stepped = self._after_steps(round((number - self.low) / self.step))
            if abs(number - stepped) > self.step * 1e-9:
                raise InputError(
                    f"{self.name} = {number:.10g} is not one of its steps, "
                    f"{self.describe_range()}. The nearest is {self.nearest(number):.10g}."
                )
            number = stepped
        if self.kind == "float":
            return number
        if not number.is_integer():
            raise InputError(f"{self.name} takes a whole number, not {number:.10g}.")
        return int(number)

    def nearest(self, number: float) -> int | float:
        """Return the nearest value from `low` to `high`, on a step if there are any."""
        number = min(max(number, self.low), self.high)
        if self.step:
            number = self._after_steps(round((number - self.low) / self.step))
        return round(number) if self.kind == "int" else float(number)

    def describe_range(self) -> str:
        if self.choices:
            return " | ".join(map(format_value, self.choices))
        scale = " (log)" if self.log else f" in steps of {self.step:.12g}" if self.step else ""
        return f"{self.low:.12g} to {self.high:.12g}{scale}"

    def _after_steps(self, count: int) -> float:
        return float(as_written(self.low) + count * as_written(self.step or 0))

    def _choose(self, raw: object) -> Value:
        text = format_value(raw) if isinstance(raw, Value) else str(raw)
        if self.choices == SWITCH and text.lower() in SWITCH_WORDS:
            return SWITCH_WORDS[text.lower()]
        for choice in self.choices:
            if text == format_value(choice) or (raw == choice and not isinstance(raw, bool)):
                return choice
        raise unknown("value", text, map(format_value, self.choices), f"for {self.name}")

    def _check_range(self) -> None:
        low, high = (
            to_number(self.low, f"{self.name}.low"),
            to_number(self.high, f"{self.name}.high"),
        )
        if low > high:
            raise InputError(f"{self.name}: low ({low:g}) is above high ({high:g}). Swap them.")
        if math.isinf(high - low):
            raise InputError(f"{self.name}: the range from {low:g} to {high:g} is too wide.")
        if self.log and low <= 0:
            raise InputError(f"{self.name}: a log scale needs low above 0, not {low:g}.")
        if self.step is not None:
            self._fit_steps(to_number(self.step, f"{self.name}.step"))
        self.coerce(low)
        self.coerce(self.high)

    def _fit_steps(self, step: float) -> None:
        """Check the step, and lower `high` to the last value that it reaches."""
        if step <= 0:
            raise InputError(f"{self.name}: its step must be above 0, not {step:g}.")
        if self.log:
            raise InputError(f"{self.name} takes a step or a log scale, not both.")
        if self.kind == "int" and not step.is_integer():
            raise InputError(f"{self.name} is an integer, so its step cannot be {step:g}.")
        count = (as_written(self.high) - as_written(self.low)) // as_written(step)
        if count > MAX_STEPS or (count == 0 and self.low < self.high):
            size = "fine" if count else "wide"
            raise InputError(f"{self.name}: a step of {step:g} is too {size} for its range.")
        if (last := self._after_steps(count)) != self.high:
            object.__setattr__(self, "limits", self.legal)
            object.__setattr__(self, "high", round(last) if self.kind == "int" else last)


def as_written(number: float) -> Fraction:
    """Return a number as the decimal that users see, so that three steps of 0.1 make 0.3."""
    return Fraction(str(number))


def to_number(raw: object, name: str) -> float:
    """Convert a number or its text to a finite float. Raises an InputError that cites `name`."""
    if isinstance(raw, bool) or not isinstance(raw, Real | str):
        raise InputError(f"{name} takes a number, not {raw!r}.")
    try:
        number = float(raw)
    except (ValueError, OverflowError):
        hint = " Write decimals with a point, as in 2.5." if "," in str(raw) else ""
        raise InputError(f"{name} takes a number, not {raw!r}.{hint}") from None
    if not math.isfinite(number):
        raise InputError(f"{name} takes a finite number, not {raw}.")
    return number


def format_value(value: Value) -> str:
    """Return a value as users write it, and as bots receive it. Reads back exactly."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def values_json(values: Values) -> str:
    """Return the text of a JSON file that holds these values."""
    return json.dumps(dict(values), indent=2) + "\n"


def find_param(
    params: Iterable[Param], name: str, where: str = "", kind: str = "parameter"
) -> Param:
    """Return the parameter of that name. `where` and `kind` word the error if there is none."""
    by_name = {param.name: param for param in params}
    if name not in by_name:
        raise unknown(kind, name, by_name, where)
    return by_name[name]


def fill_values(
    params: tuple[Param, ...], given: Mapping[str, object], where: str = "", kind: str = "parameter"
) -> dict[str, Value]:
    """Return all values in declaration order: the given one, checked, or else the default."""
    by_name = {param.name: param for param in params}
    values = {param.name: param.default for param in params}
    for name, raw in given.items():
        if name not in by_name:
            raise unknown(kind, name, by_name, where)
        if raw is not values[name]:
            values[name] = by_name[name].coerce(raw)
    return values


def declared_params(declaration: Any) -> tuple[Param, ...]:
    """Return the parameters of a NamedTuple whose fields are annotated with `Tune` or `Choice`."""
    hints = get_type_hints(declaration, include_extras=True)
    return tuple(
        _declared_param(name, hints[name], declaration._field_defaults.get(name))
        for name in declaration._fields
    )


def _declared_param(name: str, hint: object, default: Any) -> Param:
    kind, mark = (*get_args(hint), None, None)[:2]
    if default is not None and isinstance(mark, Tune | Choice):
        shared: dict[str, Any] = {
            "help": mark.help,
            "usual": mark.usual,
            "min_seats": mark.min_seats,
            "max_seats": mark.max_seats,
        }
        if isinstance(mark, Tune) and kind in (int, float):
            return Param(
                name, kind(default), mark.low, mark.high, log=mark.log, limits=mark.limits, **shared
            )
        if isinstance(mark, Choice) and kind is bool:
            return Param(name, bool(default), choices=SWITCH, **shared)
        if isinstance(mark, Choice) and isinstance(kind, type) and issubclass(kind, IntEnum):
            names = tuple(member.name.lower() for member in kind)
            return Param(name, kind(default).name.lower(), choices=names, **shared)
    raise InputError(
        f"Declare {name} as `Annotated[float, Tune(low, high, help)] = default` (or int), "
        "or as `Annotated[bool, Choice(help)] = default` (or an IntEnum)."
    )


def param_from_json(stored: Mapping[str, Any]) -> Param:
    """Make a parameter again from what `asdict` gave, once stored as JSON."""
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()
    }
    return Param(**fields)
