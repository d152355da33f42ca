"""Give the CPU time of each command and of its Python call, on a small and a large study.

    python -m experiments.speed.commands [--only COMMAND] [--keep FOLDER]

Each runs in a new process, so imports count. The game costs almost nothing to play.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from experiments.speed.report_scale import GAME, children_cpu

SIZES = {"small": (3, 1000), "large": (30, 30_000)}
"""The parameters and the games of each study, and of its match."""
CALLS = {
    "--version": "",
    "tune s.toml --name {new} --games {games} --jobs 1": (
        "tune('s.toml', name='{new}', games={games}, jobs=1)"
    ),
    "match s.toml @first bot --name m{new} --games {games} --jobs 1": (
        "match('s.toml', '@first', 'bot', name='m{new}', games={games}, jobs=1)"
    ),
    "check s.toml --jobs 1": "",
    "save s.toml v{new}": "save('s.toml', 'v{new}')",
    "sweep s.toml p0=0.1,0.5,0.9 --name w{new} --games 600 --jobs 1": (
        "sweep('s.toml', dict(p0=[0.1, 0.5, 0.9]), name='w{new}', games=600, jobs=1)"
    ),
    "league s.toml bot bot:p0=0.1 @first --name l{new} --games 600 --jobs 1": (
        "league('s.toml', 'bot', 'bot:p0=0.1', '@first', name='l{new}', games=600, jobs=1)"
    ),
    "resume first": "resume('first')",
    "show": "",
    "show first": "print(load('first'))",
    "export first": "load('first').export()",
    "importance first --games 0": "load('first').importance()",
    "report first -o r.html": "load('first').report('r.html')",
    "report mfirst -o r.html": "load('mfirst').report('r.html')",
    "compare first second": "compare('first', 'second')",
    "results mfirst --lost": "results('mfirst', lost=True)",
    "restore first {new}": "restore('first', '{new}')",
}
"""Each command, and the same in Python. The command's runs are "first", and Python's "second"."""


def cpu_of(words: list[str], folder: Path) -> str:
    before = children_cpu()
    ran = subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, text=True)
    return f"{children_cpu() - before:6.2f}" if ran.returncode == 0 else ran.stderr[-200:]


def measure(root: Path, only: list[str]) -> None:
    for size, (parameters, games) in SIZES.items():
        folder = root / size
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "arena.py").write_text(GAME)
        ranges = (f"p{n} = {{default = 0.5, low = 0.0, high = 1.0}}\n" for n in range(parameters))
        head = '[game]\nfunction = "arena.py:play"\n[params]\n'
        (folder / "s.toml").write_text(head + "".join(ranges))
        print(f"{parameters} parameters and {games:,} games. CPU-seconds, by command and Python:")
        for command, call in CALLS.items():
            words = command.format(new="first", games=games).split()
            if only and words[0] not in only:
                continue
            times = [cpu_of(["-m", "tuner", *words], folder)]
            if call:
                name = call.removeprefix("print(").partition("(")[0]
                code = f"from tuner import {name}; {call.format(new='second', games=games)}"
                times.append(cpu_of(["-c", code], folder))
            print(f"  {' '.join(words[:2]):20}", *times, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", action="append", default=[], help="time only this command")
    parser.add_argument("--keep", type=Path, help="keep the runs here, for --only")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure((options.keep or Path(scratch)).absolute(), options.only)


if __name__ == "__main__":
    main()
