"""CPU time per turn of Halite II, against the official engine running Psyho's own C++ bot.

The official figures are for seeds from 1 up, on one core of an AMD EPYC, with everything built at
-O2. They were not measured in this run, so the ratios hold only on similar hardware.
"""

import time
from typing import Any

import numpy as np

from tuner.games.compiled.kernels import kernel
from tuner.games.halite2.batch import Simulator
from tuner.games.halite2.game import Halite2
from tuner.games.halite2.rules import step
from tuner.games.halite2.state import SEAT, STATE
from tuner.games.halite2.strategies.psyho.strategy import psyho

GAMES = {2: 60, 4: 20}
OFFICIAL_MS = {2: (18.6, 2.28), 4: (36.5, 5.31)}
"""By players: a whole turn, and the engine's part of it."""
RULES_GAMES = 10


def whole_games(players: int) -> tuple[float, int]:
    """CPU seconds and turns of psyho against itself, map generation included."""
    simulator, turns, started = Simulator(), 0, time.process_time()
    for seed in range(1, GAMES[players] + 1):
        simulator.new_game(seed, players)
        simulator.seat_players([psyho.player()] * players)
        simulator.play()
        simulator.result()
        turns += int(simulator.state["turn"])
    return time.process_time() - started, turns


@kernel
def replay_orders(states: Any, seats: Any, orders: Any) -> None:
    state, given = states[0], 0
    while not state["over"]:
        for ship in range(state["ship_count"]):
            seats[state["ships"][ship]["owner"]]["orders"][ship] = orders[given]
            given += 1
        step(state, seats)


def rules_alone(players: int) -> tuple[float, int]:
    """The same for the rules, fed the orders that psyho gave in those games."""
    simulator, seconds, turns = Simulator(), 0.0, 0
    for seed in range(1, RULES_GAMES + 1):
        simulator.new_game(seed, players)
        simulator.seat_players([psyho.player()] * players)
        states, orders = np.array([simulator.state], STATE), []
        while not simulator.state["over"]:
            owners = simulator.state["ships"]["owner"][: simulator.state["ship_count"]].copy()
            simulator.play(1)
            orders.append(simulator.seats["orders"][owners, np.arange(len(owners))])
        seats, script = np.zeros(players, SEAT), np.concatenate(orders)
        replay_orders(states.copy(), seats, script)  # Compiles, the first time.
        started = time.process_time()
        replay_orders(states, seats, script)
        seconds += time.process_time() - started
        turns += int(states[0]["turn"])
        assert (states[0]["players"][:players] == simulator.state["players"][:players]).all()
    return seconds, turns


def main() -> None:
    Halite2().prepare([psyho.player()])
    for players, (whole_ms, engine_ms) in OFFICIAL_MS.items():
        seconds, turns = whole_games(players)
        ms = 1000 * seconds / turns
        print(
            f"{players} players, psyho against itself: {ms:.3f} ms a turn, "
            f"{GAMES[players] / seconds:.1f} games a second, {whole_ms / ms:.0f} times as fast"
        )
        seconds, turns = rules_alone(players)
        ms = 1000 * seconds / turns
        print(
            f"{players} players, the rules: {ms:.4f} ms a turn, {engine_ms / ms:.0f} times as fast"
        )


if __name__ == "__main__":
    main()
