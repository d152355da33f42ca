"""Finding JSON among log lines, in time that grows only with the length of the text."""

import json
import re
from collections.abc import Iterator
from typing import Any

FIRST_WINDOW = 512
"""How many characters the first attempt at a value reads."""
MAX_TOKEN = 16
"""An error this close to a window's end may be a token that the window cut, like -Infinity."""

_START = re.compile(r'(?:\[\s*+)?\{\s*+"')
_DECODER = json.JSONDecoder()


def json_values(text: str) -> Iterator[Any]:
    """Yield each complete top-level object, or list that starts with one.

    Never a broken one's parts.
    """
    at = 0
    while start := _START.search(text, at):
        value, length = _decode(text, start.start())
        at = start.start() + max(length, 1)
        if value is not None:
            yield value


def _decode(text: str, start: int) -> tuple[Any, int]:
    """Return the JSON value at `start`, or None, and the number of characters used.

    It reads growing windows, because an error costs time in proportion to the text's length.
    """
    size = FIRST_WINDOW
    while True:
        window = text[start : start + size]
        try:
            return _DECODER.raw_decode(window)
        except json.JSONDecodeError as error:
            is_cut = error.pos >= size - MAX_TOKEN or error.msg.startswith("Unterminated")
            if len(window) < size or not is_cut:
                return None, error.pos
        except (RecursionError, ValueError):  # Nested too deeply, or a number too long.
            return None, len(window.partition("\n")[0])
        size *= 4
