"""Are verdicts, intervals and importance as reliable as they say? Through the real tuning loop.

python -m experiments.statistics.verdicts
"""

import math

from experiments.search.landscape_game import FLAT, landscape, tune
from experiments.search.landscapes import NAMED

STUDIES, GAMES = 1_000, 1_000
RANKINGS, RANKING_GAMES = 40, 20_000
SPARSE = [own.name for own in NAMED].index("sparse10") - len(NAMED)
REAL = {"x0", "x3", "x5", "x8"}


def verdicts(number: int) -> None:
    """Print how many studies end `improved`, and how many intervals cover the true gain."""
    own, improved, covered = landscape(number), 0, 0
    for seed in range(1, STUDIES + 1):
        result = tune(number, games=GAMES, seed=seed)
        assert result.confirmation is not None
        low, high = result.confirmation.elo_low, result.confirmation.elo_high
        truth = own.regret(result.defaults) - own.regret(result.params)
        improved += result.verdict == "improved"
        covered += (
            (-math.inf if low is None else low) <= truth <= (math.inf if high is None else high)
        )
    print(f"{own.name}: of {STUDIES} studies {improved} improved, {covered} covered", flush=True)


def rankings() -> None:
    """Print how well importance tells the real parameters from the inert ones."""
    first = found = false_alarms = 0
    for seed in range(1, RANKINGS + 1):
        effects = tune(SPARSE, games=RANKING_GAMES, seed=seed).importance().params
        detected = {effect.name for effect in effects if effect.detected}
        first += {effect.name for effect in effects[: len(REAL)]} == REAL
        found += len(detected & REAL)
        false_alarms += len(detected - REAL)
    print(
        f"sparse10: the real parameters rank first in {first} of {RANKINGS} studies; "
        f"{found} real and {false_alarms} inert ones detected",
        flush=True,
    )


if __name__ == "__main__":
    rankings()
    verdicts(FLAT)
