"""A ladder's pool of games: its own, and those that matches and leagues gave its players.

Nothing is copied: the pool is read from the runs' logs, so a deleted match leaves it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from operator import itemgetter
from typing import NamedTuple

from tuner.engine.rows import tuples_of
from tuner.engine.seatings import Seatings, block_scores
from tuner.stats.pairings import Pair
from tuner.store.database import Database
from tuner.store.games import BlockText, PlayedBlock, block_texts, decode_block, failure_rows
from tuner.store.log import LoggedContest
from tuner.store.runs import Run, all_runs
from tuner.study.runs import upgrade
from tuner.study.runs.records import Request
from tuner.study.runs.repeats import DistinctGames
from tuner.study.runs.setup_records import PlayerRecord, SetupRecord
from tuner.study.tournaments.ladder_records import Entrant, LadderRequest, pair_of

POOLED_KINDS = ("match", "league")
"""A study or a sweep picks players by their results, so its games would flatter them."""


class Duel(NamedTuple):
    """The games that one logged contest holds of one pair of entrants."""

    contest: LoggedContest
    pair: Pair
    match: str | None = None
    """The name of the contest's run. None for the ladder itself."""
    sides: tuple[int, int] = (0, 1)
    """The pair's places among the contest's players."""
    games: tuple[int, ...] | None = None
    """Which games of a block are the pair's, in the ladder's order. None if they are so."""

    def decode(self, text: BlockText) -> PlayedBlock:
        """Return the pair's part of one of the contest's blocks."""
        block = decode_block(*text)
        if self.games is None:
            return block
        pick = itemgetter(*self.games)  # A block of two players has at least two games.
        return PlayedBlock(block.seed, pick(block.ranks), pick(block.scores), pick(block.tags))


def ladder_duels(contests: Iterable[LoggedContest]) -> list[Duel]:
    """Return the duels of a ladder's own contests."""
    return [Duel(contest, pair_of(contest)) for contest in contests]


def match_duels(
    database: Database, ladder: LadderRequest, entrants: Sequence[Entrant]
) -> list[Duel]:
    """Return the duels between entrants that other runs played under the ladder's rules."""
    by_id = defaultdict[str, dict[int, Entrant]](dict)
    for place, entrant in enumerate(entrants):
        by_id[entrant.record.id][place] = entrant
    duels: list[Duel] = []
    for run in (run for kind in POOLED_KINDS for run in all_runs(database, kind)):
        request = Request.of(run)
        if ladder.has_rules(request.fingerprint["game"]):
            records = SetupRecord.of(run).players
            places = {name: _place_of(r, by_id[r.id]) for name, r in records.items()}
            duels += _duels_of(run, places, ladder.seatings)
    return duels


def _place_of(record: PlayerRecord, alike: Mapping[int, Entrant]) -> int | None:
    """Return the place of a run's player, given the entrants that have its code and values.

    Versions can be alike and still differ in files that seem unused. Then its files must decide.
    """
    alike = {p: e for p, e in alike.items() if not e.record.uses_other_files_than(record)}
    same_files = {p: e for p, e in alike.items() if e.record.snapshot == record.snapshot}
    if not same_files and len({entrant.id for entrant in alike.values()}) > 1:
        return None
    found, name = same_files or alike, record.name.lstrip("@")
    return min(found, key=lambda p: (found[p].name.lstrip("@") != name, p), default=None)


def _duels_of(run: Run, places: Mapping[str, int | None], seatings: Seatings) -> Iterator[Duel]:
    """Yield a duel wherever two entrants met alone, in all the seatings of a ladder's block."""
    for contest in upgrade.contests(run):
        found = [(places.get(name), side) for side, name in enumerate(contest.names)]
        known = sorted((place, side) for place, side in found if place is not None)
        games = {seating: game for game, seating in enumerate(contest.seatings)}
        for (first, first_side), (second, second_side) in combinations(known, 2):
            sides = (first_side, second_side)
            wanted = [tuple(sides[player] for player in seating) for seating in seatings]
            if first != second and games.keys() >= set(wanted):
                order = tuple(games[seating] for seating in wanted)
                is_whole = order == tuple(range(len(games)))
                yield Duel(contest, (first, second), run.name, sides, None if is_whole else order)


class Pool:
    """Adds up duels for each pair. The same seed and pair in two runs is one block."""

    def __init__(self, database: Database, seatings: Seatings) -> None:
        self.games = DistinctGames[Pair]()
        self.match_games = Counter[str]()
        """How many games each other run has given."""
        self._database, self.seatings = database, seatings
        self._first_contests = defaultdict[Pair, dict[int, int]](dict)
        """For each pair and each seed that another run played, the contest that counts."""

    def add(self, duels: Sequence[Duel]) -> None:
        """Count these duels. Those of other runs come before the ladder's own."""
        if not duels:  # The database may not exist yet.
            return
        for duel, texts in self.new_blocks(duels):
            games = self.games.pair(duel.pair, self.seatings)
            played = [text for text in texts if text[1] is not None]
            counts = games.played.blocks
            for _, ranks, _, _ in played:
                scores = _scores(self.seatings, duel.games, ranks)
                counts[scores] = counts.get(scores, 0) + 1
            games.played.dropped += len(texts) - len(played)
            games.is_one_game |= duel.contest.is_one_game
            games.inspect(map(duel.decode, played))
            if duel.match and played:
                self.match_games[duel.match] += len(self.seatings) * len(played)
        for duel in duels:
            if duel.contest.blamed is not None:
                self.games.pair(duel.pair, self.seatings).played.dropped += duel.contest.blocks
        self._add_failures(duels)

    def new_blocks(self, duels: Sequence[Duel]) -> Iterator[tuple[Duel, list[BlockText]]]:
        """Yield the duels' blocks in batches, less those whose seed another run gave the pair."""
        counted = [duel for duel in duels if duel.contest.blamed is None]
        for group in ([d for d in counted if d.match], [d for d in counted if not d.match]):
            by_contest = _by_contest(group)
            for contest, texts in block_texts(self._database, by_contest):
                for duel in by_contest[contest]:
                    known = self._first_contests[duel.pair]
                    new = [text for text in texts if text[0] not in known] if known else texts
                    if duel.match:
                        known.update({text[0]: contest for text in new})
                    yield duel, new

    def _add_failures(self, duels: Sequence[Duel]) -> None:
        by_contest = _by_contest(duels)
        for contest, seed, game, player, timed_out in failure_rows(self._database, by_contest):
            for duel in by_contest[contest]:
                is_first = self._first_contests[duel.pair].get(seed, contest) == contest
                if is_first and (duel.games is None or game in duel.games):
                    tally = self.games.pair(duel.pair, self.seatings).played
                    if player is None:
                        tally.referee_failures += 1
                        tally.timeouts += timed_out
                    else:
                        tally.failures[duel.sides.index(player)] += 1


def _by_contest(duels: Iterable[Duel]) -> dict[int, list[Duel]]:
    by_contest: dict[int, list[Duel]] = {}
    for duel in duels:
        by_contest.setdefault(duel.contest.id, []).append(duel)
    return by_contest


@lru_cache(maxsize=4096)
def _scores(seatings: Seatings, games: tuple[int, ...] | None, text: str) -> tuple[float, ...]:
    """Return a pair's scores in its games of a block, given the block's ranks as stored."""
    ranks = tuples_of(text)
    return block_scores(seatings, ranks if games is None else tuple(ranks[g] for g in games))
