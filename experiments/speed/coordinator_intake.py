"""The games that a study takes in per CPU-second of its own, against another revision.

    python -m experiments.speed.coordinator_intake REVISION [GAMES...]

On a cluster, the figure is for the coordinator and the Dask scheduler together, with a game that
costs the two workers next to nothing. On threads, Greed's games are replaced by a sleep of the
same length, and the figure also counts what the 32 worker threads do round each game.

It needs the `cluster` extra, and stays on loopback.
"""

import argparse
from functools import partial

from experiments.revisions import REVISION_HELP, Checkout, checkout, run_python
from experiments.speed.against_revision import compare

ROUNDS = 3
SIZES = (40_000, 400_000)
ON_CLUSTER = """
import pathlib, sys, time, distributed, tuner

game = pathlib.Path("free.py").resolve()
game.write_text('''
import tuner

def play(seats, seed):
    won = hash((seed, seats[0]["x"])) % 2
    return tuner.Outcome([300 * won, 300 - 300 * won], tags={"map": seed % 3})
''')
source = {
    "game": {"function": f"{game}:play"},
    "params": {"x": {"default": 0.5, "low": 0.0, "high": 1.0}},
}
options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
with distributed.LocalCluster(host="127.0.0.1", **options) as dask:
    tuner.tune(source, games=200, db="imports.db", cluster=dask.scheduler_address)
    started = time.process_time()
    study = tuner.tune(source, games=int(sys.argv[1]), cluster=dask.scheduler_address)
    print(study.games / (time.process_time() - started))
"""
ON_THREADS = """
import logging, sys, time, typing, tuner
from tuner.games.greed.game import Greed

(Result,) = typing.get_args(Greed.play.__annotations__["return"])  # Under any revision's name.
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


def games_per_cpu_second(study: str, games: int, tuner: Checkout) -> float:
    return float(run_python(tuner, "-c", study, str(games)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("revision", help=REVISION_HELP)
    parser.add_argument("games", type=int, nargs="*", default=SIZES)
    options = parser.parse_args()
    with checkout(options.revision) as other:
        for games in options.games:
            for where, study in (("a cluster", ON_CLUSTER), ("threads", ON_THREADS)):
                label = f"Games per CPU-second in a study of {games:,} on {where}"
                compare(label, partial(games_per_cpu_second, study, games), other, ROUNDS)


if __name__ == "__main__":
    main()
