"""A small contest of shell scripts, and the processes that play and serve it."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import tuner
from tests.report.hostile import SCRIPT

SECRET, SHORT_SECRET = "hunter2-secret", "zq7"
REFEREE = f"""\
echo "log {SCRIPT} $(sh -c "$1" 2>&1)" > "$4/game.log"
ln -s "$PWD/referee.sh" "$4/link.txt"
echo $(( $(sh -c "$1") + $3 % 17 ))
echo $(( $(sh -c "$2") + $3 % 19 ))
echo cells=$(( 40 + $3 % 41 ))
"""
STUDY = """\
[game]
referee = "sh referee.sh {{p1}} {{p2}} {{seed}} {{game_dir}}"

[bot]
build = "sh build.sh"
run = "sh bot.sh"
env = {{ TOKEN = "{secret}", PIN = "{short}{strength}" }}
"""


def save(folder, name, strength, note="", build="echo compiled"):
    """Edit the bot in this folder, and save it as a version."""
    (folder / "referee.sh").exists() or (folder / "referee.sh").write_text(REFEREE)
    (folder / "build.sh").write_text(f"{build}\n")
    (folder / "bot.sh").write_text(f'# {SCRIPT}\necho "key $TOKEN" >&2\necho {strength}\n')
    study = STUDY.format(secret=SECRET, short=SHORT_SECRET, strength=strength)
    (folder / "study.toml").write_text(study)
    tuner.save(str(folder / "study.toml"), name, note=note, db=database_of(folder))


def database_of(folder):
    return str(Path(folder, "studies/tuner.db"))


@contextmanager
def running(folder, *words):
    """Yield a tuner command's process, which gets Ctrl+C at the end."""
    command = [sys.executable, "-m", "tuner", *words]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(30)
            finally:
                process.kill()


@contextmanager
def served(folder):
    """Yield the address that a server of this folder prints."""
    with running(folder, "serve", "--port", "0") as server:
        yield server.stdout.readline().strip()


def wait_for(condition, seconds=60):
    for _ in range(seconds * 10):
        if found := condition():
            return found
        time.sleep(0.1)
    raise TimeoutError
