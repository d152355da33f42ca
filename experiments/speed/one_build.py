"""Time a study with a slow build and quick games, here and at another revision.

    python -m experiments.speed.one_build REVISION [GAMES]

The bot is real C++. Sleeps bring its build to 5 s and a game to 50 ms, so cores hardly matter.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from experiments.revisions import HERE, REVISION_HELP, Checkout, checkout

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


def time_study(tuner: Checkout, games: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder, builds = Path(scratch, "bot"), Path(scratch, "builds")
        folder.mkdir()
        for name, text in FILES.items():
            (folder / name).write_text(text)
        variables = {"TUNER_CACHE_DIR": f"{scratch}/cache", "BUILDS": str(builds)}
        options = ["--games", str(games), "--jobs", "2", "--json"]
        started = time.perf_counter()
        printed = subprocess.run(
            [sys.executable, "-m", "tuner", "tune", "study.toml", *options],
            cwd=folder,
            env=tuner.environment() | variables,
            stdout=subprocess.PIPE,
            check=True,
        ).stdout
        seconds = time.perf_counter() - started
        count = len(builds.read_text())
    verdict = json.loads(printed)["verdict"]
    print(f"{tuner.label}: {seconds:.0f} s, {count} builds, {verdict}", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("revision", help=REVISION_HELP)
    parser.add_argument("games", type=int, nargs="?", default=300)
    options = parser.parse_args()
    with checkout(options.revision) as other:
        theirs = time_study(other, options.games)
    ours = time_study(HERE, options.games)
    print(f"{options.games:,} games take {ours / theirs:.3f} of their time at {other.label}")


if __name__ == "__main__":
    main()
