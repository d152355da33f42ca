"""One turn of Psyho's bot. His time guards are left out, so that it is deterministic."""

from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.plugin import strategy
from tuner.games.halite2.state import Action, View
from tuner.games.halite2.strategies.psyho import features
from tuner.games.halite2.strategies.psyho.bait import plan_baits
from tuner.games.halite2.strategies.psyho.moves import plan_moves
from tuner.games.halite2.strategies.psyho.orders import assign_orders
from tuner.games.halite2.strategies.psyho.params import PARAMS, PsyhoParams
from tuner.games.halite2.strategies.psyho.retreat import plan_retreats
from tuner.games.halite2.strategies.psyho.rush import defend_against_rush
from tuner.games.halite2.strategies.psyho.workspace import US, workspace_of


@strategy(PsyhoParams, author="Psyho")
def psyho(view: View, values: Any) -> None:
    """The runner-up: greedy orders, a search over all moves, and no fight without an advantage."""
    state, seat = view
    workspace = workspace_of(seat)
    workspace["params"] = values.view(PARAMS)[0]
    compute_features(state, seat, workspace)
    assign_orders(state, workspace)
    plan_moves(state, seat, workspace)
    if workspace["params"]["retreat"]:
        plan_retreats(state, workspace)
    if workspace["params"]["bait"]:
        plan_baits(state, workspace)
    _send_orders(seat, workspace)


@inlined
def compute_features(state: Any, seat: Any, workspace: Any) -> None:
    """Run the first phase: fill the workspace with what the later phases need to know."""
    workspace["player"], workspace["turn"] = seat["player"], state["turn"] + 1
    workspace["duel"] = state["player_count"] == 2
    features.group_ships(state, workspace)
    if workspace["turn"] == 1:
        workspace["starts_left"] = workspace["sides"][US]["all"]["x"][0] < state["width"] / 2
    defend_against_rush(state, seat, workspace)
    features.forecast_spawns(state, workspace)
    features.predict_first_volley(state, workspace)
    features.rate_planets(state, workspace)
    features.rate_enemies(state, workspace)


@kernel
def _send_orders(seat: Any, workspace: Any) -> None:
    """Copy our ships' final plans into the seat's orders."""
    for number in workspace["queue"][: workspace["queue_length"]]:
        unit, order = workspace["units"][number], seat["orders"][number]
        if unit["docks"]:
            order["action"], order["planet"] = Action.DOCK, unit["target"]
        elif unit["speed"]:
            order["action"] = Action.THRUST
            order["speed"], order["angle"] = unit["speed"], unit["angle"]
