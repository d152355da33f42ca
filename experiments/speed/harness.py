"""Threads and start-up of the harness, through the command line. Needs an idle machine."""

import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import tuner

PLAYERS = ("greed", "gravity:falloff=2.37", "gravity")
ROUNDS = 11
GAMES = 12_000
STARTS = 5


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


def games_per_second(jobs: int, games: int = GAMES) -> float:
    started = time.perf_counter()
    tuner.match(*PLAYERS, games=games, jobs=jobs, db=":memory:", progress=False)
    return games / (time.perf_counter() - started)


def compare_threads() -> None:
    """Two processes that share nothing show what the machine's second core can give at most."""
    games_per_second(1, 100)
    with ProcessPoolExecutor(2) as apart:

        def two_processes() -> float:
            return sum(apart.map(games_per_second, [1, 1], [GAMES // 2] * 2))

        two_processes()
        rounds = [
            (games_per_second(1), games_per_second(2), two_processes()) for _ in range(ROUNDS)
        ]
    print(f"One thread: {statistics.median(rates[0] for rates in rounds):,.0f} games a second")
    for place, label in ((1, "Two threads"), (2, "Two separate processes")):
        ratios = [rates[place] / rates[0] for rates in rounds]
        print(
            f"{label}: {statistics.median(ratios):.2f} times "
            f"(median of {ROUNDS} rounds, from {min(ratios):.2f} to {max(ratios):.2f})"
        )


def main() -> None:
    compare_threads()
    match = ["match", *PLAYERS, "--games", 2, "--db", ":memory:"]
    for label, words in (("--help", ["--help"]), ("Warm match", match)):
        seconds = statistics.median(cost_of(*words).seconds for _ in range(STARTS))
        print(f"{label}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
