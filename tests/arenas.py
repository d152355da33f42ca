"""A quick game whose players' true strengths are known, and helpers around it."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

HILL = """\
import os
import random
import time

import tuner


def elo(values):
    return -2000 * (values["x"] - 0.7) ** 2 - 1000 * (values["y"] - 0.4) ** 2


def play(seats, seed):
    time.sleep(float(os.environ.get("HILL_PAUSE", 0)))
    luck = random.Random(f"{seed} {seats}")
    # Racing exponential clocks give exactly the logistic Elo model.
    times = [luck.expovariate(10 ** (elo(values) / 400)) for values in seats]
    scores = [sum(own < other for other in times) for own in times]
    return tuner.Outcome(scores, tags={"map": ("small", "large")[seed % 2]})
"""

HILL_STUDY = """\
[game]
function = "arena.py:play"

[params]
x = { default = 0.4, low = 0.0, high = 1.0 }
y = { default = 0.5, low = 0.0, high = 1.0 }
"""

TUNER = [sys.executable, "-m", "tuner"]


def true_gain(x=0.4, y=0.5):
    """In Elo, over the defaults."""
    return 190 - 2000 * (x - 0.7) ** 2 - 1000 * (y - 0.4) ** 2


def query(db, statement, *arguments):
    with closing(sqlite3.connect(db, timeout=30)) as connection, connection:
        return connection.execute(statement, arguments).fetchall()


def logged_games(db):
    """Every block, in a form that is equal for two runs that played the same games."""
    return query(
        db,
        """SELECT start, number, seed, json_remove(subject, '$.memo'), ranks, scores
        FROM tuner_blocks JOIN tuner_contests ON id = contest ORDER BY start, number""",
    )


def logged_blocks(db):
    try:
        return query(db, "SELECT count(*) FROM tuner_blocks")[0][0] if db.exists() else 0
    except sqlite3.OperationalError:
        return 0


def start(*words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*TUNER, *map(str, words)], **pipes, **options)


def wait_for_blocks(db, count, process, pause=0.01):
    deadline = time.monotonic() + 120
    while logged_blocks(db) < count:
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(pause)
