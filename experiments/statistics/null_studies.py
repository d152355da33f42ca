"""How many studies end `improved` although their parameter does nothing? Through the real loop.

python -m experiments.statistics.null_studies plain|book|named|finish [STUDIES]
"""

import logging
import random
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import tuner

STUDIES = 10_000
GAMES = {"plain": (190, 150), "book": (700, 300), "named": (700, 300), "finish": (400, 150)}
"""The budget and the confirmation of each kind of study. A book needs a search that can fit it."""
ARENA = '''
from random import Random
from tuner import Outcome

def endless(seats, seed):
    """All styles are equally strong, but the deal and the styles decide the whole game."""
    deal = f"{seats[0]['world']} {seed} {seats[0]['style']} {seats[1]['style']}"
    return [1, 0] if Random(deal).random() < 0.5 else [0, 1]

def book(seats, seed):
    return endless(seats, seed % 100)

def named(seats, seed):
    """The search meets about two in five of these openings, and the verdict leaves those out."""
    opening = seed % 400
    game = f"{opening} {seats[0]['style']} {seats[1]['style']}"
    return Outcome(endless(seats, opening), tags={"opening_id": opening, "fingerprint": game})
'''
SMOOTH = {"default": 0.5, "low": 0.0, "high": 1.0}
FEW = {"default": 0, "choices": [0, 1, 2, 3, 4]}
"""With few values, the search plays the very games that the confirmation plays again."""


def study(kind: str, seed: int, folder: Path) -> tuner.StudyResult:
    """Run one study. Each has a world of its own, so that no two share their book's luck."""
    function, style = (kind, FEW) if kind in ("book", "named") else ("endless", SMOOTH)
    game = {"function": f"{folder / 'arena.py'}:{function}"}
    source = {"game": game, "params": {"world": seed, "style": style}}
    games, confirm = GAMES[kind]
    options: dict[str, Any] = {"games": games, "confirm": confirm, "seed": seed, "name": "null"}
    if kind != "finish":
        return tuner.tune(source, db=":memory:", jobs=1, progress=False, **options)

    left = random.Random(seed).randrange(games - confirm)

    def advance(_: object, played: int) -> None:
        nonlocal left
        if (left := left - played) < 0:
            raise KeyboardInterrupt

    with tempfile.TemporaryDirectory() as own:
        place: dict[str, Any] = {"db": f"{own}/null.db", "jobs": 1, "progress": False}
        monitor = patch("tuner.study.runs.context.Monitor.advance", advance)
        with monitor, suppress(KeyboardInterrupt):
            tuner.tune(source, **place, **options)
        return tuner.finish("null", **place)


def main(kind: str, studies: int = STUDIES) -> None:
    """Print the verdicts of the studies with seeds from 1 up, as they come in."""
    logging.disable(logging.WARNING)
    verdicts = Counter[str | None]()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "arena.py").write_text(ARENA, encoding="utf-8")
        for seed in range(1, studies + 1):
            result = study(kind, seed, Path(folder))
            verdicts[result.verdict] += 1
            verdicts["kept the defaults"] += result.params["style"] == result.defaults["style"]
            gain = result.confirmation
            verdicts["widened"] += bool(gain and gain.confidence > 0.95)
            if seed % 50 == 0 or seed == studies:
                print(f"{kind}, {seed:,} studies: {dict(verdicts)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
