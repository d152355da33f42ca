"""Write blocks as rows. The coordinator does this for every game, so it works by whole columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, repeat

from tuner.engine.blocks import Block
from tuner.engine.rows import BlockRows, encode_blocks
from tuner.store.database import Database

COLUMNS = 6
STATEMENT_ROWS = (128, 16, 1)
"""How many rows a statement inserts. Many at once are quicker, and few sizes stay compiled."""


def rows_of(blocks: Iterable[Block]) -> Iterator[BlockRows]:
    """Encode blocks that their worker has not."""
    for (contest, _), alike in groupby(blocks, lambda block: (block.contest, len(block.results))):
        _, numbers, seeds, results, *_ = zip(*alike, strict=True)
        yield encode_blocks(contest, numbers, seeds, results)


def insert_rows(database: Database, rows: Sequence[tuple[int, BlockRows]]) -> None:
    """Insert blocks, each group with its contest's id."""
    with database.transaction() as connection:
        contents = {content for _, batch in rows for content in set(batch.tags)}
        tag_ids = {content: content and _tags_id(database, content) for content in contents}
        values: list[object] = []
        for contest, batch in rows:
            tags = map(tag_ids.__getitem__, batch.tags)
            columns = (repeat(contest), batch.numbers, batch.seeds, batch.ranks, batch.scores, tags)
            values += chain.from_iterable(zip(*columns, strict=False))
        at = 0
        for count in STATEMENT_ROWS:
            statement = "INSERT INTO tuner_blocks VALUES " + ",".join(["(?,?,?,?,?,?)"] * count)
            while at + count * COLUMNS <= len(values):
                connection.execute(statement, values[at : at + count * COLUMNS])
                at += count * COLUMNS


def _tags_id(database: Database, content: str) -> int:
    """Return the id of a block's tags, storing them if new. Most blocks share theirs."""
    database.execute("INSERT OR IGNORE INTO tuner_tags (content) VALUES (?)", content)
    return int(database.value("SELECT id FROM tuner_tags WHERE content = ?", content))
