"""[cheap.game] and [cheap.bot]: the search plays them, and the verdict plays the real thing."""

from collections import Counter
from pathlib import Path

import pytest

import tuner
from tests.arenas import HILL, logged_games
from tests.report.test_reports import stop_after
from tuner.study.config.cheap import cheap_setup, describe_limit
from tuner.study.config.setup import load_setup

REFEREE = """\
depth=$1
a=$($2); b=$($3)
echo "$depth ${a#* }" >> "$PLAYS"
echo $(( ${a% *} + $4 % 7 )); echo $(( ${b% *} + 3 ))
"""
PROGRAMS = """\
[game]
referee = "sh referee.sh deep {p1} {p2} {seed}"
[bot]
run = "sh bot.sh"
env = { THINK_MS = 100, POWER = "{power}" }
[params]
power = { default = 2, low = 0, high = 9 }
[cheap.game]
referee = "sh referee.sh light {p1} {p2} {seed}"
[cheap.bot]
env = { THINK_MS = 10 }
"""


@pytest.fixture
def programs(command, monkeypatch, tmp_path_factory):
    """A study of shell scripts. Returns a function that counts the games since its last call."""
    plays = tmp_path_factory.mktemp("plays") / "plays"
    monkeypatch.setenv("PLAYS", str(plays))
    Path("referee.sh").write_text(REFEREE)
    Path("bot.sh").write_text('echo "$POWER $THINK_MS"\n')
    Path("study.toml").write_text(PROGRAMS)

    def played():
        counts = Counter(plays.read_text().splitlines())
        plays.unlink()
        return counts

    return played


@pytest.fixture
def misled(hill):
    """The hill, with a cheap function in another file whose best x is 0.1 and not 0.7."""
    hill.with_name("quick.py").write_text(HILL.replace("0.7", "0.1").replace("HILL_", "QUICK_"))
    hill.write_text(hill.read_text() + '[cheap.game]\nfunction = "quick.py:play"\n')
    return hill


def test_only_the_search_plays_the_cheap_referee_and_bot(command, programs):
    ran = command("tune", "study.toml", "--games", 80, "--confirm", 20, "--jobs", 1)
    played = programs()
    assert played.keys() == {"light 10", "deep 100"}
    assert 60 <= played["light 10"] < 70 and 20 <= played["deep 100"] < 40
    assert "20 fresh games with the real referee, THINK_MS = 100" in " ".join(ran.out.split())
    assert tuner.load("study").search_limit == "the cheap referee, THINK_MS = 10"
    ran = command("importance", "study", "--games", 0)
    assert "search's games, with the cheap referee" in " ".join(ran.out.split())
    Path("study.toml").unlink()
    for game, expected in ((1, "light 10"), (80, "deep 100")):
        replay = tuner.replay("study", game)
        assert replay.same and not replay.warnings and programs().keys() == {expected}
    tuner.confirm("study", games=8, jobs=1)
    assert programs().keys() == {"deep 100"}


def test_a_match_and_a_ladder_play_and_name_the_real_limit(command, programs):
    command("save", "study.toml", "v1")
    Path("bot.sh").write_text('echo "3 $THINK_MS"\n')
    command("save", "study.toml", "v2")
    for words in (("match", "study.toml", "@v2", "@v1"), ("ladder", "study.toml")):
        ran = command(*words, "--games", 4, "--jobs", 1)
        assert "with the real referee, THINK_MS = 100" in " ".join(ran.out.split()), ran.err
    assert programs().keys() == {"deep 100"}


def test_a_function_can_stand_in_for_a_referee_but_not_for_its_opponents(command, programs):
    Path("model.py").write_text(
        "def play(seats, seed):\n    return [seats[0]['power'] + seed % 7, seats[1]['power'] + 3]\n"
    )
    tables = PROGRAMS.partition("[cheap.game]")[0] + '[cheap.game]\nfunction = "model.py:play"\n'
    Path("study.toml").write_text(tables)
    study = tuner.tune("study.toml", games=200, confirm=20, jobs=1)
    assert study.params["power"] > 4 and study.verdict == "improved"
    assert programs().total() < 50
    Path("study.toml").write_text(f'{tables}[search]\nopponents = ["exec:echo 5 1"]\n')
    with pytest.raises(tuner.InputError, match="cannot seat the opponents"):
        tuner.tune("study.toml", name="field", games=200, jobs=1)


def test_a_gain_of_the_cheap_game_alone_is_not_improved(misled):
    study = tuner.tune(misled, games=600, confirm=200, jobs=1)
    assert study.params["x"] < 0.3 and study.verdict == "worse"


def test_it_resumes_with_the_frozen_cheap_code_and_refuses_another_table(misled, monkeypatch):
    tuner.tune(misled, games=200, jobs=1, db="whole.db")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, 2)
        tuner.tune(misled, games=200, jobs=1)
    misled.write_text(misled.read_text() + "lower_is_better = true\n")
    with pytest.raises(tuner.InputError, match=r"cheap\.game\.lower_is_better"):
        tuner.tune(misled, games=200, jobs=1)
    misled.with_name("quick.py").write_text("raise SystemExit")
    tuner.resume("hill", jobs=1)
    assert logged_games("studies/tuner.db") == logged_games("whole.db")


def test_a_time_limit_gives_slow_real_games_more_of_the_time(misled, monkeypatch):
    monkeypatch.setenv("HILL_PAUSE", "0.05")
    monkeypatch.setenv("QUICK_PAUSE", "0.002")
    study = tuner.tune(misled, time="6s", jobs=1)
    # 15% of the time would allow 18 real games at most, and all of it 120.
    assert 18 < study.confirmation.games < 120 < study.games


def test_a_real_referee_that_fails_stops_the_study_before_its_search(command, programs):
    command("match", "study.toml", "bot", "bot:power=5", "--games", 2, "--jobs", 1)
    Path("referee.sh").write_text(f'[ "$1" = deep ] && exit 1\n{REFEREE}')
    ran = command("tune", "study.toml", "--games", 80, "--jobs", 1)
    assert ran.status == 1 and programs()["light 10"] < 10


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("[cheap.players]\nx = 1", "It belongs under [cheap.game]"),
        ("[cheap]\nenv = {}", "It belongs under [cheap.bot]"),
        ("[cheap.game]\ntimeuot = 3", "'timeuot' in [cheap.game]"),
        ("[cheap.game]\nplayers = 3", "the same numbers of players"),
        ("[cheap.game]\nrules = { turns = 3 }", "With the keys of [cheap] in hill.toml: rules"),
        ("[cheap.game]\nfunction = 'arena.py:nothing'", "With the keys of [cheap]"),
        ("[cheap.bot]\nenv = { A = 1 }", "A function game has no [bot]"),
    ],
)
def test_a_bad_table_is_refused_by_name(command, hill, table, message):
    hill.write_text(f"{hill.read_text()}{table}\n")
    ran = command("tune", "hill.toml", "--games", 100, "--jobs", 1)
    assert ran.status == 2 and message in " ".join(ran.err.split())


def test_a_new_chess_limit_replaces_the_old_and_the_other_keys_stay(command):
    pytest.importorskip("chess")
    chess = {"tc": "10+0.1", "margin": 1, "maxmoves": 50}
    tables = {"game": {"chess": chess}, "bot": {"run": "true", "options": {"Hash": 64, "A": 1}}}
    cheap = {"game": {"chess": {"nodes": 500}}, "bot": {"options": {"Hash": 4}}}
    file = cheap_setup(load_setup(tables | {"cheap": cheap})).file
    assert file.game.chess == {"nodes": 500, "maxmoves": 50}
    assert file.bot.options == {"Hash": 4, "A": 1}


def test_a_setting_that_may_be_secret_is_not_named(command):
    tables = {
        "game": {"referee": "true {p1} {p2}"},
        "bot": {"run": "true", "env": {"KEY": "hunter2"}},
        "cheap": {"bot": {"env": {"KEY": "", "DEPTH": 1}}},
    }
    setup = load_setup(tables)
    assert describe_limit(setup, [setup.bot]) == "the real KEY, the default DEPTH"
