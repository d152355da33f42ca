"""Reduce a game's free-form metadata to the few short tags that are stored with each result."""

import hashlib
import re
from collections.abc import Iterable
from numbers import Real

from tuner.core.matchups import FINGERPRINT, Tags

MAX_TAGS = 8
MAX_LENGTH = 40
MAX_FINGERPRINT = 128
"""The longest fingerprint that is stored as it is. A SHA-512 in hex fits."""

_DECIMAL = re.compile(r"-?\d{1,15}\.0*")


def to_tags(facts: Iterable[tuple[object, object]]) -> Tags:
    """Keep the first short, plain facts as tags, and the game's fingerprint of any length.

    Seeds, long texts and nested data differ in every game, so no results could be split by them.
    """
    tags: dict[str, str] = {}
    fingerprint = ""
    for name, value in facts:
        if name == FINGERPRINT:
            fingerprint = _fingerprint_text(value)
        elif isinstance(name, str) and is_short(name) and "seed" not in name.lower():
            text = tag_text(value)
            if is_short(text) and (len(tags) < MAX_TAGS or name in tags):
                tags[name] = text
    if fingerprint:
        tags[FINGERPRINT] = fingerprint
    return tuple(sorted(tags.items()))


def tag_text(value: object) -> str:
    """Return a value as a tag's text, in which 24, 24.0 and "24" are equal. Lists have none."""
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value).strip() if isinstance(value, str | Real) else ""
    return text.partition(".")[0] if _DECIMAL.fullmatch(text) else text


def _fingerprint_text(value: object) -> str:
    """Return a fingerprint as text. A long one, raw bytes or a list of moves becomes a digest."""
    text = repr(value) if isinstance(value, bytes | list | tuple | dict) else tag_text(value)
    if len(text) <= MAX_FINGERPRINT and text.isprintable():
        return text
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def is_short(text: str) -> bool:
    """Return whether a text is fit to be a name or a value in a table."""
    return 0 < len(text) <= MAX_LENGTH and text.isprintable()
