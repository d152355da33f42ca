"""How many Kaggle games a second does tuner play, against a bare `env.run` loop?

Both play the examples under studies/ against themselves, in a new command with the same number of
processes. The times are those of the whole command: imports, workers and tuner's database too.
With --leaks, it shows instead what a long match between untidy agents holds on to.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
EXAMPLES = {
    "connectx": (2, 160, "bot:ATTACK=0.2001"),
    "hungry_geese": (4, 128, "bot:HUNGER=2.001"),
}
"""The seats, the games, and a second player that plays as the first does."""
BARE_LOOP = """
import random, sys
from kaggle_environments import make
name, agent, seats, games, seed = sys.argv[1:]
random.seed(seed)
for _ in range(int(games)):
    make(name).run([agent] * int(seats))
"""
UNTIDY_AGENT = """
import logging, os, random, subprocess
WEIGHTS = b"w" * 50_000_000
helper = subprocess.Popen(["sleep", "9999"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
logging.getLogger("bot").addHandler(logging.FileHandler(os.environ["GAMES_LOG"]))
logging.getLogger("bot").error("a game")
def agent(): return random.randrange(3)
"""
UNTIDY_STUDY = """
game = { kaggle = "rps", rules = { episodeSteps = 3, tieRewardThreshold = 1 } }
bot = { source = "main.py" }
"""


def timed(commands: list[list[str]]) -> tuple[float, float]:
    """Run the commands side by side. Return the wall-clock time, and their CPU time."""
    cpu, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    quiet = subprocess.DEVNULL
    running = [subprocess.Popen(c, stdout=quiet, stderr=quiet, cwd=ROOT) for c in commands]
    if any([process.wait() for process in running]):  # noqa: C419 - All must be waited for.
        sys.exit(f"This failed: {commands[0]}")
    wall = time.perf_counter() - started
    return wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def compare(name: str, scale: float, jobs: int) -> None:
    seats, games, rival = EXAMPLES[name]
    games = max(1, round(scale * games / (seats * jobs))) * seats * jobs
    folder = ROOT / "studies" / name
    loop = [sys.executable, "-c", BARE_LOOP, name, str(folder / "agent.py"), str(seats)]
    bare = timed([[*loop, str(games // jobs), str(job)] for job in range(jobs)])
    with tempfile.TemporaryDirectory() as scratch:
        match = [sys.executable, "-m", "tuner", "match", str(folder / f"{name}.toml"), rival, "bot"]
        options = ["--games", str(games), "--jobs", str(jobs), "--db", f"{scratch}/runs.db"]
        own = timed([match + options])
    print(f"{name}, {games} games, --jobs {jobs}:")
    for clock, theirs, ours in zip(("wall clock", "CPU time"), bare, own, strict=True):
        print(
            f"  by {clock}: bare {games / theirs:.1f} games/s, tuner {games / ours:.1f}, "
            f"which is {theirs / ours:.0%}"
        )


def leaks(games: int) -> None:
    """Print the most memory, open files and processes seen in each quarter of a match."""
    peaks = [(0, 0, 0)] * 4
    with tempfile.TemporaryDirectory() as scratch, tempfile.NamedTemporaryFile() as log:
        Path(scratch, "main.py").write_text(UNTIDY_AGENT)
        Path(scratch, "study.toml").write_text(UNTIDY_STUDY)
        match = [sys.executable, "-m", "tuner", "match", "study.toml", "bot", "rock"]
        run = psutil.Popen(
            [*match, "--games", str(games), "--jobs", "1"],
            cwd=scratch,
            env=os.environ | {"GAMES_LOG": log.name},
            stdout=subprocess.DEVNULL,
        )
        while run.poll() is None:
            lines = Path(log.name).read_text().count("\n")
            with suppress(psutil.Error):
                tree = [run, *run.children(recursive=True)]
                memory = sum(process.memory_info().rss for process in tree) // 10**6
                now = memory, sum(process.num_fds() for process in tree), len(tree)
                quarter = min(3, 4 * lines // games)
                peaks[quarter] = tuple(map(max, peaks[quarter], now))
            time.sleep(0.1)
    print(f"{games} games, exit status {run.returncode}, {lines} lines logged")
    for quarter, (memory, files, processes) in enumerate(peaks, 1):
        print(f"  quarter {quarter}: {memory} MB, {files} open files, {processes} processes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--scale", type=float, default=1, help="A factor on the numbers of games.")
    parser.add_argument("--leaks", action="store_true")
    args = parser.parse_args()
    if args.leaks:
        leaks(round(1000 * args.scale))
        return
    for name in EXAMPLES:
        compare(name, args.scale, args.jobs)


if __name__ == "__main__":
    main()
