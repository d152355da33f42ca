"""How dear is a chess engine's start, beside one of its games?

python -m experiments.speed.chess_starts ENGINE nodes=5000 depth=7 [--games N] [--restart]

A start's cost is half of what a game at depth 1 takes more on two new engines than on living ones.
All times are CPU time, with tuner's own.
"""

import argparse
from contextlib import closing

from experiments.referees.warm import cpu_seconds
from tuner.core.matchups import GameResult, Matchup
from tuner.study.config.setup import load_setup


def game_seconds(engine: str, limit: str, games: int, *, restart: bool = False) -> float:
    """Return the mean time of a game. An earlier one, which is not counted, starts the engines."""
    key, value = limit.split("=")
    rules = {key: int(value), "resign": True, "draw": True, "restart": restart}
    setup = load_setup({"game": {"chess": rules}, "bot": {"run": engine, "files": []}})
    matchups = [Matchup(seed, (setup.bot, setup.bot)) for seed in range(games + 1)]
    with closing(setup.game) as game:
        game.prepare([setup.bot])
        game.play(matchups[:1])
        before = cpu_seconds()
        for outcome in game.play(matchups[1:]):
            assert isinstance(outcome, GameResult) and not outcome.failures, outcome
        return (cpu_seconds() - before) / games


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("limits", nargs="+")
    parser.add_argument("--games", type=int, default=4)
    parser.add_argument("--restart", action="store_true", help="also for an engine that warms up")
    args = parser.parse_args()
    new = game_seconds(args.engine, "depth=1", args.games, restart=True)
    start = (new - game_seconds(args.engine, "depth=1", args.games)) / 2
    print(f"A start takes {1000 * start:.0f} ms")
    for limit in args.limits:
        game = game_seconds(args.engine, limit, args.games)
        print(f"{limit}: a game takes {1000 * game:.0f} ms, and a start {start / game:.2f} of that")
        if args.restart:
            new = game_seconds(args.engine, limit, args.games, restart=True)
            print(f"  With the engine's warming up, {(new - game) / 2 / game:.2f}")


if __name__ == "__main__":
    main()
