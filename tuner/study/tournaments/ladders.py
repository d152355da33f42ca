"""Read a stored ladder: its ratings, who is best, and who beats whom."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add

from tuner.core.errors import InputError, unknown
from tuner.core.tally import Tally
from tuner.engine.seatings import game_score
from tuner.stats.elo import score_of
from tuner.stats.pairings import Pair
from tuner.stats.ratings import Rating, fit
from tuner.store.database import Database
from tuner.store.log import Log
from tuner.store.runs import Run
from tuner.study.runs import estimates
from tuner.study.runs.repeats import repeat_warnings
from tuner.study.runs.splits import MAX_TAG_VALUES, natural_order
from tuner.study.tournaments.ladder_players import EntrantList
from tuner.study.tournaments.ladder_rounds import PairTotals, pair_of
from tuner.study.tournaments.schedule import shared_fields
from tuner.study.tournaments.standings import (
    Tallies,
    perfect_score_warnings,
    rate_tallies,
    samples_of,
)

UPSET_SCORE, UPSET_ALPHA, UPSET_BLOCKS = 0.1, 0.01, 20
"""A pair is said to defy the ratings if its score is this far from theirs, beyond this chance of
luck over all pairs, in at least so many blocks."""


@dataclass(frozen=True)
class LadderPlayer:
    """One player's row in a ladder."""

    name: str
    games: int
    elo: float
    elo_low: float | None
    elo_high: float | None
    retired: bool
    """Whether it plays no more: it was retired, deleted or edited."""
    best_chance: float | None
    """Its chance of being the strongest that still plays. None if retired, or without games."""
    failures: int
    kind: str
    note: str
    id: str
    number: int
    """Its place in the order of entry, from 0."""


@dataclass(frozen=True)
class Meeting:
    """One player's games against another, and its mean score in them."""

    games: int
    score: float


Meetings = dict[str, dict[str, Meeting]]
"""Each player's record against each player that it has met, strongest first."""


@dataclass(frozen=True)
class Ladder:
    """The result of a stored ladder, over all of its games."""

    name: str
    source: str
    game: str
    seed: int
    games: int
    finished: bool
    anchor: str | None
    """The player that is rated 0. Without one, the ratings average 0."""
    players: tuple[LadderPlayer, ...]
    """Strongest first. Those without games come last."""
    meetings: Meetings = field(repr=False)
    tag: str | None
    meetings_by_tag: dict[str, Meetings] = field(repr=False)
    """The meetings for each value of `tag`, if a split was asked for."""
    command: str
    versions: dict[str, str] = field(repr=False)
    warnings: tuple[str, ...]
    _database: Database = field(repr=False, compare=False)


def read_ladder(run: Run, tag: str | None = None) -> Ladder:
    """Rate a ladder's players. With a `tag`, also split their meetings by its values."""
    log, entrant_list, totals = Log(run), EntrantList.of(run), PairTotals()
    totals.add(log, log.entries())
    names, distinct = entrant_list.names, totals.distinct
    own = [_tally_of(place, totals.tallies) for place in range(len(names))]
    # An anchor without games would leave every rating unbounded.
    anchor = (
        entrant_list.anchor
        if entrant_list.anchor is not None and own[entrant_list.anchor].games
        else None
    )
    ratings = rate_tallies(len(names), distinct, anchor, is_sparse=True)
    rivals = [place for place in entrant_list.playing if own[place].games]
    fitted = fit(len(names), samples_of(distinct), is_sparse=True)
    chances = dict(zip(rivals, fitted.chances_of_best(rivals), strict=True))
    players = [
        LadderPlayer(
            names[place],
            own[place].games,
            **vars(ratings[place]),
            retired=not entrant.plays,
            best_chance=chances.get(place),
            failures=own[place].failures[0],
            kind=entrant.kind,
            note=entrant.note,
            id=entrant.id,
            number=place,
        )
        for place, entrant in enumerate(entrant_list.entrants)
    ]
    players.sort(key=lambda player: (not player.games, -player.elo))
    scores = {pair: Meeting(t.games, t.score()) for pair, t in totals.tallies.items() if t.games}
    by_tag = {} if tag is None else _scores_by_tag(log, tag)
    return Ladder(
        **shared_fields(run),
        games=sum(tally.games for tally in totals.tallies.values()),
        anchor=None if anchor is None else names[anchor],
        players=tuple(players),
        meetings=_meetings(players, scores),
        tag=tag,
        meetings_by_tag={value: _meetings(players, found) for value, found in by_tag.items()},
        warnings=(
            *_entrant_warnings(entrant_list, own),
            *perfect_score_warnings(names, totals.tallies),
            *_upset_warnings(names, distinct, ratings),
            *repeat_warnings(distinct.values()),
            *_failure_warnings(names, own, totals),
        ),
    )


def _tally_of(place: int, tallies: Tallies) -> Tally:
    """Return all of one player's blocks and failures, with it as player 0."""
    total = Tally(1)
    for pair, tally in tallies.items():
        if place in pair:
            side, total.games_per_block = pair.index(place), tally.games_per_block
            total.blocks.update({(score,): n for score, n in tally.histogram(side).items()})
            total.failures += Counter({0: tally.failures[side]})
    return total


def _meetings(players: Sequence[LadderPlayer], scores: Mapping[Pair, Meeting]) -> Meetings:
    both = {**scores, **{(b, a): replace(m, score=1 - m.score) for (a, b), m in scores.items()}}
    return {
        a.name: {b.name: both[a.number, b.number] for b in players if (a.number, b.number) in both}
        for a in players
    }


def _scores_by_tag(log: Log, tag: str) -> dict[str, dict[Pair, Meeting]]:
    games: dict[str, Counter[Pair]] = defaultdict(Counter)
    points: dict[tuple[str, Pair], float] = defaultdict(float)
    known: set[str] = set()
    for entry in log.entries():
        for block_ranks, block_tags, count in log.outcomes(entry):
            for seating, ranks, tags in zip(entry.seatings, block_ranks, block_tags, strict=True):
                known.update(dict(tags))
                if (value := dict(tags).get(tag)) is not None:
                    games[value][pair_of(entry)] += count
                    points[value, pair_of(entry)] += count * game_score(seating, ranks, 0)
    if not known:
        raise InputError(f"No game of {log.run.name!r} has a tag, so there is none to split by.")
    if tag not in known:
        raise unknown("tag", tag, sorted(known), f"in {log.run.name!r}")
    if len(games) > MAX_TAG_VALUES:
        raise InputError(f"{tag} has {len(games):,} values: a split takes {MAX_TAG_VALUES}.")
    return {
        value: {pair: Meeting(n, points[value, pair] / n) for pair, n in games[value].items()}
        for value in sorted(games, key=natural_order)
    }


def _entrant_warnings(entrant_list: EntrantList, own: Sequence[Tally]) -> Iterator[str]:
    names = entrant_list.names
    unplayed = [names[place] for place in entrant_list.playing if not own[place].games]
    if unplayed and any(tally.games for tally in own):
        yield f"Not rated, for want of games: {', '.join(unplayed)}."
    first_with_id: dict[str, int] = {}
    for place in entrant_list.playing:
        first = first_with_id.setdefault(entrant_list.entrants[place].id, place)
        if first != place:
            yield (
                f"{names[place]} has the same code and values as {names[first]}, so any gap "
                "between them is luck. --retire one to save games."
            )


def _upset_warnings(names: Sequence[str], tallies: Tallies, ratings: Sequence[Rating]) -> list[str]:
    """Name the pair that most defies the ratings, if any does: one number cannot rate a cycle."""
    upsets = []
    for (a, b), tally in tallies.items():
        gap = ratings[a].elo - ratings[b].elo
        miss = abs(tally.score() - score_of(gap))
        if miss >= UPSET_SCORE and tally.blocks.total() >= UPSET_BLOCKS:
            found = estimates.strength(tally, UPSET_ALPHA / len(tallies))
            is_above = found.elo_low is not None and found.elo_low > gap
            if is_above or (found.elo_high is not None and found.elo_high < gap):
                line = (
                    f"{names[a]} scores {tally.score():.0%} against {names[b]}, where their "
                    f"ratings expect {score_of(gap):.0%}. Strength depends on the opponent here: "
                    "look at who beats whom before you trust the order."
                )
                upsets.append((miss, line))
    return [max(upsets)[1]] if upsets else []


def _failure_warnings(
    names: Sequence[str], own: Sequence[Tally], totals: PairTotals
) -> Iterator[str]:
    for name, tally in zip(names, own, strict=True):
        yield from estimates.failure_warnings([name], tally)
    if totals.tallies:
        whole = reduce(add, totals.tallies.values())
        yield from estimates.failure_warnings([], replace(whole, failures=Counter()))
