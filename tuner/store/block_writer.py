"""Write blocks as rows. The coordinator does this for every game, so it works by whole columns."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import Any

from tuner.core.matches import Result, Tags
from tuner.engine.blocks import Block
from tuner.store.database import Database
from tuner.store.runs import to_json

COLUMNS = 6
STATEMENT_ROWS = (128, 16, 1)
"""How many rows a statement inserts. Many at once are quicker, and few sizes stay compiled."""

tuples_text = lru_cache(maxsize=4096)(to_json)
"""Encodes tuples that recur, such as a block's ranks."""


def insert_blocks(database: Database, contests: Iterable[int], blocks: Sequence[Block]) -> bool:
    """Insert blocks, given their contests' ids. Returns whether any has a failure or a record."""
    if not blocks:
        return False
    _, numbers, seeds, results, faults, _ = zip(*blocks, strict=True)
    has_more = any(faults)
    ranks: list[str | None] = []
    scores: list[str | None] = []
    tags: list[int | None] = []
    with database.transaction() as connection:
        for size, alike in groupby(results, len):
            if size == 0:  # Dropped blocks.
                nulls = [None for _ in alike]
                ranks, scores, tags = [*ranks, *nulls], [*scores, *nulls], [*tags, *nulls]
                continue
            games = dict(zip(Result._fields, zip(*chain(*alike), strict=True), strict=True))
            has_more = has_more or any(games["failures"]) or any(games["record"])
            ranks += map(tuples_text, _by_block(games["ranks"], size))
            scores += _scores_texts(_by_block(games["scores"], size))
            contents = list(_by_block(games["tags"], size))
            ids = {content: _tags_id(database, content) for content in set(contents)}
            tags += map(ids.__getitem__, contents)
        values = list(chain(*zip(contests, numbers, seeds, ranks, scores, tags, strict=True)))
        at = 0
        for rows in STATEMENT_ROWS:
            statement = "INSERT INTO tuner_blocks VALUES " + ",".join(["(?,?,?,?,?,?)"] * rows)
            while at + rows * COLUMNS <= len(values):
                connection.execute(statement, values[at : at + rows * COLUMNS])
                at += rows * COLUMNS
    return has_more


def _by_block(column: Sequence[Any], size: int) -> Iterator[tuple[Any, ...]]:
    """Group a column with an item for each game into one with a tuple for each block."""
    return zip(*[iter(column)] * size, strict=True)


def _scores_texts(blocks: Iterable[tuple[Any, ...]]) -> list[str]:
    """Encode each block's scores. One call does all: only between two blocks do `]],[[` meet."""
    return to_json(list(blocks))[1:-1].replace("]],[[", "]] [[").split(" ")


def _tags_id(database: Database, games: tuple[Tags, ...]) -> int | None:
    """Return the id of a block's tags, storing them if new. Most blocks share theirs."""
    if not any(games):
        return None
    content = to_json([dict(tags) for tags in games])
    database.execute("INSERT OR IGNORE INTO tuner_tags (content) VALUES (?)", content)
    return int(database.value("SELECT id FROM tuner_tags WHERE content = ?", content))
