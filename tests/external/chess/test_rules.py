"""Clocks, odds, variants, tables, options from the engine, and the rules of stored runs."""

import pickle
from pathlib import Path

import joblib
import pytest

import tuner
from tests.external.chess.test_game import SHUFFLE, SKILL, ending, scored
from tuner.core.errors import InputError
from tuner.core.matchups import Matchup
from tuner.engine.worker_options import WorkerOptions, open_workers
from tuner.external.chess.limits import Clock, Limits, TimeControl
from tuner.external.chess.players import spin_options
from tuner.study.analysis.check.report import check_setup
from tuner.study.tuning.builds import least_blocks

TABLES = Path(__file__).parents[4] / "shared" / "chess" / "syzygy"
CHESS960 = "option name UCI_Chess960 type check default false"


def commands(mock, start):
    return [command for _, command in mock.sent(start)]


@pytest.mark.parametrize("score", ["0>-700", ">-700"])
def test_a_bound_is_no_score(mock, score):
    assert ending(mock.play(scored(SHUFFLE, score, 0), {"resign": True}))[0] == "repetition"


@pytest.mark.parametrize(
    ("limits", "margin", "seconds", "moves"),
    [
        (Limits(tc=TimeControl(0.1, 0.002)), None, 0.02, 5),
        (Limits(tc=TimeControl(0.1, 0.002)), 0.05, 0.02, 100),
        (Limits(movetime=0.02), None, 0.025, 100),
        (Limits(movetime=0.02), None, 0.045, 2),
    ],
)
def test_overspending_loses_on_time_unless_a_margin_allows_it(limits, margin, seconds, moves):
    clock, made = Clock(limits, margin), 0
    while made < 100 and seconds <= clock.allowed():
        clock.charge(seconds)
        made += 1
    assert made == moves


@pytest.mark.parametrize(
    ("rank", "expected"), [("8", ("time draw", "1/2-1/2", 0)), ("p7", ("time loss", "0-1", 0))]
)
def test_a_fallen_flag_loses_only_to_a_side_that_could_mate(mock, rank, expected):
    result = mock.play("hang", {"tc": "0.05"}, fen=f"6k1/{rank}/8/8/8/8/8/KQ6 w - -")
    assert ending(result) == expected
    assert bool(result.failures) == (rank == "p7")


def test_a_time_that_may_be_milliseconds_needs_its_unit(mock):
    with pytest.raises(InputError, match='"100ms" or "100s"'):
        mock.setup({"movetime": 100})
    mock.play("f2f3 e7e5 g2g4 d8h4", {"movetime": "900ms", "margin": "20s"})
    assert commands(mock, "go")[0] == "go movetime 900 depth 1"


def test_a_failure_quotes_the_engines_output_and_its_options(mock):
    (failure,) = mock.play("refuse").failures
    assert failure.detail.startswith("info string the network does not fit\n")
    assert "setoption name Script value refuse" in failure.detail


def test_engines_are_told_to_quit(mock):
    mock.play("f2f3 e7e5 g2g4 d8h4")
    mock.games[0].close()
    assert {pid for pid, _ in mock.sent("quit")} == {pid for pid, _ in mock.sent("go")}


def test_a_player_has_limits_of_its_own_also_in_the_longer_game(mock):
    players = {"weak": {"run": mock.run, "limits": {"nodes": 200}}}
    players["timed"] = {"run": mock.run, "limits": {"tc": "9+1"}}
    setup = mock.setup(players=players)
    weak, timed = (setup.registry.declared[name] for name in players)
    assert weak.id != timed.id
    setup.game.play([Matchup(1, (weak, timed))])
    setup.game.longer().play([Matchup(1, (weak, setup.bot))])
    sent = commands(mock, "go")
    assert sent[:2] == ["go nodes 200", "go wtime 10000 btime 10000 winc 1000 binc 1000"]
    assert sent[4:6] == ["go nodes 1000", "go depth 4"]
    assert setup.game.describe_limit([setup.bot, weak]) == "depth 1 (weak: 200 nodes a move)"
    assert mock.setup({"tc": "1"}).game.longer() is None
    with pytest.raises(InputError, match=r"'node' in \[players.weak.limits\]"):
        mock.setup(players={"weak": {"run": mock.run, "limits": {"node": 1}}})


def test_chess960_castles_by_taking_the_rook(mock, monkeypatch):
    setup = mock.setup({"chess960": True})
    with pytest.raises(InputError, match="has no option UCI_Chess960"):
        setup.game.prepare([setup.bot])
    monkeypatch.setenv("MOCK_OPTIONS", CHESS960)
    fen = "1r4kr/pppppppp/8/8/8/8/PPPPPPPP/1R4KR w HBhb - 0 1"
    result = mock.play("g1b1 g8h8", {"chess960": True, "maxmoves": 1}, fen=fen)
    assert ending(result)[0] == "move limit"
    assert '[Variant "Chess960"]' in result.record and "1. O-O-O O-O" in result.record
    assert "setoption name UCI_Chess960 value true" in commands(mock, "set")
    assert commands(mock, "position")[-1] == f"position fen {fen} moves g1b1"


def test_pondering_is_turned_off(mock, monkeypatch):
    monkeypatch.setenv("MOCK_OPTIONS", "option name Ponder type check default true")
    mock.play("f2f3 e7e5 g2g4 d8h4")
    assert commands(mock, "setoption name Ponder") == ["setoption name Ponder value false"] * 2


@pytest.mark.skipif(not TABLES.is_dir(), reason="the Syzygy tables are absent")
@pytest.mark.parametrize(
    ("fen", "move", "result"),
    [
        ("7k/8/8/8/8/8/1n6/KR6 w - -", "b1b2", "1-0"),
        ("k7/8/8/8/8/8/Pn6/K7 w - -", "a1b2", "1/2-1/2"),
        ("7k/7r/8/8/8/8/1n6/K7 w - -", "a1b2", "0-1"),
    ],
)
def test_tables_end_a_game_as_soon_as_they_have_it(mock, fen, move, result):
    setup = mock.setup({"syzygy": str(TABLES)}, {"Script": move}, fen=fen)
    (played,) = pickle.loads(pickle.dumps(setup.game)).play([Matchup(1, (setup.bot,) * 2)])
    assert ending(played) == ("table adjudication", result, 1)


def test_a_folder_without_tables_is_refused(mock):
    with pytest.raises(InputError, match="holds no Syzygy tables"):
        mock.setup({"syzygy": "."})


def test_ranges_come_from_the_engine(mock, monkeypatch):
    more = "option name Cpuct type spin default 1.5 min 0.5 max 2.5\n"
    monkeypatch.setenv("MOCK_OPTIONS", f"{more}option name Hash type spin default 1 min 1 max 9")
    setup = mock.setup(params={"skill level": {"default": 3}, "Cpuct": {}, "Style": {}})
    skill, cpuct, style = setup.param_set.params
    assert (skill.default, skill.low, skill.high, skill.kind) == (3, 0, 20, "int")
    assert (cpuct.default, cpuct.low, cpuct.high) == (1.5, 0.5, 2.5)
    assert style.choices == ("Solid", "Very Risky")
    setup.game.prepare([setup.bot])
    setup.game.play([Matchup(1, (setup.bot.with_values({"Cpuct": 0.75}),) * 2)])
    assert "setoption name Cpuct value 0.75" in commands(mock, "set")
    assert [p.name for p in spin_options(setup.bot)] == ["Skill Level", "Margin[2]", "Cpuct"]


@pytest.mark.parametrize(("options", "jobs"), [({}, 4), ({"threads": 3}, 2), ({"Threads": 1}, 8)])
def test_the_default_jobs_allow_for_threads(mock, monkeypatch, options, jobs):
    monkeypatch.setenv("MOCK_OPTIONS", "option name Threads type spin default 2 min 1 max 8")
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    setup = mock.setup(bot={"run": mock.run, "options": options})
    with open_workers(setup.game, [setup.bot], WorkerOptions()) as workers:
        assert workers.count == jobs


@pytest.mark.parametrize(
    ("score", "restart", "is_advised"),
    [("games", False, True), ("games", True, False), (0, False, False)],
)
def test_check_advises_restart_for_an_engine_that_remembers(mock, score, restart, is_advised):
    params = SKILL | {"Script": scored(SHUFFLE, score, 0)}
    findings = check_setup(mock.setup({"restart": restart, "maxmoves": 1}, params), 1).findings
    assert any("restart = true" in finding.message for finding in findings) == is_advised


def test_a_run_from_before_editions_goes_on_under_its_rules(mock):
    params = SKILL | {"Script": scored(SHUFFLE, "0>-700", 0)}
    study = mock.study({"resign": True, "edition": 1}, params)
    tuner.match(study, "bot:Skill Level=1", "bot", games=2, jobs=1, name="old", db="runs.db")
    del study["game"]["chess"]["edition"]
    for name, expected in (("old", "resign adjudication"), ("new", "repetition")):
        tuner.match(study, "bot:Skill Level=1", "bot", games=4, jobs=1, name=name, db="runs.db")
        tuner.replay(name, 4, name, db="runs.db")
        assert f"{{{expected}}}" in Path(name, "game.pgn").read_text().replace("\n", " ")


@pytest.mark.parametrize(("depth", "marked", "blocks"), [(1, True, 5), (9, True, 1), (1, False, 1)])
def test_a_search_spares_starts_only_where_they_are_dear(mock, depth, marked, blocks):
    bot = {"run": f"{mock.run} {{x}}" if marked else mock.run}
    setup = mock.setup({"depth": depth}, {"x": {"default": 1, "low": 0, "high": 9}}, bot=bot)
    assert least_blocks(setup, setup.param_set.params) == blocks


def test_mark_lists_the_spin_options_that_the_study_lacks(mock, monkeypatch):
    monkeypatch.setenv("MOCK_OPTIONS", "option name Hash type spin default 1 min 1 max 9")
    Path("eval.c").write_text("int squares[64];\n")
    study = mock.study(params={"Skill Level": {}})
    study["bot"]["source"] = "eval.c"
    result = tuner.mark(study, jobs=1)
    listed = [(one.name, one.value, one.range) for one in result.options]
    assert listed == [("Margin[2]", 0, (-100, 100))]
