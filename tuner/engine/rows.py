"""Blocks as the columns of text that the log stores, and back.

A worker can encode its own blocks, which spares the coordinator an object for each game.
"""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from tuner.core.matchups import GameResult, Tags

to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
"""Encodes as compact JSON."""

tuples_text = lru_cache(maxsize=4096)(to_json)
"""Encodes tuples that recur, such as a block's ranks."""


class BlockRows(NamedTuple):
    """Some blocks of one contest, column by column. None stands for SQL's NULL."""

    contest: int
    """The index or key of the contest among those being played."""
    numbers: Sequence[int]
    seeds: Sequence[int]
    ranks: Sequence[str | None]
    scores: Sequence[str | None]
    tags: Sequence[str | None]


def encode_blocks(
    contest: int,
    numbers: Sequence[int],
    seeds: Sequence[int],
    results: Sequence[Sequence[GameResult]],
) -> BlockRows:
    """Encode blocks of one contest, given the results of each. Either all were dropped, or none."""
    if not (size := len(results[0])):
        nulls = [None] * len(numbers)
        return BlockRows(contest, numbers, seeds, nulls, nulls, nulls)
    games = dict(zip(GameResult._fields, zip(*chain(*results), strict=True), strict=True))
    # One call encodes all scores: only between two blocks do `]],[[` meet.
    scores = to_json(list(by_block(games["scores"], size)))[1:-1].replace("]],[[", "]] [[")
    ranks = list(map(tuples_text, by_block(games["ranks"], size)))
    tags = list(map(_tags_text, by_block(games["tags"], size)))
    return BlockRows(contest, numbers, seeds, ranks, scores.split(" "), tags)


def by_block(column: Sequence[Any], size: int) -> Iterator[tuple[Any, ...]]:
    """Group a column with an item for each game into one with a tuple for each block."""
    return zip(*[iter(column)] * size, strict=True)


@lru_cache(maxsize=4096)
def tuples_of(text: str) -> tuple[Any, ...]:
    """Decode what `tuples_text` wrote: a list, or a list of lists."""
    return tuple(tuple(item) if isinstance(item, list) else item for item in json.loads(text))


@lru_cache(maxsize=4096)
def decode_tags(text: str | None, games: int) -> tuple[Tags, ...]:
    """Decode a block's tags, for each of its games."""
    return tuple(tuple(tags.items()) for tags in json.loads(text)) if text else ((),) * games


@lru_cache(maxsize=4096)
def _tags_text(games: tuple[Tags, ...]) -> str | None:
    return to_json([dict(tags) for tags in games]) if any(games) else None
