"""One player's results by opponent, by seat and by tag."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tuner.core.matchups import IDENTIFIERS, Tags
from tuner.engine.seatings import Ranks, Seating, Seatings, game_score, seat_score
from tuner.stats.elo import estimate
from tuner.stats.sample import Sample
from tuner.study.runs.repeats import Outcome
from tuner.study.runs.tag_values import has_too_many_values, in_ranges, natural_order

Group = tuple[str, str]
"""What games are grouped by, and the value that they share: ("seat", "1")."""
BlockScores = Counter[tuple[float, ...]]
"""How many blocks had each list of scores in the games of one group."""


@dataclass(frozen=True)
class Split:
    """One player's result in the games that share an opponent, a seat or a tag's group."""

    by: str
    """`opponent`, `seat`, or `tag:` and a tag's name."""
    value: str
    games: int
    score: float
    elo: float
    elo_low: float | None
    elo_high: float | None
    set_in_play: bool = False
    """Whether the tag differed between games of one seed and the same players. It may then tell
    how a game ended, and its groups' Elo would be the result's effect, not its cause."""

    @property
    def label(self) -> str:
        """What the games are grouped by, for a table or a plot."""
        name = self.by.removeprefix("tag:")
        return f"{name} (may follow the result)" if self.set_in_play else name


def splits_of(
    names: Sequence[str], seatings: Seatings, outcomes: Iterable[Outcome]
) -> tuple[Split, ...]:
    """Return player 0's splits in these blocks."""
    groups: dict[str, dict[str, BlockScores]] = defaultdict(lambda: defaultdict(Counter))
    outcomes = list(outcomes)
    set_in_play = {by for _, tags, _ in outcomes for by in _varying_tags(seatings, tags)}
    for ranks, tags, count in in_ranges(outcomes):
        scores: dict[Group, list[float]] = defaultdict(list)
        for game in zip(seatings, ranks, tags, strict=True):
            for group, score in _scores(names, *game):
                scores[group].append(score)
        for (by, value), in_group in scores.items():
            groups[by][value][tuple(sorted(in_group))] += count
    return tuple(
        _split(by, value, values[value], by in set_in_play)
        for by, values in sorted(groups.items())
        if not by.startswith("tag:")
        or not has_too_many_values({value: blocks.total() for value, blocks in values.items()})
        for value in sorted(values, key=natural_order)
    )


def _split(by: str, value: str, blocks: BlockScores, set_in_play: bool) -> Split:
    """Estimate one group, with blocks as its samples."""
    found = estimate(Sample.from_clusters(blocks))
    games = sum(len(scores) * count for scores, count in blocks.items())
    figures = (found.score, found.elo, found.elo_low, found.elo_high)
    return Split(by, value, games, *figures, set_in_play)


def _varying_tags(seatings: Seatings, tags: Sequence[Tags]) -> set[str]:
    """Return the tags that differ between games of a block that have the same players."""
    if len(set(tags)) == 1:
        return set()
    firsts: dict[Seating, set[tuple[str, str]]] = {}
    return {
        f"tag:{name}"
        for seating, game in zip(seatings, tags, strict=True)
        for name, _ in firsts.setdefault(tuple(sorted(seating)), set(game)) ^ set(game)
    }


def _scores(
    names: Sequence[str], seating: Seating, ranks: Ranks, tags: Tags
) -> list[tuple[Group, float]]:
    """Return player 0's score in one game, for each group that the game belongs to."""
    if 0 not in seating:
        return []
    score = game_score(seating, ranks, 0)
    others = [rank for rank, sitter in zip(ranks, seating, strict=True) if sitter]
    rivals = " + ".join(names[sitter] for sitter in sorted(set(seating) - {0}))
    return [
        (("opponent", rivals), score),
        *(
            (("seat", str(seat + 1)), seat_score(ranks[seat], others))
            for seat, sitter in enumerate(seating)
            if sitter == 0
        ),
        *(((f"tag:{name}", value), score) for name, value in tags if name not in IDENTIFIERS),
    ]
