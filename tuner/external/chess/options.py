"""The options that a UCI engine advertises, and the check of values against them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tuner.core.errors import InputError, unknown
from tuner.core.params import SWITCH_WORDS, Value, format_value, to_number

NOT_PLAYED = {"ponder": "pondering", "uci_chess960": "Chess960"}
"""The switches that must stay off, by their folded names, and what they would turn on."""

_OPTION = re.compile(r"\s*option\s+name\s+(.+?)\s+type\s+(check|spin|combo|button|string)\b(.*)")


class Option(NamedTuple):
    """One `option` line of an engine."""

    name: str
    """In the engine's own spelling."""
    type: str
    low: float = float("-inf")
    high: float = float("inf")
    choices: tuple[str, ...] = ()

    def text(self, value: Value, owner: str) -> str:
        """Return a value as it is sent.

        Raises InputError, since engines ignore a bad one in silence.
        """
        text, what = format_value(value), f"The option {self.name!r} of {owner}"
        if self.type == "button":
            raise InputError(f"{what} is a button, which takes no value.")
        if self.type == "spin":
            number = to_number(value, what)
            if not (number.is_integer() and self.low <= number <= self.high):
                raise InputError(
                    f"{what} takes whole numbers from {self.low:.0f} to {self.high:.0f}, "
                    f"not {text}."
                )
            return str(int(number))
        if self.type == "check":
            if (is_on := SWITCH_WORDS.get(text.lower())) is None:
                raise InputError(f"{what} takes true or false, not {text}.")
            if is_on and (feature := NOT_PLAYED.get(self.name.casefold())):
                raise InputError(f"{what} must stay false: tuner does not support {feature}.")
            return format_value(is_on)
        if self.type == "combo":
            for choice in self.choices:
                if choice.casefold() == text.casefold():
                    return choice
            raise unknown("value", text, self.choices, f"for the option {self.name!r} of {owner}")
        if not text.isprintable():
            raise InputError(f"{what} takes one line of text, not {text!r}.")
        return text or "<empty>"


def parse_option(line: str) -> Option | None:
    """Return the option that a line advertises. None for any other line."""
    if not (found := _OPTION.match(line)):
        return None
    name, kind, rest = found.groups()
    ends = dict(re.findall(r"\b(min|max)\s+([-+]?\d+)", rest)) if kind == "spin" else {}
    choices = tuple(choice.strip() for choice in re.split(r"\svar\s", rest)[1:])
    return Option(
        name, kind, float(ends.get("min", "-inf")), float(ends.get("max", "inf")), choices
    )


def find_option(options: Mapping[str, Option], name: str, owner: str) -> Option:
    """Look a name up in options that are keyed by their folded names, as UCI ignores case."""
    if name.casefold() not in options:
        raise unknown(
            "UCI option", name, (option.name for option in options.values()), f"of {owner}"
        )
    return options[name.casefold()]
