"""A stored run's games, one by one: their ids, and choosing among them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from tuner.core.errors import InputError, unknown
from tuner.engine.rows import tuples_of
from tuner.engine.seatings import Ranks, Seating, Seatings
from tuner.store.bot_stats import has_stats, read_stats
from tuner.store.games import BlockRow, block_rows
from tuner.store.log import Log, LoggedContest
from tuner.store.records import has_records, read_record
from tuner.store.runs import Run
from tuner.study.runs.records import Note
from tuner.study.runs.repeats import Outcome
from tuner.study.runs.tag_values import Condition

WON, DRAWN, LOST = "won", "drawn", "lost"
FOLLOW_UP_IDS = 2_000_000_000
"""The ids of a run's follow-ups begin after this one, so that extending the run keeps them."""


class KeptGame(Note):
    """Where `--keep-lost` left the files of the game with this id."""

    topic = "kept"

    id: int
    folder: str


class StoredGame(NamedTuple):
    """One game of a stored run. Its lists go by seat."""

    id: int
    seed: int
    seats: tuple[str, ...]
    """The players' names."""
    ranks: Ranks
    """0 is the best, and equal ranks tie."""
    scores: tuple[float, ...]
    tags: Mapping[str, str]
    result: str | None
    """`won`, `drawn` or `lost`, for the measured player. None where there is none."""
    purpose: str
    """What it was played for, such as `search` or `confirm`."""
    failures: tuple[str, ...]
    """A line for each player that failed."""
    record: str | None
    """The game's own text of it, such as PGN."""
    kept: str | None
    """The folder in which `--keep-lost` left its files."""
    stats: Sequence[Mapping[str, float]] = ()
    """The figures that each seat's bot reported of itself. Empty if none did."""


@dataclass(frozen=True)
class GameFilter:
    """Which games to list. Each part that is given must hold."""

    lost: bool = False
    player: str | None = None
    """The player to measure, in place of each contest's first. Only its games are listed."""
    against: str | None = None
    tags: Sequence[Condition] = ()


def result_for(players: Sequence[int], seating: Seating, ranks: Ranks) -> str | None:
    """Return how these players' best seat did against the others'. None unless both sides sat."""
    ours = [rank for rank, sitter in zip(ranks, seating, strict=True) if sitter in players]
    others = [rank for rank, sitter in zip(ranks, seating, strict=True) if sitter not in players]
    if not (ours and others):
        return None
    return DRAWN if min(ours) == min(others) else WON if min(ours) < min(others) else LOST


def count_results(
    seatings: Seatings, outcomes: Iterable[Outcome], player: int = 0
) -> Counter[str | None]:
    """Count the games that a player won, drew and lost."""
    results: Counter[str | None] = Counter()
    for block, _, count in outcomes:
        for seating, ranks in zip(seatings, block, strict=True):
            results[result_for([player], seating, ranks)] += count
    return results


def game_id(first_id: int, games_per_block: int, block: int, game: int) -> int:
    """Number a contest's games in the order of seeds. A game that has no result leaves a gap."""
    return first_id + block * games_per_block + game


class GameReader:
    """Reads the games of one run that pass a filter, in the order of their ids."""

    def __init__(
        self, run: Run, wanted: GameFilter, contests: Sequence[LoggedContest], measures_first: bool
    ) -> None:
        self._run, self._log, self._wanted = run, Log(run), wanted
        self._contests = [
            *_with_first_ids(contests, 0),
            *_with_first_ids(Log(run, follow_ups=True).entries(), FOLLOW_UP_IDS),
        ]
        self._failed = self._log.contests_with_failures()
        self._kept = {kept.id: kept.folder for kept in KeptGame.all(run)}
        names = dict.fromkeys(name for _, entry in self._contests for name in entry.names)
        self._player, self._against = (
            None if given is None else _known_name(given, list(names), run)
            for given in (wanted.player, wanted.against)
        )
        self._has_measured = measures_first or self._player is not None
        if wanted.lost and not self._has_measured:
            raise InputError(
                f"A {run.kind} measures all its players. Say whose lost games to list, "
                f"as in --player {next(iter(names), 'NAME')}."
            )

    def __iter__(self) -> Iterator[StoredGame]:
        for first_id, entry in self._contests:
            if self._seatings(entry):
                yield from self._games(first_id, entry, block_rows(self._run.database, entry.id))

    def count(self) -> int:
        """Count the games, much faster than by reading them."""
        return sum(
            blocks
            for _, entry in self._contests
            if (seatings := self._seatings(entry))
            for ranks, tags, blocks in self._log.outcomes(entry)
            for game in seatings
            if self._passes(self._result(entry, game, ranks[game]), dict(tags[game]))
        )

    def tag_values(self) -> dict[str, set[str]]:
        """Return the values of each tag that the run's games have."""
        values = defaultdict(set)
        for _, entry in self._contests:
            for _, block, _ in self._log.outcomes(entry):
                for name, value in chain(*block):
                    values[name].add(value)
        return values

    def find(self, number: int) -> tuple[StoredGame, LoggedContest, Seating]:
        """Return the game with this id, with its contest and its seating."""
        for first_id, entry in self._contests:
            block, game = divmod(number - first_id, len(entry.seatings))
            if 0 <= block < entry.blocks:
                row = next(block_rows(self._run.database, entry.id, block), None)
                for found in self._games(first_id, entry, iter([row] if row else [])):
                    if found.id == number:
                        return found, entry, entry.seatings[game]
        raise InputError(
            f"{self._run.name!r} has no game {number} with a result. `tuner results` lists them."
        )

    def _games(
        self, first_id: int, entry: LoggedContest, rows: Iterator[BlockRow]
    ) -> Iterator[StoredGame]:
        database, size, seatings = self._run.database, len(entry.seatings), self._seatings(entry)
        seats = [tuple(entry.names[sitter] for sitter in seating) for seating in entry.seatings]
        failures, is_recorded = self._failures(entry), has_records(database, entry.id)
        is_reported = has_stats(database, [entry.id])

        @lru_cache(maxsize=4096)  # Most blocks end like an earlier one.
        def passing(
            ranks: str, tags: str | None
        ) -> list[tuple[int, Ranks, Mapping[str, str], str | None]]:
            by_game, labels = tuples_of(ranks), json.loads(tags) if tags else [{}] * size
            games = (
                (game, by_game[game], labels[game], self._result(entry, game, by_game[game]))
                for game in seatings
            )
            return [found for found in games if self._passes(found[3], found[2])]

        for row in rows:
            if games := passing(row.ranks, row.tags):
                scores = json.loads(row.scores)
                stats = read_stats(database, entry.id, row.number) if is_reported else ()
            for game, ranks, tags, result in games:
                number = game_id(first_id, size, row.number, game)
                yield StoredGame(
                    number,
                    row.seed,
                    seats[game],
                    ranks,
                    tuple(scores[game]),
                    tags,
                    result,
                    entry.purpose,
                    failures.get((row.number, game), ()),
                    read_record(database, entry.id, row.number, game) if is_recorded else None,
                    self._kept.get(number),
                    stats[game] if stats else (),
                )

    def _measured(self, entry: LoggedContest) -> list[int]:
        """Return the measured player's index in the contest, as a list that may be empty."""
        if self._player is None:
            return [0] if self._has_measured else []
        return [entry.names.index(self._player)] if self._player in entry.names else []

    def _seatings(self, entry: LoggedContest) -> list[int]:
        """Return the indexes of the contest's seatings that hold the players asked for."""
        measured = self._measured(entry)

        def is_wanted(seating: Seating) -> bool:
            rivals = [entry.names[sitter] for sitter in seating if sitter not in measured]
            has_player = self._player is None or len(rivals) < len(seating)
            return has_player and (self._against is None or self._against in rivals)

        if entry.blamed is not None:
            return []
        return [game for game, seating in enumerate(entry.seatings) if is_wanted(seating)]

    def _result(self, entry: LoggedContest, game: int, ranks: Ranks) -> str | None:
        return result_for(self._measured(entry), entry.seatings[game], ranks)

    def _passes(self, result: str | None, tags: Mapping[str, str]) -> bool:
        wanted = self._wanted
        return (result == LOST or not wanted.lost) and all(c.holds(tags) for c in wanted.tags)

    def _failures(self, entry: LoggedContest) -> dict[tuple[int, int], tuple[str, ...]]:
        lines: dict[tuple[int, int], tuple[str, ...]] = defaultdict(tuple)
        if entry.id not in self._failed:
            return lines
        for failure in self._log.failures(entry):
            if failure.player is not None:
                line = f"{entry.names[failure.player]}: {failure.reason}"
                lines[failure.block, failure.game] += (line,)
        return lines


def _with_first_ids(
    entries: Sequence[LoggedContest], after: int
) -> Iterator[tuple[int, LoggedContest]]:
    """Pair each contest with its first game's id.

    Ids follow the places of the seeds, which stay when contests are added or cut short.
    """
    first_id, start, games_per_block = after, 0, 0
    for entry in entries:
        first_id += (entry.start - start) * games_per_block
        start, games_per_block = entry.start, len(entry.seatings)
        yield first_id + 1, entry


def _known_name(given: str, names: list[str], run: Run) -> str:
    """Return the run's name for a player. A version's may be given with or without its @."""
    for name in (given, f"@{given}", str(given).removeprefix("@")):
        if name in names:
            return name
    raise unknown("player", str(given), names, f"in {run.name!r}")
