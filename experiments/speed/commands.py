"""Give the CPU time of each command and of its Python call, on small and large inputs.

    python -m experiments.speed.commands [--on INPUT] [--only COMMAND] [--keep FOLDER]

Each runs in a new process, so imports count. The small and the large study are of a game that costs
almost nothing to play. The built-in games must have been compiled before.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from http.cookiejar import CookieJar
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import tuner
from experiments.speed.ladder_scale import DB
from experiments.speed.live_page import running
from experiments.speed.report_scale import GAME, children_cpu

ROOT = Path(__file__).parents[2]
ANY_GAME = {
    "check {game} --jobs 1": "",
    "tune {game} --name {new} --games {games} --jobs 1": (
        "tune('{game}', name='{new}', games={games}, jobs=1)"
    ),
    "match {game} @first {bot} --name m{new} --games {games} --jobs 1": (
        "match('{game}', '@first', '{bot}', name='m{new}', games={games}, jobs=1)"
    ),
    "show first": "print(load('first'))",
    "report first -o r.html": "load('first').report('r.html')",
    "results mfirst --lost": "print(results('mfirst', lost=True))",
    "replay mfirst 1 -o replay-{new}": "replay('mfirst', 1, 'replay-{new}')",
}
"""Each command, and the same in Python. The command's runs are "first", and Python's "second"."""
FUNCTION_GAME = ANY_GAME | {
    "--version": "",
    "init init-{new}": "init('init-{new}')",
    "mark tron/tron.toml --limit {parameters} --jobs 1": (
        "mark('tron/tron.toml', limit={parameters}, jobs=1)"
    ),
    "save s.toml v{new}": "save('s.toml', 'v{new}')",
    "sweep s.toml p0=0.1,0.5,0.9 --name w{new} --games 600 --jobs 1": (
        "sweep('s.toml', dict(p0=[0.1, 0.5, 0.9]), name='w{new}', games=600, jobs=1)"
    ),
    "league s.toml bot bot:p0=0.1 @first --name l{new} --games 600 --jobs 1": (
        "league('s.toml', 'bot', 'bot:p0=0.1', '@first', name='l{new}', games=600, jobs=1)"
    ),
    "ladder s.toml --name r{new} --games 600 --jobs 1": (
        "ladder('s.toml', name='r{new}', games=600, jobs=1)"
    ),
    "finish u{new} --confirm 200 --jobs 1": "finish('u{new}', confirm=200, jobs=1)",
    "confirm {new} --games 200 --jobs 1": "confirm('{new}', games=200, jobs=1)",
    "resume first": "resume('first')",
    "show": "",
    "export first": "load('first').export()",
    "importance first --games 0": "load('first').importance()",
    "report mfirst -o m.html": "load('mfirst').report('m.html')",
    "compare first second": "compare('first', 'second')",
    "restore first {new}": "restore('first', '{new}')",
    "stats 10,200,{games},220,12": "",
    "serve --port 0": "",
    "delete msecond -y": "",
}
BUILT_IN_GAME = ANY_GAME | {"games {game}": "", "watch {game} {bot} {bot} -o w.html": ""}
RECORDED = {"rift": "rift/reference-games.json", "halite2": "halite2/replays"}
"""Official recordings in ../shared. Without that folder, `verify` is left out."""


class Input(NamedTuple):
    calls: Mapping[str, str]
    games: int
    """Those of each study, and of its match."""
    parameters: int = 0
    game: str = "s.toml"
    bot: str = "bot"


INPUTS = {
    "small": Input(FUNCTION_GAME, 1000, parameters=3),
    "large": Input(FUNCTION_GAME, 30_000, parameters=30),
    "greed": Input(BUILT_IN_GAME, 1000, game="greed", bot="gravity"),
    "rift": Input(BUILT_IN_GAME, 100, game="rift", bot="grmel"),
    "halite2": Input(BUILT_IN_GAME, 40, game="halite2", bot="psyho"),
}


def write_study(folder: Path, parameters: int) -> None:
    """Write a study of a function game, and a copy of the example of Tron without its markers."""
    (folder / "arena.py").write_text(GAME)
    ranges = (f"p{n} = {{default = 0.5, low = 0.0, high = 1.0}}\n" for n in range(parameters))
    head = '[game]\nfunction = "arena.py:play"\n[params]\n'
    (folder / "s.toml").write_text(head + "".join(ranges))
    bot = shutil.copytree(ROOT / "studies/tron", folder / "tron", dirs_exist_ok=True) / "bot.py"
    bot.write_text(re.sub(r" *# *@?tune\b.*", "", bot.read_text()))


def interrupt_study(folder: Path, name: str, games: int) -> None:
    """Leave an unfinished study of at least so many games."""
    with running(folder, "tune", "s.toml", "--name", name, "--games", f"{20 * games}") as study:
        while study.poll() is None:
            time.sleep(0.05)
            with suppress(tuner.InputError):
                if tuner.load(name, db=folder / DB).games >= games:
                    return


def browse(folder: Path, words: list[str]) -> None:
    """Start a server, and fetch its first page and a study's, with all their figures."""
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    with running(folder, *words) as server:
        address = server.stdout.readline().strip()
        for page in (address, urljoin(address, "/runs/first")):
            for image in re.findall(r'<img[^>]* src="(/[^"]+)', browser.open(page).read().decode()):
                browser.open(urljoin(address, image)).read()


def cpu_of(words: list[str], folder: Path) -> str:
    """Run Python with these words, and return its CPU time or else its error."""
    before = children_cpu()
    if "serve" in words:
        browse(folder, words[2:])
    else:
        ran = subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, text=True)
        if ran.returncode:
            return (ran.stderr or ran.stdout)[-200:]
    return f"{children_cpu() - before:6.2f}"


def measure(folder: Path, given: Input, only: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    calls, fields = dict(given.calls), given._asdict()
    if given.parameters:
        write_study(folder, given.parameters)
    if given.game in RECORDED and (path := ROOT.parent / "shared" / RECORDED[given.game]).exists():
        calls[f"verify {given.game} {shlex.quote(str(path))}"] = ""
    for command, call in calls.items():
        words = shlex.split(command.format(new="first", **fields))
        if only and words[0] not in only:
            continue
        if words[0] == "finish":
            for name in ("ufirst", "usecond"):
                interrupt_study(folder, name, given.games // 10)
        times = [cpu_of(["-m", "tuner", *words], folder)]
        if call:
            name = call.removeprefix("print(").partition("(")[0]
            code = f"from tuner import {name}; {call.format(new='second', **fields)}"
            times.append(cpu_of(["-c", code], folder))
        print(f"  {' '.join(words[:2]):20}", *times, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--on", action="append", choices=INPUTS, help="time only on this input")
    parser.add_argument("--only", action="append", default=[], help="time only this command")
    parser.add_argument("--keep", type=Path, help="keep the runs here, for --only")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.on or INPUTS:
            print(f"{name}, {INPUTS[name].games:,} games. CPU-seconds, by command and Python:")
            measure((options.keep or Path(scratch)).absolute() / name, INPUTS[name], options.only)


if __name__ == "__main__":
    main()
