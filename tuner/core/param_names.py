"""Parameters' names: the arrays that they belong to, and the patterns that select them."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import translate

from tuner.core.errors import InputError


def parse_names(only: str | Sequence[str]) -> tuple[str, ...]:
    """Return the words of `--only`, which is a list or a text with commas."""
    names = only.split(",") if isinstance(only, str) else only
    if cleaned := tuple(filter(None, map(str.strip, names))):
        return cleaned
    raise InputError("--only takes the names of parameters, separated by commas.")


def array_of(name: str) -> str:
    """Return `PST` for the member `PST[3]`, and any other parameter's own name."""
    return name.partition("[")[0]


def select_names(names: Iterable[str], wanted: str) -> list[str]:
    """Return the names that `wanted` stands for: itself, a table's members, or a pattern's matches.

    `PST` stands for `PST[0]` and `PST.king`. In a pattern, only `*` and `?` are special.
    """
    pattern = re.compile(translate(wanted.replace("[", "[[]")))
    return [
        name
        for name in names
        if pattern.match(name) or pattern.match(array_of(name)) or name.startswith(f"{wanted}.")
    ]
