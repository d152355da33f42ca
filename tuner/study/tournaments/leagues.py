"""A league: every player against every other, and the ratings that follow."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.store.database import Database
from tuner.store.runs import Run, all_runs
from tuner.study.config.setup import Setup
from tuner.study.tournaments.matches import MAX_PLAYERS
from tuner.study.tournaments.schedule import (
    Schedule,
    pair_warnings,
    read_pair_results,
    shared_fields,
)
from tuner.study.tournaments.standings import (
    perfect_score_warnings,
    rate_tallies,
    tallies_by_player,
)

DEFAULT_GAMES = 200


@dataclass(frozen=True)
class Standing:
    """One player's row in a league table. The ratings of all players average 0."""

    name: str
    games: int
    elo: float
    elo_low: float | None
    elo_high: float | None
    failures: int


@dataclass(frozen=True)
class League:
    """The result of a stored league, finished or not."""

    name: str
    source: str
    game: str
    seed: int
    games: int
    finished: bool
    players: tuple[Standing, ...]
    """Strongest first."""
    cross_table: dict[str, dict[str, float]] = field(repr=False)
    """Each player's score against each other player that it has met, in the same order."""
    command: str
    versions: dict[str, str] = field(repr=False)
    warnings: tuple[str, ...]
    _database: Database = field(repr=False, compare=False)


def default_players(setup: Setup, opponents: Sequence[Player]) -> list[Player]:
    """The players that the study file names, or else all of the game's own."""
    named = {player.name: player for player in (*setup.registry.declared.values(), *opponents)}
    if len(named) > 1:
        return list(named.values())
    built_in = list(setup.registry.built_in.values())
    is_published = any((p.bot, p.items) == (setup.bot.bot, setup.bot.items) for p in built_in)
    return built_in if is_published else [setup.bot, *built_in]


def without_newer_presets(
    setup: Setup, players: list[Player], name: str | None, database: Database
) -> list[Player]:
    """Return the default players, less the presets that a game gained since its league began.

    So the command that started a league goes on with it after an upgrade.
    """
    game, names = setup.game, [player.name for player in players]
    if not game.strategies or not set(names) >= setup.registry.built_in.keys():
        return players
    pattern = re.escape(str(name)) if name else rf"{re.escape(setup.name)}(-league(-\d+)?)?"
    runs = all_runs(database, "league")
    stored = [r.fingerprint["question"]["players"] for r in runs if re.fullmatch(pattern, r.name)]
    # Presets are only ever added at the end, and a game's first one was in the first release.
    for count in range(len(names), len(names) - len(game.built_in) + len(game.strategies), -1):
        if names[:count] in stored:
            return players[:count]
    return players


def league_schedule(players: Sequence[Player]) -> Schedule:
    """Return the schedule in which each player meets each other one."""
    names = [player.name for player in players]
    if not 2 <= len(names) <= MAX_PLAYERS:
        raise InputError(f"A league takes from 2 to {MAX_PLAYERS} players, not {len(names)}.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{repeated[0]} is in the league twice.")
    pairs = list(combinations(players, 2))
    return Schedule("league", "league", {"players": names}, names, players, pairs, DEFAULT_GAMES)


def read_league(run: Run) -> League:
    names = run.fingerprint["question"]["players"]
    played = read_pair_results(run)
    games: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    scores: dict[tuple[str, ...], float] = {}
    for duel in played:
        for place, name in enumerate(duel.names):
            games[name] += duel.tally.games
            failures[name] += duel.tally.failures[place]
            if duel.tally.games:
                scores[name, duel.names[1 - place]] = duel.tally.score(place)
    tallies = {
        (names.index(duel.names[0]), names.index(duel.names[1])): duel.distinct for duel in played
    }
    ratings = rate_tallies(len(names), tallies)
    standings = [
        Standing(name, games[name], rating.elo, rating.elo_low, rating.elo_high, failures[name])
        for name, rating in zip(names, ratings, strict=True)
    ]
    standings.sort(key=lambda standing: -standing.elo)
    order = [standing.name for standing in standings]
    return League(
        **shared_fields(run),
        games=sum(duel.tally.games for duel in played),
        players=tuple(standings),
        cross_table={a: {b: scores[a, b] for b in order if (a, b) in scores} for a in order},
        warnings=(
            *perfect_score_warnings(names, tallies_by_player(len(names), tallies)),
            *pair_warnings(played),
        ),
    )
