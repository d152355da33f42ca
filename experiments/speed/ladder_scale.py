"""Time the commands that read a large ladder, beside the same commands at a tenth of its size.

    python -m experiments.speed.ladder_scale [--versions N] [--repeats N] [--keep FOLDER]

The database is that of a long contest: saved versions, matches between neighbours, a few studies,
and a ladder that was played after every twenty versions. The game is a cheap Python function.
"""

import argparse
import logging
import random
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import tuner
from experiments.speed.report_scale import children_cpu

ARENA = """\
import random

import tuner


def play(seats, seed):
    luck = random.Random(f"{seed} {seats}")
    times = [luck.expovariate(10 ** (values["elo"] / 400)) for values in seats]
    return tuner.Outcome([-time for time in times], tags={"map": ("small", "large")[seed % 2]})
"""
STUDY = """\
[game]
function = "arena.py:play"

[params]
elo = {{ default = {elo:.1f}, low = -5000.0, high = 5000.0 }}
"""
DB = "studies/tuner.db"
LADDER_GAMES, RUN_GAMES = 250, 100
"""The ladder's games for each version, and the games of each other run."""
VERSIONS_PER_STAGE, VERSIONS_PER_STUDY = 20, 10
COMMANDS = (
    ("show", "ladder"),
    ("show", "ladder", "--json"),
    ("ladder", "study.toml", "--games", "0"),
    ("show",),
    ("report", "ladder", "-o", "ladder.html"),
)


def build_contest(folder: Path, versions: int) -> None:
    """Fill a new folder with a contest of 1.5 runs and 250 ladder games for each version."""
    folder.mkdir(parents=True)
    (folder / "arena.py").write_text(ARENA)
    luck, elo = random.Random(1), 0.0
    with chdir(folder):
        for number in range(1, versions + 1):
            elo += luck.gauss(5, 30)
            Path("study.toml").write_text(STUDY.format(elo=elo))
            tuner.save("study.toml", f"v{number}", note=f"change {number}", check=False)
            _play_runs(number)
            if number % VERSIONS_PER_STAGE == 0 or number == versions:
                games = ((number - 1) % VERSIONS_PER_STAGE + 1) * LADDER_GAMES
                tuner.ladder("study.toml", games=games, jobs=1, progress=False)


def _play_runs(number: int) -> None:
    """Play a version against the one before. Every second one also gets a match or a study."""

    def match(rival: int) -> None:
        players = ("bot", f"@v{max(1, rival)}")
        tuner.match("study.toml", *players, games=RUN_GAMES, seed=number, jobs=1, progress=False)

    match(number - 1)
    if number % VERSIONS_PER_STUDY == 0:
        tuner.tune("study.toml", games=RUN_GAMES, name=f"study-{number}", jobs=1, progress=False)
    elif number % 2 == 0:
        match(number // 2)


def seconds_of(words: tuple[str, ...], folder: Path) -> float:
    """Return the command's CPU time."""
    before = children_cpu()
    command = [sys.executable, "-m", "tuner", *words]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return children_cpu() - before


def compare(small: Path, large: Path, repeats: int) -> None:
    sizes = [(folder / DB).stat().st_size / 1e6 for folder in (small, large)]
    print(f"The database: {sizes[0]:.2f} MB and {sizes[1]:.2f} MB, {sizes[1] / sizes[0]:.1f} times")
    for words in COMMANDS:
        times = [(seconds_of(words, small), seconds_of(words, large)) for _ in range(repeats)]
        least, most = map(min, zip(*times, strict=True))
        print(f"{' '.join(words)}: {least:.2f} s and {most:.2f} s, {most / least:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--versions", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=3, help="the quickest counts; 0 only builds")
    parser.add_argument("--keep", type=Path, help="a folder to build in, or that was built before")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).absolute()
        sizes = (options.versions // 10, options.versions)
        for versions in sizes:
            if not (root / str(versions)).exists():
                build_contest(root / str(versions), versions)
        if options.repeats:
            compare(root / str(sizes[0]), root / str(sizes[1]), options.repeats)


if __name__ == "__main__":
    main()
