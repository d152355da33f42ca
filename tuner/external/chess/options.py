"""The options that a UCI engine advertises, and the check of values against them."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from tuner.core.errors import InputError, unknown
from tuner.core.params import SWITCH_WORDS, Value, format_value, to_number

PONDER, CHESS960 = "ponder", "uci_chess960"
"""The folded names of the switches that the game sets."""

_OPTION = re.compile(r"\s*option\s+name\s+(.+?)\s+type\s+(check|spin|combo|button|string)\b(.*)")


class Option(NamedTuple):
    """One `option` line of an engine."""

    name: str
    """In the engine's own spelling."""
    type: str
    default: str = ""
    low: float = float("-inf")
    high: float = float("inf")
    choices: tuple[str, ...] = ()
    takes_fractions: bool = False
    """Whether it is a `spin` whose own numbers have a decimal point."""

    def text(self, value: Value, owner: str) -> str:
        """Return a value as it is sent.

        Raises InputError, since engines ignore a bad one in silence.
        """
        text, what = format_value(value), f"The option {self.name!r} of {owner}"
        if self.type == "button":
            raise InputError(f"{what} is a button, which takes no value.")
        if self.type == "spin":
            number = to_number(value, what)
            if not self.low <= number <= self.high or (number % 1 and not self.takes_fractions):
                kind = "numbers" if self.takes_fractions else "whole numbers"
                raise InputError(
                    f"{what} takes {kind} from {self.low:.15g} to {self.high:.15g}, not {text}."
                )
            return format(Decimal(repr(number)), "f").removesuffix(".0")
        if self.type == "check":
            if (is_on := SWITCH_WORDS.get(text.lower())) is None:
                raise InputError(f"{what} takes true or false, not {text}.")
            return format_value(is_on)
        if self.type == "combo":
            for choice in self.choices:
                if choice.casefold() == text.casefold():
                    return choice
            raise unknown("value", text, self.choices, f"for the option {self.name!r} of {owner}")
        if not text.isprintable():
            raise InputError(f"{what} takes one line of text, not {text!r}.")
        return text or "<empty>"

    def as_entry(self) -> dict[str, Any]:
        """Return what it says of itself, as the keys of an entry under [params]."""
        if self.type == "spin" and self.default:
            kind = float if self.takes_fractions else int
            numbers = {"default": float(self.default), "low": self.low, "high": self.high}
            return {key: kind(number) for key, number in numbers.items() if math.isfinite(number)}
        if self.type == "check":
            return {"default": self.default.lower() == "true"}
        return {"default": self.default, "choices": list(self.choices)} if self.choices else {}


def parse_option(line: str) -> Option | None:
    """Return the option that a line advertises. None for any other line."""
    if not (found := _OPTION.match(line)):
        return None
    name, kind, rest = found.groups()
    if kind == "spin":
        numbers = dict(re.findall(r"\b(default|min|max)\s+([-+]?(?:\d+\.?\d*|\.\d+))", rest))
        low, high = float(numbers.get("min", "-inf")), float(numbers.get("max", "inf"))
        has_point = "." in "".join(numbers.values())
        return Option(name, kind, numbers.get("default", ""), low, high, takes_fractions=has_point)
    default, *choices = (part.strip() for part in re.split(r"\svar\s", rest))
    return Option(name, kind, default.removeprefix("default").strip(), choices=tuple(choices))


def find_option(options: Mapping[str, Option], name: str, owner: str) -> Option:
    """Look a name up in options that are keyed by their folded names, as UCI ignores case."""
    if name.casefold() not in options:
        raise unknown(
            "UCI option", name, (option.name for option in options.values()), f"of {owner}"
        )
    return options[name.casefold()]
