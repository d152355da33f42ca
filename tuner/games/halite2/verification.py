"""`tuner verify`: checks the simulator, step by step, against replays of the official engine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tuner.core.errors import InputError
from tuner.core.game import Verification
from tuner.games.halite2.hlt import Frame, Playback, Replay, planet_rows, read_replay, ship_rows
from tuner.games.halite2.positions import circles_of, planets_of, ships_of
from tuner.games.halite2.rounding import explained_by_rounding, is_close
from tuner.games.halite2.rules import last_frame_alive, ranking_keys, step


class Difference(NamedTuple):
    """A mismatch with a replay, in words, and whether rounding explains it."""

    text: str
    by_rounding: bool = False


def verify(path: Path) -> Verification:
    """Check one replay, or all the .hlt files of a folder, and count what matches."""
    paths = sorted(path.glob("*.hlt")) if path.is_dir() else [path]
    if not paths:
        raise InputError(f"{path} holds no .hlt file. Name a replay, or a folder of replays.")
    steps = matched = endings = 0
    differences: list[Difference] = []
    for file in paths:
        replay = read_replay(file)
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
    """Return what differs in each step that does, and what differs in the map or the ending."""
    playback = Playback(replay)
    state, frames = playback.simulator.state, replay["frames"]
    overall = _map_difference(state, replay)
    by_step = {}
    for number in range(len(replay["moves"])):
        if state["over"]:
            overall = overall or f"the game ends after turn {number}, but the replay goes on"
        playback.load(number)
        playback.give_orders(number)
        step(state, playback.simulator.seats)
        if difference := _frame_difference(state, frames[number + 1]):
            by_rounding = explained_by_rounding(state, frames[number], frames[number + 1])
            by_step[number] = Difference(difference, by_rounding)
    return by_step, overall or _ending_difference(state, replay)


def _map_difference(state: Any, replay: Replay) -> str | None:
    ours = [number for circle in circles_of(state) for number in circle]
    theirs = [number for p in replay["planets"] for number in (p["x"], p["y"], p["r"])]
    if len(ours) != len(theirs) or not all(map(is_close, ours, theirs)):
        return f"seed {replay['seed']} gives other planets than the replay has"
    difference = _frame_difference(state, replay["frames"][0])
    return difference and f"at the start, {difference}"


def _frame_difference(state: Any, frame: Frame) -> str | None:
    ships = _row_difference("ship", ships_of(state), ship_rows(frame))
    return ships or _row_difference("planet", planets_of(state), planet_rows(frame))


def _row_difference(kind: str, ours: Sequence[Any], theirs: Sequence[Any]) -> str | None:
    """Describe the first difference between two lists of ships or planets, if there is one."""
    our_ids, their_ids = {row.id for row in ours}, {row.id for row in theirs}
    for number in sorted(our_ids ^ their_ids)[:1]:
        return f"{kind} {number} exists only {'here' if number in our_ids else 'in the replay'}"
    for our, their in zip(ours, theirs, strict=False):
        for field, here, there in zip(our._fields, our, their, strict=True):
            if not is_close(here, there):
                return f"{kind} {our.id} has {field} {here}, and {there} in the replay"
    return None


def _ending_difference(state: Any, replay: Replay) -> str | None:
    """Describe the first difference from the replay's final standings, if there is one."""
    if not state["over"]:
        return "the replay ends, but the game goes on"
    for player, key in enumerate(ranking_keys(state)):
        # Players of equal merit are ranked by lot, and ours is not the official engine's lot.
        best = 1 + sum(other > key for other in ranking_keys(state))
        worst = sum(other >= key for other in ranking_keys(state))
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
