"""What share of a chess match's CPU time goes to the engines?

Stockfish plays itself through `tuner.match`, with the database and the PGN. The engines' time is
that of this process's children, which all end with the match. Imports are left out.
"""

import argparse
import resource
import tempfile
from pathlib import Path

import tuner


def cpu_seconds() -> tuple[float, float]:
    """The CPU time so far of this process, and of its ended children."""
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return own.ru_utime + own.ru_stime, children.ru_utime + children.ru_stime


def measure(engine: str, nodes: int, games: int, jobs: int) -> tuple[float, float]:
    study = {
        "game": {"chess": {"nodes": nodes, "resign": True, "draw": True}},
        "bot": {"run": engine, "options": {"Hash": 16}},
        "params": {"Move Overhead": {"default": 10, "low": 0, "high": 100}},
    }
    with tempfile.TemporaryDirectory() as folder:
        before = cpu_seconds()
        tuner.match(
            study, "bot:Move Overhead=20", "bot", games=games, jobs=jobs, db=Path(folder) / "x.db"
        )
        after = cpu_seconds()
    return after[0] - before[0], after[1] - before[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default="stockfish")
    parser.add_argument("--nodes", type=int, nargs="+", default=[5000, 1000])
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    measure(args.engine, 1, 2, 1)
    for nodes in args.nodes:
        own, engines = measure(args.engine, nodes, args.games, args.jobs)
        print(
            f"{nodes:,} nodes: the engines use {engines / (own + engines):.1%} of the CPU time. "
            f"A game costs them {1000 * engines / args.games:.0f} ms, "
            f"and tuner {1000 * own / args.games:.0f} ms."
        )


if __name__ == "__main__":
    main()
