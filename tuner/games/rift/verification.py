"""`tuner verify rift`: replay games that the official referee judged, and compare every turn."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from tuner.core.errors import InputError
from tuner.core.game import Verification
from tuner.games.rift import protocol
from tuner.games.rift.boards import Board
from tuner.games.rift.platinum import place_platinum
from tuner.games.rift.rules import disqualify, start_game
from tuner.games.rift.state import MAX_DEPOSIT, MAX_PLAYERS, NEUTRAL, ZONES, Ending, Rules, new_game
from tuner.games.rift.turns import play_turn, scores_of

Deposit = Annotated[int, Field(ge=0, le=MAX_DEPOSIT)]


class RecordedTurn(BaseModel):
    """One turn of the file: each player's answer, and the position after it."""

    answers: list[tuple[str, str] | Literal["timeout"] | None]
    stock: list[int]
    score: list[int]
    owners: str | None = Field(None, min_length=ZONES, max_length=ZONES)
    pods: list[Annotated[list[int], Field(min_length=1)]] | None = None


class RecordedGame(BaseModel):
    """One game of the file. docs/games/rift.md describes the format."""

    players: int = Field(ge=2, le=MAX_PLAYERS)
    board: Literal["finale", "classic"]
    seed: int = Field(ge=-(2**63), lt=2**63)
    platinum: list[Deposit] = Field(min_length=ZONES, max_length=ZONES)
    turns: list[RecordedTurn] = Field(min_length=1)
    final_scores: list[int]
    end: Literal["frozen", "ranking_settled", "turn_limit", "all_out"]


class RecordedGames(BaseModel):
    games: list[RecordedGame] = Field(min_length=1)


def verify(path: Path) -> Verification:
    """Compare each game in the file. Its turns from the first difference on count as unmatched."""
    games = _read(path)
    matched = endings = 0
    differences = []
    for number, recorded in enumerate(games, 1):
        turns, difference = _replay(recorded)
        matched += turns
        if difference:
            differences.append(f"game {number} (seed {recorded.seed}), {difference}")
        else:
            endings += 1
    steps = sum(len(recorded.turns) for recorded in games)
    return Verification(steps, matched, len(games), endings, next(iter(differences), None))


def _read(path: Path) -> list[RecordedGame]:
    try:
        return RecordedGames.model_validate_json(path.read_bytes()).games
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in problem["loc"])
        raise InputError(
            f"{path} is not a whole file of Platinum Rift games. "
            f"{where.lstrip('.') + ': ' if where else ''}{problem['msg']}. "
            "docs/games/rift.md describes the format."
        ) from None


def _replay(recorded: RecordedGame) -> tuple[int, str | None]:
    """Replay a game. Return how many turns match, and the first difference."""
    game = new_game(Rules(board=Board[recorded.board.upper()]))
    place_platinum(game, np.uint64(recorded.seed % 2**64))
    start_game(game, recorded.players)
    for zone, theirs in enumerate(recorded.platinum):
        if difference := _differ(f"the platinum of zone {zone}", game["platinum"][zone], theirs):
            return 0, f"before turn 1: {difference}"
    for number, turn in enumerate(recorded.turns, 1):
        last = number == len(recorded.turns)
        if difference := next(filter(None, _check_turn(game, turn, last)), None):
            return number - 1, f"turn {number}: {difference}"
    ending = Ending(game["ending"]).name.lower()
    difference = _differ("the ending", ending, recorded.end) or _differ(
        "the final score", scores_of(game), recorded.final_scores
    )
    return len(recorded.turns), difference and f"after turn {len(recorded.turns)}: {difference}"


def _check_turn(game: Any, turn: RecordedTurn, last: bool) -> Iterator[str | None]:
    """Play one turn. The caller stops at the first difference."""
    players = int(game["players"])
    if game["ending"] != Ending.NOT_YET:
        yield f"the game is over here ({Ending(game['ending']).name.lower()}), but the file goes on"
    yield _differ("the number of answers", players, len(turn.answers))
    ours = [seat for seat in range(players) if not game["out"][seat]]
    theirs = [seat for seat in range(players) if turn.answers[seat] is not None]
    yield _differ("the list of players still in", ours, theirs)
    play_turn(game, lambda seat: _answer(game, seat, turn.answers[seat]))
    if not last and (turn.owners is None or turn.pods is None):
        yield "the file gives no owners or no pods, which only a last turn may lack"
    for zone, mark in enumerate(turn.owners or ""):
        owner = game["owner"][zone]
        yield _differ(f"the owner of zone {zone}", "." if owner == NEUTRAL else str(owner), mark)
    if turn.pods is not None:
        stacks = game["pods"][:players].T.tolist()
        here = {zone: counts for zone, counts in enumerate(stacks) if any(counts)}
        there = {zone: counts for zone, *counts in turn.pods}
        for zone in sorted(here.keys() | there.keys()):
            empty = [0] * players
            yield _differ(f"the PODs on zone {zone}", here.get(zone, empty), there.get(zone, empty))
    yield _differ("the stock", game["stock"][:players].tolist(), turn.stock)
    yield _differ("the score", scores_of(game), turn.score)


def _answer(game: Any, seat: int, answer: tuple[str, str] | str | None) -> None:
    if not isinstance(answer, tuple):
        disqualify(game, seat, True)
        return
    try:
        protocol.apply_answer(game, seat, *answer)
    except protocol.MalformedAnswer:
        disqualify(game, seat, False)


def _differ(what: str, ours: object, theirs: object) -> str | None:
    return None if ours == theirs else f"{what}: {ours} in the simulator, {theirs} in the file"
