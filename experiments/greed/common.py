"""What the Greed experiments share: their options, their tables and where figures go."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

import tuner

ROOT = Path(__file__).resolve().parents[2]
SEED = 2014


class Experiment:
    """Sweeps are stored, so a second run only draws them, and more `--games` extends them."""

    def __init__(self, question: str | None, games: int) -> None:
        parser = argparse.ArgumentParser(description=question)
        parser.add_argument("--games", type=int, default=games, help="for each value tried")
        parser.add_argument("--jobs", type=int, help="default: all cores")
        parser.add_argument("--db", type=Path, default=ROOT / "studies" / "experiments.db")
        parser.add_argument("--figures", type=Path, default=ROOT / "docs" / "figures")
        arguments = parser.parse_args()
        self.games: int = arguments.games
        self.figures: Path = arguments.figures
        self.options: dict[str, Any] = {
            "games": arguments.games,
            "seed": SEED,
            "jobs": arguments.jobs,
            "db": arguments.db,
        }

    def sweep(self, **grid: str) -> tuner.SweepResult:
        """Play the champion with each value against the champion as published, and print it."""
        result = tuner.sweep("greed", grid, name="-".join(["greed", *grid]), **self.options)
        rounded = result.to_frame().round({"score": 3, "elo": 0, "elo_low": 0, "elo_high": 0})
        print(rounded.to_string(index=False), end="\n\n")
        return result

    def match(
        self, player: str, opponent: str = "gravity", rules: Mapping[str, float] | None = None
    ) -> tuner.MatchResult:
        source = {"game": {"name": "greed", "rules": dict(rules or {})}}
        result = tuner.match(source, player, opponent, **self.options)
        low, high = (
            "none" if e is None else f"{e:+.0f}" for e in (result.elo_low, result.elo_high)
        )
        print(f"{player} v {opponent}: {result.score:.1%}, {result.elo:+.0f} Elo ({low} to {high})")
        return result

    def save(self, axes: Axes, name: str) -> None:
        """Save the whole figure that these axes are in."""
        figure = axes.figure.figure
        self.figures.mkdir(parents=True, exist_ok=True)
        path = self.figures / f"greed-{name}.png"
        figure.savefig(path, dpi=100)
        plt.close(figure)
        print(f"Wrote {path}")
