"""A confirmation's gain against each opponent, and on the maps of each tag."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tuner.core.matchups import IDENTIFIERS
from tuner.core.tally import Tally
from tuner.engine.seatings import Ranks, Seatings, block_scores
from tuner.store.log import Log, LoggedContest
from tuner.study.runs import estimates
from tuner.study.runs.repeats import Outcome, distinct_outcomes, distinct_tally
from tuner.study.runs.tag_values import MAX_TAG_VALUES, in_ranges, natural_order


@dataclass(frozen=True)
class OpponentGain:
    """The recommended values and the defaults, on the same seeds against one opponent."""

    opponent: str
    games: int
    score: float
    default_score: float
    elo: float
    elo_low: float | None
    elo_high: float | None
    worse: bool
    """Whether the recommended values are clearly worse, allowing for the number of opponents."""


@dataclass(frozen=True)
class TagGain:
    """The gain over the defaults on the maps that have one value of a tag."""

    tag: str
    value: str
    games: int
    score: float
    default_score: float
    elo: float
    elo_low: float | None
    elo_high: float | None
    worse: bool
    """Whether the recommended values are clearly worse, allowing for the number of values."""


class StageGains(NamedTuple):
    """The parts of a stage's gain."""

    against: tuple[OpponentGain, ...]
    by_tag: tuple[TagGain, ...]
    pool: tuple[OpponentGain, ...]


def stage_gains(log: Log, stage: int, has_values: bool) -> StageGains:
    """Measure a stage's gain by opponent, by tag and in its pool check, if it has values."""
    if not has_values:
        return StageGains((), (), ())
    contests, checks = log.confirmations(stage), log.confirmations(stage, "pool")
    rivals = len(contests[0].names[2:]) + len(checks)
    against, by_tag = split_gains(log, contests, rivals)
    pool = (opponent_gain(check.names[2], distinct_tally(log, check), rivals) for check in checks)
    return StageGains(tuple(against), tuple(by_tag), tuple(pool))


def opponent_gain(opponent: str, tally: Tally, opponents: int) -> OpponentGain:
    """Measure the games of both arms against one of so many opponents."""
    return OpponentGain(opponent, tally.played, *_measured(tally, True, opponents))


def split_gains(
    log: Log, contests: Sequence[LoggedContest], opponents: int
) -> tuple[list[OpponentGain], list[TagGain]]:
    """Split a confirmation by opponent and by tag. `opponents` counts the pool check's too."""
    if not (outcomes := list(distinct_outcomes(log, *contests))):
        return [], []
    seatings, rivals = contests[0].seatings, contests[0].names[2:]
    dropped = distinct_tally(log, *contests).dropped
    against = []
    for place, name in enumerate(rivals, 2):
        games = [game for game, seating in enumerate(seatings) if place in seating]
        tally = _tally(seatings, [(ranks, games, count) for ranks, _, count in outcomes], dropped)
        against.append(opponent_gain(name, tally, opponents))
    groups = _games_by_tag(seatings, in_ranges(outcomes))
    by_tag = []
    for (tag, value), parts in groups.items():
        played = sum(len(games) * count for _, games, count in parts)
        measured = _measured(_tally(seatings, parts, dropped), bool(rivals), len(groups))
        by_tag.append(TagGain(tag, value, played, *measured))
    return against, by_tag


_Part = tuple[tuple[Ranks, ...], list[int], int]
"""A block's ranks, the places of some of its games, and how many blocks ended so."""


def _games_by_tag(
    seatings: Seatings, outcomes: Sequence[Outcome]
) -> dict[tuple[str, str], list[_Part]]:
    """Group games by each tag that has a few values, and is a fact of the map.

    A tag that differs within a seed, such as how the game ended, may follow from the result. Its
    groups would show losses that are none.
    """
    parts: dict[str, dict[str, list[_Part]]] = defaultdict(lambda: defaultdict(list))
    of_play = set(IDENTIFIERS)
    tables = Counter(map(len, seatings))
    for ranks, tags, count in outcomes:
        places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for game, groups in enumerate(tags):
            for group in groups:
                places[group].append(game)
        for (tag, value), games in places.items():
            if not Counter(len(seatings[game]) for game in games).items() <= tables.items():
                of_play.add(tag)
            parts[tag][value].append((ranks, games, count))
    return {
        (tag, value): values[value]
        for tag, values in sorted(parts.items())
        if tag not in of_play and 1 < len(values) <= MAX_TAG_VALUES
        for value in sorted(values, key=natural_order)
    }


def _tally(seatings: Seatings, parts: Sequence[_Part], dropped: int) -> Tally:
    """Tally the two sides' scores in these games alone. Any dropped block may belong to them."""
    blocks: Counter[tuple[float, ...]] = Counter()
    for ranks, games, count in parts:
        # All opponents become player 2, as `block_scores` wants no gap in the players' numbers.
        seated = tuple(tuple(min(sitter, 2) for sitter in seatings[game]) for game in games)
        blocks[block_scores(seated, tuple(ranks[game] for game in games))[:2]] += count
    return Tally(min(len(games) for _, games, _ in parts), blocks, dropped=dropped)


def _measured(
    tally: Tally, has_arms: bool, comparisons: int
) -> tuple[float, float, float, float | None, float | None, bool]:
    """Return both sides' scores, the gain and its interval, and whether it is clearly a loss."""
    measure = estimates.gain_between_arms if has_arms else estimates.strength
    gain, ceiling = measure(tally), measure(tally, estimates.ALPHA / comparisons).elo_high
    worse = ceiling is not None and ceiling < 0
    return tally.score(0), tally.score(1), gain.elo, gain.elo_low, gain.elo_high, worse
