"""What is each of Recar's points worth? The whole strategy plays itself without that point."""

import math

from matplotlib.figure import Figure

import tuner
from experiments.rift.common import Experiment, rift

WITHOUT = {
    "1. Simulated opening": ("opening_candidates=1", (2,)),
    "2. Predicting the enemy": ("predict_enemies=off", (2, 4)),
    "3. Giving up hopeless zones": ("abandon_hopeless=off", (2, 4)),
    "4. Defending by moving": ("defend_by_move_first=off", (2, 4)),
    "5. Buying defenders by income": ("defence_buy_weight=0", (2, 4)),
    "6. Outbidding": ("outbid_pods=1", (2, 4)),
    "7. Playing for second": ("forecast_horizon=0", (4,)),
    "8. Attacking blockers": ("blocker_min_zones=7", (2, 4)),
}
"""How to turn each point off, and the numbers of players with which it is measured."""

experiment = Experiment(__doc__, games=1600)
figure = Figure(figsize=(10, 4), layout="constrained")
for axes, players in zip(figure.subplots(1, 2, sharey=True), (2, 4), strict=True):
    for row, (point, (change, counts)) in enumerate(WITHOUT.items()):
        if players not in counts:
            continue
        result = tuner.match(rift(players), "recar", f"recar:{change}", **experiment.options)
        low = -math.inf if result.elo_low is None else result.elo_low
        high = math.inf if result.elo_high is None else result.elo_high
        print(f"{players} players, {point:30} {result.elo:+5.0f} Elo ({low:+.0f} to {high:+.0f})")
        axes.barh(row, result.elo, color="C0", xerr=[[result.elo - low], [high - result.elo]])
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set(title=f"{players} players", xlabel="Elo over the same strategy without the point")
figure.axes[0].set_yticks(range(len(WITHOUT)), WITHOUT)
figure.axes[0].invert_yaxis()
figure.supxlabel(
    f"Lines are 95% intervals, from {experiment.games:,} games a bar.", fontsize="medium"
)
experiment.save(figure, "recar-points")
