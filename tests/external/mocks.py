"""Small programs for tests. Shell scripts, because they start in a millisecond."""

import time
from pathlib import Path

import psutil
from hypothesis import HealthCheck, settings

seeded = settings(
    derandomize=True,
    database=None,
    max_examples=100,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

# Cuts the bots' commands at spaces, as Java referees do. A bot prints its strength, and may crash.
REFEREE = """
set -f
a=$($1) || a=-1
b=$($2) || b=-1
luck=$(( ${3:-$$} * 7919 % 104729 ))
[ "$a" -ge 0 ] && a=$((a + luck % 101))
[ "$b" -ge 0 ] && b=$((b + luck / 101 % 101))
echo "$a"
echo "$b"
echo "seed=$3"
echo "size=$((luck % 2 * 8 + 16))"
"""


def script(path: Path, body: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def pids_in(path: Path) -> list[int]:
    return [int(word) for word in path.read_text().split()] if path.exists() else []


def is_gone(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_all_end(path: Path) -> None:
    assert pids_in(path)
    wait_until(lambda: all(map(is_gone, pids_in(path))))


def study(folder, *, referee=REFEREE, bot='echo "$1"', command=None, game="", rest=""):
    """A study file whose bot, by default, is as strong as its parameter."""
    script(folder / "referee", referee)
    script(folder / "bot", bot)
    path = folder / "mock.toml"
    path.write_text(
        f'[game]\nreferee = "{command or "./referee {p1} {p2} {seed}"}"\n{game}\n'
        '[bot]\nrun = "./bot {power}"\n'
        f"[params]\npower = {{ default = 20, low = 0, high = 100 }}\n{rest}"
    )
    return path
