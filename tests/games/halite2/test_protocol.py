import io
import shlex
import sys

import pytest

from tests.games.halite2.positions import Position, docked, ship
from tuner.core.errors import InputError
from tuner.core.matchups import Matchup
from tuner.external.bots.commands import plain_command
from tuner.games.halite2.batch import Simulator
from tuner.games.halite2.game import Halite2
from tuner.games.halite2.positions import circles_of, planets_of, ships_of
from tuner.games.halite2.protocol import ProtocolError, read_commands, read_state, write_state
from tuner.games.halite2.state import Action
from tuner.games.halite2.strategies.baselines import settler
from tuner.games.halite2.strategies.psyho.strategy import psyho


@pytest.fixture
def sample(shared):
    """What the official engine sent to player 0 on seed 7, and what that player answered."""
    lines = (shared / "halite2" / "protocol-sample.txt").read_text().splitlines(keepends=True)
    return [[line[2:] for line in lines if line.startswith(mark)] for mark in "<>"]


def test_state_lines_are_the_official_ones_to_the_precision_of_a_float(sample):
    received, sent = sample
    simulator = Simulator()
    simulator.new_game(7, 2, size=(240, 160))
    for official in (received[2], received[3]):
        ours = write_state(simulator.state)
        assert [len(word) for word in ours.split(" ")] == [len(w) for w in official.split(" ")]
        numbers = list(map(float, official.split()))
        assert list(map(float, ours.split())) == pytest.approx(numbers, abs=1e-12)
    for reply, official in zip(sent[1:], received[4:], strict=False):
        read_commands(reply.rstrip("\n"), simulator.state, simulator.seats[0])
        simulator.play(1)
        for ours, theirs in zip(
            ships_of(simulator.state)[:3], read_state(official).ships, strict=False
        ):
            assert ours == pytest.approx(theirs, abs=1e-12)


def test_a_state_reads_back_as_it_was():
    simulator = Simulator()
    simulator.new_game(3, 4)
    simulator.seat_players([settler.player()] * 4)
    simulator.play(70)
    position = read_state(write_state(simulator.state))
    assert position == (
        4,
        ships_of(simulator.state),
        planets_of(simulator.state),
        circles_of(simulator.state),
    )


def orders(line):
    game = Position(ship(0, 10, 10), docked(0, 50, 80), ship(1, 100, 100))
    read_commands(line, game.state, game.simulator.seats[0])
    return [
        order[:4] if order[0] else None for order in game.simulator.seats[0]["orders"][:2].tolist()
    ]


def test_commands_need_no_spaces_and_unknown_ships_are_ignored():
    assert orders(" t 0 7 90u 1d 55 3 ") == [(Action.THRUST, 7, 90, 0), (Action.UNDOCK, 0, 0, 0)]
    assert orders("") == [None, None]


def test_a_negative_angle_wraps_as_in_the_official_engine():
    assert orders("t 0 1 -90")[0][2] % 360 == 270 + 16


@pytest.mark.parametrize(
    "line",
    [
        "t 0 7.0 0",
        "t 0 8 0",
        "t 0 -1 0",
        "t 0 7",
        "t 070",
        "x",
        "q",
        "5",
        "u 9 u 9",
        "u\t1",
        "u " + "9" * 5000,
    ],
    ids=lambda line: line[:12],
)
def test_lines_that_eject(line):
    with pytest.raises(ProtocolError):
        orders(line)


def run_as_bot(text):
    answers = io.StringIO()
    Halite2().run_as_bot(settler.player(name="a\nname"), io.StringIO(text), answers)
    return answers.getvalue().splitlines()


def test_a_strategy_answers_the_official_engine(sample):
    name, *turns = run_as_bot("".join(sample[0]))
    assert name == "a?name"
    assert [line.split()[:2] for line in turns] == [["t", "0"]] * 3


@pytest.mark.parametrize(
    "text",
    ["", "hello\n", "0\n240 160\n", "0\n240 160\n 3 0", "2\n9 9\n2 0 0 1 0 0", "0\n9 9\n2 7 0"],
)
def test_a_bot_refuses_what_no_engine_sends(text):
    with pytest.raises(InputError):
        run_as_bot(text)


def program(folder, *words):
    return plain_command(shlex.join(words), folder).player()


def test_psyho_as_a_program_plays_the_very_game_that_it_plays_compiled(tmp_path):
    game = Halite2(rules={"max_turns": 80, "turn_seconds": 60, "start_seconds": 600})
    compiled = game.record(Matchup(2, (psyho.player(), psyho.player())))
    # Like the official engine, this reads standard error as an answer.
    bot = shlex.join(
        [sys.executable, "-c", "from tuner.cli import main; main()", "bot", "halite2", "psyho"]
    )
    hosted = game.record(Matchup(2, (psyho.player(), program(tmp_path, "sh", "-c", f"{bot} 2>&1"))))
    assert hosted.result == compiled.result
    assert hosted.frames == compiled.frames
    assert min(hosted.result.scores) > 10


GREETING = "read id; read size; read state; echo name; "


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("exit 3", "at the start"),
        (
            GREETING + "read state; echo; read state; echo t 0 1.5 0; sleep 9",
            "no command, on turn 2",
        ),
        (GREETING + "sleep 9", "timed out"),
    ],
)
def test_a_failing_program_is_ejected_and_the_rest_play_on(tmp_path, script, reason):
    game = Halite2((4,), {"max_turns": 30, "turn_seconds": 0.2 if "timed" in reason else 60})
    bad, good = program(tmp_path, "sh", "-c", script), settler.player()
    (result,) = game.play([Matchup(1, (good, bad, good, good))])
    assert [failure.seat for failure in result.failures] == [1]
    assert reason in result.failures[0].reason
    assert result.ranks[1] == 3
    assert max(result.scores) > 0
