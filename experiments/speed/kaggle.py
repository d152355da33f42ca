"""How many Kaggle games a second does tuner play, against a bare `env.run` loop?

Both play the examples under studies/ against themselves, in a new command with the same number of
processes. The times are those of the whole command: imports, workers and tuner's database too.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--scale", type=float, default=1, help="A factor on the numbers of games.")
    args = parser.parse_args()
    for name in EXAMPLES:
        compare(name, args.scale, args.jobs)


if __name__ == "__main__":
    main()
