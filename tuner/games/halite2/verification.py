"""Checks the simulator, step by step, against replays of the official engine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tuner.core.errors import InputError
from tuner.core.game import Verification
from tuner.games.halite2 import replays
from tuner.games.halite2.positions import circles_of, planets_of, ships_of
from tuner.games.halite2.replays import Frame, Playback, Replay, planet_rows, ship_rows
from tuner.games.halite2.rounding import close, explained_by_rounding
from tuner.games.halite2.rules import last_frame_alive, merits, step


class Difference(NamedTuple):
    text: str
    by_rounding: bool = False


def verify(path: Path) -> Verification:
    """One replay, or all the .hlt files of a folder."""
    paths = sorted(path.glob("*.hlt")) if path.is_dir() else [path]
    if not paths:
        raise InputError(f"{path} holds no .hlt file. Name a replay, or a folder of replays.")
    steps = matched = endings = 0
    differences: list[Difference] = []
    for file in paths:
        replay = replays.read(file)
        by_step, overall = compare(replay)
        steps += len(replay["moves"])
        matched += len(replay["moves"]) - len(by_step)
        endings += overall is None
        for number, found in by_step.items():
            differences.append(found._replace(text=f"{file.name}, step {number}: {found.text}"))
        if overall:
            differences.append(Difference(f"{file.name}: {overall}"))
    if not differences:
        return Verification(steps, matched, len(paths), endings, None)
    first = min(differences, key=lambda difference: difference.by_rounding)  # A real one, if any.
    return Verification(steps, matched, len(paths), endings, first.text, first.by_rounding)


def compare(replay: Replay) -> tuple[dict[int, Difference], str | None]:
    """What differs in each step that does, and what differs in the map or the ending."""
    playback = Playback(replay)
    state, frames = playback.table.state, replay["frames"]
    overall = _map_difference(state, replay)
    playback.table.seat([None] * replay["num_players"])
    by_step = {}
    for number in range(len(replay["moves"])):
        if state["over"]:
            overall = overall or f"the game ends after turn {number}, but the replay goes on"
        playback.load(number)
        playback.give_orders(number)
        step(state, playback.table.seats)
        if difference := _frame_difference(state, frames[number + 1]):
            by_rounding = explained_by_rounding(state, frames[number], frames[number + 1])
            by_step[number] = Difference(difference, by_rounding)
    return by_step, overall or _ending_difference(state, replay)


def _map_difference(state: Any, replay: Replay) -> str | None:
    ours = [number for circle in circles_of(state) for number in circle]
    theirs = [number for p in replay["planets"] for number in (p["x"], p["y"], p["r"])]
    if len(ours) != len(theirs) or not all(map(close, ours, theirs)):
        return f"seed {replay['seed']} gives other planets than the replay has"
    difference = _frame_difference(state, replay["frames"][0])
    return difference and f"at the start, {difference}"


def _frame_difference(state: Any, frame: Frame) -> str | None:
    return _row_difference("ship", ships_of(state), ship_rows(frame)) or _row_difference(
        "planet", planets_of(state), planet_rows(frame)
    )


def _row_difference(kind: str, ours: Sequence[Any], theirs: Sequence[Any]) -> str | None:
    our_ids, their_ids = {row.id for row in ours}, {row.id for row in theirs}
    for number in sorted(our_ids ^ their_ids)[:1]:
        return f"{kind} {number} exists only {'here' if number in our_ids else 'in the replay'}"
    for our, their in zip(ours, theirs, strict=False):
        for field, here, there in zip(our._fields, our, their, strict=True):
            if not close(here, there):
                return f"{kind} {our.id} has {field} {here}, and {there} in the replay"
    return None


def _ending_difference(state: Any, replay: Replay) -> str | None:
    if not state["over"]:
        return "the replay ends, but the game goes on"
    for player, merit in enumerate(merits(state)):
        # Players of equal merit are ranked by lot, and ours is not the official engine's lot.
        best = 1 + sum(other > merit for other in merits(state))
        worst = sum(other >= merit for other in merits(state))
        ours = {
            "total_ship_count": state["players"][player]["spawned"],
            "damage_dealt": state["players"][player]["damage_dealt"],
            "last_frame_alive": last_frame_alive(state, player),
            "rank": min(max(best, replay["stats"][player]["rank"]), worst),
        }
        theirs: dict[str, object] = dict(replay["stats"][player])
        for name, here in ours.items():
            if here != theirs[name]:
                return f"player {player} has {name} {here}, and {theirs[name]} in the replay"
    return None
