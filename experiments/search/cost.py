"""The peak memory of a study of 500 parameters and 100,000 games, and its search's own CPU time.

python -m experiments.search.cost   on Linux
"""

import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import tuner
from tuner.search.duel.search import DuelSearch

PARAMS, GAMES = 500, 100_000
GAME = """
from random import Random

def play(seats, seed):
    first, second = (-1000 * sum((seat[f"x{i}"] - 0.6) ** 2 for i in range(20)) for seat in seats)
    won = Random(f"{seed} {first}").random() < 1 / (1 + 10 ** ((second - first) / 400))
    return [int(won), int(not won)]
"""


def main() -> None:
    seconds: list[float] = []

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            started = time.thread_time()
            result = method(*arguments)
            seconds.append(time.thread_time() - started)
            return result

        return call

    names = ("__init__", "ask", "tell", "last_trials", "recommend")
    methods: dict[str, Any] = {name: timed(getattr(DuelSearch, name)) for name in names}
    params = {f"x{i}": {"default": 0.5, "low": 0.0, "high": 1.0} for i in range(PARAMS)}
    with tempfile.TemporaryDirectory() as folder, patch.multiple(DuelSearch, **methods):
        Path(folder, "game.py").write_text(GAME, encoding="utf-8")
        source = {"game": {"function": f"{folder}/game.py:play"}, "params": params}
        study = tuner.tune(source, games=GAMES, db=f"{folder}/tuner.db", jobs=1, progress=False)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{PARAMS} parameters, {study.games:,} games, {study.verdict}: peak {megabytes:.0f} MB")
    print(f"The search's CPU: {1000 * sum(seconds) / study.games:.3f} ms a game")


if __name__ == "__main__":
    main()
