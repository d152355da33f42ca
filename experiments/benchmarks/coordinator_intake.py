"""The games that a study takes in per CPU-second of its own, against another checkout.

Greed's games are replaced by a sleep of the same length, on 32 threads. The rest of the process's
CPU time is the coordinator's: the search, the batches, the log and Optuna's rows.

Usage: coordinator_intake.py CHECKOUT [GAMES...]
"""

import sys
from functools import partial
from pathlib import Path

from against_release import compare, run_python

ROUNDS = 3
SIZES = (20_000, 200_000, 1_000_000)
TIMED_STUDY = """
import logging, sys, time, tuner
from tuner.games.greed.game import Greed, Result

logging.disable()
ENDING = (("ending", "base"),)
RESULTS = [Result((n % 2, 1 - n % 2), (900 + n, 1500 - n), (), ENDING) for n in range(601)]

def play(game, matches):
    started = time.thread_time()
    time.sleep(0.0006 * len(matches))
    results = [RESULTS[(match.seed * (1 + n % 2)) % 601] for n, match in enumerate(matches)]
    in_games.append(time.thread_time() - started)
    return results

in_games = []
Greed.play, Greed.prepare = play, lambda game, players: None
tuner.tune("greed", games=200, jobs=2, db="imports.db")
started = time.process_time() - sum(in_games)
study = tuner.tune("greed", games=int(sys.argv[1]), jobs=32, db="timed.db")
print(study.games / (time.process_time() - sum(in_games) - started))
"""


def games_per_cpu_second(games: int, checkout: Path) -> float:
    return float(run_python(checkout, "-c", TIMED_STUDY, str(games)))


def main() -> None:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    for games in map(int, sys.argv[2:] or SIZES):
        label = f"Games per CPU-second in a study of {games:,}"
        compare(label, partial(games_per_cpu_second, games), Path(sys.argv[1]).resolve(), ROUNDS)


if __name__ == "__main__":
    main()
