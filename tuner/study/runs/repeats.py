"""Count a repeated game once: the blocks that estimates may use, and what to tell the user."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tuner.core.matches import FINGERPRINT, Tags
from tuner.core.tally import Tally
from tuner.core.wording import counted
from tuner.engine.seatings import Ranks, Seatings, block_scores
from tuner.stats import repeats
from tuner.stats.repeats import Ending, Pattern
from tuner.store.games import PlayedBlock, played_blocks
from tuner.store.log import Log, LoggedContest

Outcome = tuple[tuple[Ranks, ...], tuple[Tags, ...], int]
"""The ranks and the tags of a block's games, and how many blocks had them."""

TESTED_BLOCKS = 2000
"""How many blocks are searched for a pattern. If they show none, no later block is looked at."""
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


class Repeats:
    """Takes the blocks of the same players in their order, and knows which repeat earlier ones.

    What it says depends on those blocks alone, so neither on workers nor on interruptions.
    """

    def __init__(self, seatings: Seatings) -> None:
        self.is_one_game = False
        """Whether control games have shown that the seed changes nothing."""
        self.shared = Pattern()
        """What other players' blocks show of the same game, for where these are too few."""
        self._seatings = seatings
        self._blocks: list[PlayedBlock] = []
        self._endings: list[Ending] = []
        self._tested = (0, Pattern())

    @classmethod
    def from_log(cls, log: Log, entries: Sequence[LoggedContest]) -> "Repeats":
        found = cls(entries[0].seatings)
        for entry in entries:
            found.read(log, entry)
        return found

    @property
    def is_watching(self) -> bool:
        """Whether it needs further blocks."""
        return len(self._blocks) < TESTED_BLOCKS or self._has_fingerprints or bool(self.pattern)

    @property
    def all_alike(self) -> bool:
        """Whether there are several blocks, all with the same ranks and scores."""
        return len(self._endings) > len(set(self._endings)) == 1

    @property
    def pattern(self) -> Pattern:
        size = 0 if self._has_fingerprints else min(len(self._blocks), TESTED_BLOCKS)
        if size != self._tested[0]:
            self._tested = size, repeats.find_pattern(self._seeds[:size], self._endings[:size])
        return self._tested[1]

    def add(self, block: PlayedBlock) -> None:
        """Take the next block. Call it only while `is_watching`."""
        self._blocks.append(block)
        games = zip(block.ranks, block.scores, strict=True)
        self._endings.append(tuple([(*ranks, *scores) for ranks, scores in games]))

    def read(self, log: Log, entry: LoggedContest) -> None:
        """Take a logged contest's blocks."""
        self.is_one_game |= entry.copies
        blocks = played_blocks(log.run.database, entry.id) if entry.blamed is None else iter(())
        while self.is_watching and (block := next(blocks, None)):
            self.add(block)

    def is_used_up(self) -> bool:
        """Whether more blocks would be in vain, as the later half of them brought no new game."""
        places = self._places(self.pattern)
        is_clock = self.pattern.streaks and not self.is_one_game
        return bool(places) and not is_clock and 2 * places[-1] + 1 < len(self._blocks)

    def distinct(self, tally: Tally) -> Tally:
        """Return the tally of these blocks without the repeats. Dropped blocks shrink in step."""
        if not (kept := self._kept()):
            return tally
        cause = "one game" if self.is_one_game else "clock" if self.pattern.streaks else "book"
        return replace(
            tally,
            blocks=Counter(block_scores(self._seatings, block.ranks) for block in kept),
            dropped=math.ceil(tally.dropped * len(kept) / tally.blocks.total()),
            repeated=tally.blocks.total() - len(kept),
            repeat_cause=cause,
        )

    def outcomes(self) -> list[Outcome]:
        """The blocks that count, in the form of `Log.outcomes`. Empty if there are no repeats."""
        return [(block.ranks, block.tags, 1) for block in self._kept()]

    @property
    def _seeds(self) -> list[int]:
        return [block.seed for block in self._blocks]

    @property
    def _has_fingerprints(self) -> bool:
        return bool(self._blocks) and FINGERPRINT in dict(self._blocks[0].tags[0])

    def _kept(self) -> list[PlayedBlock]:
        """Return the blocks that count, or none if all do."""
        period = self.shared.period
        is_shared = len(self._blocks) < TESTED_BLOCKS and (
            not period or repeats.is_decided_by(period, self._seeds, self._endings)
        )
        places = self._places(self.pattern or (self.shared if is_shared else Pattern()))
        return [self._blocks[place] for place in places]

    def _places(self, pattern: Pattern) -> list[int]:
        """Return the places of the blocks that count, or none if all do."""
        if self.is_one_game:
            places = [0]
        elif self._has_fingerprints:
            places = repeats.first_places(list(map(_fingerprints, self._blocks)))
        elif pattern:
            places = repeats.distinct_places(pattern, self._seeds, self._endings)
        else:
            return []
        return places if len(places) < len(self._blocks) else []


def share_pattern(pairs: Iterable[Repeats]) -> None:
    """Let the pairs of one run use the first book that any of them shows."""
    pairs = list(pairs)
    books = (own.pattern for own in pairs if own.pattern and not own.pattern.streaks)
    shared = next(books, Pattern())
    for own in pairs:
        own.shared = shared


def distinct_tally(log: Log, entry: LoggedContest) -> Tally:
    """Return a logged contest's tally without its repeats."""
    return Repeats.from_log(log, [entry]).distinct(log.tally(entry))


def distinct_outcomes(log: Log, entry: LoggedContest) -> Iterable[Outcome]:
    """Return `Log.outcomes` without the contest's repeats."""
    return Repeats.from_log(log, [entry]).outcomes() or log.outcomes(entry)


def shares_games(log: Log, entry: LoggedContest, others: Iterable[LoggedContest]) -> bool:
    """Whether a fingerprint of one of the contest's games occurs in any of the others."""

    def fingerprints(own: LoggedContest) -> set[str | None]:
        games = (tags for _, block, _ in log.outcomes(own) for tags in block)
        return {dict(tags).get(FINGERPRINT) for tags in games} - {None}

    ours = fingerprints(entry)
    return bool(ours) and any(ours & fingerprints(other) for other in others)


def repeat_warnings(tallies: Iterable[Tally]) -> list[str]:
    """Return a sentence on what these tallies are left with and what to do, if any had repeats."""
    tallies = list(tallies)
    if not (cause := next((own.repeat_cause for own in tallies if own.repeated), None)):
        return []
    played, left = sum(own.played for own in tallies), sum(own.games for own in tallies)
    return [
        f"Games repeat each other, and each counts once: that leaves {counted(left, 'game')} "
        f"of {played:,}. {ADVICE[cause]}"
    ]


def _fingerprints(block: PlayedBlock) -> tuple[object, ...]:
    """What identifies a block's games. A game without a fingerprint is known by its seed."""
    marks = (dict(tags).get(FINGERPRINT, block.seed) for tags in block.tags)
    return (*marks, block.ranks)
