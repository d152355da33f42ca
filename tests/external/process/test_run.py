import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.external.mocks import assert_all_end, pids_in, wait_until
from tuner.external.process import pipes
from tuner.external.process.bot_process import BotFault, BotProcess
from tuner.external.process.run import run_program
from tuner.external.process.tree import Interrupted, Launch, end_all

DETACH = "import os, time; os.setsid(); print(os.getpid(), file=open('pids', 'a')); time.sleep(99)"
ORPHAN_IN_OWN_SESSION = f"({shlex.quote(sys.executable)} -Sc {shlex.quote(DETACH)} &)"


def shell(code, folder, **env):
    return Launch(("sh", "-c", code), env, folder)


@pytest.fixture(params=["announced", "polled"])
def exits(request, monkeypatch):
    if request.param == "polled":  # As on macOS.
        monkeypatch.delattr(os, "pidfd_open", raising=False)


def test_gives_status_and_both_streams(folder, exits):
    finished = run_program(shell('echo "$X"; pwd >&2; exit 3', folder, X="a b"), 20)
    assert finished == (3, b"a b\n", f"{folder}\n")


def test_command_line_does_the_same(folder):
    launch = shell('echo "$X"; pwd', folder, X="it's $HOME")
    again = run_program(shell(launch.command_line, folder.parent), 20)
    assert again.stdout.decode() == f"it's $HOME\n{folder}\n"


def test_a_leftover_that_holds_the_pipe_is_ended_and_not_awaited(folder, exits):
    finished = run_program(shell("sleep 99 & echo $! > pids; echo 12", folder), 50)
    assert finished[:2] == (0, b"12\n")
    assert_all_end(folder / "pids")


def test_a_time_out_ends_the_whole_tree(folder, exits):
    code = "sleep 99 & echo $! $$ > pids; exec >&- 2>&-; wait"
    assert run_program(shell(code, folder), 0.5).status is None
    assert_all_end(folder / "pids")


def test_an_orphan_in_its_own_session_is_found(folder):
    code = f"{ORPHAN_IN_OWN_SESSION}; until [ -s pids ]; do sleep 0.01; done"
    assert run_program(shell(code, folder), 50).status == 0
    assert_all_end(folder / "pids")


def test_end_all_interrupts_and_later_programs_run(folder):
    code = f"{ORPHAN_IN_OWN_SESSION}; echo $$ >> pids; sleep 99"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_program, shell(code, folder), 50)
        wait_until(lambda: len(pids_in(folder / "pids")) == 2)
        end_all()
        assert isinstance(running.exception(), Interrupted)
    assert_all_end(folder / "pids")
    assert run_program(shell("echo again", folder), 20).stdout == b"again\n"


def test_floods_keep_whole_lines_from_both_ends(folder):
    flood = "yes 'line 123456' | head -n 1000000"
    finished = run_program(shell(f"echo first; {flood} >&2; {flood}; echo last", folder), 50)
    lines = finished.stdout.splitlines()
    assert (finished.status, lines[0], lines[-1]) == (0, b"first", b"last")
    assert set(lines[1:-1]) == {b"line 123456", pipes.GAP.strip()}
    assert len(finished.stdout) < 5_000_000
    assert len(finished.stderr_tail) == pipes.STDERR_TAIL


def test_an_endless_flood_still_times_out(folder):
    assert run_program(shell("yes >&2 & yes", folder), 0.2).status is None


def test_bot_answers_line_by_line(folder):
    code = r'while read x; do echo note >&2; printf "%s\r\n\377\n" "$x"; done'
    with BotProcess(shell(code, folder)) as bot:
        bot.send("a\nb\n", 20)
        assert [bot.read_line(20) for _ in range(4)] == ["a", "\ufffd", "b", "\ufffd"]
    assert bot.stderr_tail == "note\nnote\n"


def test_bot_that_echoes_more_than_a_pipe_holds_does_not_deadlock(folder):
    with BotProcess(shell("yes | head -c 500000 >&2; cat", folder)) as bot:
        bot.send("x" * 500_000 + "\n", 20)
        assert bot.read_line(20) == "x" * 500_000


def test_the_last_words_of_a_bot_are_read_before_its_exit(folder):
    with BotProcess(shell("sleep 99 & echo $! > pids; echo bye; exit 4", folder)) as bot:
        assert bot.read_line(20) == "bye"
        with pytest.raises(BotFault, match="exited with status 4"):
            bot.read_line(20)
    assert_all_end(folder / "pids")


@pytest.mark.parametrize(
    ("code", "seconds", "reason"),
    [
        ("sleep 99", 0.05, "timed out"),
        ("yes >&2", 0.05, "timed out"),
        ("cat /dev/zero", 20, "line of over"),
        ("kill -KILL $$", 20, "signal 9|closed its output"),
    ],
)
def test_faults_in_reading(folder, code, seconds, reason):
    with BotProcess(shell(code, folder)) as bot, pytest.raises(BotFault, match=reason):
        bot.read_line(seconds)


@pytest.mark.parametrize(
    ("code", "seconds", "reason"),
    [("sleep 99", 0.05, "did not read"), ("yes", 20, "flooded"), ("exit 2", 20, "status 2|closed")],
)
def test_faults_in_sending(folder, code, seconds, reason):
    with BotProcess(shell(code, folder)) as bot, pytest.raises(BotFault, match=reason):
        bot.send("x" * 2_000_000, seconds)


def test_a_bot_that_cannot_start_is_a_fault(folder):
    with BotProcess(Launch(("./absent",), {}, folder)) as bot:
        with pytest.raises(BotFault, match=r"could not start \./absent"):
            bot.read_line(1)
        assert bot.stderr_tail == ""


def test_an_interrupted_bot_has_no_fault(folder):
    with BotProcess(shell("sleep 99", folder)) as bot:
        end_all()
        with pytest.raises(Interrupted):
            bot.read_line(20)
