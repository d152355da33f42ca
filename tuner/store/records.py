"""Games' own text records, such as PGN, kept compressed beside their blocks."""

import zlib
from collections.abc import Iterable

from tuner.engine.blocks import Block
from tuner.store.database import Database


def add_records(database: Database, blocks: Iterable[tuple[int, Block]]) -> None:
    """Store the records of these blocks' games. Each block comes with its contest's id."""
    rows = [
        (contest, block.number, game, zlib.compress(result.record.encode(errors="replace")))
        for contest, block in blocks
        for game, result in enumerate(block.results)
        if result.record
    ]
    with database.transaction() as connection:
        connection.executemany("INSERT INTO tuner_records VALUES (?, ?, ?, ?)", rows)


def has_records(database: Database, contest: int) -> bool:
    return bool(database.value("SELECT 1 FROM tuner_records WHERE contest = ? LIMIT 1", contest))


def read_record(database: Database, contest: int, block: int, game: int) -> str | None:
    """Return one game's record, or None if it has none."""
    query = "SELECT content FROM tuner_records WHERE contest = ? AND block = ? AND game = ?"
    content = database.value(query, contest, block, game)
    return None if content is None else zlib.decompress(content).decode()
