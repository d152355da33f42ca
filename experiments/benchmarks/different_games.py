"""Do games that are all different keep the previous release's intervals, with no warning?

python -m experiments.benchmarks.different_games OLD_CHECKOUT [MATCHES]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MATCHES = 1000
ARENA = """
from random import Random

def own(seats, seed):
    return Random(f"{seed} {seats}")

def fine(seats, seed):
    luck = own(seats, seed)
    return [luck.randrange(1000) for _ in seats]

def three_outcomes(seats, seed):
    return own(seats, seed).choice([[1, 0], [0.5, 0.5], [0, 1]])

def dice(seats, seed):
    luck = own(seats, seed)
    return [luck.randrange(6) for _ in seats]

def shared_dice(seats, seed):
    luck = Random(seed)
    return [luck.randrange(20) + 2 * seat["style"] for seat in seats]

def rout(seats, seed):
    upset = own(seats, seed).random() < 0.1
    return [int((seat["style"] == 2) != upset) for seat in seats]
"""
PLAY = """
import json, sys, tuner

KINDS, SIZES = ["fine", "three_outcomes", "dice", "shared_dice", "rout"], [60, 120, 240, 600]
for seed in range(1, int(sys.argv[1]) + 1):
    source = {"game": {"function": "arena.py:" + KINDS[seed % 5]}}
    source["params"] = {"style": {"default": 1, "low": 1, "high": 2}}
    options = {"games": SIZES[seed % 4], "seed": seed, "jobs": 1, "progress": False}
    options |= {"db": ":memory:"} if sys.argv[2] == "new" else {}
    found = tuner.match(source, "bot:style=2", "bot", **options)
    print(json.dumps([found.elo_low, found.elo_high, len(found.warnings)]))
"""


def play(checkout: Path, release: str, matches: int) -> list[list[float]]:
    """Return each match's interval and number of warnings, as this checkout gives them."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "arena.py").write_text(ARENA, encoding="utf-8")
        command = [sys.executable, "-c", PLAY, str(matches), release]
        env = os.environ | {"PYTHONPATH": str(checkout.resolve())}
        output = subprocess.check_output(command, cwd=folder, env=env, text=True)
    return [json.loads(line) for line in output.splitlines()]


if __name__ == "__main__":
    count = int(sys.argv[2]) if sys.argv[2:] else MATCHES
    new, old = play(Path(__file__).parents[2], "new", count), play(Path(sys.argv[1]), "old", count)
    changed = [(a, b) for a, b in zip(new, old, strict=True) if a[:2] != b[:2]]
    warned = sum(bool(own[2]) for own in new)
    print(f"Of {count:,} matches, {len(changed)} have another interval, and {warned} a warning.")
    for now, before in changed:
        print(f"{before[:2]} is now {now[:2]}")
