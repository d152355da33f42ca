"""A Greed study of 100,000 games against one of 1,000,000: time, memory, disk and resuming.

About five minutes on two cores. `--keep FOLDER` leaves the databases there.
"""

import argparse
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from experiments.speed.harness import Cost, cost_of

SIZES = (100_000, 1_000_000)


def measure(games: int, db: Path) -> Cost:
    cost = cost_of("tune", "greed", "--games", games, "--db", db)
    print(
        f"{games:,} games: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU-s, "
        f"peak {cost.peak_megabytes:.0f} MB, {db.stat().st_size / games:.1f} bytes a game"
    )
    return cost


def seconds_to_resume(games: int, db: Path) -> float:
    """Until the first new block is logged, with the whole earlier search to be told again."""

    def blocks() -> int:
        with closing(sqlite3.connect(db)) as connection:
            return int(connection.execute("SELECT max(contest) FROM tuner_blocks").fetchone()[0])

    before, started = blocks(), time.perf_counter()
    words = ["tune", "greed", "--games", str(2 * games), "--db", str(db)]
    with subprocess.Popen(
        [sys.executable, "-m", "tuner", *words], stderr=subprocess.DEVNULL
    ) as run:
        while blocks() == before and run.poll() is None:
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        run.terminate()
    if blocks() == before:
        raise SystemExit("The study did not resume.")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    keep = parser.parse_args().keep
    cost_of("league", "greed", "--games", 2, "--db", ":memory:")  # Compiles, if need be.
    with tempfile.TemporaryDirectory() as scratch:
        small, large = ((keep or Path(scratch)) / f"{games}.db" for games in SIZES)
        first, second = measure(SIZES[0], small), measure(SIZES[1], large)
        print(
            f"Ten times the games: {second.seconds / first.seconds:.1f} times the time, "
            f"{second.peak_megabytes / first.peak_megabytes:.2f} times the memory"
        )
        report = cost_of("report", "greed", "--db", large, "-o", page := Path(scratch, "page.html"))
        print(f"Its report: {report.seconds:.1f} s, {page.stat().st_size / 1e6:.2f} MB")
        print(f"Resuming the larger study: {seconds_to_resume(SIZES[1], large):.1f} s")


if __name__ == "__main__":
    main()
