import numpy as np

from experiments.search.simulation import play_stage
from tests.search.problems import problem_of
from tuner.core.params import Param
from tuner.search.samplers import make_search


def test_the_race_picks_a_better_trial_than_luck_does():
    space, raced, luckiest = [Param("x", 0.2, 0, 1)], [], []
    for seed in range(8):
        search = make_search("random", problem_of(space, seed=seed))
        history = play_stage(search, 1000, lambda values: 150 * values["x"], 75, seed)
        sampled = [(tally.score(), p.first["x"]) for p, tally in history if "racer" not in p.memo]
        luckiest.append(max(sampled, key=lambda trial: trial[0])[1])
        raced.append(search.recommend()["x"])
    assert np.mean(raced) > max(0.8, np.mean(luckiest))
