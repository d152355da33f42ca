"""How busy a study keeps 32 workers whose games sleep 0.5 to 4 s. It takes four minutes.

The referee is a shell script that notes each game's length. Busy is the sum of those lengths, as a
share of the workers' time from the call to the verdict.
"""

import argparse
import logging
import tempfile
import time
from pathlib import Path

import tuner

REFEREE = """\
# referee.sh STRENGTH STRENGTH SEED: the length is uniform, and differs between a block's games.
set -- $(awk -v a="$($1)" -v b="$($2)" -v seed="$3" 'BEGIN {
    srand(seed % 1000003 + int(1e6 * (a > b ? a : 2 * a)))
    elo = 2000 * ((b - 0.7) ^ 2 - (a - 0.7) ^ 2)
    print 0.5 + 3.5 * rand(), rand() < 1 / (1 + 10 ^ (-elo / 400))
}')
sleep "$1"
echo "$1" >> "LENGTHS"
echo "$2"
echo $((1 - $2))
"""
STUDY = """\
[game]
referee = "sh referee.sh {p1} {p2} {seed}"

[bot]
run = "echo {x}"

[params]
x = { default = 0.4, low = 0.0, high = 1.0 }
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=3000)
    parser.add_argument("--jobs", type=int, default=32)
    options = parser.parse_args()
    logging.disable()
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("r") as lengths:
        Path(folder, "referee.sh").write_text(REFEREE.replace("LENGTHS", lengths.name))
        Path(folder, "study.toml").write_text(STUDY)
        started = time.perf_counter()
        study = tuner.tune(
            Path(folder, "study.toml"), db=Path(folder, "tuner.db"), progress=False, **vars(options)
        )
        seconds, slept = time.perf_counter() - started, sum(map(float, lengths))
    print(
        f"{study.games:,} games of {slept / study.games:.2f} s in {seconds:.0f} s: "
        f"{options.jobs} workers were {slept / (options.jobs * seconds):.1%} busy"
    )


if __name__ == "__main__":
    main()
