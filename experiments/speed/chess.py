"""What does tuner's own work cost for a move of chess, and are its games those of fastchess?

python -m experiments.speed.chess [--fastchess PROGRAM]

Stockfish plays itself from the same openings through `tuner.match`, with the database and the PGN,
and through fastchess, with its PGN. The two take turns. Each harness's CPU time is its process's
own, without the engines', and less that of a match of two games. Needs Linux.
"""

import argparse
import io
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

import chess.pgn

import tuner
from tuner.external.chess.openings import random_opening

LIMITS = {"depth": 1, "nodes": 1000}


class Played(NamedTuple):
    """A match's CPU times, and each of its games as a position, moves and a result."""

    harness_seconds: float
    engine_seconds: float
    games: list[tuple[str, tuple[chess.Move, ...], str]]

    @property
    def moves(self) -> int:
        return sum(len(moves) for _, moves, _ in self.games)


def cpu_seconds(who: int) -> float:
    usage = resource.getrusage(who)
    return usage.ru_utime + usage.ru_stime


def read_games(text: str) -> list[tuple[str, tuple[chess.Move, ...], str]]:
    file = io.StringIO(text)
    games = iter(lambda: chess.pgn.read_game(file), None)
    return [(g.board().epd(), tuple(g.mainline_moves()), g.headers["Result"]) for g in games]


def by_tuner(engine: str, limit: str, book: Path, games: int) -> Played:
    rules = {limit: LIMITS[limit], "book": str(book), "resign": True, "draw": True}
    study = {
        "game": {"chess": rules},
        "bot": {"run": engine, "options": {"Hash": 1}, "files": []},
        "params": {"Move Overhead": 10},
    }
    with tempfile.TemporaryDirectory() as folder:
        db, processes = Path(folder, "x.db"), (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        before = [*map(cpu_seconds, processes)]
        match = tuner.match(study, "bot:Move Overhead=20", "bot", games=games, jobs=1, db=db)
        ours, engines = (cpu_seconds(p) - at for p, at in zip(processes, before, strict=True))
        command = [sys.executable, "-m", "tuner", "results", match.name, "--records", f"--db={db}"]
        return Played(ours, engines, read_games(subprocess.check_output(command, text=True)))


def by_fastchess(program: str, engine: str, limit: str, book: Path, games: int) -> Played:
    with tempfile.TemporaryDirectory() as folder:
        words = (
            f"-engine name=a -engine name=b -each cmd={engine} {limit}={LIMITS[limit]} "
            f"option.Hash=1 -openings file={book} format=epd -rounds {games // 2} -repeat "
            "-resign movecount=3 score=600 -draw movenumber=34 movecount=8 score=20 "
            "-concurrency 1 -pgnout file=games.pgn"
        )
        before = cpu_seconds(resource.RUSAGE_CHILDREN)
        with subprocess.Popen(
            [program, *words.split()], cwd=folder, stdout=subprocess.DEVNULL
        ) as run:
            os.waitid(os.P_PID, run.pid, os.WEXITED | os.WNOWAIT)
            ticks = Path(f"/proc/{run.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        seconds = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        engines = cpu_seconds(resource.RUSAGE_CHILDREN) - before - seconds
        return Played(seconds, engines, read_games(Path(folder, "games.pgn").read_text()))


def per_move(whole: Played, start: Played) -> float:
    """Return a harness's microseconds for a move, without its start."""
    return 1e6 * (whole.harness_seconds - start.harness_seconds) / (whole.moves - start.moves)


def compare(engine: str, fastchess: str | None, limit: str, openings: int, rounds: int) -> None:
    ours, theirs, games = [], [], 2 * openings
    with tempfile.TemporaryDirectory() as folder:
        book = Path(folder, "book.epd")
        book.write_text("".join(f"{random_opening(n, 8).epd()}\n" for n in range(openings)))
        by_tuner(engine, limit, book, 2)  # For the imports.
        for _ in range(rounds):
            played = by_tuner(engine, limit, book, games)
            ours.append(per_move(played, by_tuner(engine, limit, book, 2)))
            if fastchess:
                rival = by_fastchess(fastchess, engine, limit, book, games)
                theirs.append(per_move(rival, by_fastchess(fastchess, engine, limit, book, 2)))
    share = played.engine_seconds / (played.engine_seconds + played.harness_seconds)
    print(f"{limit} {LIMITS[limit]}: tuner takes {median(ours):.0f} µs a move, engines {share:.0%}")
    if fastchess:
        ratios = ", ".join(f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True))
        same = sum(game in rival.games for game in played.games)
        print(f"  fastchess takes {median(theirs):.0f} µs. The ratios are {ratios}")
        print(f"  {same} of {len(played.games)} games have the same moves and result")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default=shutil.which("stockfish") or "/usr/games/stockfish")
    parser.add_argument("--fastchess", default=shutil.which("fastchess"))
    parser.add_argument("--limits", nargs="+", choices=LIMITS, default=list(LIMITS))
    parser.add_argument("--openings", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    for limit in args.limits:
        compare(args.engine, args.fastchess, limit, args.openings, args.rounds)


if __name__ == "__main__":
    main()
