"""Does each mechanism of the duel search earn its place? Switch it off, and see what is lost.

python -m experiments.search.ablations [MECHANISM...] [--rows ROW...] [--games N...] [--keep FILE]

Without --rows, a mechanism is tried on the row that it is for. With `--rows all` it takes hours.
Each cell is the Elo that is lost without the mechanism, from runs with the same seeds.
"""

import argparse
import logging
import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from experiments.search import landscapes
from experiments.search.built_in_games import STUDIES, tuned_scores
from experiments.search.landscapes import Landscape
from experiments.search.results import ResultCache, mean_and_error
from experiments.search.simulation import play_leads
from tuner.search.duel.search import DuelSearch
from tuner.search.duel.settings import Settings
from tuner.search.interface import Pairing, Problem
from tuner.stats.elo import elo_of

LANDSCAPES: dict[str, Callable[[int], Landscape]] = {
    "random": landscapes.random_landscape,
    "ridges": landscapes.narrow_ridge,
    "cliff": lambda _: next(named for named in landscapes.NAMED if named.name == "cliff6"),
    "uneven": partial(landscapes.uneven_landscape, 100),
    "even": partial(landscapes.even_landscape, 100),
    "steep": landscapes.steep_landscape,
    "circles": landscapes.random_landscape,
    "wide": partial(landscapes.with_ranges, -15.0, 15.0),
    "one-wide": partial(landscapes.with_ranges, -50.0, 50.0, count=1),
    "million": lambda seed: landscapes.shallow(landscapes.with_ranges(0.0, 1e6, seed)),
    "generous": partial(landscapes.with_ranges, 0.0, 100.0),
    "small": landscapes.small_defaults,
}
RUNNING_ROW = "greed-running"
"""Greed's 32 numbers with the fit for many parameters, which no built-in game has enough for."""
CIRCLE_STRENGTH = 1500.0
"""The deviation, in Elo, of each term by which two numbers beat each other in a circle."""


class Mechanism(NamedTuple):
    """The row on which a mechanism should help, and the settings or patches that switch it off."""

    row: str
    off: dict[str, Any]


MECHANISMS = {
    "joint-fit": Mechanism("ridges", {"max_joint_params": 0}),
    "ridge-widths": Mechanism("ridges", {"ridge_power": 0}),
    "value-sizes": Mechanism("million", {"tiny_value": 0}),
    "small-value-test": Mechanism("generous", {"small_value": 0}),
    "calibration": Mechanism("wide", {"calibration_rounds": 0}),
    "calibration-groups": Mechanism("one-wide", {"failures_before_groups": 0}),
    "checks": Mechanism("steep", {"check_share": 0}),
    "tilt": Mechanism("steep", {"max_tilt": 0}),
    "reference-games": Mechanism("rift", {"min_reference_share": 0, "max_reference_share": 0}),
    "circle-term": Mechanism("circles", {"circles": 0}),
    "learnt-shares": Mechanism("even", {"first_shares_weight": 1e9}),
    "forgetting": Mechanism("greed-running", {"forgetting": 0}),
    "shift": Mechanism("uneven", {"shift": 0}),
    "cubic": Mechanism("cliff", {"cubic": 1e-6}),
    "higher-products": Mechanism("cliff", {"triple": 0, "quadruple": 0}),
    "misfit": Mechanism("greed-all-field", {"misfit": 0, "staleness": 0}),
    "move-caution": Mechanism("ridges", {"move_caution": 0.001}),
    "axis-caution": Mechanism("greed-running", {"axis_caution": 0}),
    "misfit+move-caution": Mechanism(
        "ridges", {"misfit": 0, "staleness": 0, "move_caution": 0.001}
    ),
    "forgetting+axis-caution": Mechanism("greed-running", {"forgetting": 0, "axis_caution": 0}),
    "sharpening": Mechanism("random", {"sharpen": 0, "loss_at_end": 1}),
    "long-moves": Mechanism("greed-all-field", {"long_moves": False}),
    "careful-width": Mechanism("greed", {"careful_width": 0.3}),
    "screen": Mechanism("greed-inert", {"tuner.search.inert.FEW_PARAMS": math.inf}),
    "field-shares": Mechanism(
        "greed-all-field", {"tuner.study.tuning.field_shares.GUARD_SHARE": 1}
    ),
}


def simulated_gain(row: str, games: int, seed: int, settings: Settings) -> float:
    """Search a landscape with simulated games, and return the Elo gained on its defaults."""
    landscape = LANDSCAPES[row](seed)
    start, size = {param.name: param.default for param in landscape.space}, len(landscape.space)
    twist = np.triu(np.random.default_rng(seed).normal(0, CIRCLE_STRENGTH / size**0.5, [size] * 2))

    def lead(pairing: Pairing) -> float:
        sides = pairing.first, pairing.second or start
        elo = landscape.regret(sides[1]) - landscape.regret(sides[0])
        if row == "circles":  # It is 0 against the defaults.
            a, b = (np.array([side[name] for name in start]) - landscape.default for side in sides)
            elo += a @ (twist - twist.T) @ b
        return elo

    search = DuelSearch(Problem(landscape.space, start, False, 2, seed), settings)
    play_leads(search, games // 2, lead, seed)
    return lead(Pairing(search.recommend(), None, 1))


def gain(row: str, games: int, seed: int, off: dict[str, Any]) -> float:
    """Return the Elo that one run gains. Against a field, it is that of the mean score."""
    settings = replace(Settings(), **{key: value for key, value in off.items() if "." not in key})
    if row == RUNNING_ROW:
        row, settings = "greed-all", replace(settings, max_joint_params=0)
    if row in LANDSCAPES:
        return simulated_gain(row, games, seed, settings)
    patches = {key: value for key, value in off.items() if "." in key}
    patches["tuner.search.duel.search.DuelSearch"] = partial(DuelSearch, settings=settings)
    with ExitStack() as stack:
        for target, value in patches.items():
            stack.enter_context(patch(target, value))
        return elo_of(fmean(tuned_scores(row, games, seed)))


def main() -> None:
    rows = [*LANDSCAPES, *STUDIES, RUNNING_ROW]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mechanisms", nargs="*", default=list(MECHANISMS))
    parser.add_argument("--rows", nargs="+", choices=[*rows, "all"])
    parser.add_argument("--games", type=int, nargs="+", default=[500, 2_000, 20_000])
    parser.add_argument("--seeds", type=int, default=24)
    parser.add_argument("--keep", type=Path, help="a file in which to keep finished runs")
    options = parser.parse_args()
    logging.disable()
    runs = ResultCache(options.keep)

    def gains(row: str, games: int, off: dict[str, Any]) -> list[float]:
        cases = [(row, games, seed, off) for seed in range(1000, 1000 + options.seeds)]
        return [runs.result(str(case), partial(gain, *case)) for case in cases]

    print("| Without | Row |", " | ".join(f"{games:,} games" for games in options.games), "|")
    for name in options.mechanisms:
        mechanism = MECHANISMS[name]
        for row in rows if options.rows == ["all"] else options.rows or [mechanism.row]:
            losses = [
                np.subtract(gains(row, games, {}), gains(row, games, mechanism.off)).tolist()
                for games in options.games
            ]
            cells = ["{:.1f} ± {:.1f}".format(*mean_and_error(lost)) for lost in losses]
            print(f"| {name} | {row} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
