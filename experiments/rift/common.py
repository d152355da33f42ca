"""What the Platinum Rift experiments share: their options, their games and their figures."""

import argparse
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parents[2]
SEED = 2014


class Experiment:
    def __init__(self, question: str | None, games: int) -> None:
        parser = argparse.ArgumentParser(description=question)
        parser.add_argument("--games", type=int, default=games, help="for each comparison")
        parser.add_argument("--jobs", type=int, help="default: all cores")
        parser.add_argument("--figures", type=Path, default=ROOT / "docs" / "figures")
        arguments = parser.parse_args()
        self.games: int = arguments.games
        self._figures: Path = arguments.figures
        self.options: dict[str, Any] = {
            "games": arguments.games,
            "jobs": arguments.jobs,
            "seed": SEED,
            "db": ":memory:",
        }

    def save(self, figure: Figure, name: str) -> None:
        self._figures.mkdir(parents=True, exist_ok=True)
        path = self._figures / f"rift-{name}.png"
        figure.savefig(path, dpi=100)
        print(f"Wrote {path}")


def rift(players: int) -> dict[str, Any]:
    return {"game": {"name": "rift", "players": players}}
