"""The log of one run: its contests, their blocks and their failures."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import from_json

from tuner.core.matchups import Tags
from tuner.core.tally import Tally
from tuner.engine.blocks import Block, are_plain
from tuner.engine.failures import Failure, failures_of
from tuner.engine.rows import BlockRows, decode_tags, tuples_of, tuples_text
from tuner.engine.seatings import Ranks, Seatings, block_scores
from tuner.store.block_writer import insert_rows, rows_of
from tuner.store.bot_stats import add_stats
from tuner.store.failures import made_safe
from tuner.store.games import IN_CONTESTS
from tuner.store.records import add_records
from tuner.store.runs import Run, to_json

DETAILED_FAILURES = 10
"""How many failures of a contest keep their standard error. All of them keep the command."""
FOLLOW_UP_START = 2**30
"""The place in a run's seeds at which its follow-ups begin. No budget reaches it."""


@dataclass(frozen=True)
class PlannedContest:
    """A contest that is about to be logged."""

    purpose: str
    names: tuple[str, ...]
    seatings: Seatings
    blocks: int
    subject: Any = None
    """JSON from which the contest's players can be made again."""


class LoggedContest(NamedTuple):
    """A contest in the log."""

    purpose: str
    names: tuple[str, ...]
    seatings: Seatings
    blocks: int
    subject_json: str
    id: int
    stage: int
    round: int
    start: int
    """The position of its first block in the run's sequence of seeds."""
    blamed: tuple[int, ...] | None
    """The players with which the referee kept failing. None unless the contest was given up."""
    is_one_game: bool
    """Whether its blocks repeat one another, and so count as one block."""

    @property
    def subject(self) -> Any:
        """Its plan's subject. It is parsed each time: a large study's would fill the memory."""
        return from_json(self.subject_json)  # Unlike `json`, it shares names among subjects.


Entries = Mapping[int, LoggedContest]
"""Contests by the `contest` of their blocks."""


class Log:
    """Reads and writes one run's contests, blocks and failures.

    With `follow_ups`, it lists, adds and counts the contests that examine the run's result instead.
    Their rounds and seeds are their own, so the run goes on as it would without them.
    """

    def __init__(
        self, run: Run, detailed_failures: int = DETAILED_FAILURES, *, follow_ups: bool = False
    ) -> None:
        self.run = run
        self._first_start = FOLLOW_UP_START if follow_ups else 0
        self._ours = f"run = ? AND start {'>=' if follow_ups else '<'} {FOLLOW_UP_START}"
        self._detailed_failures = detailed_failures
        self._database = run.database

    def entries(
        self,
        round_number: int | None = None,
        *,
        purpose: str | None = None,
        stage: int | None = None,
    ) -> list[LoggedContest]:
        """Return the contests that fit all that is given, in the order of their planning."""
        query = f"""SELECT purpose, names, seatings, blocks, subject, id, stage, round, start,
            blamed, copies FROM tuner_contests WHERE {self._ours} AND round = coalesce(?, round)
            AND purpose = coalesce(?, purpose) AND stage = coalesce(?, stage) ORDER BY start"""
        rows = self._database.rows(query, self.run.id, round_number, purpose, stage)
        return [_entry(*row) for row in rows]

    def confirmation(self, stage: int) -> LoggedContest:
        """Return the contest that confirms a stage of a study, once that is logged."""
        return self.entries(purpose="confirm", stage=stage)[0]

    def confirmations(self, stage: int, purpose: str = "confirm") -> list[LoggedContest]:
        """Return the contests of a purpose that have tested a stage's values, up to that stage.

        A confirmation that adds to earlier ones has the first one's stage as `since`.
        """
        since = self.confirmation(stage).subject.get("since", stage)
        return [entry for entry in self.entries(purpose=purpose) if since <= entry.stage <= stage]

    def last_round(self) -> tuple[int, int]:
        """Return the stage and the number of the last logged round. Before the first, -1 twice."""
        query = f"""SELECT stage, round FROM tuner_contests WHERE {self._ours}
            ORDER BY start DESC LIMIT 1"""
        return next(iter(list(self._database.rows(query, self.run.id))), (-1, -1))

    def add_round(
        self, stage: int, round_number: int, plans: Iterable[PlannedContest]
    ) -> list[LoggedContest]:
        """Log a round before it is played. Each contest takes the next unused seeds."""
        entries = []
        with self._database.transaction() as connection:
            query = f"""SELECT start + max(blocks, 1) FROM tuner_contests WHERE {self._ours}
                ORDER BY start DESC LIMIT 1"""
            start = self._database.value(query, self.run.id) or self._first_start
            for plan in plans:
                names, seatings = tuples_text(plan.names), tuples_text(plan.seatings)
                what = (plan.purpose, names, seatings, plan.blocks, to_json(plan.subject))
                where = (stage, round_number, start)
                number = connection.execute(
                    """INSERT INTO tuner_contests (run, stage, round, start, purpose, names,
                    seatings, blocks, subject) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                    (self.run.id, *where, *what),
                ).lastrowid
                entries.append(_entry(*what, number, *where, None, False))
                start += plan.blocks
        return entries

    def add_blocks(self, entries: Entries, blocks: Sequence[Block]) -> None:
        """Log finished blocks and their failures. A block's `contest` indexes `entries`."""
        with self._database.transaction():
            self.add_rows(entries, rows_of(blocks))
            if eventful := [b for b in blocks if b.faults or not are_plain(b.results)]:
                self.add_failures(entries, eventful)
                with_ids = [(entries[block.contest].id, block) for block in eventful]
                add_records(self._database, with_ids)
                add_stats(self._database, with_ids)

    def add_rows(self, entries: Entries, rows: Iterable[BlockRows]) -> None:
        """Log finished blocks that are already encoded."""
        insert_rows(self._database, [(entries[batch.contest].id, batch) for batch in rows])

    def add_failures(self, entries: Entries, blocks: Sequence[Block]) -> None:
        with self._database.transaction() as connection:
            for block in blocks:
                entry = entries[block.contest]
                for failure in failures_of(block, entry.seatings):
                    detail = failure.detail if self._has_room_for_detail(entry) else ""
                    connection.execute(
                        "INSERT INTO tuner_failures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        (entry.id, *failure._replace(detail=detail)),
                    )

    def give_up(self, entry: LoggedContest, blamed: Sequence[int]) -> None:
        """Close a contest. All of it counts as dropped, since how far it got depends on timing."""
        statement = "UPDATE tuner_contests SET blamed = ? WHERE id = ?"
        self._database.execute(statement, to_json(blamed), entry.id)

    def grow(self, entry: LoggedContest, blocks: int, stage: int) -> None:
        """Give the run's last contest more blocks in a new stage. Its seeds simply go on."""
        statement = "UPDATE tuner_contests SET blocks = ?, stage = ? WHERE id = ?"
        self._database.execute(statement, blocks, stage, entry.id)

    def shorten(self, entries: Sequence[LoggedContest], least: int) -> None:
        """End each contest after its last logged block, but not before `least` blocks."""
        statement = """UPDATE tuner_contests SET blocks = min(blocks, max(?, (
            SELECT coalesce(max(number) + 1, 0) FROM tuner_blocks WHERE contest = id)))
            WHERE id = ? AND blamed IS NULL"""
        with self._database.transaction() as connection:
            connection.executemany(statement, [(least, entry.id) for entry in entries])

    def mark_one_game(self, entry: LoggedContest) -> None:
        """Note that all of a contest's blocks repeat its first. The column is `copies`."""
        self._database.execute("UPDATE tuner_contests SET copies = 1 WHERE id = ?", entry.id)

    def done(self, entry: LoggedContest) -> range | set[int]:
        """Return the numbers of the blocks that need no playing."""
        count = self._database.value(
            "SELECT count(*) FROM tuner_blocks WHERE contest = ?", entry.id
        )
        if entry.blamed is not None or count == entry.blocks:
            return range(entry.blocks)
        query = "SELECT number FROM tuner_blocks WHERE contest = ?"
        return {number for (number,) in self._database.rows(query, entry.id)}

    def done_in_round(self, entries: Sequence[LoggedContest]) -> dict[int, Collection[int]]:
        """Return `done` for each contest of a round, by its id. A new round costs one query."""
        query = "SELECT 1 FROM tuner_blocks WHERE contest BETWEEN ? AND ? LIMIT 1"
        is_begun = self._database.value(query, entries[0].id, entries[-1].id)
        return {e.id: self.done(e) if is_begun or e.blamed is not None else () for e in entries}

    def has_games(self) -> bool:
        query = """SELECT 1 FROM tuner_contests JOIN tuner_blocks ON contest = id
            WHERE run = ? AND ranks IS NOT NULL LIMIT 1"""
        return bool(self._database.value(query, self.run.id))

    def games(self) -> int:
        """Count the run's games that have a result."""
        query = f"""SELECT coalesce(sum(json_array_length(seatings) * (SELECT count(ranks)
            FROM tuner_blocks WHERE contest = tuner_contests.id)), 0)
            FROM tuner_contests WHERE {self._ours} AND blamed IS NULL"""
        return int(self._database.value(query, self.run.id))

    def tally(self, entry: LoggedContest) -> Tally:
        """Add up a contest's block scores, dropped blocks and failures."""
        return self.tallies([entry])[0]

    def tallies(self, entries: Sequence[LoggedContest]) -> list[Tally]:
        """Return the `tally` of each of these contests, from two queries for all."""
        by_id = {entry.id: (entry, Tally(len(entry.seatings))) for entry in entries}
        ids = to_json(list(by_id))
        ours = f"WHERE {IN_CONTESTS}"
        query = f"SELECT contest, ranks, count(*) FROM tuner_blocks {ours} GROUP BY contest, ranks"
        for contest, ranks, count in self._database.rows(query, ids):
            entry, tally = by_id[contest]
            if ranks is None:
                tally.dropped += count
            else:
                tally.blocks[block_scores(entry.seatings, tuples_of(ranks))] += count
        query = f"""SELECT contest, player, count(*), sum(timed_out) FROM tuner_failures {ours}
            GROUP BY contest, player"""
        for contest, player, count, timeouts in self._database.rows(query, ids):
            tally = by_id[contest][1]
            if player is None:
                tally.referee_failures, tally.timeouts = count, timeouts
            else:
                tally.failures[player] = count
        for entry, tally in by_id.values():
            if entry.blamed is not None:
                tally.blocks.clear()
                tally.dropped = entry.blocks
        return [by_id[entry.id][1] for entry in entries]

    def all_alike(self, entry: LoggedContest) -> bool:
        """Return whether a contest has several blocks, all with the same ranks and scores."""
        played = "FROM tuner_blocks WHERE contest = ? AND ranks IS NOT NULL LIMIT 2"
        blocks = list(self._database.rows(f"SELECT number {played}", entry.id))
        kinds = list(self._database.rows(f"SELECT DISTINCT ranks, scores {played}", entry.id))
        return len(blocks) > len(kinds)

    def first_ending(self, entry: LoggedContest) -> str | None:
        """Return the ranks and scores of a contest's first block as text, if it has a result."""
        query = """SELECT ranks || coalesce(scores, '') FROM tuner_blocks
            WHERE contest = ? AND number = 0"""
        ending: str | None = self._database.value(query, entry.id)
        return ending

    def outcomes(
        self, entry: LoggedContest
    ) -> Iterator[tuple[tuple[Ranks, ...], tuple[Tags, ...], int]]:
        """Yield each way that a contest's blocks ended, as ranks and tags, and how often."""
        query = """SELECT ranks, content, count(*) FROM tuner_blocks
            LEFT JOIN tuner_tags ON tuner_tags.id = tags
            WHERE contest = ? AND ranks IS NOT NULL GROUP BY ranks, tags"""
        for ranks, content, count in self._database.rows(query, entry.id):
            yield tuples_of(ranks), decode_tags(content, len(entry.seatings)), count

    def contests_with_failures(self) -> set[int]:
        query = """SELECT id FROM tuner_contests WHERE run = ?
            AND EXISTS (SELECT 1 FROM tuner_failures WHERE contest = id)"""
        return {number for (number,) in self._database.rows(query, self.run.id)}

    def failures(self, entry: LoggedContest) -> Iterator[Failure]:
        query = """SELECT block, game, seed, player, timed_out, reason, command, detail
            FROM tuner_failures WHERE contest = ? ORDER BY block, game, rowid"""
        return made_safe((Failure(*row) for row in self._database.rows(query, entry.id)), self.run)

    def _has_room_for_detail(self, entry: LoggedContest) -> bool:
        query = "SELECT 1 FROM tuner_failures WHERE contest = ? LIMIT 1 OFFSET ?"
        return self._database.value(query, entry.id, self._detailed_failures - 1) is None


def _entry(purpose: str, names: str, seatings: str, *rest: Any) -> LoggedContest:
    blocks, subject, number, stage, round_, start, blamed, is_one_game = rest
    plan = (purpose, tuples_of(names), tuples_of(seatings), blocks, subject)
    blamed = None if blamed is None else tuples_of(blamed)
    return LoggedContest(*plan, number, stage, round_, start, blamed, bool(is_one_game))
