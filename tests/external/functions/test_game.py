import pickle
import subprocess
import sys

import pytest

from tuner.core.errors import InputError
from tuner.core.matchups import Matchup, RefereeFailure
from tuner.core.params import Param
from tuner.core.players import Bot
from tuner.external.functions.game import FunctionGame

BOT = Bot("bot", (Param("x", 1, 0, 9),))
MATCH = Matchup(7, (BOT.player(), BOT.player({"x": 4})))
HEAD = "import os, sys, numpy\nfrom tuner.external.outcome import Outcome\n"


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def game(folder, body, head=HEAD, **options):
    (folder / "arena.py").write_text(f"{head}\ndef play(seats, seed):\n    {body}\n")
    made = FunctionGame("arena.py:play", folder=folder, seats=(2,), **options)
    return pickle.loads(pickle.dumps(made))


def test_each_game_gets_fresh_values(folder):
    results = game(folder, "return [seat.pop('x') * seed for seat in seats]").play([MATCH] * 2)
    assert [result[:4] for result in results] == [((1, 0), (7, 28), (), ())] * 2


@pytest.mark.parametrize(
    "returned", ["numpy.array([1.0, 0])", "(True, False)", "[numpy.float32(1), numpy.False_]"]
)
def test_scores_become_plain_numbers(folder, returned):
    assert repr(game(folder, f"return {returned}").play([MATCH])[0].scores) == "(1, 0)"


def test_an_outcome_carries_failures_and_tags(folder):
    body = "return Outcome([None, -2.5], failed={0}, tags={'size': numpy.int64(8), 'seed': seed})"
    (result,) = game(folder, body).play([MATCH])
    assert (result.scores, result.tags) == ((0, -2.5), (("size", "8"),))
    assert [failure.seat for failure in result.failures] == [0]


@pytest.mark.parametrize(
    "returned",
    [
        "None",
        "3",
        "'12'",
        "[1]",
        "{0: 1, 1: 2}",
        "['1', '2']",
        "[1, None]",
        "[1, float('nan')]",
        "[1, 10**999]",
        "Outcome([1, 2], failed=[2])",
        "Outcome([1, 2], failed=[False, True])",
        "Outcome([1, 2], failed=1)",
        "Outcome([1, 2], tags=['a'])",
    ],
)
def test_a_wrong_return_value_is_no_result(folder, returned):
    (failure,) = game(folder, f"return {returned}").play([MATCH])
    assert isinstance(failure, RefereeFailure)
    assert failure.reason.startswith("arena.py:play returned")


@pytest.mark.parametrize(("body", "error"), [("1 / 0", "ZeroDivision"), ("sys.exit(3)", "Exit")])
def test_an_exception_shows_the_users_own_traceback(folder, body, error):
    (failure,) = game(folder, body, "import sys").play([MATCH])
    assert error in failure.reason
    assert 'arena.py", line 3' in failure.detail and body in failure.detail
    assert failure.detail.count("File ") == 1
    assert subprocess.run(["sh", "-c", failure.command], capture_output=True).returncode in (1, 3)


def test_the_command_replays_the_game(folder):
    (failure,) = game(folder, "return seats, seed, 0", "").play([MATCH])
    again = subprocess.run(["sh", "-c", failure.command], capture_output=True, text=True)
    assert again.stdout == "([{'x': 1}, {'x': 4}], 7, 0)\n"


def test_an_endless_game_times_out(folder):
    (failure,) = game(folder, "while True: pass", timeout=0.05).play([MATCH])
    assert failure.timed_out and "arena.py" in failure.detail


def test_prints_stay_off_standard_output(folder, capfd):
    body = "print('python'); os.system('echo child'); return [0, 0]"
    noisy = game(folder, body, "import os; print('import')")
    noisy.prepare([])
    noisy.play([MATCH])
    print("ours")
    out, err = capfd.readouterr()
    assert (out, err.split()) == ("ours\n", ["import", "python", "child"])


def test_neighbours_are_imported_and_fingerprinted_for_each_study(tmp_path):
    identities = []
    for bonus in (1, 2):
        place = tmp_path / str(bonus)
        place.mkdir()
        (place / "rules.py").write_text(f"BONUS = {bonus}")
        made = game(place, "return [BONUS, 0]", "from rules import BONUS")
        assert made.play([MATCH])[0].scores == (bonus, 0)
        assert made.files() == [place / "arena.py", place / "rules.py"]
        identities.append(made.identity()["files"])
    assert identities[0]["arena.py"] == identities[1]["arena.py"]
    assert identities[0]["rules.py"] != identities[1]["rules.py"]


def test_a_neighbour_that_is_imported_during_play_is_not_kept_for_the_next_study(tmp_path):
    for bonus in (1, 2):
        place = tmp_path / str(bonus)
        place.mkdir()
        (place / "late.py").write_text(f"BONUS = {bonus}")
        made = game(place, "import late; return [late.BONUS, 0]", "")
        assert made.play([MATCH])[0].scores == (bonus, 0)


@pytest.mark.parametrize(
    ("target", "text", "message"),
    [
        ("arena.py", "", "a file and a name"),
        ("absent.py:play", "", "does not exist"),
        ("arena.py:paly", "def play(seats, seed): ...", "Did you mean 'play'"),
        ("arena.py:play", "def play(:", "SyntaxError"),
        ("arena.py:play", "import no_such_module", "line 1"),
    ],
)
def test_mistakes_in_the_target(folder, target, text, message):
    (folder / "arena.py").write_text(text)
    with pytest.raises(InputError, match=message):
        FunctionGame(target, folder=folder, seats=(2,)).prepare([])


@pytest.mark.parametrize("returned", ["[3, 9]", "Outcome([3, 9])"])
def test_lower_is_better(folder, returned):
    (result,) = game(folder, f"return {returned}", lower_is_better=True).play([MATCH])
    assert (result.ranks, result.scores) == ((0, 1), (3, 9))
