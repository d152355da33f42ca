"""A real scheduler and real worker processes, on loopback."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import tuner
from tests.arenas import logged_games, start, wait_for_blocks
from tests.external.mocks import assert_all_end, pids_in, study, wait_until
from tuner.engine import remote
from tuner.engine.cluster.shipping import Shipment
from tuner.project.digests import digest_of_file
from tuner.study.config.setup import load_setup

distributed = pytest.importorskip("distributed")
connect = pytest.importorskip("tuner.engine.cluster.client").connect


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        file = folder / "scheduler.json"
        self.scheduler = self._run(
            "scheduler",
            "--port",
            "0",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        )
        while not (file.exists() and file.read_text().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, **env):
        options = ["--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"]
        return self._run("worker", self.address, *options, HILL_PAUSE="0.002", **env)

    def wait_for(self, workers):
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)

    def _run(self, *words, **env):
        process = subprocess.Popen(
            [
                sys.executable,
                "-m",
                "dask",
                *map(str, words),
                "--host",
                "127.0.0.1",
                "--no-dashboard",
            ],
            cwd=self.folder,
            env=os.environ | env,
            stderr=subprocess.DEVNULL,
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


def test_the_result_is_the_local_one_though_workers_die_and_join(cluster, hill):
    hill.write_text(hill.read_text() + "[cheap.game]\nlower_is_better = true\n")
    doomed, _ = cluster.add_worker(), cluster.add_worker()
    local = tuner.tune(hill, games=2000, jobs=1, db="local.db")
    cluster.wait_for(2)
    run = start(
        "tune", hill, "--games", 2000, "--cluster", cluster.address, "--db", "far.db", "--json"
    )
    wait_for_blocks(Path("far.db"), 400, run)
    doomed.kill()
    cluster.add_worker()
    out, err = run.communicate(timeout=120)
    assert run.returncode == 0, err
    assert json.loads(out) == local.to_dict()
    assert logged_games("far.db") == logged_games("local.db")

    sprt = {"sprt": (0, 30), "seed": 3}
    far = tuner.match(hill, "bot:x=0.6", "bot", cluster=cluster.address, keep_lost=1, **sprt)
    assert Path(tuner.results(far.name, lost=True).games[0].kept, "stdout.txt").exists()
    assert far == tuner.match(hill, "bot:x=0.6", "bot", jobs=1, **sprt)

    run = start("tune", hill, "--games", 200_000, "--cluster", cluster.address, "--db", "lost.db")
    wait_for_blocks(Path("lost.db"), 20, run)
    cluster.scheduler.kill()
    _, err = run.communicate(timeout=120)
    assert run.returncode == 1
    assert "connection to the cluster was lost" in err
    assert "Traceback" not in err


def test_a_worker_with_another_release_is_refused_before_any_game(cluster, hill, tmp_path):
    other = tmp_path / "other" / "tuner"
    shutil.copytree(remote.PACKAGE, other)
    with (other / "engine" / "blocks.py").open("a") as file:
        file.write("# Another release.\n")
    cluster.add_worker(PYTHONPATH=str(other.parent))
    cluster.wait_for(1)
    with pytest.raises(tuner.InputError, match="Install the same one there"):
        tuner.tune(hill, games=200, cluster=cluster.address)
    assert not Path("studies").exists()


def test_bots_get_our_thread_settings_and_not_dasks(cluster, hill, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("MKL_NUM_THREADS", "3")
    referee = "sh -c 'echo 0$OMP_NUM_THREADS; echo $MKL_NUM_THREADS' {p1} {p2}"
    source = {"game": {"referee": referee}, "bot": {"run": "true"}}
    cluster.add_worker(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    cluster.wait_for(1)
    tuner.match(source, "bot", "bot", name="m", games=2, cluster=cluster.address)
    assert {game.scores for game in tuner.results("m")} == {(0, 3)}

    game = load_setup(source).game
    with pytest.raises(FileNotFoundError), connect(cluster.address, game, []) as workers:  # noqa: SIM117
        with workers.open():
            workers._client.submit(os.stat, "/no/such/file").result()


def test_a_worker_with_another_referee_on_its_path_is_refused(cluster, hill, tmp_path, monkeypatch):
    for place, scores in (("here", "1 0"), ("far", "0 1")):
        (tmp_path / place).mkdir()
        (tmp_path / place / "umpire").write_text(f"#!/bin/sh\necho {scores}")
        (tmp_path / place / "umpire").chmod(0o755)
    cluster.add_worker(PATH=f"{tmp_path}/far:{os.environ['PATH']}")
    monkeypatch.setenv("PATH", f"{tmp_path}/here:{os.environ['PATH']}")
    cluster.wait_for(1)
    source = {"game": {"referee": "umpire {p1} {p2}"}, "bot": {"run": "true"}}
    with pytest.raises(tuner.InputError, match="has another umpire"):
        tuner.match(source, "bot", "bot", games=2, cluster=cluster.address)


def test_a_worker_must_see_the_same_files(hill):
    manifest = (remote.release(), ((str(hill), digest_of_file(str(hill))),))
    remote.check(manifest)
    hill.write_text("changed")
    with pytest.raises(tuner.InputError, match=r"has another .*hill\.toml"):
        remote.check(manifest)
    hill.unlink()
    with pytest.raises(tuner.InputError, match=r"cannot see .*hill\.toml"):
        remote.check(manifest)


def test_a_worker_gets_a_versions_files_from_the_coordinator(cluster, hill, tmp_path):
    Path("referee.sh").write_text("$1; $2")
    Path("bot.sh").write_text(f"case $PWD in {tmp_path}/far/*) cat power.txt;; *) echo 0;; esac")
    source = {"game": {"referee": "sh referee.sh {p1} {p2}"}, "bot": {"run": "sh bot.sh"}}
    for power in "71":
        Path("power.txt").write_text(f"{power}\n")
        tuner.save(source, f"v{power}")
    Path("power.txt").unlink()
    cluster.add_worker(TUNER_CACHE_DIR=str(tmp_path / "far"))
    cluster.wait_for(1)
    tuner.match(source, "@v7", "@v1", name="m", games=2, cluster=cluster.address)
    assert {game.scores for game in tuner.results("m")} == {(7, 1), (1, 7)}


def test_a_worker_builds_in_its_own_cache_and_refuses_other_pinned_files(cluster, hill, tmp_path):
    Path("referee.sh").write_text("$1; $2")
    Path("bot.sh").write_text(
        f"N=4 # tune 1..9\ncase $0 in {tmp_path}/far/*) echo $N$(cat {tmp_path}/digit);; esac"
    )
    Path("digit").write_text("2")
    bot = {"source": f"{tmp_path}/bot.sh", "build": "cp {source} {program}", "run": "sh {program}"}
    source = {"game": {"referee": "sh referee.sh {p1} {p2}"}, "bot": bot}
    cluster.add_worker(TUNER_CACHE_DIR=str(tmp_path / "far"))
    cluster.wait_for(1)
    tuner.match(source, "bot:N=7", "bot", name="m", games=2, cluster=cluster.address)
    assert {game.scores for game in tuner.results("m")} == {(72, 42), (42, 72)}

    setup = load_setup(source)
    shipment = Shipment(setup.game, [setup.bot])
    shipment.receive()
    Path("digit").write_text("3")
    with pytest.raises(tuner.InputError, match="digit has changed"):
        pickle.loads(shipment.pack(setup.bot).pickled)
    shipment.release()


def test_a_frozen_worker_is_left_out_and_a_crash_is_named(cluster, hill, monkeypatch, caplog):
    """The worker whose game first gets this far freezes. The function also dies on some seeds."""
    monkeypatch.setattr("tuner.engine.cluster.plugins.SILENT_SECONDS", 6)
    Path("arena.py").write_text(
        "import os, signal\n"
        "def play(seats, seed):\n"
        "    if 'HILL_PAUSE' in os.environ and not os.system('mkdir $ONCE 2> /dev/null'):\n"
        "        os.kill(os.getppid(), signal.SIGSTOP)\n"
        "    if seed % 5 == 1:\n"
        "        os._exit(7)\n"
        "    return [seed % 7, seed % 5]\n"
    )
    for _ in range(2):
        cluster.add_worker(ONCE=str(cluster.folder / "once"))
    cluster.wait_for(2)
    far = tuner.match(hill, "bot:x=0.6", "bot", games=20, seed=1, cluster=cluster.address)
    assert "Its games are played elsewhere" in caplog.text
    assert far.failures and all("exited with status 7" in own.reason for own in far.failures)
    local = tuner.match(hill, "bot:x=0.6", "bot", games=20, seed=1, jobs=2)
    assert (far.games, far.score) == (local.games, local.score)
    assert [own.seed for own in far.failures] == [own.seed for own in local.failures]


def test_the_games_on_a_cluster_end_when_the_coordinator_is_killed(cluster, tmp_path):
    path = study(tmp_path, referee=f"sleep 99 & echo $! $$ >> {tmp_path}/pids; wait")
    cluster.add_worker()
    cluster.wait_for(1)
    with start("match", path, "bot", "bot", "--cluster", cluster.address, cwd=tmp_path) as run:
        wait_until(lambda: pids_in(tmp_path / "pids") or run.poll() is not None, 120)
        run.send_signal(signal.SIGKILL)
    assert_all_end(tmp_path / "pids")
