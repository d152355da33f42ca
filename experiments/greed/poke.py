"""Is the one early soldier worth its 10 gold? Against the champion, and the best of the pool."""

import matplotlib.pyplot as plt

from experiments.greed.common import Experiment

OPPONENTS = ("gravity", "thief", "bump", "claim", "charges")
PLAYERS = {"with the poke": "gravity", "without it": "gravity:poke=false"}

experiment = Experiment(__doc__, games=10_000)
_, axes = plt.subplots(figsize=(7, 3.6), layout="constrained")
for offset, (label, player) in zip((-0.13, 0.13), PLAYERS.items(), strict=True):
    results = [experiment.match(player, opponent) for opponent in OPPONENTS]
    rows = [row + offset for row in range(len(OPPONENTS))]
    (dots,) = axes.plot([result.elo for result in results], rows, "o", markersize=4, label=label)
    for row, result in zip(rows, results, strict=True):
        if result.elo_low is not None and result.elo_high is not None:
            axes.hlines(row, result.elo_low, result.elo_high, color=dots.get_color())
axes.set_yticks(range(len(OPPONENTS)), OPPONENTS)
axes.set(xlabel="The champion's Elo against it, with its 95% interval", ylabel="Opponent")
axes.invert_yaxis()
axes.grid(axis="x", alpha=0.3)
axes.spines[["top", "right"]].set_visible(False)
axes.legend(frameon=False)
experiment.save(axes, "poke")
