"""Choose games by comparing their tags, and group a numeric tag's many values into ranges."""

import math
import operator
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tuner.core.errors import InputError, unknown
from tuner.core.matchups import IDENTIFIERS
from tuner.external.tags import tag_text
from tuner.study.runs.repeats import Outcome

MAX_TAG_VALUES = 30
"""The most values by which a tag may group games."""
FEW_VALUES, MIN_BLOCKS = 6, 3
"""A tag with over FEW_VALUES values needs MIN_BLOCKS blocks a value to group games."""
RANGES = 4
SERIAL_NUMBERS = (*IDENTIFIERS, "opening")
"""The tags whose numbers only name something, so that a range of them means nothing."""

_ORDERS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_CONDITION = re.compile(r"(.*?)\s*(<=|>=|!=|==|<|>|=)\s*(.*)")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.IGNORECASE)


class Condition(NamedTuple):
    """A comparison that a game's tag must pass. A game that lacks the tag never does."""

    tag: str
    sign: str
    value: str

    def __str__(self) -> str:
        return "".join(self)

    def holds(self, tags: Mapping[str, str]) -> bool:
        if (text := tags.get(self.tag)) is None:
            return False
        if self.sign in _ORDERS:
            return _ORDERS[self.sign](_number(text), _number(self.value))
        low, _, high = self.value.partition("..")
        is_equal = text == self.value or _number(low) <= _number(text) <= _number(high or low)
        return is_equal == (self.sign == "=")


def parse_tags(texts: Sequence[object]) -> tuple[str | None, tuple[Condition, ...]]:
    """Return the tag that a ladder's `--tag` options name alone, if any, and their conditions."""
    names = [text for text in texts if isinstance(text, str) and not _CONDITION.fullmatch(text)]
    if len(set(names)) > 1:
        raise InputError(f"--tag splits by one tag at a time, not by {' and '.join(names)}.")
    return next(iter(names), None), parse_conditions([text for text in texts if text not in names])


def parse_conditions(given: object) -> tuple[Condition, ...]:
    """Parse one text such as "cells>=60", a list of them, or a dict of tags and their values."""
    if isinstance(given, Mapping):
        return tuple(Condition(str(tag), "=", tag_text(value)) for tag, value in given.items())
    texts = given if isinstance(given, list | tuple) else [given]
    conditions = tuple(dict.fromkeys(map(_parse, texts)))
    equal = Counter(c.tag for c in conditions if c.sign == "=" and ".." not in c.value)
    if twice := [tag for tag, count in equal.items() if count > 1]:
        raise InputError(f"--tag gives {twice[0]} two values, and no game has both.")
    return conditions


def check_conditions(
    conditions: Iterable[Condition], known: Mapping[str, Iterable[str]], run: str
) -> None:
    """Raise InputError for a condition that fits none of the run's tags, given their values."""
    for condition in conditions:
        if condition.tag not in known:
            raise unknown("tag", condition.tag, sorted(known), f"in {run!r}")
        if condition.sign in _ORDERS and not any(map(_is_number, known[condition.tag])):
            raise InputError(f"--tag {condition}: {condition.tag} is no number. Use = or !=.")


def has_too_many_values(blocks: Mapping[str, int]) -> bool:
    """Return whether a tag cannot group games, given how many blocks have each of its values."""
    is_thin = len(blocks) > FEW_VALUES and sum(blocks.values()) < MIN_BLOCKS * len(blocks)
    return is_thin or len(blocks) > MAX_TAG_VALUES


def in_ranges(outcomes: Iterable[Outcome]) -> Sequence[Outcome]:
    """Return the outcomes with a range for each value of a numeric tag that has too many."""
    outcomes = list(outcomes)
    blocks: dict[str, Counter[str]] = defaultdict(Counter)
    for _, games, count in outcomes:
        for tag, value in {fact for tags in games for fact in tags}:
            blocks[tag][value] += count
    labels = {
        (tag, value): label
        for tag, counts in blocks.items()
        for value, label in range_labels(tag, counts).items()
    }
    if not labels:
        return outcomes
    return [
        (ranks, tuple(tuple((f[0], labels.get(f, f[1])) for f in tags) for tags in games), count)
        for ranks, games, count in outcomes
    ]


def range_labels(tag: str, blocks: Mapping[str, int]) -> dict[str, str]:
    """Return the range of each value, as in "40..59". It is empty if the tag needs or has none.

    `blocks` says how many blocks have each value. The ranges get about as many each.
    """
    numbers = sorted(filter(_is_number, blocks), key=natural_order)
    if tag in SERIAL_NUMBERS or not has_too_many_values({n: blocks[n] for n in numbers}):
        return {}
    labels: dict[str, str] = {}
    left = sum(blocks[value] for value in numbers)
    ranges, members, size = min(RANGES, left // MIN_BLOCKS), [], 0
    for value, following in zip(numbers, [*numbers[1:], None], strict=True):
        members.append(value)
        size += blocks[value]
        if following is None or size + blocks[following] / 2 > left / ranges:
            label = f"{members[0]}..{value}" if len(members) > 1 else value
            labels |= dict.fromkeys(members, label)
            left, ranges, members, size = left - size, ranges - 1, [], 0
    return labels


def natural_order(value: str) -> tuple[float, str]:
    """Return a sort key that puts numbers and ranges first, in numeric order."""
    first = value.partition("..")[0]
    return (_number(first) if _is_number(first) else math.inf, value)


def _parse(text: object) -> Condition:
    found = _CONDITION.fullmatch(text.strip()) if isinstance(text, str) else None
    if not (found and found[1]):
        raise InputError(
            f"--tag takes KEY=VALUE or a comparison, as in width=24 or 'cells>=60', not {text!r}. "
            "In a shell, a comparison needs the quotes."
        )
    tag, sign, value = found.groups()
    if sign == "=" and value.startswith(("<", ">")) and _is_number(value[1:].strip()):
        raise InputError(f"--tag {text}: write {value[0]}= in place of ={value[0]}.")
    if sign in _ORDERS and not _is_number(value):
        raise InputError(f"--tag {text}: {sign} takes a number, such as 60 or 0.5.")
    return Condition(tag, sign.replace("==", "="), tag_text(value))


@lru_cache(maxsize=4096)
def _number(text: str) -> float:
    """Return a text's number, or else NaN, which fails every comparison."""
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def _is_number(text: str) -> bool:
    return not math.isnan(_number(text))
