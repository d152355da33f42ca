"""What storing a match costs, and how fast `tuner results` lists a million games, in CPU time."""

import contextlib
import io
import sqlite3
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import tuner
from tuner.cli import run
from tuner.study.runs.driver import Driver

PLAYERS = ("greed", "gravity:falloff=2.37", "gravity")
GAMES = 20_000
COPIES = 50
LISTINGS = ("--lost", "--lost --tag ending=base", "--lost --csv", "--csv", "--json")


def storing_share(db: Path) -> None:
    """Time the writes within one match, and the fixed cost as a match of two games."""
    spent, store = [0.0], Driver._store

    def timed(*arguments: object) -> None:
        started = time.thread_time()
        store(*arguments)
        spent[0] += time.thread_time() - started

    def cpu_seconds(games: int) -> float:
        started = time.process_time()
        tuner.match(*PLAYERS, name=f"games-{games}", games=games, db=db, progress=False)
        return time.process_time() - started

    cpu_seconds(100)
    fixed = cpu_seconds(2)
    with patch.object(Driver, "_store", timed):
        total = cpu_seconds(GAMES)
    print(
        f"{GAMES:,} games take {total:.2f} s: {spent[0]:.3f} s to write them and {fixed:.3f} s "
        f"to open and close the run, together {(spent[0] + fixed) / total:.1%}."
    )


def listing_times(db: Path) -> None:
    """Repeat the match's blocks in the log, which is quicker than playing a million games."""
    blocks = GAMES // 2
    with contextlib.closing(sqlite3.connect(db)) as connection, connection:
        (contest,) = connection.execute("SELECT max(id) FROM tuner_contests").fetchone()
        connection.executemany(
            """INSERT INTO tuner_blocks SELECT contest, number + ?, seed, ranks, scores, tags
            FROM tuner_blocks WHERE contest = ? AND number < ?""",
            [(copy * blocks, contest, blocks) for copy in range(1, COPIES)],
        )
        grow = "UPDATE tuner_contests SET blocks = ? WHERE id = ?"
        connection.execute(grow, (blocks * COPIES, contest))
    print(f"{GAMES * COPIES:,} games take {db.stat().st_size / 1e6:.0f} MB.")
    for options in LISTINGS:
        started = time.process_time()
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())):
            assert not run(["results", f"games-{GAMES}", "--db", str(db), *options.split()])
        print(f"results {options}: {time.process_time() - started:.1f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        storing_share(Path(folder, "matches.db"))
        listing_times(Path(folder, "matches.db"))


if __name__ == "__main__":
    main()
