"""A study at a fixed effort plays a part of its confirmation at a longer one."""

import re
from pathlib import Path
from unittest.mock import Mock

import pytest

import tuner
from tuner.report import progress
from tuner.report.next_steps import next_steps
from tuner.study.analysis.check.report import check_setup
from tuner.study.config.setup import load_setup
from tuner.study.tuning.searching import Searching

ENGINE = """\
import os
import sys
import time
import chess

risk, board = 0, chess.Board()
for line in sys.stdin:
    word, *rest = line.split()
    if word == "uci":
        print("option name Risk type spin default 0 min 0 max 1\\nuciok")
    elif word == "isready":
        print("readyok")
    elif word == "setoption":
        risk = int(rest[-1])
    elif word == "position":
        setting, _, moves = line.partition(" moves ")
        board = chess.Board() if rest[0] == "startpos" else chess.Board(setting[13:])
        for move in moves.split():
            board.push_uci(move)
    elif word == "go":
        if int(rest[-1]) > 100:
            time.sleep(float(os.environ.get("LONG_MOVE", 0)))
        best = 1 if int(rest[-1]) <= int(sys.argv[1]) else 0
        print(f"info depth 1 score cp {0 if risk == best else -900}")
        print("bestmove", next(iter(board.legal_moves)))
    sys.stdout.flush()
"""


def study(mock, risk_pays_up_to, **tables):
    """An engine that resigns at once, unless it takes risks in short searches and none in long."""
    Path("engine.py").write_text(ENGINE)
    return {
        "game": {"chess": {"nodes": 100, "resign": {"movecount": 1}, "maxmoves": 2}},
        "bot": {"run": f"{mock.run.replace(' -S', '')} {risk_pays_up_to}"},
        "params": {"Risk": {"default": 0, "low": 0, "high": 1}},
        **tables,
    }


@pytest.mark.parametrize(("pays_up_to", "verdict"), [(100, "not_shown"), (10**6, "improved")])
def test_a_gain_must_not_turn_into_a_loss_at_the_longer_limit(mock, pays_up_to, verdict):
    found = tuner.tune(study(mock, pays_up_to), name="s", games=104, confirm=64, jobs=1)
    assert (found.verdict, found.params, found.games) == (verdict, {"Risk": 1}, 104)
    assert (found.confirmation.games, found.confirmation.score) == (48, 1)
    assert (found.longer.games, found.longer.score) == (16, verdict == "improved")
    assert "100 nodes" in found.limit and "500 nodes" in found.longer.limit
    assert ("higher limit" in next_steps(found)[0].advice) == (verdict == "not_shown")
    last = tuner.results("s").games[-1]
    assert last.purpose == "longer" and tuner.replay("s", last.id, "../replayed").same
    more = tuner.confirm("s", games=16, jobs=1)
    assert (more.verdict, more.confirmation.games, more.longer.games) == (verdict, 60, 20)


def test_with_a_cheap_game_the_whole_verdict_plays_the_real_limit(mock):
    tables = study(mock, 10, cheap={"game": {"chess": {"nodes": 10}}})
    found = tuner.tune(tables, games=60, confirm=20, jobs=1)
    assert (found.params, found.verdict, found.longer) == ({"Risk": 1}, "worse", None)
    assert "100 nodes" in found.limit and "10 nodes" in found.search_limit


@pytest.mark.parametrize(("limit", "games"), [({}, 2), ({"movetime": 1}, 3000)])
def test_check_promises_no_gain_from_games_that_a_small_book_repeats(mock, limit, games):
    tables = mock.study({"maxmoves": 1, **limit}, {"Script": {"default": "", "choices": ["", "a"]}})
    report = check_setup(load_setup(tables), jobs=1)
    assert (report.verdict_games, report.detectable is None) == (games, games == 2)


def seconds_in(text, pattern):
    hours, minutes, seconds = re.search(pattern.format(r"(\d+):(\d+):(\d+)"), text).groups()
    return 3600 * int(hours) + 60 * int(minutes) + int(seconds)


def test_check_counts_the_time_of_the_longer_games(mock, monkeypatch):
    """Each of the 10 longer games has four moves, and sleeps a quarter of a second in each."""
    monkeypatch.setenv("LONG_MOVE", "0.25")
    report = check_setup(load_setup(study(mock, 10, search={"games": 60, "confirm": 40})), jobs=1)
    assert report.longer_games_per_second <= 1 and report.seconds >= 10


def test_check_says_when_it_could_not_time_them(mock, monkeypatch):
    monkeypatch.setenv("LONG_MOVE", "600")
    report = check_setup(load_setup(study(mock, 10)), jobs=1, seconds=8)
    assert report.ok and "750 games with 500 nodes" in report.findings[-1].message
    assert report.seconds >= 750


@pytest.mark.parametrize("is_cheap", [False, True])
def test_the_time_left_includes_slower_games_from_the_start(mock, monkeypatch, capsys, is_cheap):
    """Either way 20 games sleep a second each."""
    monkeypatch.setenv("LONG_MOVE", "0.25")
    monkeypatch.setattr(progress, "LINE_SECONDS", 0)
    monkeypatch.setattr(Searching, "tell", Mock(side_effect=KeyboardInterrupt))
    tables = study(mock, 10, cheap={"game": {"chess": {"nodes": 10}}} if is_cheap else {})
    tables["game"]["chess"]["nodes"] = 500 if is_cheap else 100
    with pytest.raises(KeyboardInterrupt):
        tuner.tune(tables, games=120, confirm=20 if is_cheap else 80, jobs=1, progress=True)
    assert seconds_in(capsys.readouterr().err, "{} left") >= 20


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_time_limit_ends_longer_games_that_are_in_play(mock, monkeypatch, caplog, jobs):
    monkeypatch.setenv("LONG_MOVE", "600")
    found = tuner.tune(study(mock, 10**6), name="s", time="8s", confirm=40, jobs=jobs)
    assert found.verdict is not None and found.longer is None
    assert "No game with 500 nodes a move ended in time" in caplog.text
    assert found.games == found.budget == len(tuner.results("s").games)
    monkeypatch.setenv("LONG_MOVE", "0")
    assert tuner.confirm("s", games=16, jobs=1).longer.games == 4
