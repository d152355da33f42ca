"""Pauses and shortages, which count against nobody."""

import errno
import os
import signal
import subprocess
import time

import psutil
import pytest

from tests.arenas import start
from tests.external.mocks import REFEREE, script, study, wait_until
from tuner.core.game import Game
from tuner.core.matchups import BotFailure, GameResult, Matchup, RefereeFailure
from tuner.core.params import Param
from tuner.core.players import Bot
from tuner.engine import disturbances
from tuner.engine.disturbances import play_undisturbed
from tuner.external.process import shortages
from tuner.external.process.shortages import MachineFailure
from tuner.project import cache
from tuner.study.runs import trial_games

BOT = Bot("bot", (Param("size", 1, 0, 9),))
MATCH = Matchup(7, (BOT.player({"size": 9}, "greedy"), BOT.player()))
WIN, LOSS = GameResult((0, 1), (1, 0)), GameResult((1, 0), (0, 1))
COMPLAINTS = {
    "cat: write error: No space left on device": "disk",
    "OSError: [Errno 122] Disk quota exceeded": "quota",
    "terminate called after throwing an instance of 'std::bad_alloc'": "memory",
    "sh: 1: Cannot fork": "processes",
    "java.io.IOException: error=24, Too many open files": "open files",
}
RESULT = ("games", "params", "verdict", "confirmation")


class Scripted(Game):
    workers = "processes"

    def __init__(self, outcome):
        self.outcome, self.played = outcome, 0

    def play(self, matches):
        self.played += 1
        return [self.outcome(match, self.played) for match in matches]


def crash(text):
    return LOSS._replace(failures=(BotFailure(0, "exited with status 1", detail=text),))


@pytest.fixture(autouse=True)
def quiet_machine(monkeypatch, tmp_path):
    monkeypatch.setattr(disturbances, "pauses", lambda: 0)
    monkeypatch.setattr(shortages, "memory_kills", lambda: 0)
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")


@pytest.mark.parametrize("failure", [crash, RefereeFailure])
@pytest.mark.parametrize(("text", "named"), COMPLAINTS.items())
def test_a_shortage_that_lasts_stops_the_run_with_a_way_forward(failure, text, named, monkeypatch):
    game = Scripted(lambda match, attempt: failure(text))
    with pytest.raises(MachineFailure, match=f"(?s)^[^.]*{named}.*TUNER_BLAME_BOTS=1") as stop:
        play_undisturbed(game, [MATCH])
    assert text in str(stop.value)
    monkeypatch.setenv("TUNER_BLAME_BOTS", "1")
    assert play_undisturbed(game, [MATCH]) == [failure(text)]


def test_a_shortage_that_passes_leaves_no_trace():
    game = Scripted(lambda match, attempt: crash("MemoryError") if attempt == 1 else WIN)
    assert play_undisturbed(game, [MATCH]) == [WIN]


@pytest.mark.parametrize(
    "fails", [lambda match: match.players[0].values["size"] == 9, lambda match: match.seed == 7]
)
def test_a_bot_that_runs_short_by_its_own_values_or_on_one_seed_loses(fails):
    game = Scripted(lambda match, attempt: crash("MemoryError") if fails(match) else WIN)
    assert play_undisturbed(game, [MATCH]) == [crash("MemoryError")]


def test_an_ordinary_crash_gets_no_second_try():
    game = Scripted(lambda match, attempt: crash("IndexError") if attempt == 1 else WIN)
    assert play_undisturbed(game, [MATCH]) == [crash("IndexError")]


def test_source_code_that_a_compiler_quotes_names_no_shortage():
    error = 'bot.c:12:9: error: expected a semicolon\n   12 |     puts("out of memory")\n'
    assert shortages.shortage_named_in(error) is None
    assert shortages.shortage_named_in(f"{error}cc1: out of memory") == shortages.MEMORY


def test_a_silent_crash_on_a_full_disk_stops_the_run(monkeypatch):
    def full(**options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(shortages.tempfile, "TemporaryFile", full)
    with pytest.raises(MachineFailure, match="disk"):
        play_undisturbed(Scripted(lambda match, attempt: crash("")), [MATCH])


def test_a_plain_loss_while_the_system_kills_for_memory_does_not_count(monkeypatch):
    game = Scripted(lambda match, attempt: LOSS if attempt == 1 else WIN)
    monkeypatch.setattr(shortages, "memory_kills", lambda: min(game.played, 1))
    assert play_undisturbed(game, [MATCH]) == [WIN]
    monkeypatch.setattr(shortages, "memory_kills", lambda: game.played)
    with pytest.raises(MachineFailure, match="memory"):
        play_undisturbed(game, [MATCH])


@pytest.mark.parametrize("game", ["", 'result = "brutaltester-old"'])
@pytest.mark.parametrize("number", [errno.EAGAIN, errno.ENOMEM, errno.EMFILE])
def test_a_refused_start_is_nobodys_failure(command, tmp_path, monkeypatch, game, number):
    path = study(tmp_path, game=game, command="./referee" if game else None)
    monkeypatch.setattr(trial_games, "try_new_code", lambda *_: None)  # So that the run begins.
    real = subprocess.Popen.__init__

    def refusing(process, argv, **options):
        if argv[0] == ("./bot" if game else "./referee"):
            raise OSError(number, os.strerror(number))
        real(process, argv, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", refusing)
    ran = command("match", path, "bot", "bot:power=1", "--name", "m", "--jobs", 1)
    assert ran.status == 1 and "No bot is blamed" in ran.err and os.strerror(number) in ran.err
    assert command("show", "m", "--failures", "--json").json["failures"] == []


def test_a_disk_that_fills_during_builds_stops_a_study_which_then_resumes(command, tmp_path):
    script(tmp_path / "referee", REFEREE)
    script(tmp_path / "bot.sh", "POWER=20 # tune 0..60\necho $POWER")
    full = f'[ "$(wc -l < {tmp_path}/builds)" -gt 4 ] && [ -z "$ROOM" ]'
    complain = 'echo "cat: write error: No space left on device" >&2; exit 1'
    build = f'echo >> {tmp_path}/builds; if {full}; then {complain}; fi; cat "$1" > "$2"'
    script(tmp_path / "build", build)
    (tmp_path / "s.toml").write_text(
        '[game]\nreferee = "./referee {p1} {p2} {seed}"\n[bot]\nsource = "bot.sh"\nfiles = []\n'
        'build = "./build {source} {program}"\nrun = "sh {program}"\n'
    )
    tune = ("tune", "s.toml", "--games", 60, "--confirm", 10, "--jobs", 1, "--json")
    stopped = command(*tune)
    assert stopped.status == 1 and "disk or your quota is full" in stopped.err
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROOM", "1")
        resumed, unbroken = command(*tune).json, command(*tune, "--db", "other.db").json
    assert [resumed[key] for key in RESULT] == [unbroken[key] for key in RESULT]
    assert command("show", "s", "--failures", "--json").json["failures"] == []


def test_a_game_that_a_suspension_spoils_is_played_again(command, tmp_path):
    """The referee gives the first game away, as it would for a bot that answered late."""
    late = f"cd {tmp_path}; touch waits; until [ -e woke ]; do sleep 0.02; done; echo 0; echo 9"
    path = study(tmp_path, referee=f"if [ ! -e {tmp_path}/waits ]; then {late}; exit; fi\n$1; $2")
    with start("match", path, "bot", "bot:power=1", "--games", 2, "--jobs", 1, "--json") as run:
        wait_until(lambda: (tmp_path / "waits").exists() or run.poll() is not None, 120)
        run.send_signal(signal.SIGSTOP)
        try:
            wait_until(lambda: psutil.Process(run.pid).status() == psutil.STATUS_STOPPED)
            time.sleep(1.5)
        finally:
            (tmp_path / "woke").touch()
            run.send_signal(signal.SIGCONT)
        err = run.communicate(timeout=120)[1]
    assert run.returncode == 0, err
    assert command("show", "match-1", "--json").json["score"] == 1
