"""Whole runs through the command line, with referees and bots that misbehave."""

import os
import signal
import subprocess
import sys
import tracemalloc

import joblib
import pytest

from tests.external.mocks import REFEREE, assert_all_end, pids_in, study, wait_until

COUNT = "echo >> games; n=$(wc -l < games)\n"
"""Counts the referee's calls, among them the first game of each new snapshot."""
HANG = "sleep 99 & echo $! $$ >> pids; wait"


@pytest.mark.parametrize(
    ("fault", "shown"),
    [
        ("echo WARNING: old; echo null; echo null; echo no engine >&2; exit 0", "no engine"),
        ("exit 1", "exited with status 1"),
    ],
)
def test_a_run_of_referee_failures_stops_and_keeps_the_games(cli, folder, fault, shown):
    referee = f'{COUNT}if [ "$n" -gt 21 ] && [ ! -e mended ]; then {fault}; fi\n{REFEREE}'
    path = study(folder, referee=referee)
    status, _, stderr = cli("tune", path, "--games", 100)
    assert status == 1 and shown in stderr and "/frozen ./bot " in stderr
    stopped = cli("show", "mock").data
    assert (stopped["games"], stopped["verdict"]) == (20, None)

    (folder / "mended").touch()
    resumed = cli("tune", path, "--games", 100).data
    unbroken = cli("tune", path, "--games", 100, "--name", "unbroken").data
    for key in ("games", "params", "confirmation"):
        assert resumed[key] == unbroken[key]


def test_a_few_referee_failures_are_retried_counted_and_never_draws(cli, folder):
    referee = f"{COUNT}if [ $((n % 7)) = 0 ]; then echo null; echo null; exit; fi\n{REFEREE}"
    match = cli("match", study(folder, referee=referee), "bot", "exec:echo 500", "--games", 30).data
    assert (match["games"], match["score"], match["referee_failures"]) == (30, 0, 5)


def test_crashes_count_against_the_bot_in_either_seat_and_can_be_replayed(cli, folder):
    path = study(folder, bot='[ "$1" -lt 99 ] && echo "$1" || { echo segfault >&2; exit 1; }')
    _, match, stderr = cli("match", path, "bot", "bot:power=99", "--games", 20)
    assert [(p["name"], p["score"], p["failures"]) for p in match["players"]] == [
        ("bot", 1, 0),
        ("bot:power=99", 0, 20),
    ]
    assert "enough to decide the result" in stderr
    for failure, seat in zip(match["failures"][:2], (1, 0), strict=True):
        again = subprocess.run(["sh", "-c", failure["command"]], capture_output=True, text=True)
        assert again.stdout.split()[seat] == "-1"
        assert again.stderr == failure["detail"] == "segfault\n"


def test_a_crashed_bot_loses_whatever_the_referee_ranks(cli, folder):
    referee = """$1 >&2 && r=1,0 e=0,1 || r=0,1 e=1,0
        echo "{\\"ranks\\": [$r], \\"errors\\": [$e]}" """
    path = study(folder, referee=referee, bot='[ "$1" != 99 ]', game='result = "ranks"')
    assert cli("match", path, "bot", "bot:power=99", "--games", 4).data["score"] == 1


def test_the_search_avoids_values_that_crash(cli, folder):
    path = study(folder, bot='[ "$1" -le 70 ] && echo "$1"')
    tuned = cli("tune", path, "--games", 600).data
    assert 40 <= tuned["params"]["power"] <= 70 and tuned["verdict"] == "improved"
    failures = cli("show", "mock", "--failures").data["failures"]
    assert failures and all("./referee" in failure["command"] for failure in failures)


def test_a_hung_game_is_ended_dropped_and_reported(cli, folder):
    referee = f'{COUNT}if [ "$n" = 3 ]; then {HANG}; fi\n{REFEREE}'
    path = study(folder, referee=referee, game="timeout = 1")
    _, match, stderr = cli("match", path, "bot", "exec:echo 500", "--games", 10)
    assert (match["games"], match["referee_failures"]) == (8, 1)
    assert [player["failures"] for player in match["players"]] == [0, 0]
    assert "timed out: often enough to decide the result" in stderr
    assert_all_end(folder / "pids")


def test_a_candidate_that_hangs_the_referee_is_never_recommended(cli, folder):
    """Only the stronger choice hangs, and only on every other seed: where it plays, it wins."""
    hang = f'case "$1 $2" in *100*) [ $(($3 % 2)) = 0 ] && {{ {HANG}; }};; esac\n'
    path = study(folder, referee=hang + REFEREE, game="timeout = 0.25")
    path.write_text(path.read_text().replace("low = 0, high = 100", "choices = [20, 100]"))
    status, tuned, _ = cli("tune", path, "--games", 60, "--confirm", 24)
    assert (status, tuned["params"], tuned["verdict"]) == (0, {"power": 20}, "not_shown")
    assert_all_end(folder / "pids")


@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGINT, 2), (signal.SIGTERM, 1)])
def test_an_interruption_ends_every_process_and_loses_no_game(cli, folder, tmp_path, stop, jobs):
    is_broken = f'[ ! -e "{folder}/mended" ]'
    hang = HANG.replace("pids", f'"{folder}/pids"')
    bot = f'if [ "$(wc -l < games)" -gt 10 ] && {is_broken}; then {hang}; fi; echo "$1"'
    path = study(folder, referee=COUNT + REFEREE, bot=bot)
    arguments = ["tune", path, "--games", "60", "--jobs", str(jobs), "--db", tmp_path / "runs.db"]
    command = [sys.executable, "-c", "from tuner.cli import main; main()", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as tuner:
        try:
            wait_until(lambda: pids_in(folder / "pids") or tuner.poll() is not None, 60)
            os.killpg(tuner.pid, stop)  # As a terminal does.
            stderr = tuner.communicate(timeout=20)[1]
        finally:
            tuner.kill()
    assert tuner.returncode == 130 and b"Traceback" not in stderr
    assert_all_end(folder / "pids")
    (folder / "mended").touch()
    assert cli("tune", path, "--games", 60).data["games"] == 60
    assert cli("show", "mock", "--failures").data["failures"] == []


def test_no_verdict_is_drawn_from_copies_of_one_game(cli, folder):
    path = study(folder, referee="$1; $2", command="./referee {players}")
    _, tuned, stderr = cli("tune", path, "--games", 100, "--confirm", 40)
    assert tuned["verdict"] == "not_shown" and "repeat" in tuned["reason"]
    assert "unpaired" in stderr
    match = cli("match", path, "bot:power=90", "bot", "--games", 200, "--sprt", "0,50").data
    assert match["sprt"]["decision"] == "undecided"
    assert match["elo_low"] is None or match["elo_low"] < 0


def test_floods_leave_memory_and_the_log_small(cli, folder):
    flood = "yes 'a line of the log' | head -n 2000000"  # 36 MB
    path = study(folder, referee=f"{flood}; {flood} >&2; $1; $2")
    (folder / "bot").write_text('#!/bin/sh\n[ "$1" = 1 ] && echo -1 || echo 3\n')
    cli("match", path, "bot", "nobody")  # Imports everything, before memory is traced.
    tracemalloc.start()
    try:
        _, match, stderr = cli("match", path, "bot", "bot:power=1", "--games", 2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [player["failures"] for player in match["players"]] == [0, 2]
    assert peak < 30_000_000 and len(str(match)) + len(stderr) < 50_000


def test_more_jobs_than_cores_gets_a_warning(cli, folder):
    jobs = joblib.cpu_count() + 1
    status, _, stderr = cli("match", study(folder), "bot", "bot", "--games", 2, "--jobs", jobs)
    assert status == 0 and f"--jobs {jobs} exceeds" in stderr
