"""Results that pin the version: python -m tests.games.halite2.golden > tests/games/halite2/golden.json"""

import json

from tuner.core.matches import Match
from tuner.games.halite2.game import Halite2
from tuner.games.halite2.table import Table


def golden_results():
    psyho, settler, rusher = (strategy.player() for strategy in Halite2.strategies)
    casts = [
        (psyho, psyho),
        (psyho, rusher),
        (settler, settler),
        (psyho,) * 4,
        (psyho, settler, rusher, psyho),
    ]
    table, games = Table(), []
    for match in (Match(seed, cast) for cast in casts for seed in (2, 3)):
        table.open(match.seed, len(match.players))
        table.seat(match.players)
        table.play()
        damage = table.state["players"]["damage_dealt"][: len(match.players)].tolist()
        games.append(f"{table.state['turn']} {table.result()[:2]} {damage}")
    return {"version": Halite2.version, "games": games}


if __name__ == "__main__":
    print(json.dumps(golden_results(), indent=1))
