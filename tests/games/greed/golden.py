"""Results that pin the game's version. `python -m tests.games.greed.golden` prints them afresh."""

import json

from tuner.core.matchups import Matchup
from tuner.games.greed.game import Greed
from tuner.games.greed.strategies.gravity import gravity


def golden_results():
    fractional = {
        "falloff": 2.37,
        "friend_falloff": 1.8,
        "wall_falloff": 2.6,
        "enemy_attraction": 0.2,
    }
    players = [
        gravity.player(fractional, "fractional"),
        *(bot.player() for bot in Greed.strategies),
    ]
    results = {"version": Greed.version}
    for player in players:
        games = Greed().play([Matchup(seed, (player, gravity.player())) for seed in range(1, 51)])
        # Games are chaotic: one differing bit changes the gold collected.
        results[player.name] = " ".join(
            str(sum(getattr(game, field)[seat] for game in games))
            for field in ("ranks", "scores")
            for seat in (0, 1)
        )
    return results


if __name__ == "__main__":
    print(json.dumps(golden_results(), indent=2))
