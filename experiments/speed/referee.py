"""What does the harness cost beside `xargs -P`, with a referee that takes 50 ms?

Both play the same commands, in alternating turns. The harness is timed through `tuner.match` and
`tuner.tune`: seatings, parsing, statistics and, for tuning, the sampler and the database.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import joblib

import tuner

REFEREE = """#!/bin/sh
sleep 0.05
echo $(($3 % 97))
echo $(($3 % 89))
"""
STUDY = """
[game]
referee = "./referee {p1} {p2} {seed}"
[bot]
run = "echo {greed}"
[params]
greed = { default = 0.35, low = 0.0, high = 1.0 }
"""


def with_xargs(study: Path, games: int, jobs: int) -> None:
    lines = "".join(f"'echo 0.35' 'echo 0.5' {1 + game // 2}\n" for game in range(games))
    command = ["xargs", "-P", str(jobs), "-L", "1", "./referee"]
    subprocess.run(command, input=lines.encode(), cwd=study.parent, capture_output=True, check=True)


def with_match(study: Path, games: int, jobs: int) -> None:
    tuner.match(study, "bot", "bot:greed=0.5", games=games, jobs=jobs, db=":memory:")


def with_tune(study: Path, games: int, jobs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tuner.tune(study, games=games, jobs=jobs, db=Path(folder, "speed.db"))


def seconds_of(run: Callable[[], None]) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=joblib.cpu_count())
    parser.add_argument("--games-per-job", type=int, default=120)
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    games = options.jobs * options.games_per_job
    ways = {"xargs -P": with_xargs, "tuner match": with_match, "tuner tune": with_tune}
    with tempfile.TemporaryDirectory() as folder:
        study, referee = Path(folder, "speed.toml"), Path(folder, "referee")
        study.write_text(STUDY)
        referee.write_text(REFEREE)
        referee.chmod(0o755)
        times: dict[str, list[float]] = {name: [] for name in ways}
        for _ in range(options.turns):
            for name, way in ways.items():
                times[name].append(seconds_of(partial(way, study, games, options.jobs)))
    rates = {name: games / statistics.median(seconds) for name, seconds in times.items()}
    print(f"{games} games on {options.jobs} jobs, median of {options.turns} turns")
    for name, rate in rates.items():
        print(f"{name:12} {rate:6.1f} games/s {rate / rates['xargs -P']:7.1%}")


if __name__ == "__main__":
    main()
