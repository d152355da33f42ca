"""Compare a match's speed and the start-up time with another revision's. Needs an idle machine.

python -m experiments.speed.against_revision REVISION
"""

import argparse
import statistics
import time
from collections.abc import Callable

from experiments.revisions import HERE, REVISION_HELP, Checkout, checkout, run_python

ROUNDS = 7
STARTS = 21
GAMES = 20_000
TIMED_MATCH = f"""
import time, tuner
players = ("greed", "gravity:falloff=2.37", "gravity")
tuner.match(*players, games=100, seed=1, progress=False)
started = time.perf_counter()
tuner.match(*players, games={GAMES}, seed=1, progress=False)
print({GAMES} / (time.perf_counter() - started))
"""


def games_per_second(tuner: Checkout) -> float:
    return float(run_python(tuner, "-c", TIMED_MATCH))


def help_seconds(tuner: Checkout) -> float:
    started = time.perf_counter()
    run_python(tuner, "-m", "tuner", "--help")
    return time.perf_counter() - started


def compare(label: str, measure: Callable[[Checkout], float], other: Checkout, rounds: int) -> None:
    """Measure both checkouts in turns, and print the medians and the median ratio."""
    pairs = [(measure(HERE), measure(other)) for _ in range(rounds)]
    ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
    ratio = statistics.median(this / that for this, that in pairs)
    print(
        f"{label}: {ours:.4g} here, {theirs:.4g} at {other.label}; "
        f"ratio {ratio:.3f} ({rounds} rounds)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("revision", help=REVISION_HELP)
    with checkout(parser.parse_args().revision) as other:
        compare("Games a second in a Greed match", games_per_second, other, ROUNDS)
        compare("Seconds for tuner --help", help_seconds, other, STARTS)


if __name__ == "__main__":
    main()
