"""Does `confirm` keep the error rate, and is a gain that `check` calls detectable shown?

python -m experiments.statistics.repeated_confirmation worst|equal|detectable [STUDIES]

`worst` is a calculation. The other two draw games at random, and give them to the real verdict.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import norm

from tuner.core.tally import Tally
from tuner.stats.bounds import critical_value
from tuner.stats.elo import score_of
from tuner.study.analysis.check.report import check_setup
from tuner.study.config.setup import load_setup
from tuner.study.runs.confirmation import judge, stage_alpha

STAGES = 40
DRAW_RATES = (0.0, 0.5)
ARENA = """
from random import Random

def play(seats, seed):
    first, second = seats
    won = 1 / (1 + 10 ** ((second["elo"] - first["elo"]) / 400)) - first["draws"] / 2
    luck = Random(f"{seed} {seats}").random()
    return [1, 0] if luck < won else [0, 0] if luck < won + first["draws"] else [0, 1]
"""
Floats = NDArray[np.float64]


def worst() -> None:
    """Print the chance of a false `improved` for a user who does all to get one.

    After each verdict that user sees the lead in standard errors, and either searches on, or adds
    whatever number of games is most likely to cross the next level. This works back from the end.
    """
    leads = np.linspace(-1, 7, 321)
    edges = np.concatenate([[-np.inf], (leads[1:] + leads[:-1]) / 2, [np.inf]])

    def chance(later: Floats, alpha: float, kept: float) -> Floats:
        """`kept` is the correlation of the next lead with this one: 0 on fresh games alone."""
        gaps = np.minimum(edges, critical_value(alpha)) - kept * leads[:, None]
        below = norm.cdf(gaps / np.sqrt(1 - kept**2))
        return np.asarray(np.diff(below) @ later + 1 - below[:, -1])

    best = np.zeros_like(leads)
    for stage in range(STAGES, 0, -1):
        pooled = stage_alpha(stage, is_pooled=True)
        added = [chance(best, pooled, kept) for kept in np.sin(np.linspace(0, 1.53, 30))]
        best = np.max([chance(best, stage_alpha(stage), 0), *added], axis=0)
    print(f"At worst, over {STAGES} further stages: {chance(best, stage_alpha(0), 0)[0]:.2%}")


def pairs(random: np.random.Generator, games: int, elo: float, draws: float) -> Tally:
    """Return the tally of so many games between players that are `elo` apart."""
    won = score_of(elo) - draws / 2
    game = [1 - won - draws, draws, won]
    counts = random.multinomial(games // 2, np.convolve(game, game))
    return Tally(2, Counter({(n / 4, 1 - n / 4): int(c) for n, c in enumerate(counts) if c}))


def _to_the_level(lead: float, games: int, stage: int) -> int:
    """Return the games to add that are the likeliest to take this lead past the next level."""
    level = critical_value(stage_alpha(stage, is_pooled=True))
    return int(games * min((level / max(lead, 0.1)) ** 2 - 1, 20)) + 4


def equal(studies: int = 2000) -> None:
    """Print how many studies of equal values are ever `improved`, in up to 10 calls of confirm."""
    habits: dict[str, Callable[[float, int, int], int]] = {
        "300 more each time": lambda lead, games, stage: 300,
        "as many again": lambda lead, games, stage: games,
        "as many as suit the lead": _to_the_level,
    }
    random = np.random.default_rng(1)
    for name, habit in habits.items():
        for draws in DRAW_RATES:
            count = sum(_is_ever_improved(random, habit, draws) for _ in range(studies))
            print(f"{name}, {draws:.0%} drawn: {count / studies:.1%} of {studies:,}", flush=True)


def _is_ever_improved(
    random: np.random.Generator, habit: Callable[[float, int, int], int], draws: float
) -> bool:
    tally = pairs(random, 300, 0, draws)
    for stage in range(11):
        if judge(tally, stage_alpha(stage, is_pooled=stage > 0), False)[0] == "improved":
            return True
        lead = (tally.score() - 0.5) * 2 * np.sqrt(tally.games / (1 - draws))
        tally += pairs(random, min(habit(lead, tally.games, stage + 1), 10**8), 0, draws)
    return False


def detectable(studies: int = 2000) -> None:
    """Print how often a true gain of the size that `check` names is shown."""
    random = np.random.default_rng(1)
    for draws in DRAW_RATES:
        for budget in (400, 2_000, 20_000):
            params = {"elo": {"default": 200.0, "low": 100.0, "high": 300.0}, "draws": draws}
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "arena.py").write_text(ARENA, encoding="utf-8")
                game, search = {"function": "arena.py:play"}, {"games": budget}
                with chdir(folder):
                    setup = load_setup({"game": game, "params": params, "search": search})
                    report = check_setup(setup, jobs=1)
            assert report.detectable is not None
            tally = partial(pairs, random, report.verdict_games, report.detectable, draws)
            verdicts = [judge(tally(), stage_alpha(0), False)[0] for _ in range(studies)]
            print(
                f"{budget:,} games, {draws:.0%} drawn: {report.detectable:.0f} Elo is shown in "
                f"{verdicts.count('improved') / studies:.1%} of {studies:,}",
                flush=True,
            )


if __name__ == "__main__":
    kinds: dict[str, Callable[..., None]] = {
        "worst": worst,
        "equal": equal,
        "detectable": detectable,
    }
    kinds[sys.argv[1]](*map(int, sys.argv[2:]))
