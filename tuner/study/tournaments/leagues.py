"""A league: every player against every other, and the ratings that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.stats.ratings import Rating, fit, strongest_first
from tuner.store.database import Database
from tuner.store.log import Log
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs.context import RunContext
from tuner.study.runs.frozen import as_started
from tuner.study.runs.lifecycle import choose_name, choose_seed
from tuner.study.runs.player_stats import Stats, contest_stats
from tuner.study.runs.stored_players import named_opponents, resolve_players
from tuner.study.tournaments.pairs import Pair, PairsRequest, play_pairs, read_pairs
from tuner.study.tournaments.requests import MAX_PLAYERS
from tuner.study.tournaments.standings import (
    Tallies,
    perfect_score_warnings,
    ratings_allowing_for_drops,
    samples_of,
    tallies_by_player,
)
from tuner.study.tournaments.tournament import Tournament, common_fields


class LeagueRequest(PairsRequest):
    """The players of a league, by name."""

    kind = "league"
    default_games = 200

    players: list[str]

    def question(self) -> dict[str, Any]:
        return {"players": self.players}

    def pairs(self, players: Sequence[Player]) -> list[Pair]:
        return list(combinations(players, 2))


@dataclass(frozen=True)
class Standing:
    """One player's row in a league table. The ratings of all players average 0."""

    name: str
    games: int
    elo: float
    elo_low: float | None
    elo_high: float | None
    failures: int
    stats: Stats = field(default_factory=dict, hash=False)
    """The figures that its bot reports of itself."""


@dataclass(frozen=True)
class League(Tournament):
    """The result of a stored league, finished or not."""

    players: tuple[Standing, ...]
    """Strongest first."""
    cross_table: dict[str, dict[str, float]] = field(repr=False)
    """Each player's score against each other player that it has met, in the same order."""


def play_league(
    setup: Setup,
    texts: Sequence[str],
    name: str | None,
    games: int | None,
    seed: int | None,
    context: RunContext,
) -> str:
    """Start, resume or extend a league of the players with these texts, and return its name."""
    players = _players(setup, texts, context.database)
    names = [player.name for player in players]
    if not 2 <= len(names) <= MAX_PLAYERS:
        raise InputError(f"A league takes from 2 to {MAX_PLAYERS} players, not {len(names)}.")
    if repeated := [text for text in names if names.count(text) > 1]:
        raise InputError(f"{repeated[0]} is in the league twice.")
    request = LeagueRequest(source=setup.source, game=setup.game.name, players=names)
    name, stored = choose_name(
        context.database, request.kind, name, setup.name, request.kind, request.question()
    )
    if stored is not None:
        setup = as_started(setup, stored)
        players = _players(setup, texts, context.database)
    seed = choose_seed(seed, setup, stored)
    play_pairs(name, request.changed(seed=seed), setup, players, games, context)
    return name


def resume_league(run: Run, setup: Setup, context: RunContext) -> None:
    """Play what a stored league lacks."""
    request = LeagueRequest.of(run)
    players = resolve_players(setup, request.players, run.database)
    play_pairs(run.name, request, setup, players, None, context)


def read_league(run: Run) -> League:
    """Return a stored league's result, as it stands."""
    request = LeagueRequest.of(run)
    names, (played, warnings) = request.players, read_pairs(run)
    tallies = dict(zip(combinations(range(len(names)), 2), played, strict=True))
    totals = tallies_by_player(len(names), tallies)
    scores = {
        (names[pair[side]], names[pair[1 - side]]): tally.score(side)
        for pair, tally in tallies.items()
        if tally.games
        for side in (0, 1)
    }
    # A player that has no games in the end was given up, and must not blur the others' mean.
    rated = [at for at in range(len(names)) if totals[at].games or not run.is_finished()]
    ratings = _ratings(rated, tallies)
    unrated = Rating(0.0, None, None)
    log = Log(run)
    stats = contest_stats(log, ((tuple(map(names.index, c.names)), c) for c in log.entries()))
    standings = [
        Standing(
            name,
            total.played,
            **vars(ratings.get(at, unrated)),
            failures=total.failures[0],
            stats=stats.of(at),
        )
        for at, (name, total) in enumerate(zip(names, totals, strict=True))
    ]
    standings.sort(key=lambda row: (names.index(row.name) not in ratings, strongest_first(row.elo)))
    order = [standing.name for standing in standings]
    return League(
        **common_fields(run, request, names),
        games=sum(tally.played for tally in played),
        players=tuple(standings),
        cross_table={a: {b: scores[a, b] for b in order if (a, b) in scores} for a in order},
        warnings=(*perfect_score_warnings(names, totals), *warnings),
    )


def _ratings(players: Sequence[int], tallies: Tallies) -> dict[int, Rating]:
    """Rate these players by their games against each other."""
    if not players:
        return {}
    pairs = zip(combinations(range(len(players)), 2), combinations(players, 2), strict=True)
    among = {places: tallies[pair] for places, pair in pairs}
    ratings = ratings_allowing_for_drops(fit(len(players), samples_of(among)), among)
    return dict(zip(players, ratings, strict=True))


def _players(setup: Setup, texts: Sequence[str], database: Database) -> Sequence[Player]:
    """Return the players given, or else those that the study file names, or else the game's."""
    if texts:
        return resolve_players(setup, texts, database)
    in_file = (*setup.registry.declared.values(), *named_opponents(setup, database))
    named = {player.name: player for player in in_file}
    if len(named) > 1:
        return list(named.values())
    built_in = list(setup.registry.built_in.values())
    is_published = any((p.bot, p.items) == (setup.bot.bot, setup.bot.items) for p in built_in)
    return built_in if is_published else [setup.bot, *built_in]
