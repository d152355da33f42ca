"""Do games that are all different keep another revision's intervals, with no warning?

python -m experiments.statistics.different_games REVISION [MATCHES]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from experiments.revisions import HERE, REVISION_HELP, Checkout, checkout

MATCHES = 1000
ARENA = """
from random import Random

def luck_of(seats, seed):
    return Random(f"{seed} {seats}")

def fine(seats, seed):
    luck = luck_of(seats, seed)
    return [luck.randrange(1000) for _ in seats]

def three_outcomes(seats, seed):
    return luck_of(seats, seed).choice([[1, 0], [0.5, 0.5], [0, 1]])

def dice(seats, seed):
    luck = luck_of(seats, seed)
    return [luck.randrange(6) for _ in seats]

def shared_dice(seats, seed):
    luck = Random(seed)
    return [luck.randrange(20) + 2 * seat["style"] for seat in seats]

def rout(seats, seed):
    upset = luck_of(seats, seed).random() < 0.1
    return [int((seat["style"] == 2) != upset) for seat in seats]
"""
PLAY = """
import inspect, json, sys, tuner

KINDS, SIZES = ["fine", "three_outcomes", "dice", "shared_dice", "rout"], [60, 120, 240, 600]
for seed in range(1, int(sys.argv[1]) + 1):
    source = {"game": {"function": "arena.py:" + KINDS[seed % 5]}}
    source["params"] = {"style": {"default": 1, "low": 1, "high": 2}}
    options = {"games": SIZES[seed % 4], "seed": seed, "jobs": 1, "progress": False}
    if "db" in inspect.signature(tuner.match).parameters:
        options["db"] = ":memory:"
    found = tuner.match(source, "bot:style=2", "bot", **options)
    print(json.dumps([found.elo_low, found.elo_high, len(found.warnings)]))
"""


def play(tuner: Checkout, matches: int) -> list[list[float]]:
    """Return each match's interval and number of warnings, as this checkout gives them."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "arena.py").write_text(ARENA, encoding="utf-8")
        command = [sys.executable, "-c", PLAY, str(matches)]
        output = subprocess.check_output(command, cwd=folder, env=tuner.environment(), text=True)
    return [json.loads(line) for line in output.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("revision", help=REVISION_HELP)
    parser.add_argument("matches", type=int, nargs="?", default=MATCHES)
    options = parser.parse_args()
    with checkout(options.revision) as other:
        theirs = play(other, options.matches)
    ours = play(HERE, options.matches)
    changed = [(a, b) for a, b in zip(ours, theirs, strict=True) if a[:2] != b[:2]]
    warned = sum(warnings > 0 for _, _, warnings in ours)
    print(
        f"Of {options.matches:,} matches, {len(changed)} have another interval than at "
        f"{other.label}, and {warned} a warning."
    )
    for here, there in changed:
        print(f"{there[:2]} is now {here[:2]}")


if __name__ == "__main__":
    main()
