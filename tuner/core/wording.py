"""Phrases that messages in every layer share."""

from collections.abc import Sequence

MAX_LISTED = 8


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 block" or "1,200 blocks"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def name_list(names: Sequence[str], most: int = MAX_LISTED) -> str:
    """Return the names, separated by commas.

    A long list gives only the first `most`, and a count of the rest.
    """
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most:,} more"
