"""Read a contest's blocks one by one, where `Log` only adds them up."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from tuner.core.matches import Tags
from tuner.engine.rows import decode_tags, tuples_of
from tuner.engine.seatings import Ranks
from tuner.store.database import Database


class BlockRow(NamedTuple):
    """A block that has a result. Its lists are JSON still, since most rows are never decoded."""

    number: int
    seed: int
    ranks: str
    scores: str
    tags: str | None


class PlayedBlock(NamedTuple):
    """A block's seed, with the ranks, the scores and the tags of each of its games."""

    seed: int
    ranks: tuple[Ranks, ...]
    scores: tuple[tuple[float, ...], ...]
    tags: tuple[Tags, ...]


_ROWS = """SELECT number, seed, ranks, scores, content FROM tuner_blocks
    LEFT JOIN tuner_tags ON tuner_tags.id = tags WHERE contest = ? AND ranks IS NOT NULL"""


def block_rows(database: Database, contest: int, first: int = 0) -> Iterator[BlockRow]:
    """Yield the blocks that have a result, in order, from the number `first` on."""
    query = f"{_ROWS} AND number >= ? ORDER BY number"
    return map(BlockRow._make, database.rows(query, contest, first))


def dropped_numbers(database: Database, contest: int) -> set[int]:
    query = "SELECT number FROM tuner_blocks WHERE contest = ? AND ranks IS NULL"
    return {number for (number,) in database.rows(query, contest)}


def played_blocks(database: Database, contest: int) -> Iterator[PlayedBlock]:
    """Yield the blocks that have a result, in order and decoded."""
    for row in block_rows(database, contest):
        ranks = tuples_of(row.ranks)
        scores = tuple(map(tuple, json.loads(row.scores)))
        yield PlayedBlock(row.seed, ranks, scores, decode_tags(row.tags, len(ranks)))
