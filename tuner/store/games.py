"""Read a contest's blocks one by one, where `Log` only adds them up."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from pydantic_core import from_json

from tuner.core.matchups import Tags
from tuner.engine.rows import decode_tags, to_json, tuples_of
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


BlockText = tuple[int, Any, Any, str | None]
"""A block's seed, and its ranks, scores and tags as JSON. A dropped block has only its seed."""

BATCH_BLOCKS = 10_000
IN_CONTESTS = "contest IN (SELECT value FROM json_each(?))"
"""A condition that takes the contests' ids as a JSON list."""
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
    return (decode_block(*row[1:]) for row in block_rows(database, contest))


def decode_block(seed: int, ranks: str, scores: str, tags: str | None) -> PlayedBlock:
    games = tuples_of(ranks)
    return PlayedBlock(seed, games, _scores_of(scores), decode_tags(tags, len(games)))


@lru_cache(maxsize=256)
def _scores_of(text: str) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, from_json(text)))  # It reads decimals far faster than `json` does.


def block_texts(
    database: Database, contests: Iterable[int]
) -> Iterator[tuple[int, list[BlockText]]]:
    """Yield all blocks of many contests from one query: in order, in batches, with the contest."""
    query = f"""SELECT contest, seed, ranks, scores, content FROM tuner_blocks
        LEFT JOIN tuner_tags ON tuner_tags.id = tags
        WHERE {IN_CONTESTS} ORDER BY contest, number"""
    for contest, rows in groupby(database.rows(query, to_json([*contests])), itemgetter(0)):
        while batch := [row[1:] for row in islice(rows, BATCH_BLOCKS)]:
            yield contest, batch


def failure_rows(
    database: Database, contests: Iterable[int]
) -> Iterator[tuple[int, int, int, int | None, int]]:
    """Yield each failure of these contests: its contest, seed, game, player and any time-out."""
    query = f"SELECT contest, seed, game, player, timed_out FROM tuner_failures WHERE {IN_CONTESTS}"
    return database.rows(query, to_json([*contests]))
