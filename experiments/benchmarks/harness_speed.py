"""Threads, start-up and memory of the harness, through the command line. Needs an idle machine."""

import os
import statistics
import subprocess
import sys
import time
from typing import Any, NamedTuple

import tuner

PLAYERS = ("greed", "gravity:falloff=2.37", "gravity")
ROUNDS = 5
GAMES = 6000


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def cost_of(*words: object) -> Cost:
    """Of one tuner command, in a process of its own."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "tuner", *map(str, words)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(command)}")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak)


def games_per_second(games: int = GAMES, **where: Any) -> float:
    started = time.perf_counter()
    tuner.match(*PLAYERS, games=games, progress=False, **where)
    return games / (time.perf_counter() - started)


def main() -> None:
    games_per_second(100)
    rates = [(games_per_second(jobs=1), games_per_second(jobs=2)) for _ in range(ROUNDS)]
    one, two = (statistics.median(column) for column in zip(*rates, strict=True))
    ratio = statistics.median(second / first for first, second in rates)
    print(f"Games a second: {one:,.0f} on one thread, {two:,.0f} on two: {ratio:.2f} times")

    for label, words in (("--help", ["--help"]), ("Warm match", ["match", *PLAYERS, "--games", 2])):
        costs = [cost_of(*words) for _ in range(ROUNDS)]
        seconds = statistics.median(cost.seconds for cost in costs)
        print(f"{label}: {seconds:.2f} s, {costs[0].peak_megabytes:.0f} MB")


if __name__ == "__main__":
    main()
