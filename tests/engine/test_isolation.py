"""Games in Python that exit, crash or hang, and what is left of a run that is killed."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import types
from functools import partial
from pathlib import Path

import psutil
import pytest

import tuner
from tests.arenas import start
from tests.external.mocks import is_gone, pids_in, study, wait_until
from tuner import engine

HEAD = "import ctypes, os, resource, sys\nresource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
HANG_IN_C = "mutex = bytes(64); [ctypes.PyDLL(None).pthread_mutex_lock(mutex) for _ in 'ab']"
SAY_PID = "print(os.getpid(), file=open(os.environ['PIDS'], 'a'), flush=True)"
MATCH = ("match", "hill.toml", "bot:x=0.6", "bot", "--games", 8, "--seed", 1, "--jobs", 1, "--json")


@pytest.fixture
def arena(hill, monkeypatch):
    """Writes the function. Commands then run as they do in the `tuner` program."""
    monkeypatch.setattr(engine, "caller_shares_state", False)
    monkeypatch.setenv("PIDS", str(hill.parent / "pids"))

    def write(body, head=""):
        text = (
            f"{HEAD}{head}\ndef play(seats, seed):\n    {body}\n    return [seed % 7, seed % 5]\n"
        )
        Path("arena.py").write_text(text)

    return write


@pytest.mark.parametrize(
    ("death", "named", "line"),
    [
        ("os._exit(0)", "exited with status 0", ""),
        ("ctypes.string_at(0)", "Segmentation fault", 'arena.py", line 5'),
        (HANG_IN_C, "hung in compiled code", 'arena.py", line 5'),
    ],
    ids=["exit", "crash", "hang"],
)
def test_a_death_drops_its_own_block_and_is_named(arena, command, hill, death, named, line):
    arena("pass")
    command(*MATCH)
    seed = tuner.results("match-1").games[0].seed
    arena(f"if seed == {seed}: {death}")
    if death == HANG_IN_C:
        hill.write_text(hill.read_text().replace("[game]", "[game]\ntimeout = 1"))
    match = command(*MATCH).json
    assert match["games"] == 6
    assert match["failures"]
    for failure in match["failures"]:
        assert (failure["seed"], failure["player"]) == (seed, None)
        assert named in failure["reason"] and line in failure["detail"]
        assert f", {seed})" in failure["command"]


def test_a_death_is_noticed_while_a_forked_helper_lives_on(arena):
    arena("os.fork() and os._exit(3); __import__('time').sleep(99)")
    with start(*MATCH) as run:
        try:
            assert "exited with status 3" in run.communicate(timeout=60)[1]
        finally:
            run.kill()


def test_a_game_that_fills_a_large_cache_keeps_its_process(arena, command):
    arena(f"{SAY_PID}; fill()", LARGE_CACHE)
    assert command(*MATCH).json["games"] == 8
    assert len(set(pids_in(Path("pids")))) == 1


LARGE_CACHE = """
import time
cache = []
def fill():
    if not cache:
        cache.append(b"x" * 320_000_000)
        time.sleep(1.1)
"""


def test_a_daemon_process_plays_in_processes_as_a_worker_under_dasks_nanny_does(arena, hill):
    arena("pass")
    options = {"games": 4, "jobs": 2}
    daemon = multiprocessing.get_context("spawn").Process(
        target=partial(tuner.match, hill, "bot:x=0.6", "bot", **options), daemon=True
    )
    daemon.start()
    daemon.join(120)
    assert tuner.load("match-1").games == 4


def test_a_death_during_the_import_is_named(arena, command):
    arena("pass", "os._exit(0)")
    ran = command(*MATCH)
    assert ran.status == 2 and "While it was imported, arena.py:play died" in ran.err


def test_a_replay_that_dies_is_named(arena, command, monkeypatch):
    arena("if 'DIE' in os.environ: os._exit(0)")
    command(*MATCH)
    monkeypatch.setenv("DIE", "1")
    ran = command("replay", "match-1", 1)
    assert ran.status == 1 and "exited with status 0" in ran.err


@pytest.mark.parametrize("at_import", [False, True])
def test_check_keeps_its_time_limit_through_a_hang_in_c(arena, command, at_import):
    arena(HANG_IN_C, HANG_IN_C * at_import)
    ran = command("check", "hill.toml", "--jobs", 1, "--time", "1s")
    assert ran.status == 2 and "No game ended within" in ran.out + ran.err


def test_a_process_is_kept_for_the_whole_run_and_exits_in_order(arena, command):
    arena("pids.append(os.getpid())", EXIT_HANDLER)
    command(*MATCH)
    pids = pids_in(Path("pids"))
    assert len(pids) >= 8 and len(set(pids)) == 1 and is_gone(pids[0])


EXIT_HANDLER = """
import atexit
pids = []
atexit.register(lambda: print(*pids, file=open(os.environ['PIDS'], 'a'), flush=True))
"""


def test_a_script_with_one_job_shares_its_state_with_the_game(arena, hill, monkeypatch):
    monkeypatch.setattr(engine, "caller_shares_state", True)
    monkeypatch.setitem(sys.modules, "notebook", shared := types.SimpleNamespace(seeds=[]))
    arena("notebook.seeds.append(seed)", "import notebook")
    played = tuner.match(hill, "bot:x=0.6", "bot", games=4, jobs=1)
    assert {game.seed for game in tuner.results(played.name)} <= set(shared.seeds)


def test_the_game_can_read_standard_input_as_a_debugger_does(arena):
    arena("return [answer, 0]", "answer = int(os.read(0, 2))")
    with start(*MATCH, "--name", "m", stdin=subprocess.PIPE) as run:
        out, err = run.communicate("42", timeout=120)
    assert json.loads(out)["games"] == 8, err
    assert {game.scores for game in tuner.results("m")} == {(42, 0)}


@pytest.mark.parametrize(
    ("kind", "stop"),
    [("function", signal.SIGINT), ("function", signal.SIGKILL), ("referee", signal.SIGKILL)],
)
def test_nothing_outlives_a_run(arena, tmp_path, kind, stop):
    """One of the referee's children has no variable of ours, and one has left its group."""
    arena(f"{SAY_PID}; {HANG_IN_C}")
    detach = f"import os, time; os.setsid(); {SAY_PID}; time.sleep(99)"
    referee = f'(env -i sleep 99 & echo $! >> $PIDS); ({sys.executable} -Sc "{detach}" &); sleep 99'
    path, count = ("hill.toml", 1) if kind == "function" else (study(tmp_path, referee=referee), 2)
    with start("match", path, "bot", "bot", "--jobs", 1, start_new_session=True) as run:
        try:
            wait_until(lambda: len(pids_in(Path("pids"))) == count or run.poll() is not None, 120)
            family = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
            os.killpg(run.pid, stop)
            assert run.wait(60) == (130 if stop == signal.SIGINT else -stop)
        finally:
            run.kill()
    wait_until(lambda: all(map(is_gone, family + pids_in(Path("pids")))), 60)


def test_ctrl_c_ends_a_command_that_is_stuck_in_compiled_code():
    """As in a strategy's endless loop, which lets other threads run."""
    stuck = HANG_IN_C.replace("PyDLL", "CDLL")
    code = "import ctypes; from tuner.cli import signals; signals.STOP_SECONDS = 0.1; "
    code += f"signals.stop_on_signals(); print(flush=True); {stuck}"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as run:
        try:
            run.stdout.readline()
            wait_until(lambda: psutil.Process(run.pid).status() == psutil.STATUS_SLEEPING)
            run.send_signal(signal.SIGINT)
            assert run.wait(60) in (130, -signal.SIGINT)
        finally:
            run.kill()
