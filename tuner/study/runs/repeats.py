"""Count a repeated game once: the blocks that estimates may use, and what to tell the user."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from operator import add
from typing import Generic, TypeVar

from tuner.core.matchups import FINGERPRINT, OPENING_ID, Tags
from tuner.core.tally import Tally
from tuner.core.wording import counted
from tuner.engine.seatings import Ranks, Seatings, block_scores
from tuner.stats import repeats
from tuner.stats.repeats import BlockResult, Pattern
from tuner.store.games import PlayedBlock, played_blocks
from tuner.store.log import Log, LoggedContest

Outcome = tuple[tuple[Ranks, ...], tuple[Tags, ...], int]
"""The ranks and the tags of a block's games, and how many blocks had them."""
Key = TypeVar("Key", int, tuple[int, int], tuple[int, ...])

NO_PATTERN = Pattern()
TESTED_BLOCKS = 2000
"""How many blocks are searched for a pattern. If they show none, no later block is looked at."""
CHANCE_SHARE = 0.05
"""The share of games that may repeat without a warning. Random openings meet now and then."""
ADVICE = {
    "one game": (
        "Every block gave the very same result, and so does a bot against itself. "
        "Pass {seed} to the game, or give it some randomness."
    ),
    "book": (
        "The seed picks one of a few openings or maps, and the players have no luck, so more games "
        "add nothing. Add openings or maps, or give the players some randomness."
    ),
    "clock": (
        "Equal games follow each other, as when a referee seeds itself from the clock. "
        "Make it use {seed}."
    ),
}
"""For each cause of repeats, how it shows and what to do."""


class DistinctGames(Generic[Key]):
    """Adds up the games of a run's pairs of players, and counts each repeated game once."""

    def __init__(self) -> None:
        self._pairs: dict[Key, PairGames] = {}

    def pair(self, key: Key, seatings: Seatings) -> "PairGames":
        """Return the games of the pair with this key, to which more can be added."""
        if key not in self._pairs:
            self._pairs[key] = PairGames(seatings)
        return self._pairs[key]

    def tallies(self) -> dict[Key, Tally]:
        """Return each pair's tally without repeats."""
        book = self._book()
        return {key: pair.tally(book) for key, pair in self._pairs.items()}

    def distinct_seeds(self) -> dict[Key, set[int]]:
        """Return the seeds that count, for each pair that has repeats."""
        book = self._book()
        return {key: found for key, pair in self._pairs.items() if (found := pair.seeds(book))}

    def played(self) -> dict[Key, Tally]:
        """Return each pair's tally with its repeats."""
        return {key: pair.played for key, pair in self._pairs.items()}

    def used_up(self) -> set[Key]:
        """Return the pairs that would only repeat their games."""
        return {key for key, pair in self._pairs.items() if pair.is_used_up()}

    def _book(self) -> Pattern:
        """Return the first book that any pair shows, for those with too few blocks to show it."""
        patterns = (self._pairs[key].pattern for key in sorted(self._pairs))
        return next((found for found in patterns if found and not found.streaks), NO_PATTERN)


class PairGames:
    """Takes the blocks of the same players in their order, and knows which repeat earlier ones.

    What it says depends on those blocks alone, so neither on workers nor on interruptions.
    """

    def __init__(self, seatings: Seatings) -> None:
        self.played = Tally(len(seatings))
        """All that was added, repeats included."""
        self.is_one_game = False
        """Whether control games have shown that the seed changes nothing."""
        self._seatings = seatings
        self._blocks: list[PlayedBlock] = []
        self._known_results: list[BlockResult] = []
        self._fingerprinted = 0
        """How many of the blocks have a game with a fingerprint."""
        self._tested = (0, NO_PATTERN)

    @classmethod
    def of(cls, log: Log, *contests: LoggedContest) -> "PairGames":
        """Read one or more logged contests of the same players."""
        games = cls(contests[0].seatings)
        for contest in contests:
            games.read(log, contest)
        return games

    def read(self, log: Log, contest: LoggedContest) -> None:
        """Add a logged contest."""
        self.is_one_game |= contest.is_one_game
        self.played += log.tally(contest)
        if contest.blamed is None:
            self.inspect(played_blocks(log.run.database, contest.id))

    def inspect(self, blocks: Iterable[PlayedBlock]) -> None:
        """Take the next blocks, which `played` counts already. Only the needed are read."""
        blocks = iter(blocks)
        while self._needs_blocks() and (block := next(blocks, None)):
            self._blocks.append(block)
            self._fingerprinted += any(_fingerprints(block.tags))

    @property
    def pattern(self) -> Pattern:
        """The signs of repeats in the first blocks. None are sought if most have fingerprints."""
        size = min(len(self._blocks), TESTED_BLOCKS)
        if size < repeats.MIN_BLOCKS or self._has_mostly_fingerprints():
            return NO_PATTERN
        if size != self._tested[0]:
            self._tested = size, repeats.find_pattern(self._seeds()[:size], self._results()[:size])
        return self._tested[1]

    def tally(self, book: Pattern = NO_PATTERN) -> Tally:
        """Return the tally without repeats, in which dropped blocks shrink in step.

        `book` is what other players' games show, for where these are too few.
        """
        played, places = self.played, self._places(self.pattern or self._if_it_fits(book))
        if not places:
            return played
        cause = "one game" if self.is_one_game else "clock" if self.pattern.streaks else "book"
        dropped = math.ceil(played.dropped * len(places) / played.blocks.total())
        return replace(
            played,
            blocks=Counter(block_scores(self._seatings, self._blocks[p].ranks) for p in places),
            dropped=dropped,
            repeated_drops=played.dropped - dropped,
            repeated=played.blocks.total() - len(places),
            repeat_cause=cause,
        )

    def seeds(self, book: Pattern) -> set[int]:
        """Return the seeds of the blocks that `tally` counts. Empty if all do."""
        places = self._places(self.pattern or self._if_it_fits(book))
        return {self._blocks[place].seed for place in places}

    def outcomes(self) -> list[Outcome]:
        """Return the blocks that count, in the form of `Log.outcomes`. Empty if all do."""
        blocks = (self._blocks[place] for place in self._places(self.pattern))
        return [(block.ranks, block.tags, 1) for block in blocks]

    def is_used_up(self) -> bool:
        """Whether more blocks would be in vain, as the later half of them brought no new game."""
        places = self._places(self.pattern)
        is_clock = self.pattern.streaks and not self.is_one_game
        return bool(places) and not is_clock and 2 * places[-1] + 1 < len(self._blocks)

    def _needs_blocks(self) -> bool:
        return len(self._blocks) < TESTED_BLOCKS or bool(self._fingerprinted or self.pattern)

    def _has_mostly_fingerprints(self) -> bool:
        return 2 * self._fingerprinted > len(self._blocks)

    def _seeds(self) -> list[int]:
        return [block.seed for block in self._blocks]

    def _results(self) -> list[BlockResult]:
        """Return how each block ended. Most of a ladder's pairs are too small to be asked."""
        for block in self._blocks[len(self._known_results) :]:
            self._known_results.append(tuple(map(add, block.ranks, block.scores)))
        return self._known_results

    def _if_it_fits(self, book: Pattern) -> Pattern:
        if len(self._blocks) >= TESTED_BLOCKS or self._has_mostly_fingerprints():
            return NO_PATTERN
        if book.period and not repeats.is_decided_by(book.period, self._seeds(), self._results()):
            return NO_PATTERN
        return book

    def _places(self, pattern: Pattern) -> list[int]:
        """Return the places of the blocks that count. The list is empty if all do."""
        if self.is_one_game:
            places = [0]
        elif pattern:
            places = repeats.distinct_places(pattern, self._seeds(), self._results())
        elif self._fingerprinted:
            places = _places_by_fingerprint(self._blocks)
        else:
            return []
        return places if len(places) < len(self._blocks) else []


def distinct_tallies(log: Log, contests: Iterable[tuple[Key, LoggedContest]]) -> dict[Key, Tally]:
    """Return a run's tallies without repeats. Contests with the same key have the same players."""
    games = DistinctGames[Key]()
    for key, contest in contests:
        games.pair(key, contest.seatings).read(log, contest)
    return games.tallies()


def distinct_tally(log: Log, *contests: LoggedContest) -> Tally:
    """Return the tally of one or more contests of the same players, without repeats."""
    return PairGames.of(log, *contests).tally()


def distinct_outcomes(log: Log, *contests: LoggedContest) -> Iterable[Outcome]:
    """Return the `Log.outcomes` of one or more contests of the same players, without repeats."""
    every = (outcome for contest in contests for outcome in log.outcomes(contest))
    return PairGames.of(log, *contests).outcomes() or every


def shares_games(log: Log, contest: LoggedContest, others: Iterable[LoggedContest]) -> bool:
    """Whether a fingerprint of one of the contest's games occurs in any of the others."""
    ours = _tag_values(log, contest, FINGERPRINT) - {None}
    return bool(ours) and any(ours & _tag_values(log, other, FINGERPRINT) for other in others)


def tally_of_other_openings(
    log: Log, contests: Sequence[LoggedContest], others: Iterable[LoggedContest]
) -> Tally | None:
    """Return the contests' tally without repeats, and without the openings that the others played.

    It is None unless all games name their opening, and different openings give different games.
    """
    seen = {opening for other in others for opening in _tag_values(log, other, OPENING_ID)}
    if None in seen or any(c.is_one_game or c.blamed is not None for c in contests):
        return None
    blocks, openings = [], set()
    for contest in contests:
        for block in played_blocks(log.run.database, contest.id):
            if (opening := dict(block.tags[0]).get(OPENING_ID)) not in seen:
                blocks.append(block)
                openings.add(opening)
    seatings = contests[0].seatings
    scores = Counter(block_scores(seatings, block.ranks) for block in blocks)
    games = PairGames(seatings)
    games.played = replace(reduce(add, log.tallies(contests)), blocks=scores)
    games.inspect(blocks)
    tally = games.tally()
    return None if None in openings or tally.blocks.total() < len(openings) else tally


def repeat_warnings(tallies: Iterable[Tally]) -> list[str]:
    """Return a sentence on what these tallies are left with and what to do, if many repeat."""
    tallies = list(tallies)
    if not (cause := next((tally.repeat_cause for tally in tallies if tally.repeated), None)):
        return []
    played, left = sum(tally.played for tally in tallies), sum(tally.games for tally in tallies)
    if played - left < CHANCE_SHARE * played:
        return []
    return [
        f"Games repeat each other, and each counts once: that leaves {counted(left, 'game')} "
        f"of {played:,}. {ADVICE[cause]}"
    ]


def _tag_values(log: Log, contest: LoggedContest, tag: str) -> set[str | None]:
    """Return the values of a tag in a contest's games, with None if a game lacks it."""
    return {dict(tags).get(tag) for _, block, _ in log.outcomes(contest) for tags in block}


@lru_cache(maxsize=4096)
def _fingerprints(games: tuple[Tags, ...]) -> tuple[str | None, ...]:
    return tuple([dict(tags).get(FINGERPRINT) for tags in games])


def _places_by_fingerprint(blocks: Sequence[PlayedBlock]) -> list[int]:
    """Keep the first block with the same fingerprints and ranks.

    Blocks without any are taken to repeat as often as the others, so the same share of them stays.
    """
    firsts: dict[object, int] = {}
    unknown = []
    for place, block in enumerate(blocks):
        if any(fingerprints := _fingerprints(block.tags)):
            firsts.setdefault((fingerprints, block.ranks), place)
        else:
            unknown.append(place)
    share = len(firsts) / (len(blocks) - len(unknown))
    return sorted([*firsts.values(), *unknown[: math.ceil(share * len(unknown))]])
