"""One turn of Psyho's bot. His time guards are left out, so that it is deterministic."""

from typing import Any

from tuner.games.compiled.kernels import inlined, kernel
from tuner.games.halite2.plugin import strategy
from tuner.games.halite2.state import Action, View
from tuner.games.halite2.strategies.psyho.bait import plan_baits
from tuner.games.halite2.strategies.psyho.features import (
    forecast_spawns,
    foresee_first_volley,
    muster,
    rate_enemies,
    rate_planets,
)
from tuner.games.halite2.strategies.psyho.mind import US, mind_of
from tuner.games.halite2.strategies.psyho.moves import plan_moves
from tuner.games.halite2.strategies.psyho.orders import assign_orders
from tuner.games.halite2.strategies.psyho.params import PARAMS, PsyhoParams
from tuner.games.halite2.strategies.psyho.retreat import plan_retreats
from tuner.games.halite2.strategies.psyho.rush import defend_against_rush


@strategy(PsyhoParams, author="Psyho")
def psyho(view: View, values: Any) -> None:
    """The runner-up: greedy orders, a search over all moves, and no fight without an advantage."""
    state, me = view
    mind = mind_of(me)
    mind["params"] = values.view(PARAMS)[0]
    survey(state, me, mind)
    assign_orders(state, mind)
    plan_moves(state, me, mind)
    if mind["params"]["retreat"]:
        plan_retreats(state, mind)
    if mind["params"]["bait"]:
        plan_baits(state, mind)
    _send_orders(me, mind)


@inlined
def survey(state: Any, me: Any, mind: Any) -> None:
    mind["player"], mind["turn"] = me["player"], state["turn"] + 1
    mind["duel"] = state["player_count"] == 2
    muster(state, mind)
    if mind["turn"] == 1:
        mind["starts_left"] = mind["sides"][US]["all"]["x"][0] < state["width"] / 2
    defend_against_rush(state, me, mind)
    forecast_spawns(state, mind)
    foresee_first_volley(state, mind)
    rate_planets(state, mind)
    rate_enemies(state, mind)


@kernel
def _send_orders(me: Any, mind: Any) -> None:
    for number in mind["queue"][: mind["queue_length"]]:
        unit, order = mind["units"][number], me["orders"][number]
        if unit["docks"]:
            order["action"], order["planet"] = Action.DOCK, unit["target"]
        elif unit["speed"]:
            order["action"], order["speed"], order["angle"] = (
                Action.THRUST,
                unit["speed"],
                unit["angle"],
            )
