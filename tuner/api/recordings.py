"""Record a game: its turns for `tuner watch`, or its files for `replay` and `--keep-lost`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.game import Game, Recorder, ReplayReader, ReplayWriter
from tuner.core.matchups import MAX_SEED, GameResult, Matchup, RefereeFailure, failed_last
from tuner.core.recording import Recording
from tuner.external.bots.programs import play_with_reports
from tuner.games import REGISTRY
from tuner.report.replay import replay_page
from tuner.store.database import Database, Db
from tuner.study.config.setup import Setup, load_setup
from tuner.study.runs.stored_players import resolve_players

DEFAULT_SEED = 1
PAGE = "replay.html"


def record_game(source: str, players: Sequence[str], seed: int | None, db: Db) -> Recording:
    """Play and record the game that the engine scores for this seed, in this order of seats."""
    seed = DEFAULT_SEED if seed is None else seed
    if not 1 <= seed <= MAX_SEED:
        raise InputError(f"A game's seed is a whole number from 1 to {MAX_SEED}, not {seed}.")
    is_builtin = source in REGISTRY
    setup = load_setup(
        {"game": {"name": source, "players": len(players)}} if is_builtin else source
    )
    game = setup.game
    if not isinstance(game, Recorder):
        raise InputError(
            f"{source} cannot be watched: only a built-in game records its turns. "
            "Use your game's own viewer."
        )
    resolved = resolve_players(replace(setup, source=source), players, Database(db))
    seated = tuple(islice(cycle(resolved), _seats(setup, len(resolved))))
    try:
        game.prepare(resolved)
        return _with_failed_last(game.record(Matchup(seed, seated)))
    except BaseException:
        game.abort()
        raise


def read_replay(source: str, file: str) -> Recording:
    """Read a replay file of the game's official engine."""
    game = load_setup(source).game
    two_players = f"give one player for each seat, as in `tuner watch {source} PLAYER PLAYER`"
    if not isinstance(game, ReplayReader):
        mend = f"To play a game, {two_players}." if isinstance(game, Recorder) else ""
        raise InputError(f"{source} reads no replay files. {mend or 'Use its own viewer.'}")
    path = os.path.expanduser(file)
    if not os.path.isfile(path):
        raise InputError(f"There is no replay file {file!r}. To play a game, {two_players}.")
    return _with_failed_last(game.read_replay(Path(path)))


def write_game(game: Game, matchup: Matchup, folder: Path) -> GameResult | RefereeFailure:
    """Play a match, and leave in the folder all that its game can show of it."""
    return play_with_reports(lambda _: [_write_game(game, matchup, folder)], [matchup])[0]


def _write_game(game: Game, matchup: Matchup, folder: Path) -> GameResult | RefereeFailure:
    if isinstance(game, ReplayWriter):
        outcome = game.write_replay(matchup, folder)
    elif isinstance(game, Recorder):
        recording = game.record(matchup)
        (folder / PAGE).write_bytes(replay_page(_with_failed_last(recording)).encode())
        outcome = recording.result
    else:
        (outcome,) = game.play([matchup])
    if isinstance(outcome, GameResult) and outcome.record:
        (folder / game.record_name).write_bytes(outcome.record.encode(errors="replace"))
    return outcome


def _seats(setup: Setup, players: int) -> int:
    """Return the smallest of the study's numbers of seats that fits all the players."""
    most = max(setup.game.seats)
    if players > most:
        raise InputError(f"{setup.source} has {most} seats, too few for {players} players.")
    return min(seats for seats in setup.game.seats if seats >= players)


def _with_failed_last(recording: Recording) -> Recording:
    """Rank failed bots last, as the engine does."""
    result = recording.result
    ranks = failed_last(result.ranks, {failure.seat for failure in result.failures})
    return replace(recording, result=result._replace(ranks=ranks))
