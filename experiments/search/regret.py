"""How far from the optimum does each search end, at equal games, through the real tuning loop?

python -m experiments.search.regret [--keep FILE] [--plot FILE]
"""

import argparse
from contextlib import nullcontext
from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

from experiments.search.landscape_game import tuned_regret
from experiments.search.landscapes import FAMILIES, NAMED
from experiments.search.results import ResultCache, mean_and_error
from experiments.search.rivals import BEST, BUDGETS, builder
from tuner.search.interface import Problem, Search

LABELS = {"duel": "duel", "spsa": "SPSA", "cmaes": "CMA-ES", "tpe": "TPE"}
NAMED_SEEDS = 10
"""The studies on each named landscape."""

Regrets = dict[tuple[str, int], list[float]]


def regret(method: str, games: int, number: int, seed: int) -> float:
    """Tune on one landscape, and return the Elo by which the result misses the optimum.

    The rivals' settings are no options of a study, so their searches are patched in.
    """

    def rival(_: object, problem: Problem) -> Search:
        return builder(method, BEST[method, games])(problem)

    with nullcontext() if method == "duel" else patch("tuner.study.tuning.spec.make_search", rival):
        return tuned_regret(number, games, seed)


def measure(runs: ResultCache, cases: list[tuple[int, int]], methods: list[str]) -> Regrets:
    """Return each method's regrets at each budget. A case is a landscape's number and a seed."""
    return {
        (method, games): [
            runs.result(f"{method} {games} {case}", partial(regret, method, games, *case))
            for case in cases
        ]
        for games, method in product(BUDGETS, methods)
    }


def print_rows(name: str, regrets: Regrets, methods: list[str]) -> None:
    for games in BUDGETS:
        cells = ["{:.1f} ± {:.1f}".format(*mean_and_error(regrets[m, games])) for m in methods]
        print("|", " | ".join([name, f"{games:,}", *cells]), "|", flush=True)


def plot(regrets: Regrets, methods: list[str], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    panels = figure.subplots(1, len(BUDGETS), sharex=True, sharey=True)
    for axes, games in zip(panels, BUDGETS, strict=True):
        for row, method in enumerate(methods):
            own, colour = regrets[method, games], "#0b6fb8" if method == "duel" else "#6b7280"
            mean = mean_and_error(own)[0]
            rows = [row + 0.05 * (place % 7 - 3) for place in range(len(own))]
            axes.scatter(own, rows, s=12, color=colour, alpha=0.45, linewidths=0)
            axes.plot([mean, mean], [row - 0.25, row + 0.25], color=colour, linewidth=2.5)
            axes.annotate(f"{mean:.1f}", (mean, row - 0.29), ha="center", color=colour, size=9)
        axes.set(title=f"{games:,} games", xscale="log", ylim=(len(methods) - 0.5, -0.7))
        axes.set_yticks(range(len(methods)), [LABELS[method] for method in methods])
        axes.xaxis.set_major_formatter("{x:g}")
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Elo short of the optimum: each random landscape, and the mean", size=10)
    figure.savefig(path, dpi=150)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(LABELS))
    parser.add_argument("--landscapes", type=int, default=120)
    parser.add_argument("--keep", type=Path, help="a file in which to keep finished runs")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    runs, methods = ResultCache(options.keep), options.methods
    print("| Landscapes | Games |", " | ".join(LABELS[method] for method in methods), "|")
    unseen = measure(runs, [(number, number) for number in range(options.landscapes)], methods)
    print_rows(f"{options.landscapes} random", unseen, methods)
    ridges = {key: own[FAMILIES.index("ridge") :: len(FAMILIES)] for key, own in unseen.items()}
    print_rows("Their ridges", ridges, methods)
    named = measure(runs, [*product(range(-len(NAMED), 0), range(NAMED_SEEDS))], methods)
    print_rows(f"{len(NAMED)} named", named, methods)
    if options.plot:
        plot(unseen, methods, options.plot)


if __name__ == "__main__":
    main()
