"""The figures that bots report of themselves, kept beside their blocks."""

from collections.abc import Iterable, Iterator

from pydantic_core import from_json

from tuner.engine.blocks import Block
from tuner.engine.rows import to_json
from tuner.store.database import Database
from tuner.store.games import IN_CONTESTS

BlockStats = list[list[dict[str, float]]]
"""The figures by game and by seat. A game without any has no seats."""


def add_stats(database: Database, blocks: Iterable[tuple[int, Block]]) -> None:
    """Store the figures of these blocks' games. Each block comes with its contest's id."""
    rows = [
        (contest, block.number, to_json([[*map(dict, game.stats)] for game in block.results]))
        for contest, block in blocks
        if any(game.stats for game in block.results)
    ]
    with database.transaction() as connection:
        connection.executemany("INSERT INTO tuner_stats VALUES (?, ?, ?)", rows)


def has_stats(database: Database, contests: Iterable[int]) -> bool:
    query = f"SELECT 1 FROM tuner_stats WHERE {IN_CONTESTS} LIMIT 1"
    return bool(database.value(query, to_json([*contests])))


def read_stats(database: Database, contest: int, block: int) -> BlockStats:
    """Return one block's figures, or an empty list if it has none."""
    query = "SELECT content FROM tuner_stats WHERE contest = ? AND block = ?"
    stats: BlockStats = from_json(database.value(query, contest, block) or "[]")
    return stats


def all_stats(database: Database, contests: Iterable[int]) -> Iterator[tuple[int, int, BlockStats]]:
    """Yield the contest, the seed and the figures of each block that has any, in order."""
    query = f"""SELECT contest, seed, content FROM tuner_stats JOIN tuner_blocks USING (contest)
        WHERE number = block AND {IN_CONTESTS} ORDER BY contest, block"""
    for contest, seed, content in database.rows(query, to_json([*contests])):
        yield contest, seed, from_json(content)
