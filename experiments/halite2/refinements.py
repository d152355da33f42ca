"""Which of Psyho's refinements matter? His bot plays itself with each one switched off.

A refinement's worth is the Elo of the whole bot against the bot without it. Intervals are 95%, each
on its own. `detected` allows for the number of comparisons (Holm's method, at 5%).
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

import tuner

ROOT = Path(__file__).resolve().parents[2]
SEED = 2017
LEVEL = 0.05
ALWAYS = (
    "retreat",
    "clustering",
    "bait",
    "target_caps",
    "formation",
    "safe_docking",
    "spawn_forecast",
    "skip_doomed",
    "prediction",
    "hit_and_run",
    "rush_defence",
)
REFINEMENTS = {2: ALWAYS, 4: (*ALWAYS, "outer_planets", "hiding")}
DETECTED, UNDETECTED = "#1f5fa8", "#8a8f98"


def measure(players: int, name: str, games: int, jobs: int | None) -> dict[str, object]:
    source = {"game": {"name": "halite2", "players": players}}
    result = tuner.match(
        source, "psyho", f"psyho:{name}=false", games=games, seed=SEED, jobs=jobs, db=":memory:"
    )
    return {
        "players": players,
        "refinement": name,
        "games": result.games,
        "elo": result.elo,
        "low": result.elo_low,
        "high": result.elo_high,
        "p": 2 * min(result.los, 1 - result.los),
    }


def holm(p: pd.Series) -> pd.Series:
    """Whether each comparison stands, with a chance of LEVEL that any does so falsely."""
    ordered = p.sort_values()
    return (ordered * range(len(p), 0, -1) <= LEVEL).cummin().reindex(p.index)


def draw(axes: Axes, rows: pd.DataFrame, order: list[str]) -> None:
    for row in rows.itertuples():
        place, color = order.index(row.refinement), DETECTED if row.detected else UNDETECTED
        axes.plot([row.low, row.high], [place, place], color=color, linewidth=2)
        axes.plot(row.elo, place, "o", color=color, markerfacecolor=color if row.detected else "w")
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_yticks(range(len(order)), order)
    axes.set_xlabel("Elo against the bot without it (95% interval)")
    axes.set_title(f"{rows.players.iloc[0]} players, {rows.games.iloc[0]:,} games each")
    axes.grid(axis="x", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def plot(table: pd.DataFrame, path: Path) -> None:
    order = list(table.groupby("refinement").elo.mean().sort_values().index)
    figure, panels = plt.subplots(1, 2, figsize=(10, 4.8), sharey=True, layout="constrained")
    for axes, (_, rows) in zip(panels, table.groupby("players"), strict=True):
        draw(axes, rows, order)
    figure.suptitle("What each of Psyho's refinements is worth (hollow: not detected)")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=800, help="for each; half with 4 players")
    parser.add_argument("--jobs", type=int, help="default: all cores")
    parser.add_argument("--figures", type=Path, default=ROOT / "docs" / "figures")
    options = parser.parse_args()
    table = pd.DataFrame(
        measure(players, name, options.games * 2 // players, options.jobs)
        for players, names in REFINEMENTS.items()
        for name in names
    ).astype({"low": float, "high": float})
    table["detected"] = holm(table.p)
    print(table.round({"elo": 0, "low": 0, "high": 0, "p": 4}).to_string(index=False))
    path = options.figures / "halite2-refinements.png"
    plot(table, path)
    print(f"Wrote {path}")


if __name__ == "__main__":
    main()
