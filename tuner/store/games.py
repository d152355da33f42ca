"""Read a contest's blocks one by one, where `Log` only adds them up."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tuner.engine.seatings import Ranks
from tuner.store.database import Database


class BlockRow(NamedTuple):
    """A block that has a result. Its lists are JSON still, since most rows are never decoded."""

    number: int
    seed: int
    ranks: str
    scores: str
    tags: str | None


_ROWS = """SELECT number, seed, ranks, scores, content FROM tuner_blocks
    LEFT JOIN tuner_tags ON tuner_tags.id = tags WHERE contest = ? AND ranks IS NOT NULL"""


def block_rows(database: Database, contest: int, first: int = 0) -> Iterator[BlockRow]:
    """Yield the blocks that have a result, in order, from the number `first` on."""
    query = f"{_ROWS} AND number >= ? ORDER BY number"
    return map(BlockRow._make, database.rows(query, contest, first))


def dropped_numbers(database: Database, contest: int) -> set[int]:
    query = "SELECT number FROM tuner_blocks WHERE contest = ? AND ranks IS NULL"
    return {number for (number,) in database.rows(query, contest)}


def two_distinct_blocks(database: Database, contest: int) -> set[tuple[object, ...]]:
    """Return up to two different blocks, each as its games' pairs of ranks and scores."""
    query = """SELECT DISTINCT ranks, scores FROM tuner_blocks
        WHERE contest = ? AND ranks IS NOT NULL LIMIT 2"""
    return {
        tuple(zip(decode_ranks(ranks), map(tuple, json.loads(scores)), strict=True))
        for ranks, scores in database.rows(query, contest)
    }


@lru_cache(maxsize=4096)
def decode_ranks(text: str) -> tuple[Ranks, ...]:
    return tuple(map(tuple, json.loads(text)))
