"""Referees that speak in ### lines. The mocks behave as the real ones named in the docs do."""

import pickle
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.external.mocks import assert_all_end, script
from tuner.core.errors import InputError
from tuner.core.matchups import Matchup, RefereeFailure, failed_last
from tuner.external.bots.commands import make_command, plain_command
from tuner.study.config.setup import load_setup

OPENING = 'read seed; read start || exit 1; echo "$seed $start" > opening\n'
ASK = """ask() { printf '###Input %s\\n%s\\n###Output %s 1\\n' $1 "$2" $1; read answer; }\n"""
ECHO = 'while read line; do echo "got $line"; done'


def game(folder, body, opening=OPENING, **keys):
    script(folder / "referee", ASK + opening + body)
    table = {"referee": f"sh -c 'cd \"{folder}\"; exec ./referee'", "result": "brutaltester-old"}
    return load_setup({"game": table | keys, "bot": {"run": "cat"}}).game


def match(folder, *bodies):
    for seat, body in enumerate(bodies):
        script(folder / f"bot{seat}", body)
    players = (plain_command(f"./bot{seat}", folder).player() for seat in range(len(bodies)))
    return Matchup(42, tuple(players))


def play(referee, match):
    referee.prepare(match.players)
    return pickle.loads(pickle.dumps(referee)).play([match])[0]


def test_lines_reach_their_seats_and_answers_come_back(folder):
    body = r"""echo 'a log line'
        printf '###Input 0\n###..#\n###Input 1\nhello\r\n###Input 0\n\n###Output 0 2\n'
        read a; read b; ask 1 again; echo "$a|$b|$answer" > heard; echo '###End 1 0'"""
    referee = game(folder, body)
    result = play(referee, match(folder, ECHO, ECHO))
    assert (result.ranks, result.failures, referee.seeded) == ((1, 0), (), True)
    assert (folder / "heard").read_text() == "got ###..#|got|got hello\n"
    assert (folder / "opening").read_text() == "###Seed 42 ###Start 2\n"


@pytest.mark.parametrize(
    ("end", "ranks"), [("2 01", (1, 1, 0)), ("012", (0, 0, 0)), ("1 2 0 ", (2, 0, 1))]
)
def test_places(folder, end, ranks):
    referee = game(folder, f"echo '###End {end}'", players=3)
    assert play(referee, match(folder, ECHO, ECHO, ECHO)).ranks == ranks


@pytest.mark.parametrize(
    "opening", ["read start\n", 'read start; [ "$start" = "###Start 2" ] || exit 1\n']
)
def test_a_referee_that_knows_no_seed_line_gets_none(folder, opening):
    referee = game(folder, 'ask 0 x; echo "$answer" > heard; echo "###End 0 1"', opening)
    assert play(referee, match(folder, ECHO, ECHO)).ranks == (0, 1)
    assert (folder / "heard").read_text() == "got x\n" and not referee.seeded


@pytest.mark.parametrize(
    ("bot", "reason"),
    [
        ("read line; echo oops >&2; exit 3", "exited with status 3 on turn 1"),
        ("read a; echo oops >&2; echo $$ > pids; sleep 99", "no answer in 1 s on turn 1"),
    ],
)
def test_a_failed_bot_loses(folder, bot, reason):
    referee = game(folder, "ask 0 x; ask 1 x; echo '###End 0 1'", turn_timeout=1)
    result = play(referee, match(folder, bot, ECHO))
    (failure,) = result.failures
    assert result.ranks == (1, 0) and reason in failure.reason and "oops" in failure.detail
    if "pids" in bot:
        assert_all_end(folder / "pids")


def test_a_failed_build_is_not_taken_for_a_crash_of_the_bot(folder):
    referee, built = game(folder, "ask 0 x"), "sh -c 'exit 3' {program}"
    unbuilt = make_command("bot", run="{program}", build=built, folder=folder).player()
    (result,) = referee.play([Matchup(42, (unbuilt, *match(folder, ECHO).players))])
    assert [failure[:2] for failure in result.failures] == [(0, "its build exited with status 3")]


@pytest.mark.parametrize(("end", "ranks"), [("echo '###End 0 2 1'", (2, 1, 0)), ("", (2, 0, 0))])
def test_the_others_play_on_without_a_failed_bot_if_the_referee_can(folder, end, ranks):
    referee = game(folder, f"ask 0 x; ask 0 y; ask 1 x; {end}", players=3)
    result = play(referee, match(folder, "exit 1", ECHO, ECHO))
    assert [failure.seat for failure in result.failures] == [0]
    assert failed_last(result.ranks, {0}) == ranks


def test_a_bot_that_is_out_may_exit(folder):
    body = r"ask 0 x; sleep 0.05; printf '###Input 0\nbye\n'; ask 1 x; echo '###End 1 0'"
    assert play(game(folder, body), match(folder, "read line; echo once", ECHO)).failures == ()


@pytest.mark.parametrize(
    ("error", "failed"),
    [
        ("echo '###Error 1 InvalidInput MOVE'", [1]),
        ("echo '###Error 1 InvalidInput MOVE' >&2", [1]),
        ("echo '###Error 1 Lost invalid command' >&2", [1]),
        ("echo '###Error 1 Lost hit by a bomb' >&2", []),
    ],
)
def test_errors_that_the_referee_reports(folder, error, failed):
    referee = game(folder, f"{error}; ask 0 x; echo '###End 0 1'")
    assert [f.seat for f in play(referee, match(folder, ECHO, ECHO)).failures] == failed


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("ask 0 x; exit 4", "exited with status 4 before ###End"),
        ("echo '###End 0'", "each of 2 seats once"),
        ("echo '###End 0 0 1'", "each of 2 seats once"),
        ("echo '###Output 2 1'", "does not fit a game of 2 players"),
        ("echo '###Input'", "does not fit"),
    ],
)
def test_a_referees_failure_is_no_result(folder, body, reason):
    failure = play(game(folder, f"echo why >&2; {body}"), match(folder, ECHO, ECHO))
    assert isinstance(failure, RefereeFailure) and not failure.timed_out
    assert reason in failure.reason and "why" in failure.detail
    assert b"why" in subprocess.run(["sh", "-c", failure.command], capture_output=True).stderr


@pytest.mark.parametrize("body", ["ask 0 x; sleep 99", "while :; do ask 0 x; done", "ask 1 x"])
def test_the_games_time_out_is_no_bots_loss(folder, body):
    failure = play(game(folder, body, timeout=0.3), match(folder, ECHO, "sleep 99"))
    assert isinstance(failure, RefereeFailure) and failure.timed_out


def test_a_replay_keeps_the_dialogue_and_each_programs_errors(folder, tmp_path):
    referee = game(folder, "echo judge >&2; ask 1 x; echo '###End 1 0'")
    result = referee.write_replay(match(folder, ECHO, f"echo thinking >&2; {ECHO}"), tmp_path)
    dialogue = "> ###Seed 42\n> ###Start 2\n###Input 1\nx\n###Output 1 1\n> got x\n###End 1 0\n"
    assert result.ranks == (1, 0) and (tmp_path / "stdout.txt").read_text() == dialogue
    assert (tmp_path / "stderr.txt").read_text() == "judge\n"
    assert (tmp_path / "seat-2.stderr.txt").read_text() == "thinking\n"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"referee": "./referee {p1} {p2}"}, "tuner starts the bots"),
        ({"bot_file": "bots/{name}"}, "bot_file in .game. does not go with"),
        ({"lower_is_better": True}, "has ranks"),
        ({"referee": "r {players}", "result": "scores", "turn_timeout": 1}, "turn_timeout in"),
    ],
)
def test_keys_that_do_not_apply_are_refused(folder, keys, message):
    with pytest.raises(InputError, match=message):
        game(folder, "", **keys)


def test_the_tron_example(cli, folder, quick_python):
    shutil.copytree(Path(__file__).parents[3] / "studies" / "tron", folder, dirs_exist_ok=True)
    played = cli("match", folder / "tron.toml", "bot:REACH=10,HUG=1", "bot", "--games", 20).data
    assert played["score"] > 0.5 and not played["warnings"]


def test_the_template_passes_its_check(cli, folder, quick_python):
    assert cli("init", folder, "--kind", "brutaltester-old").status == 0
    findings = cli("check", folder / "study.toml").data["findings"]
    assert {finding["status"] for finding in findings} == {"ok"}
