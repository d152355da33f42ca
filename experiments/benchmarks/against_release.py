"""Speed and start-up against another checkout, in turns. Needs an idle machine.

Usage: against_release.py CHECKOUT
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

THIS_CHECKOUT = Path(__file__).resolve().parents[2]
ROUNDS = 7
STARTS = 21
GAMES = 20_000
TIMED_MATCH = f"""
import time, tuner
players = ("greed", "gravity:falloff=2.37", "gravity")
tuner.match(*players, games=100, progress=False)
started = time.perf_counter()
tuner.match(*players, games={GAMES}, progress=False)
print({GAMES} / (time.perf_counter() - started))
"""


def run_python(checkout: Path, *arguments: str) -> str:
    """Run Python with this checkout's tuner, in an empty folder, and return what it prints."""
    env = {**os.environ, "PYTHONPATH": str(checkout), "OPENBLAS_NUM_THREADS": "1"}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=env, text=True)


def games_per_second(checkout: Path) -> float:
    return float(run_python(checkout, "-c", TIMED_MATCH))


def help_seconds(checkout: Path) -> float:
    started = time.perf_counter()
    run_python(checkout, "-m", "tuner", "--help")
    return time.perf_counter() - started


def compare(label: str, measure: Callable[[Path], float], other: Path, rounds: int) -> None:
    pairs = [(measure(THIS_CHECKOUT), measure(other)) for _ in range(rounds)]
    ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
    ratio = statistics.median(this / that for this, that in pairs)
    print(f"{label}: {ours:.4g} here, {theirs:.4g} there; ratio {ratio:.3f} ({rounds} rounds)")


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    other = Path(sys.argv[1]).resolve()
    compare("Games a second in a Greed match", games_per_second, other, ROUNDS)
    compare("Seconds for tuner --help", help_seconds, other, STARTS)


if __name__ == "__main__":
    main()
