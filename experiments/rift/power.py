"""How sharply should grmel favour the best zone? Each of its powers, by the number of players."""

from matplotlib.figure import Figure

import tuner
from experiments.rift.common import Experiment, rift

POWERS = [1, 2, 3, 5, 7, 10, 20, 40, 80]
KINDS = {
    "first_power_{}p": "Purchases on the first turn",
    "buy_power_{}p": "Later purchases",
    "move_power": "Moves",
}

experiment = Experiment(__doc__, games=3000)
figure = Figure(figsize=(11, 4), layout="constrained")
for axes, (kind, title) in zip(figure.subplots(1, len(KINDS)), KINDS.items(), strict=True):
    for players in (2, 3, 4):
        name = kind.format(players)
        sweep = tuner.sweep(rift(players), {name: POWERS}, **experiment.options)
        table = sweep.to_frame()
        print(f"{players} players\n{table.round(2).to_string(index=False)}\n")
        (line,) = axes.plot(table[name], table["elo"], marker=".", label=f"{players} players")
        color = line.get_color()
        axes.fill_between(table[name], table["elo_low"], table["elo_high"], color=color, alpha=0.2)
        axes.plot(sweep.defaults[name], 0, "o", color=color, markersize=10, fillstyle="none")
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set(title=title, xscale="log", xlabel="Power")
    axes.set_xticks(POWERS, map(str, POWERS))
    axes.minorticks_off()
figure.axes[0].set_ylabel("Elo against the defaults")
figure.axes[-1].legend()
figure.supxlabel(
    f"Rings mark the defaults. Bands are 95% intervals, from {experiment.games:,} games a point.",
    fontsize="medium",
)
experiment.save(figure, "power")
