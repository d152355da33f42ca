"""Lay out a list of stored games: to be read, and with one value to a cell for other programs."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from tuner.core.wording import counted
from tuner.report.document import Summary, Table
from tuner.report.exports import csv_cell, csv_text
from tuner.study.runs.game_list import StoredGame

MAX_CELL = 80

RanksAndScores = tuple[Sequence[int], Sequence[float]]
"""A game's ranks and scores, by seat."""


def summary(name: str, games: Sequence[StoredGame], total: int) -> Summary:
    about, lines = counted(total, "game"), []
    if len(games) < total:
        about += f", of which the first {len(games):,} are listed"
        lines.append("--limit N lists more, and --csv or --json all.")
    if total:
        lines.append("`tuner replay NAME GAME` plays one again, and keeps its logs.")
    else:
        lines.append("There is no such game.")
    return Summary(f"Games of {name}", f"{about}.", lines, _table(games))


def flat_table(
    games: Sequence[StoredGame], text: Callable[[str | None], object] = lambda cell: cell
) -> tuple[list[str], Iterator[list[object]]]:
    """Return the header, and a row for each game. Each text in a row goes through `text`."""
    seats = max((len(game.seats) for game in games), default=0)
    tags = sorted({name for game in games for name in game.tags})
    empty = (None,) * seats
    by_seat = [f"{what}_{n + 1}" for what in ("player", "rank", "score") for n in range(seats)]
    header = ["id", "seed", "result", "purpose", *by_seat, *(f"tag:{name}" for name in tags)]
    figures = sorted({name for game in games for seat in game.stats for name in seat})
    stat_columns = [(name, seat) for name in figures for seat in range(seats)]
    header += [f"stat:{name}_{seat + 1}" for name, seat in stat_columns]

    @lru_cache(maxsize=4096)
    def seated(names: tuple[str, ...], ranks: tuple[int, ...]) -> tuple[object, ...]:
        return (*map(text, names), *empty[len(names) :], *ranks, *empty[len(names) :])

    def row(game: StoredGame) -> list[object]:
        (
            number,
            seed,
            names,
            ranks,
            scores,
            tagged,
            result,
            purpose,
            failures,
            record,
            kept,
            stats,
        ) = game
        cells = [number, seed, result, purpose, *seated(names, ranks), *scores]
        cells += empty[len(names) :]
        cells += map(text, map(tagged.get, tags))
        if stat_columns:
            cells += [stats[n].get(name) if n < len(stats) else None for name, n in stat_columns]
        is_plain = not (failures or kept or record)
        cells += ("", None, None) if is_plain else map(text, ("; ".join(failures), kept, record))
        return cells

    return [*header, "failures", "kept", "record"], map(row, games)


def as_csv(games: Sequence[StoredGame]) -> str:
    header, rows = flat_table(games, lru_cache(maxsize=1024)(csv_cell))
    return csv_text(chain([header], rows))


def seat_table(seats: Sequence[str], now: RanksAndScores, stored: RanksAndScores) -> Table:
    """Return a row for each seat of a replayed game.

    The stored result is shown only if it differs.
    """
    endings = [now] if now == stored else [now, stored]
    header = [">Seat", "Player", ">Place", ">Score", ">Stored place", ">Stored score"]
    rows = [[str(seat), name] for seat, name in enumerate(seats, 1)]
    for ranks, scores in endings:
        for row, rank, score in zip(rows, ranks, scores, strict=True):
            row += [str(rank + 1), f"{score:.8g}"]
    return Table(header[: len(rows[0])], rows)


def _table(games: Sequence[StoredGame]) -> Table:
    """Return a row for each game. A column that says nothing is left out."""
    purposes = [game.purpose for game in games]
    columns = {
        ">Game": [str(game.id) for game in games],
        ">Seed": [str(game.seed) for game in games],
        "For": purposes if "search" in purposes or len(set(purposes)) > 1 else [],
        "Result": [game.result or "" for game in games],
        "Seats": [" : ".join(game.seats) for game in games],
        "Places": [" : ".join(str(rank + 1) for rank in game.ranks) for game in games],
        "Scores": [" : ".join(f"{score:.8g}" for score in game.scores) for game in games],
        "Tags": [" ".join(f"{k}={v}" for k, v in game.tags.items())[:MAX_CELL] for game in games],
        "Failure": ["; ".join(game.failures)[:MAX_CELL] for game in games],
        "Files": ["kept" if game.kept else "" for game in games],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    return Table(list(shown), list(zip(*shown.values(), strict=True)))
