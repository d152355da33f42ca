import io
import shlex
import sys
from pathlib import Path

import pytest

import tuner
from tests.games.rift.positions import position
from tuner.core.errors import InputError
from tuner.core.matchups import Matchup
from tuner.external.bots.commands import plain_command
from tuner.games.rift import protocol
from tuner.games.rift.boards import Board, links
from tuner.games.rift.game import Rift, greedy, grmel, recar
from tuner.games.rift.state import Rules
from tuner.games.rift.turns import TurnLoop

PROJECT = Path(__file__).resolve().parents[3]
MOVE, PURCHASE = [(1, 108, 107)], [(2, 5)]


@pytest.mark.parametrize(
    ("lines", "moves", "purchases", "malformed"),
    [
        (("", "wAiT"), [], [], False),
        ((" 1\t108  +107 ", "002 5\r"), MOVE, PURCHASE, False),
        (("1 108 107 # it's", "2 5"), MOVE, PURCHASE, False),
        (("1 108 107 # ", "2 5 'hello"), MOVE, PURCHASE, False),
        (("WAIT #" + " " * 30 + "late", "2 5 #b"), [], PURCHASE, False),
        (("-1 -2147483648 2147483647", "2 999 0 5"), [], [], False),
        (("1 108 107 #a", "2 5 #b"), MOVE, [], True),
        (("1 108 107 1", "2 5"), [], [], True),
        (("1 108 107 1 x 3", "2 5"), MOVE, [], True),
        (("WAIT", "2 5 1 2147483648"), [], PURCHASE, True),
        (("WAIT", "1_0 5"), [], [], True),
        (("WAIT", "9" * 5000 + " 5"), [], [], True),
    ],
)
def test_answers_are_read_as_the_referee_reads_them(lines, moves, purchases, malformed):
    game = position(pods={108: [1]}, stock=200)
    if malformed:
        with pytest.raises(protocol.MalformedAnswer):
            protocol.apply_answer(game, 0, *lines)
    else:
        protocol.apply_answer(game, 0, *lines)
    assert (protocol.moves_of(game, 0), protocol.purchases_of(game, 0)) == (moves, purchases)


def transcript(match, seat):
    """What a seat is sent in a compiled game, and its orders there."""
    sent, answers = [], []

    def watch(game):
        if not sent:
            sent.append(protocol.initial_input(game, seat, links(Board.CLASSIC)))
        sent.append(f"{game['stock'][seat]}\n{protocol.board_text(game)}")
        answers.append(protocol.answer_text(game, seat))

    TurnLoop(Rules(board=Board.CLASSIC), match).play(watch)
    return "".join(sent), "".join(answers)


@pytest.mark.parametrize("strategy", [grmel, recar, greedy], ids=lambda strategy: strategy.name)
@pytest.mark.parametrize("players", [2, 4])
def test_a_strategy_gives_the_same_orders_from_the_protocol_alone(strategy, players):
    match = Matchup(4, (grmel.player(),) * (players - 1) + (strategy.player(),))
    sent, answers = transcript(match, players - 1)
    spoken = io.StringIO()
    Rift().run_as_bot(strategy.player(), io.StringIO(sent), spoken)
    assert answers.count("\n") > 10
    assert spoken.getvalue() == answers


@pytest.mark.parametrize(
    ("alter", "message"),
    [
        (lambda text: "hello\n" + text, "Line 1 of the input is 'hello'"),
        (lambda text: text.replace("2 0 154", "2 3 154", 1), "only 2 players"),
        (lambda text: text.replace("\n7 -1 0 0 0 0", "\n7 2 0 0 0 0", 1), "zone 7, its owner"),
        (lambda text: text.replace("\n2 3\n34 35\n", "\n108 3\n34 35\n"), "at most 6 links"),
        (lambda text: "".join(text.splitlines(True)[:200]), "ends where"),
    ],
)
def test_bad_input_to_a_bot_is_named(alter, message):
    sent, _ = transcript(Matchup(4, (grmel.player(),) * 2), 0)
    with pytest.raises(InputError, match=message):
        Rift().run_as_bot(grmel.player(), io.StringIO(alter(sent)), io.StringIO())


def test_input_that_is_not_text_is_refused(command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\xff\xfe\n"), "utf-8"))
    ran = command("bot", "rift", "grmel")
    assert ran.status == 2
    assert "not text" in ran.err


def program(*words):
    return plain_command(shlex.join(map(str, words)), PROJECT).player()


def test_a_hosted_strategy_plays_the_game_of_the_compiled_one():
    hosted = program(
        sys.executable, "-c", "from tuner.cli import main; main()", "bot", "rift", "grmel"
    )
    game = Rift(rules={"startup_ms": 300_000, "turn_ms": 60_000})
    matches = [
        Matchup(9, (greedy.player(), bot, greedy.player())) for bot in (grmel.player(), hosted)
    ]
    compiled, spoken = game.play(matches)
    assert spoken == compiled


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo; echo 1 5; echo oops >&2; exit 3", "exited with status 3 on turn"),
        ("echo; echo 1 5; exec sleep 60", "timed out: no answer in 0.05 s on turn 2"),
        ("echo; echo 1 5 1 x; exec sleep 60", "malformed answer on turn 1: 'x' in its"),
    ],
)
def test_a_fault_is_reported_and_the_game_goes_on(script, reason):
    game = Rift(rules={"turn_ms": 5000 if "exit" in script else 50, "turn_limit": 5})
    (result,) = game.play([Matchup(3, (grmel.player(), program("sh", "-c", script)))])
    (failure,) = result.failures
    assert failure.seat == 1
    assert reason in failure.reason
    assert failure.detail.strip() == ("oops" if "oops" in script else "")
    assert result.scores[0] > 5


def test_the_start_up_allowance_serves_the_first_turn():
    slow = program("sh", "-c", "sleep 0.2; echo; echo 1 5; exec sleep 60")
    match = Matchup(3, (grmel.player(), slow))
    rules = {"first_turn_ms": 20, "turn_limit": 1}
    assert not Rift(rules=rules | {"startup_ms": 60_000}).play([match])[0].failures
    assert Rift(rules=rules | {"startup_ms": 0}).play([match])[0].failures


def test_a_missing_program_is_refused_before_any_game():
    with pytest.raises(InputError, match="no-such-bot"):
        Rift().prepare([program("./no-such-bot")])


def test_a_program_is_measured_with_its_parameters():
    source = {
        "game": {"name": "rift", "rules": {"turn_limit": 1}},
        "bot": {"run": "sh -c 'echo; echo 1 0 $0 1; exec cat >/dev/null' {pods}"},
        "params": {"pods": {"default": 1, "low": 0, "high": 3}},
    }
    result = tuner.match(source, "bot:pods=2", "bot", games=4, jobs=1, db=":memory:")
    assert (result.score, result.failures) == (1, ())


def test_the_example_program_plays_whole_games():
    source = PROJECT / "studies/rift/rift_program.toml"
    result = tuner.match(source, "bot:stack=2", "greedy", games=2, jobs=1, db=":memory:")
    assert (result.games, result.failures) == (2, ())
