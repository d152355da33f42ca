"""One turn of Halite II, and the end of the game, as the last official engine (1.5) has them."""

import math
from typing import Annotated, Any, NamedTuple

from tuner.core.params import Tune
from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.compiled.streams import below, seed_stream
from tuner.games.halite2.damage import damage_ship, detach
from tuner.games.halite2.docking import dock_ships
from tuner.games.halite2.events import find_events, run_events
from tuner.games.halite2.geometry import COSINES, SINES
from tuner.games.halite2.maps import generate_map
from tuner.games.halite2.production import produce
from tuner.games.halite2.state import DOCK_TURNS, MAX_TURNS, NOBODY, Action, Fault, Status

BASE_TURNS = 100
STILL_IN = MAX_TURNS + 1
"""The `out_in_turn` of a player who is not out."""


class Rules(NamedTuple):
    """The rules that a study may override."""

    max_turns: Annotated[int, Tune(1, MAX_TURNS, "Cap on the number of turns")] = MAX_TURNS
    start_seconds: Annotated[
        float, Tune(0.01, 3600, "Time that a program has for its first answer")
    ] = 60.0
    turn_seconds: Annotated[float, Tune(0.01, 3600, "Time that a program has for a turn")] = 2.0


@kernel
def open_game(state: Any, seed: int, players: int, width: int, height: int, max_turns: int) -> None:
    """Reset the state to the opening position of the seed's map."""
    state["width"], state["height"], state["player_count"] = width, height, players
    state["turn_limit"] = min(max_turns, BASE_TURNS + int(math.sqrt(width * height)))
    state["turn"] = state["ship_count"] = state["planet_count"] = state["next_id"] = 0
    state["shot_count"] = state["wreck_count"] = 0
    state["over"] = False
    seed_stream(state, seed, 0)
    for index in range(players):
        player = state["players"][index]
        player["ships"] = player["spawned"] = player["damage_dealt"] = 0
        player["out_in_turn"] = STILL_IN
        other = state["players"][below(state, index + 1)]
        player["tie_break"] = other["tie_break"]
        other["tie_break"] = index
    generate_map(state, seed)


@kernel
def step(state: Any, seats: Any) -> None:
    """Play one turn with the seats' orders, and eject the seats that are at fault."""
    state["turn"] += 1
    state["shot_count"] = state["wreck_count"] = 0
    dockers = _apply_orders(state, seats)
    dock_ships(state, seats, dockers)
    run_events(state, find_events(state))
    _move_survivors(state)
    produce(state)
    _update_standings(state)


@kernel
def _apply_orders(state: Any, seats: Any) -> int:
    """Apply thrusts, undock orders and ejections.

    List the ships that ask to dock, and count them.
    """
    dockers = 0
    for index in range(state["ship_count"]):
        ship = state["ships"][index]
        ship["vx"] = ship["vy"] = ship["incoming"] = 0.0
        ship["targets"], ship["contends"], ship["fired"] = 0, NOBODY, False
        seat = seats[ship["owner"]]
        if seat["fault"] != Fault.NONE:
            damage_ship(state, ship, ship["health"], 0.0)
            continue
        _count_down(state, ship)
        order = seat["orders"][index]
        if order["action"] == Action.THRUST and ship["status"] == Status.UNDOCKED:
            ship["vx"] = order["speed"] * COSINES[order["angle"] % 360]
            ship["vy"] = order["speed"] * SINES[order["angle"] % 360]
        elif order["action"] == Action.UNDOCK and ship["status"] == Status.DOCKED:
            ship["status"], ship["countdown"] = Status.UNDOCKING, DOCK_TURNS
        elif order["action"] == Action.DOCK and ship["status"] == Status.UNDOCKED:
            state["dockers"][dockers] = index
            dockers += 1
    return dockers


@inlined
def _count_down(state: Any, ship: Any) -> None:
    """Advance a ship's docking or undocking by one turn."""
    if ship["status"] == Status.DOCKING or ship["status"] == Status.UNDOCKING:
        ship["countdown"] -= 1
        if ship["countdown"] == 0 and ship["status"] == Status.DOCKING:
            ship["status"] = Status.DOCKED
        elif ship["countdown"] == 0:
            detach(state, ship)


@kernel
def _move_survivors(state: Any) -> None:
    """Move the living ships, drop the dead, and recount the ships of each player and planet."""
    for index in range(state["planet_count"]):
        state["planets"][index]["docked"] = 0
    survivors = 0
    for index in range(state["ship_count"]):
        ship = state["ships"][index]
        if ship["health"] == 0:
            state["players"][ship["owner"]]["ships"] -= 1
            continue
        ship["x"] += ship["vx"]
        ship["y"] += ship["vy"]
        if ship["status"] == Status.DOCKED:
            state["planets"][ship["planet"]]["docked"] += 1
        if survivors < index:
            state["ships"][survivors] = ship
        survivors += 1
    state["ship_count"] = survivors


@kernel
def _update_standings(state: Any) -> None:
    """Note which players went out in this turn, and whether the game is over."""
    conqueror = _owner_of_all_planets(state)
    left = 0
    for index in range(state["player_count"]):
        player = state["players"][index]
        stays = player["ships"] > 0 if conqueror == NOBODY else index == conqueror
        if not stays:
            player["out_in_turn"] = min(player["out_in_turn"], state["turn"])
        elif index == conqueror:
            player["out_in_turn"] = STILL_IN
        left += player["out_in_turn"] == STILL_IN
    state["over"] = left <= 1 or state["turn"] >= state["turn_limit"]


@inlined
def _owner_of_all_planets(state: Any) -> int:
    """Return who has a docked ship on every living planet, or NOBODY.

    With none left, the last player.
    """
    owner = NOBODY
    for index in range(state["planet_count"]):
        planet = state["planets"][index]
        if planet["health"] > 0:
            if planet["docked"] == 0 or NOBODY != owner != planet["owner"]:
                return NOBODY
            owner = planet["owner"]
    return state["player_count"] - 1 if owner == NOBODY else owner


def ranking_keys(state: Any) -> list[tuple[int, int, int]]:
    """Return what each seat is ranked by: survival, then ships spawned, then damage dealt."""
    players = state["players"][: state["player_count"]]
    return list(players[["out_in_turn", "spawned", "damage_dealt"]].tolist())


def ranks(state: Any) -> tuple[int, ...]:
    """Return each seat's rank, from 0.

    There are no draws: a lot drawn from the seed breaks ties.
    """
    keys = list(zip(ranking_keys(state), state["players"]["tie_break"].tolist(), strict=False))
    return tuple(sum(other > key for other in keys) for key in keys)


def last_frame_alive(state: Any, player: int) -> int:
    """Return the last turn at whose end the player was still in, as official replays report it."""
    return int(min(state["turn"], state["players"][player]["out_in_turn"] - 1))
