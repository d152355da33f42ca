"""Time a study with a slow build and quick games, here and in the previous release.

    python experiments/benchmarks/one_build.py RELEASE_CHECKOUT [GAMES]

The bot is real C++. Sleeps bring its build to 5 s and a game to 50 ms, so cores hardly matter.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES = {
    "bot.cpp": """#include <cstdio>
const double ATTACK = 0.2; // tune 0..1
const double DEFENCE = 0.8; // tune 0..1
const int DEPTH = 3; // tune 1..20
int main() {
    double attack = ATTACK - 0.7, defence = DEFENCE - 0.3, depth = (DEPTH - 12) / 20.0;
    std::printf("%d", int(200 - 100 * (attack * attack + defence * defence + depth * depth)));
}
""",
    "build.sh": 'echo >> "$BUILDS"; sleep 5 & g++ "$1" -o "$2" && wait\n',
    "referee.sh": """luck=$(($3 * 7919 % 104729))
sleep 0.05
echo $(($($1) + luck % 101))
echo $(($($2) + luck / 101 % 101))
""",
    "study.toml": """[game]
referee = "sh referee.sh {p1} {p2} {seed}"
[bot]
source = "bot.cpp"
build = "sh build.sh {source} {program}"
run = "{program}"
""",
}


def time_study(label: str, checkout: Path, games: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder, builds = Path(scratch, "bot"), Path(scratch, "builds")
        folder.mkdir()
        for name, text in FILES.items():
            (folder / name).write_text(text)
        own = {"PYTHONPATH": checkout, "TUNER_CACHE_DIR": f"{scratch}/cache", "BUILDS": builds}
        options = ["--games", str(games), "--jobs", "2", "--json"]
        started = time.perf_counter()
        printed = subprocess.run(
            [sys.executable, "-m", "tuner", "tune", "study.toml", *options],
            cwd=folder,
            env=os.environ | {name: str(value) for name, value in own.items()},
            stdout=subprocess.PIPE,
            check=True,
        ).stdout
        seconds = time.perf_counter() - started
        count = len(builds.read_text())
    print(f"{label}: {seconds:.0f} s, {count} builds, {json.loads(printed)['verdict']}", flush=True)
    return seconds


def main() -> None:
    release, games = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 300
    before = time_study("previous release", release, games)
    now = time_study("this checkout", Path(__file__).resolve().parents[2], games)
    print(f"{games:,} games take {now / before:.3f} of the previous release's time")


if __name__ == "__main__":
    main()
