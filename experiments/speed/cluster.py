"""Two single-thread Dask workers against two threads.

Needs the `cluster` extra and an idle machine. Everything stays on loopback.
"""

import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from distributed import LocalCluster

import tuner

ROUNDS = 3
MATCH_GAMES = 40_000
STUDY_GAMES = 200_000
PLAYERS = ("gravity:falloff=2.37", "gravity")


def match_rate(**where: Any) -> float:
    started = time.perf_counter()
    tuner.match("greed", *PLAYERS, games=MATCH_GAMES, db=":memory:", progress=False, **where)
    return MATCH_GAMES / (time.perf_counter() - started)


def study_rate(db: Path, **where: Any) -> float:
    started = time.perf_counter()
    tuner.tune("greed", games=STUDY_GAMES, db=db, progress=False, **where)
    return STUDY_GAMES / (time.perf_counter() - started)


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


if __name__ == "__main__":
    main()
