import io
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import tuner
from tests.external.chess.conftest import START
from tuner.core.errors import InputError
from tuner.core.matchups import Matchup
from tuner.study.config.setup import load_setup

chess = pytest.importorskip("chess", reason="python-chess is not installed")
pgn = pytest.importorskip("chess.pgn")

SHUFFLE = "g1f3 g8f6 f3g1 f6g8"
SKILL = {"Skill Level": {"default": 3, "low": 0, "high": 20}}


def ending(result):
    game = pgn.read_game(io.StringIO(result.record))
    assert not game.errors
    return dict(result.tags)["ending"], game.headers["Result"], len(list(game.mainline_moves()))


def alive(pids):
    running = (psutil.Process(pid) for pid in set(pids) if psutil.pid_exists(pid))
    return [process for process in running if process.status() != psutil.STATUS_ZOMBIE]


def scored(moves, white, black):
    return " ".join(f"{move}@{(white, black)[ply % 2]}" for ply, move in enumerate(moves.split()))


@pytest.mark.parametrize(
    ("fen", "script", "expected"),
    [
        (chess.STARTING_FEN, "f2f3 e7e5 g2g4 d8h4", ("checkmate", "0-1", 4)),
        (chess.STARTING_FEN, SHUFFLE, ("repetition", "1/2-1/2", 8)),
        ("7k/8/5K2/8/8/8/8/6Q1 w - - 0 1", "g1g6", ("stalemate", "1/2-1/2", 1)),
        ("7k/5Kp1/6P1/8/8/8/8/1B6 w - -", "b1c2", ("stalemate", "1/2-1/2", 1)),
        ("7k/5Kp1/8/8/8/8/8/1BB5 w - -", "c1b2", ("stalemate", "1/2-1/2", 1)),  # A pinned pawn.
        ("7k/6R1/8/8/8/8/8/K7 b - - 0 60", "h8g7", ("insufficient material", "1/2-1/2", 1)),
        ("7k/8/8/8/8/8/8/KR6 w - - 98 80", "b1b2 h8h7", ("fifty moves", "1/2-1/2", 2)),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a8", ("checkmate", "1-0", 1)),
        ("7k/P7/6K1/8/8/8/8/8 w - -", "a7a8Q", ("checkmate", "1-0", 1)),
    ],
)
def test_the_laws_of_chess_end_a_game(mock, fen, script, expected):
    result = mock.play(script, fen=fen)
    assert ending(result) == expected
    assert result.ranks == {"1-0": (0, 1), "0-1": (1, 0), "1/2-1/2": (0, 0)}[expected[1]]
    assert not result.failures


@pytest.mark.parametrize(
    ("rules", "white", "black", "expected"),
    [
        ({}, -900, 900, ("repetition", "1/2-1/2", 8)),
        ({"resign": True}, -600, 0, ("resign adjudication", "0-1", 5)),
        ({"resign": True}, 0, "M-4", ("resign adjudication", "1-0", 6)),
        ({"resign": True}, -599, "M4", ("repetition", "1/2-1/2", 8)),
        ({"resign": {"twosided": True}}, -900, -900, ("repetition", "1/2-1/2", 8)),
        ({"resign": {"twosided": True}}, 900, -900, ("resign adjudication", "1-0", 6)),
        ({"draw": {"movenumber": 0, "movecount": 2}}, 20, -20, ("draw adjudication", "1/2-1/2", 4)),
        ({"draw": {"movenumber": 3, "movecount": 2}}, 0, 0, ("draw adjudication", "1/2-1/2", 6)),
        ({"draw": {"movenumber": 0, "movecount": 2}}, 21, 0, ("repetition", "1/2-1/2", 8)),
        ({"draw": {"movenumber": 0, "movecount": 2}}, 0, "", ("repetition", "1/2-1/2", 8)),
        ({"maxmoves": 3}, 0, 0, ("move limit", "1/2-1/2", 6)),
    ],
)
def test_adjudication_follows_the_main_lines_scores(mock, rules, white, black, expected):
    assert ending(mock.play(scored(SHUFFLE, white, black), rules)) == expected


def test_a_pawn_move_restarts_the_count_towards_a_draw(mock):
    script = scored("g1f3 g8f6 e2e3 f6g8 f3g1 g8f6 g1f3", 0, 0)
    assert ending(mock.play(script, {"draw": {"movenumber": 0, "movecount": 2}}))[2] == 6


@pytest.mark.parametrize(
    ("step", "tag", "reason"),
    [
        ("crash", "crash", "exited with status 1"),
        ("e7e4", "illegal move", "the illegal move 'e7e4'"),
        ("(none)", "illegal move", "the illegal move '(none)'"),
        ("0000", "illegal move", "the illegal move '0000'"),
        ("hang", "hang", "hung: no bestmove in 1.5 s"),
    ],
)
def test_a_failure_loses_the_game_and_is_named(mock, step, tag, reason):
    result = mock.play(f"e2e4 {step}", timeout=1.5 if step == "hang" else 30)
    assert ending(result) == (tag, "1-0", 1)
    (failure,) = result.failures
    assert failure.seat == 1
    assert f"{reason} on move 1" in failure.reason
    assert "position startpos moves e2e4\ngo depth 1" in failure.detail
    assert ("the mock crashed" in failure.detail) == (step == "crash")
    assert not alive([mock.sent("go")[-1][0]])


@pytest.mark.parametrize("depth", [None, 3])
def test_a_hang_under_a_node_limit_alone_names_that_limit(mock, depth):
    result = mock.play("hang", {"nodes": 500, "depth": depth}, timeout=1.5)
    assert ("ignores `nodes`" in result.failures[0].reason) == (depth is None)


@pytest.mark.parametrize("move", ["e2c3", "g7g8", "e1g1", "h1h1", "N@c3"])
def test_a_move_must_be_legal_and_not_only_possible(mock, move):
    result = mock.play(move, fen="k3rr2/6P1/8/8/8/8/4N3/4K2R w K -")
    assert ending(result) == ("illegal move", "0-1", 0)


@pytest.mark.parametrize("limit", [{"tc": "0.1+0.01"}, {"movetime": 0.1}])
@pytest.mark.parametrize("step", ["hang", "flood"])
def test_an_engine_loses_on_time_even_while_it_writes(mock, limit, step):
    result = mock.play(step, limit)
    assert ending(result) == ("time loss", "0-1", 0)
    assert result.failures[0].reason == "lost on time on move 1"


def test_the_clock_is_charged_and_sent(mock):
    mock.play("slow:f2f3 e7e5 g2g4 d8h4", {"tc": "40/1:40+2"})
    first, _, third, _ = (command for _, command in mock.sent("go"))
    assert first == "go wtime 102000 btime 102000 winc 2000 binc 2000 movestogo 40 depth 1"
    assert 90_000 < int(third.split()[2]) <= 103_900
    assert "movestogo 39" in third


def test_failures_count_against_the_engine_by_name(mock):
    players = {"old": {"run": mock.run, "options": {"script": "crash"}}}
    found = tuner.match(mock.study(players=players), "bot", "old", games=2, jobs=1)
    assert found.score == 1
    assert [failure.player for failure in found.failures] == ["old", "old"]


def test_candidates_share_engines_and_get_their_own_values(mock):
    setup = mock.setup(params=SKILL | {"Margin[2]": -5})
    for level in range(4, 10):
        setup.game.play([Matchup(1, (setup.bot.with_values({"Skill Level": level}), setup.bot))])
    assert len(mock.sent("ucinewgame")) == 12
    levels, played = {}, []
    for pid, command in mock.sent():
        if command.startswith("setoption name Skill Level"):
            levels[pid] = int(command.split()[-1])
        elif command == "position startpos" or command.endswith("moves f2f3"):
            played.append(levels[pid])
    assert played == [4, 3, 5, 3, 6, 3, 7, 3, 8, 3, 9, 3]
    assert len(alive(levels)) == len(levels) == 2
    # A new value comes with all the others, for an engine that takes them up with the last.
    assert len(mock.sent("setoption name Margin")) == len(mock.sent("setoption name Skill")) > 2
    setup.game.close()
    assert not alive(levels)


def test_few_engines_stay_alive_when_each_candidate_has_its_own_command(mock):
    setup = mock.setup(params=SKILL | {"x": 0}, bot={"run": f"{mock.run} {{x}}"})
    for x in range(1, 8):
        setup.game.play([Matchup(1, (setup.bot.with_values({"x": x}), setup.bot))])
    pids = {pid for pid, _ in mock.sent()}
    assert (len(pids), len(alive(pids))) == (8, 4)
    assert not mock.sent("setoption name x")


def test_restart_gives_each_game_new_engines(mock):
    setup = mock.setup({"restart": True})
    setup.game.play([Matchup(1, (setup.bot, setup.bot))] * 2)
    assert len({pid for pid, _ in mock.sent()}) == 4


def test_an_engine_that_dies_between_games_loses_nothing(mock):
    setup = mock.setup()
    match = Matchup(1, (setup.bot, setup.bot))
    first = setup.game.play([match])
    os.kill(mock.sent()[0][0], signal.SIGKILL)
    assert setup.game.play([match]) == first


def test_markers_reach_the_source_and_other_parameters_the_options(mock):
    source = Path("engine.py")
    marked = "LAST = 4  # tune 3..4\nFOOLS_MATE = f'f2f3 e7e5 g2g4 d8h{LAST}'\n\n\ndef answer"
    source.write_text(source.read_text().replace("def answer", marked))
    bot = {"source": "engine.py", "run": mock.run.replace("engine.py", "{source}")}
    setup = mock.setup(params=SKILL, bot=bot)
    broken = setup.bot.with_values({"LAST": 3})
    results = setup.game.play([Matchup(1, (setup.bot, black)) for black in (setup.bot, broken)])
    assert [ending(result)[0] for result in results] == ["checkmate", "illegal move"]
    assert {command for _, command in mock.sent("set")} == {"setoption name Skill Level value 3"}


@pytest.mark.parametrize(
    ("params", "options", "message"),
    [
        ({"Skil Level": 1}, {}, "Did you mean 'Skill Level'"),
        ({}, {"Hash": 16}, "Unknown UCI option 'Hash' of bot"),
        ({}, {"Skill Level": 21}, "from 0 to 20, not 21"),
        ({}, {"Skill Level": 3.7}, "whole numbers"),
        ({"Skill Level": {"default": 3, "low": 0, "high": 30}}, {}, "from 0 to 20, not 30"),
        ({"Skill Level": {"default": 3.0, "low": 0, "high": 9}}, {}, "takes no fractions"),
        ({"Style": {"default": "solid", "choices": ["solid", "Risky"]}}, {}, "'Very Risky'"),
        ({}, {"Ponder": True}, "does not support pondering"),
        ({}, {"Ponder": 7}, "true or false"),
        ({}, {"Clear Hash": True}, "is a button"),
        ({}, {"Script": "e2e4\nquit"}, "one line of text"),
        (SKILL, {"skill level": 5}, "sets the option 'Skill Level' twice"),
        ({}, SKILL, "a range under"),
        ({"a,b": 1}, {}, "cannot name a parameter"),
    ],
)
def test_options_are_checked_before_any_game(mock, params, options, message):
    with pytest.raises(InputError, match=message):
        setup = mock.setup(params=params, bot={"run": mock.run, "options": options})
        setup.game.prepare([setup.bot])


def test_options_are_sent_in_the_engines_spelling(mock):
    options = {"skill level": "5", "STYLE": "very risky", "Ponder": False}
    setup = mock.setup(bot={"run": mock.run, "options": options})
    setup.game.play([Matchup(1, (setup.bot, setup.bot))])
    assert [command for _, command in mock.sent("set")][:3] == [
        "setoption name Skill Level value 5",
        "setoption name Style value Very Risky",
        "setoption name Ponder value false",
    ]


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ({"chess": {}}, "needs a limit"),
        ({"chess": {"node": 5}}, "Did you mean 'nodes'"),
        ({"chess": {"nodes": 0}}, "nodes = 0"),
        ({"chess": {"tc": "10+0,1"}}, "decimals with a point"),
        ({"chess": {"tc": "0+0"}}, "no time control"),
        ({"chess": {"tc": 10, "movetime": 1}}, "not both"),
        ({"chess": {"depth": 1, "margin": 1}}, "goes with tc"),
        ({"chess": {"depth": 1, "plies": 2}}, "6 to 30 random moves"),
        ({"chess": {"depth": 1, "resign": {"scor": 1}}}, "Did you mean 'score'"),
        ({"chess": {"depth": 1, "book": "none.epd"}}, "none.epd: No such file"),
        ({"chess": {"depth": 1, "book": "~no-such-user/a.epd"}}, "a.epd: No such file"),
        ({"chess": {"depth": 1}, "players": 4}, "two players"),
        ({"referee": "referee {p1} {p2}"}, "only a chess engine takes"),
    ],
)
def test_a_faulty_table_is_refused_by_name(mock, game, message):
    with pytest.raises(InputError, match=message):
        load_setup({"game": game, "bot": {"run": mock.run, "options": {"Hash": 1}}})


def test_a_program_that_is_no_engine_is_refused(mock):
    setup = mock.setup(bot={"run": "true"})
    with pytest.raises(InputError, match="bot does not answer as a UCI engine"):
        setup.game.prepare([setup.bot])


def test_without_python_chess_the_error_says_how_to_install_it(mock, monkeypatch):
    monkeypatch.setitem(sys.modules, "chess", None)
    with pytest.raises(InputError, match="pip install chess"):
        mock.setup()


def test_a_replay_has_the_dialogues_and_the_scores(mock, tmp_path):
    setup = mock.setup(params={"Script": "f2f3@-35 e7e5 g2g4@M-1 d8h4@M1"})
    match = Matchup(1, (setup.bot.with_values({}, 'a "b"\n\\'), setup.bot))
    assert setup.game.write_replay(match, tmp_path) == setup.game.play([match])[0]
    text = (tmp_path / "annotated.pgn").read_text()
    assert '[White "a \\"b\\" \\\\"]' in text
    moves = re.sub(r"\s*[\d.]+s}", "}", text.partition("\n\n")[2]).split()
    assert " ".join(moves) == (
        "1. f3 {-0.35/3} 1... e5 {} 2. g4 {-M2/3} 2... Qh4# {+M1/3} {checkmate} 0-1"
    )
    log = (tmp_path / "black.log").read_text()
    assert log.startswith("> uci\n") and log.endswith("< bestmove d8h4\n")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_run_plays_each_opening_with_both_colours_before_any_again(mock, jobs):
    fens = [f"k7/8/1K6/8/8/8/{file}P{7 - file}/7R w - -" for file in range(1, 7)]
    study = mock.study(params=SKILL | {"Script": "h1h8"}, fen="\n".join(fens))
    tuner.match(study, "bot:Skill Level=1", "bot", games=12, jobs=jobs)
    played = [command.split()[2] for _, command in mock.sent("position")][-12:]  # After trials.
    assert sorted(played) == sorted(2 * [fen.split()[0] for fen in fens])
    assert not alive(pid for pid, _ in mock.sent())


def test_ctrl_c_ends_engines_that_are_thinking(mock):
    Path("study.toml").write_text(
        f"game.chess.depth = 1\nbot.run = {mock.run!r}\nbot.options.Script = 'hang'\n"
        "params.'Margin[2]' = 0\n"
    )
    words = ["match", "study.toml", "bot:Margin[2]=1", "bot", "--jobs", "2"]
    command = [sys.executable, "-m", "tuner", *words]
    env = os.environ | {"PYTHONPATH": str(Path(tuner.__file__).parents[1])}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE) as run:
        deadline = time.monotonic() + 60
        while len(mock.sent("go")) < 2 and run.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        try:
            assert run.wait(20) == 130, run.stderr.read()
        finally:
            run.kill()
    assert len(mock.sent("go")) == 2
    waiting = {pid for pid, _ in mock.sent()} - {pid for pid, _ in mock.sent("go")}
    assert {pid for pid, _ in mock.sent("quit")} == waiting
    assert not alive(pid for pid, _ in mock.sent())


def test_a_file_that_an_option_names_is_frozen(mock):
    net = Path("net.bin").resolve()
    net.write_bytes(b"\0old")
    setup = mock.setup(bot={"run": mock.run, "options": {"Script": str(net)}})
    net.write_bytes(b"\0new")
    setup.game.play([Matchup(1, (setup.bot, setup.bot))])
    assert Path(mock.sent("set")[0][1].partition(" value ")[2]).read_bytes() == b"\0old"
    assert setup.bot.bot.identity()["options"] == {"Script": str(net)}


def test_a_saved_engine_plays_and_replays_after_its_file_is_broken(mock):
    source = mock.study(params={"Script": "f2f3 e7e5 g2g4 d8h4"})
    tuner.save(source, "v1")
    Path("engine.py").write_text("raise SystemExit\n")
    name = tuner.match(source, "@v1", "@v1", games=2, jobs=1).name
    assert tuner.replay(name, 1, "again").same
    assert "2. g4 Qh4#" in Path("again/game.pgn").read_text()


def test_engines_that_repeat_their_moves_count_each_opening_once(mock):
    study = mock.study()
    Path("book.epd").write_text("".join(f"{START.replace('KQkq', own)}\n" for own in "KQk"))
    result = tuner.match(study, "bot", "bot", games=24, jobs=1)
    assert any("leaves 6 games of 24" in line for line in result.warnings)
    assert not any("fingerprint" in split.by for split in result.splits)


def test_a_living_engines_figures_start_anew_with_each_game(mock, monkeypatch):
    monkeypatch.setenv("MOCK_REPORTS", "1")
    setup = mock.setup()
    results = setup.game.play([Matchup(1, (setup.bot, setup.bot))] * 2)
    assert [result.stats for result in results] == [((("searches", 2),),) * 2] * 2
