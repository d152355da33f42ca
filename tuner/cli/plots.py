"""The -o option of the commands that plot."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def plotting(path: str | None) -> Iterator[Callable[[Any], None]]:
    """Yields a function that saves a result's plot."""
    yield lambda result: None if path is None else result.plot().figure.savefig(path)
