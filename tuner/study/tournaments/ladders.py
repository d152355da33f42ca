"""Read a stored ladder: its ratings, who is best, and who beats whom."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add
from statistics import fmean

from tuner.core.tally import Tally
from tuner.core.wording import name_list
from tuner.stats.elo import score_of
from tuner.stats.pairings import Pair
from tuner.stats.ratings import Rating, fit, strongest_first
from tuner.store.bot_stats import has_stats
from tuner.store.log import Log
from tuner.store.runs import Run
from tuner.study.runs import estimates
from tuner.study.runs.player_stats import Stats, StatTotals
from tuner.study.runs.repeats import repeat_warnings
from tuner.study.runs.saved_versions import versions_beside
from tuner.study.runs.tag_values import Condition
from tuner.study.tournaments.ladder_games import LadderGames
from tuner.study.tournaments.ladder_pool import Duel, Pool, ladder_duels, match_duels
from tuner.study.tournaments.ladder_records import EntrantList, LadderRequest, LadderStage
from tuner.study.tournaments.standings import (
    Tallies,
    perfect_score_warnings,
    ratings_allowing_for_drops,
    samples_of,
    tallies_by_player,
)
from tuner.study.tournaments.tournament import Tournament, common_fields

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
    """Its chance of being the strongest that still plays. None if it is retired, and for all
    players while one of them has no games."""
    failures: int
    kind: str
    note: str
    id: str
    number: int
    """Its place in the order of entry, from 0."""
    stats: Stats = field(default_factory=dict, hash=False)
    """The figures that its bot reports of itself."""


@dataclass(frozen=True)
class Meeting:
    """One player's games against another, and its mean score in them."""

    games: int
    score: float


Meetings = dict[str, dict[str, Meeting]]
"""Each player's record against each player that it has met, strongest first."""


@dataclass(frozen=True)
class Ladder(Tournament):
    """The result of a stored ladder, over all of its games."""

    matches: dict[str, int] = field(repr=False)
    """The further games that count, by the name of the match or league that played them."""
    unplayed: tuple[str, ...] = field(repr=False)
    """The players without games, and the versions that were saved since the ladder last ran."""
    anchor: str | None
    """The player that is rated 0. Without one, the ratings average 0."""
    players: tuple[LadderPlayer, ...]
    """Strongest first. Those without games come last."""
    meetings: Meetings = field(repr=False)
    tag: str | None
    meetings_by_tag: dict[str, Meetings] = field(repr=False)
    """The meetings for each value of `tag`, if a split was asked for."""
    only: tuple[str, ...] = ()
    """The conditions on tags, such as `cells>=60`, that all of these games pass."""

    @property
    def rated_games(self) -> int:
        """The ladder's own games and those of its matches."""
        return self.games + sum(self.matches.values())


def read_ladder(run: Run, tag: str | None = None, only: Sequence[Condition] = ()) -> Ladder:
    """Rate a ladder's players, by the games that pass `only`. A `tag` splits their meetings."""
    request, stage, listed = LadderRequest.of(run), LadderStage.latest(run), EntrantList.of(run)
    log, names, playing = Log(run), listed.names(), listed.playing()
    duels = match_duels(run.database, request, listed.entrants) if stage.is_live else []
    duels += ladder_duels(log.entries())
    pool = Pool(run.database, request.seatings)
    pool.add(duels)
    played, distinct = pool.games.played(), pool.games.tallies()
    scores = {pair: _meeting(tally) for pair, tally in played.items() if tally.blocks}
    games, matches = log.games(), dict(pool.match_games)
    stats, by_tag = StatTotals(), {}
    if only or tag is not None or has_stats(run.database, (duel.contest.id for duel in duels)):
        chosen = LadderGames(run, pool, duels, only)
        stats, by_tag = chosen.stats(), {} if tag is None else chosen.scores_by(tag)
        if only:
            (played, distinct), scores = chosen.tallies(), _meetings_of(chosen.scores())
            by_run = chosen.games_by_run()
            games, matches = by_run[None], {name: n for name, n in by_run.items() if name}
    totals = tallies_by_player(len(names), played)
    counts: Counter[int] = Counter()
    for pair, met in scores.items():
        counts.update(dict.fromkeys(pair, met.games))

    anchor = listed.anchor
    if anchor is not None and not totals[anchor].games:  # It would leave every rating unbounded.
        anchor = None
    fitted = fit(len(names), samples_of(distinct), is_sparse=True)
    ratings = ratings_allowing_for_drops(fitted, distinct, anchor)
    unplayed = [names[place] for place in playing if not totals[place].games]
    if stage.is_live:
        unplayed += versions_beside({entrant.id for entrant in listed.entrants}, run.database)
    chances = {} if unplayed else dict(zip(playing, fitted.chances_of_best(playing), strict=True))
    players = [
        LadderPlayer(
            names[place],
            counts[place],
            **vars(ratings[place]),
            retired=not entrant.plays,
            best_chance=chances.get(place),
            failures=totals[place].failures[0],
            kind=entrant.kind,
            note=entrant.note,
            id=entrant.id,
            number=place,
            stats=stats.of(place),
        )
        for place, entrant in enumerate(listed.entrants)
    ]
    players.sort(key=lambda player: (not player.games, strongest_first(player.elo)))
    return Ladder(
        **common_fields(run, request),
        games=games,
        matches=matches,
        unplayed=tuple(unplayed),
        anchor=None if anchor is None else names[anchor],
        players=tuple(players),
        meetings=_meetings(players, scores),
        tag=tag,
        meetings_by_tag={
            value: _meetings(players, _meetings_of(found)) for value, found in by_tag.items()
        },
        only=tuple(map(str, only)),
        warnings=(
            *_twin_warnings(listed),
            *perfect_score_warnings(names, totals),
            *_upset_warnings(names, distinct, ratings),
            *repeat_warnings(distinct.values()),
            *_failure_warnings(names, totals, played),
            *_blame_warnings(listed, duels),
        ),
    )


def _meeting(tally: Tally) -> Meeting:
    points = sum(scores[0] * count for scores, count in sorted(tally.blocks.items()))
    return Meeting(tally.games, points / tally.blocks.total())


def _meetings_of(scores: Mapping[Pair, Sequence[float]]) -> dict[Pair, Meeting]:
    return {pair: Meeting(len(games), fmean(games)) for pair, games in scores.items()}


def _meetings(players: Sequence[LadderPlayer], scores: Mapping[Pair, Meeting]) -> Meetings:
    """Return the meetings from both sides, by name and in the players' order."""
    rivals = defaultdict[int, dict[int, Meeting]](dict)
    for (first, second), met in scores.items():
        rivals[first][second], rivals[second][first] = met, Meeting(met.games, 1 - met.score)
    rows = ((player, rivals[player.number]) for player in players)
    return {a.name: {b.name: row[b.number] for b in players if b.number in row} for a, row in rows}


def _twin_warnings(listed: EntrantList) -> Iterator[str]:
    names, first_with_id = listed.names(), dict[str, int]()
    for place in listed.playing():
        first = first_with_id.setdefault(listed.entrants[place].id, place)
        if first != place:
            yield (
                f"{names[place]} has the same code and values as {names[first]}, so any gap "
                "between them is luck. --retire one to save games."
            )


def _upset_warnings(names: Sequence[str], tallies: Tallies, ratings: Sequence[Rating]) -> list[str]:
    """Name the pair that most defies the ratings, if any does: one number cannot rate a cycle."""
    misses = [
        (abs(tally.score() - score_of(ratings[a].elo - ratings[b].elo)), a, b)
        for (a, b), tally in tallies.items()
        if tally.blocks.total() >= UPSET_BLOCKS
    ]
    for _, a, b in sorted((miss for miss in misses if miss[0] >= UPSET_SCORE), reverse=True):
        tally, gap = tallies[a, b], ratings[a].elo - ratings[b].elo
        found = estimates.strength(tally, UPSET_ALPHA / len(tallies))
        is_above = found.elo_low is not None and found.elo_low > gap
        if is_above or (found.elo_high is not None and found.elo_high < gap):
            return [
                f"{names[a]} scores {tally.score():.0%} against {names[b]}, where their "
                f"ratings expect {score_of(gap):.0%}. Strength depends on the opponent here: "
                "look at who beats whom before you trust the order."
            ]
    return []


def _failure_warnings(
    names: Sequence[str], totals: Sequence[Tally], played: Tallies
) -> Iterator[str]:
    """Yield a sentence for each player that failed, and those on the referee's failures."""
    for name, tally in zip(names, totals, strict=True):
        yield from estimates.failure_warnings([name], tally)
    if any(tally.referee_failures for tally in played.values()):
        whole = reduce(add, played.values())
        yield from estimates.failure_warnings([], replace(whole, failures=Counter()))


def _blame_warnings(listed: EntrantList, duels: Sequence[Duel]) -> Iterator[str]:
    """Name the players that still play, and with which the referee kept failing."""
    blamed = {
        place
        for duel in duels
        if duel.contest.blamed
        for place, side in zip(duel.pair, duel.sides, strict=True)
        if side in duel.contest.blamed and listed.entrants[place].plays
    }
    if names := [name for place, name in enumerate(listed.names()) if place in blamed]:
        yield (
            f"The referee kept failing with {name_list(names)}, so those games were given up. "
            "Mend that, or --retire such a player."
        )
