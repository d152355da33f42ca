"""Time a match of two games after one edit, in projects of growing size.

The projects: Python modules that import each other, headers that are all the bot's `source`, and a
script beside compiled Java classes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

GAME = '[game]\nreferee = "sh referee.sh {p1} {p2} {seed}"\n[bot]\n'
REFEREE = "echo $(($3 % 7)); echo $(($3 % 5))\n"
REPEATS = 3

Files = dict[str, bytes]


def modules(count: int) -> tuple[str, Files]:
    body = "".join(f"def step_{n}(state):\n    return state.cells[{n}] + 1\n" for n in range(40))
    files = {
        f"bot/p{n % 40}/m{n}.py": f"from bot.p{n // 2 % 40} import m{n // 2}\n{body}".encode()
        for n in range(count)
    }
    return 'source = "bot"\nrun = "sh main.sh"', files | {"main.sh": b"python3 -m bot\n"}


def headers(count: int) -> tuple[str, Files]:
    body = "".join(f"inline int step{n}(State s) {{ return s.cells[{n}]; }}\n" for n in range(40))
    files = {
        f"src/{n % 40}/{n}.h": f'#include "../{n // 2 % 40}/{n // 2}.h"\n{body}'.encode()
        for n in range(count)
    }
    table = 'source = ["src", "main.sh"]\nbuild = "true"\nrun = "sh main.sh"'
    return table, files | {"main.sh": b"echo 1\n"}


def classes(count: int) -> tuple[str, Files]:
    files = {
        f"out/{n % 40}/C{n}.class": b"\xca\xfe\xba\xbe" + f"\0C{n}.java\0".encode() * 150
        for n in range(count)
    }
    return 'run = "sh main.sh"', files | {"main.sh": b"java -cp out Main\n"}


def seconds_to_play(project: Callable[[int], tuple[str, Files]], count: int) -> float:
    """Return the least time of a match against a version, each after a new edit."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, env = Path(temporary, "bot"), os.environ | {"TUNER_CACHE_DIR": f"{temporary}/cache"}
        table, files = project(count)
        files |= {"study.toml": (GAME + table).encode(), "referee.sh": REFEREE.encode()}
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)

        def run(*words: str) -> float:
            started = time.perf_counter()
            command = [sys.executable, "-m", "tuner", *words]
            subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
            return time.perf_counter() - started

        run("save", "study.toml", "v1")
        times = []
        for edit in range(REPEATS):
            (folder / "main.sh").write_bytes(files["main.sh"] + f"# Edit {edit}\n".encode())
            times.append(run("match", "study.toml", "bot", "@v1", "--games", "2", "--jobs", "1"))
        return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[200, 2000, 9700])
    counts = parser.parse_args().files
    for project in (modules, headers, classes):
        times = [seconds_to_play(project, count) for count in counts]
        cells = (
            f"{n:,} files {s:.2f} s ({s / times[0]:.1f}x)"
            for n, s in zip(counts, times, strict=True)
        )
        print(f"{project.__name__}: {', '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
