"""Simulate ladders of known strengths through the real planner and ratings.

Each ladder grows as in a contest: versions arrive one by one, each followed by `--games` games.
A version is 25 +- 40 Elo stronger than the last. A tenth of the games are drawn, and on a third
of the seeds the map decides both games of a block alike.
"""

import argparse
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from tuner.stats.elo import score_of
from tuner.stats.pairings import Pair, choose_pairs, round_blocks
from tuner.stats.ratings import Array, Rating, fit
from tuner.stats.sample import Sample

BLOCK = 2
DRAWS, SHARED_LUCK = 0.1, 1 / 3
TARGET = 30.0


class Simulation:
    """Games between players of known strength."""

    def __init__(self, truth: Array, rng: np.random.Generator) -> None:
        self.truth, self.rng = truth, rng
        self.histograms: dict[Pair, Counter[float]] = defaultdict(Counter)
        self.results: dict[Pair, Sample] = {}

    def play(self, pair: Pair, blocks: int) -> None:
        score = score_of(self.truth[pair[0]] - self.truth[pair[1]])
        draw = DRAWS * 4 * score * (1 - score)
        luck = self.rng.random((blocks, BLOCK))
        luck = np.where(self.rng.random((blocks, 1)) < SHARED_LUCK, luck[:, :1], luck)
        points = (luck < score - draw / 2) / 2 + (luck < score + draw / 2) / 2
        self.histograms[pair].update(points.mean(axis=1).tolist())
        self.results[pair] = Sample.from_histogram(self.histograms[pair], BLOCK)

    def rounds(self, players: int, games: int) -> Iterator[int]:
        """Play what `tuner ladder --games` would, yielding the games so far after each round."""
        budget, planned = games // BLOCK, 0
        while blocks := round_blocks(budget, planned, BLOCK):
            chosen = choose_pairs(players, self.results, range(players), blocks, BLOCK)
            for pair, count in chosen.items():
                self.play(pair, count)
            planned += blocks
            yield planned * BLOCK


def reach(rating: Rating) -> float:
    """Half the width of a rating's interval."""
    low, high = rating.elo_low, rating.elo_high
    return math.inf if low is None or high is None else (high - low) / 2


def holds(rating: Rating, truth: float) -> bool:
    low, high = rating.elo_low, rating.elo_high
    return (low is None or low <= truth) and (high is None or truth <= high)


def newcomer_games(ladder: Simulation, players: int) -> int:
    """The games after which the last player is within the target, checked between rounds."""
    for games in ladder.rounds(players, 2000):
        if reach(fit(players, ladder.results, True).ratings()[-1]) <= TARGET:
            return games
    return games + newcomer_games(ladder, players)


def round_robin_games(truth: Array, rng: np.random.Generator) -> int:
    """The games after which a new round robin has the last player within the target."""
    league, pairs = Simulation(truth, rng), list(combinations(range(len(truth)), 2))
    games = 0
    while not games or reach(fit(len(truth), league.results).ratings()[-1]) > TARGET:
        for pair in pairs:
            league.play(pair, 1)
        games += BLOCK * len(pairs)
    return games


def one_ladder(seed: int, versions: int, games: int) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    truth = np.cumsum(rng.normal(25, 40, versions + 1))
    ladder = Simulation(truth, rng)
    for players in range(2, versions + 1):
        list(ladder.rounds(players, games))
    fitted, known = fit(versions, ladder.results, True), truth[:versions]
    chances = fitted.chances_of_best(range(versions))
    return {
        "from the mean": np.mean([*map(holds, fitted.ratings(), known - known.mean())]),
        "from the anchor": np.mean([*map(holds, fitted.ratings(0), known - known[0])][1:]),
        "claimed": max(chances),
        "right": np.argmax(chances) == known.argmax(),
        "newcomer": newcomer_games(ladder, versions + 1),
        "round robin": round_robin_games(truth, rng),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ladders", type=int, default=200)
    parser.add_argument("--versions", type=int, default=20)
    parser.add_argument("--games", type=int, default=500, help="after each new version")
    options = parser.parse_args()
    rows = [one_ladder(seed, options.versions, options.games) for seed in range(options.ladders)]
    found = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    for key in ("from the mean", "from the anchor"):
        error = found[key].std() / math.sqrt(len(rows))
        print(f"Intervals {key} that hold the truth: {found[key].mean():.1%} +- {error:.1%}")
    claimed, right = found["claimed"].mean(), found["right"].mean()
    print(f"The favourite's stated chance of being best: {claimed:.1%}. It was best: {right:.1%}")
    shares = found["newcomer"] / found["round robin"]
    print(
        f"Games until a newcomer is within {TARGET:.0f} Elo: {found['newcomer'].mean():,.0f}, "
        f"against {found['round robin'].mean():,.0f} in a new round robin. "
        f"The share is {shares.mean():.3f} on average, and {shares.max():.3f} at worst."
    )


if __name__ == "__main__":
    main()
