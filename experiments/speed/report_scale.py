"""How long does the report on a study of 1,000,000 games take, and how large is it?

    python -m experiments.speed.report_scale [--games N] [--jobs N] [--keep FOLDER]

The study has 15 parameters and two tags, on a game that costs almost nothing to play. The report
is timed as a user runs it: a new process, imports included.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tuner

PARAMETERS = 15
GAME = """\
import random

import tuner


def elo(values):
    return -sum(3000 / n * (value - 0.6) ** 2 for n, value in enumerate(values.values(), 1))


def play(seats, seed):
    elos = [elo(values) for values in seats]
    luck = random.Random(hash((seed, *elos)))
    scores = [round(-luck.expovariate(10 ** (own / 400)), 3) for own in elos]
    tags = {"map": seed % 12, "ending": luck.choice(("base", "clock", "resigned"))}
    return tuner.Outcome(scores, tags=tags)
"""


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(folder: Path, games: int, jobs: int | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arena, db, page = (folder / name for name in ("arena.py", "scale.db", "scale.html"))
    arena.write_text(GAME)
    params = {f"p{n}": {"default": 0.5, "low": 0.0, "high": 1.0} for n in range(PARAMETERS)}
    source = {"game": {"function": f"{arena}:play"}, "params": params}
    study = tuner.tune(source, name="scale", games=games, db=db, jobs=jobs, progress=True)

    command = [sys.executable, "-m", "tuner", "report", "scale", "--db", str(db), "-o", str(page)]
    started, cpu = time.perf_counter(), children_cpu()
    subprocess.run(command, check=True)
    seconds, cpu = time.perf_counter() - started, children_cpu() - cpu
    print(
        f"Report on {study.games:,} games: {seconds:.1f} s ({cpu:.1f} s of CPU), "
        f"{page.stat().st_size / 1e6:.2f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--keep", type=Path, help="keep the study here, and reuse it next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure((options.keep or Path(scratch)).absolute(), options.games, options.jobs)


if __name__ == "__main__":
    main()
