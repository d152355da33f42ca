"""Reduce a game's free-form metadata to the few short tags that are stored with each result."""

import re
from collections.abc import Iterable
from numbers import Real

from tuner.core.matches import Tags

MAX_TAGS = 8
MAX_LENGTH = 40

_DECIMAL = re.compile(r"-?\d{1,15}\.0*")


def to_tags(facts: Iterable[tuple[object, object]]) -> Tags:
    """Keep the short, plain facts as tags.

    Seeds, long texts and nested data differ in every game, so no results could be split by them.
    """
    tags: dict[str, str] = {}
    for name, value in facts:
        text = tag_text(value)
        fits = isinstance(name, str) and _is_short(name) and _is_short(text)
        if fits and "seed" not in str(name).lower() and (len(tags) < MAX_TAGS or name in tags):
            tags[str(name)] = text
    return tuple(sorted(tags.items()))


def tag_text(value: object) -> str:
    """A value as a tag's text, in which 24, 24.0 and "24" are equal. Empty for nested data."""
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value).strip() if isinstance(value, str | Real) else ""
    return text.partition(".")[0] if _DECIMAL.fullmatch(text) else text


def _is_short(text: str) -> bool:
    return 0 < len(text) <= MAX_LENGTH and text.isprintable()
