"""Set up one game of a stored run again: its game, its seed and its players."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.core.game import Game
from tuner.core.matches import Match
from tuner.core.params import Values
from tuner.core.players import Player
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run
from tuner.study.analysis.gain_shares import stored_changes
from tuner.study.analysis.share_games import sides_of
from tuner.study.config.setup import Setup
from tuner.study.runs import fingerprint
from tuner.study.runs.frozen import stored_setup
from tuner.study.runs.game_list import GameFilter, GameReader, StoredGame
from tuner.study.runs.stored_players import resolve_players
from tuner.study.tournaments.ladder_play import ladder_players
from tuner.study.tournaments.ladder_records import renamer
from tuner.study.tournaments.sweeps import sweep_schedule
from tuner.study.tuning.history import pairing_of


class PastGame(NamedTuple):
    """A stored game, and what it takes to play it again."""

    stored: StoredGame
    game: Game
    match: Match
    warnings: list[str]
    """What has changed since, and could not be frozen."""


def past_game(run: Run, number: int) -> PastGame:
    """Return the run's game of this id, with the run's frozen code."""
    stored, entry, seating = GameReader(run, GameFilter(), renamer(run)).find(number)
    if entry.purpose not in _PLAYERS:
        raise InputError(f"Games for {entry.purpose} cannot be replayed.")
    setup = stored_setup(run)
    players = _PLAYERS[entry.purpose](run, setup, entry)
    match = Match(stored.seed, tuple(players[sitter] for sitter in seating))
    return PastGame(stored, setup.game, match, _changes(run, setup, players))


def _named(run: Run, setup: Setup, entry: LoggedContest) -> Sequence[Player]:
    return resolve_players(setup, entry.names, run.database)


def _swept(run: Run, setup: Setup, entry: LoggedContest) -> Sequence[Player]:
    pairs = sweep_schedule(setup, run.fingerprint["question"]["values"]).pairs
    return pairs[int(entry.subject)]


def _searched(run: Run, setup: Setup, entry: LoggedContest) -> Sequence[Player]:
    pairing = pairing_of(entry)
    probes = [own for own in (pairing.first, pairing.second) if own is not None]
    return _in_study(run, setup, entry, probes)


def _confirmed(run: Run, setup: Setup, entry: LoggedContest) -> Sequence[Player]:
    """The players of a confirmation, or of the pool check that follows it."""
    values = Log(run).confirmation(entry.stage).subject["params"]
    return _in_study(run, setup, entry, [values])


def _mixed(run: Run, setup: Setup, entry: LoggedContest) -> Sequence[Player]:
    """The players of a contest for the shares of the gain, which may put inherited values back."""
    values = run.fingerprint["from"] | run.notes("conclusion")[entry.stage]["params"]
    sides = sides_of(entry, stored_changes(run, entry.stage) or (), values)
    return _in_study(run, setup, entry, [setup.bot.values | dict(side) for side in sides])


def _in_study(
    run: Run, setup: Setup, entry: LoggedContest, candidates: Sequence[Values]
) -> Sequence[Player]:
    """Return the tuned bot with each of these values, then the contest's other players."""
    players = [
        setup.bot.with_values(run.fingerprint["from"] | dict(values), name)
        for values, name in zip(candidates, entry.names, strict=False)
    ]
    for name in entry.names[len(players) :]:
        if name == "default":
            players.append(setup.bot.with_values({}, name))
        else:
            players += resolve_players(setup, [name], run.database, setup.registry.folder)
    return players


def _changes(run: Run, setup: Setup, players: Sequence[Player]) -> list[str]:
    """Warn where the game, or a player that was stored without its code, has changed."""
    then = run.fingerprint
    now = {"game": fingerprint.of_game(setup.game)}
    if "bot" in then:
        now["bot"] = fingerprint.of_player(setup.bot)
    if "players" in then:
        same = {own.name: fingerprint.of_player(own) for own in players}
        now["players"] = {name: same.get(name, own) for name, own in then["players"].items()}
    found = fingerprint.changes({key: then[key] for key in now}, now)
    return [f"The set-up has changed since the run: {'; '.join(found)}."] if found else []


_PLAYERS: dict[str, Callable[[Run, Setup, LoggedContest], Sequence[Player]]] = {
    "match": _named,
    "league": _named,
    "ladder": ladder_players,
    "sweep": _swept,
    "search": _searched,
    "confirm": _confirmed,
    "pool": _confirmed,
    "shares": _mixed,
}
"""For each purpose of a contest, the function that makes its players again."""
