"""Results that pin the game's version. To record them again:

python -m tests.games.halite2.golden > tests/games/halite2/golden.json
"""

import json

from tuner.core.matchups import Matchup
from tuner.games.halite2.batch import Simulator
from tuner.games.halite2.game import Halite2


def golden_results():
    psyho, settler, rusher = (strategy.player() for strategy in Halite2.strategies)
    seatings = [
        (psyho, psyho),
        (psyho, rusher),
        (settler, settler),
        (psyho,) * 4,
        (psyho, settler, rusher, psyho),
    ]
    simulator, games = Simulator(), []
    for match in (Matchup(seed, seating) for seating in seatings for seed in (2, 3)):
        simulator.new_game(match.seed, len(match.players))
        simulator.seat_players(match.players)
        simulator.play()
        damage = simulator.state["players"]["damage_dealt"][: len(match.players)].tolist()
        games.append(f"{simulator.state['turn']} {simulator.result()[:2]} {damage}")
    return {"version": Halite2.version, "games": games}


if __name__ == "__main__":
    print(json.dumps(golden_results(), indent=1))
