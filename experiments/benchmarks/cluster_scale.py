"""Two single-thread Dask workers against two threads, and how much the coordinator can take in.

Needs the `cluster` extra and an idle machine. Everything stays on loopback.
"""

import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from distributed import LocalCluster

import tuner
from tuner.games import REGISTRY, game_class

ROUNDS = 3
MATCH_GAMES = 40_000
STUDY_GAMES = 200_000
PLAYERS = ("gravity:falloff=2.37", "gravity")
FREE_GAME = """\
import tuner

def play(seats, seed):
    won = hash((seed, seats[0]["x"])) % 2
    return tuner.Outcome([300 * won, 300 - 300 * won], tags={"map": seed % 3})
"""


def match_rate(**where: Any) -> float:
    started = time.perf_counter()
    tuner.match("greed", *PLAYERS, games=MATCH_GAMES, db=":memory:", progress=False, **where)
    return MATCH_GAMES / (time.perf_counter() - started)


def study_rate(db: Path, **where: Any) -> float:
    started = time.perf_counter()
    tuner.tune("greed", games=STUDY_GAMES, db=db, progress=False, **where)
    return STUDY_GAMES / (time.perf_counter() - started)


def intake(folder: Path, address: str) -> float:
    """Games per CPU-second of this process, when a game costs the workers next to nothing."""
    (folder / "free.py").write_text(FREE_GAME)
    source = {
        "game": {"function": f"{folder / 'free.py'}:play"},
        "params": {"x": {"default": 0.5, "low": 0.0, "high": 1.0}},
    }
    games, started = 400_000, time.process_time()
    tuner.tune(source, games=games, db=folder / "free.db", cluster=address, progress=False)
    return games / (time.process_time() - started)


def core_rate(name: str) -> float:
    """Self-play games per CPU-second of a built-in game's main strategy."""
    strategy, games = game_class(name).strategies[0].name, 2
    tuner.match(name, strategy, strategy, games=games, jobs=1, db=":memory:", progress=False)
    while True:
        games, started = games * 4, time.process_time()
        tuner.match(name, strategy, strategy, games=games, jobs=1, db=":memory:", progress=False)
        if (seconds := time.process_time() - started) > 1:
            return games / seconds


def main() -> None:
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with (
        tempfile.TemporaryDirectory() as scratch,
        LocalCluster(host="127.0.0.1", **options) as dask,
    ):
        folder, address = Path(scratch), dask.scheduler_address
        for where in ({"jobs": 2}, {"cluster": address}):  # Loads the kernels everywhere.
            tuner.tune("greed", games=8000, db=":memory:", progress=False, **where)
        ratios = [match_rate(cluster=address) / match_rate(jobs=2) for _ in range(ROUNDS)]
        print(f"A match on Dask: {statistics.median(ratios):.0%} of --jobs 2")
        ratio = study_rate(folder / "a.db", cluster=address) / study_rate(folder / "b.db", jobs=2)
        print(f"A study on Dask: {ratio:.0%} of --jobs 2")
        taken = intake(folder, address)
    print(f"The coordinator and the scheduler take in {taken:,.0f} games per CPU-second")
    for name in REGISTRY:
        rate = core_rate(name)
        print(f"  {name}: {rate:,.1f} games a second on one core, so {taken / rate:,.0f} cores")


if __name__ == "__main__":
    main()
