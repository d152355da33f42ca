"""`tuner importance` on studies whose true shares are known, and `export --only`."""

import json
import shutil
from pathlib import Path

import optuna
import pytest

import tuner
from tests.arenas import logged_games, query
from tuner.core.files import DEFAULT_DB
from tuner.store.database import Database
from tuner.store.log import FOLLOW_UP_START

ARENA = """\
import random


def parts(values):
    return {
        "flat": 120 * min(1, 3 * values["flat"]),
        "W[0]": -500 * (values["W[0]"] - 0.6) ** 2,
        "W[1]": 0 * values["W[1]"],
    }


def play(seats, seed):
    luck = random.Random(f"{seed} {seats}")
    times = [luck.expovariate(10 ** (sum(parts(own).values()) / 400)) for own in seats]
    return [sum(own < other for other in times) for own in times]
"""
STUDY = """\
[game]
function = "arena.py:play"

[params]
flat = { default = 0.1, low = 0.0, high = 1.0 }
"W[0]" = { default = 0.2, low = 0.0, high = 1.0 }
"W[1]" = { default = 0.5, low = 0.0, high = 1.0 }
"""
ONE_JOB = ("--jobs", 1)
FORMAT_1 = Path(__file__).parents[2] / "store" / "format_1"


@pytest.fixture(autouse=True)
def arena(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("arena.py").write_text(ARENA)
    Path("s.toml").write_text(STUDY)


def tuned(extra="", games=2000, **options):
    Path("s.toml").write_text(STUDY + extra)
    return tuner.tune("s.toml", games=games, jobs=1, **options)


def assert_near_truth(study, found):
    exec(ARENA, scope := {})
    then, now = scope["parts"](study.defaults), scope["parts"](study.defaults | study.params)
    for own in found:
        reach = own.gain_high - own.gain_low
        assert abs(own.gain - (now[own.name] - then[own.name])) <= reach < 60
    assert sum(own.gain for own in found) == pytest.approx(study.confirmation.elo)


def test_no_change_is_left_out_before_any_gain_is_detected(command, monkeypatch):
    monkeypatch.setattr("tuner.stats.shares.FALSE_DISCOVERIES", 0)
    assert tuned().verdict == "improved"
    assert command("importance", "s", "--json", *ONE_JOB).json["fewest"] is None
    assert "It takes more --games to say which" in " ".join(command("importance", "s").out.split())


def test_a_move_on_to_a_plateau_gets_its_share_and_the_games_are_played_once(command):
    study = tuned()
    before = command("importance", "s", "--games", 0, "--json").json
    assert before["games"] == 0 and {own["gain"] for own in before["params"]} == {None}
    assert study.importance().games == 0
    first = command("importance", "s", "--json", *ONE_JOB)
    assert "Playing 200 fresh games" in first.err and first.json["games"] == 200
    again = command("importance", "s", "--json", *ONE_JOB)
    assert again.json == first.json == command("importance", "s", "--games", 0, "--json").json
    assert "Playing" not in again.err and tuner.load("s").to_dict() == study.to_dict()

    found = study.measure_importance(3000, jobs=1)
    assert found.games == 3000 and found == study.importance()
    assert_near_truth(study, found)
    assert set(found.fewest.params) == {"flat", "W[0]"}
    text = command("importance", "s", "--group", "-o", "shares.svg").out
    assert "an estimate" in text and "\nW " in text and "\nW[0]" not in text
    assert "Which changes brought" in Path("shares.svg").read_text()
    gains = {own.name: own.gain for own in found}
    (array,) = (own for own in study.importance(group=True).shares if len(own.params) == 2)
    assert array.elo == pytest.approx(gains["W[0]"] + gains["W[1]"])


def test_against_opponents_with_a_sampler_that_is_no_longer_at_hand():
    rivals = '[search]\nopponents = ["self", "bot:flat=0.9"]\n'
    study = tuned(rivals, 1200, confirm=1000, sampler=optuna.samplers.RandomSampler)
    assert_near_truth(study, study.measure_importance(4000, jobs=1))


def test_a_value_inherited_but_not_tuned_has_its_share_and_its_games_replay():
    tuned(name="first", only="flat")
    study = tuned(only="W", start_from="first")
    found = study.measure_importance(3000, jobs=1)
    assert {own.name for own in found} == {"flat", "W[0]", "W[1]"}
    assert_near_truth(study, found)
    games = [own for own in tuner.results("s", limit=10_000) if own.purpose == "shares"]
    assert len(games) == 3000
    for game in games[:60:5]:
        assert tuner.replay("s", game.id).same


def test_an_extension_plays_as_it_would_without_the_shares_and_needs_new_ones():
    for db in ("with.db", "without.db"):
        study = tuned(games=600, db=db)
        if db == "with.db":
            assert study.measure_importance(jobs=1).games == 60
        longer = tuned(games=1000, db=db)
        assert longer.games == 1000 and longer.importance().games == 0
    played = logged_games("with.db")
    assert [row for row in played if row[0] < FOLLOW_UP_START] == logged_games("without.db")
    assert tuner.load("s", db="with.db").measure_importance(jobs=1).games == 100
    seeds = [row[2] for row in logged_games("with.db")]
    assert len(set(seeds)) == len(seeds) == (1000 + 60 + 100) // 2


@pytest.mark.parametrize("word", ["importance", "resume"])
def test_interrupted_games_resume_with_the_frozen_code(command, word):
    study = tuned(games=600)
    whole = study.measure_importance(400, jobs=1)
    late = f"SELECT id FROM tuner_contests WHERE start > {FOLLOW_UP_START + 90}"
    query(DEFAULT_DB, f"DELETE FROM tuner_blocks WHERE contest IN ({late})")
    assert "218 games for the shares are still" in study.importance().warnings[-1]
    Path("arena.py").unlink()
    Path("s.toml").unlink()
    assert command(word, "s", *ONE_JOB).status == 0
    assert study.importance() == whole


@pytest.mark.parametrize("tuned_here", [None, "W"])
def test_changes_that_a_constraint_ties_have_one_share_and_are_exported_together(
    command, tuned_here
):
    refusal = "    assert all(own['W[0]'] <= own['flat'] + 0.1001 for own in seats)\n"
    Path("arena.py").write_text(ARENA.replace("    luck =", f"{refusal}    luck ="))
    limits = '[search]\nconstraints = ["W[0] <= flat + 0.1", "W[1] + W[0] < 3"]\n'
    first = tuned(limits, 1000, name="first", only="flat") if tuned_here else None
    study = tuned(limits, only=tuned_here, start_from=first and "first")
    found = study.measure_importance(1000, jobs=1)
    assert found.games == 1000 and not study.failures
    assert [set(own.params) for own in found.shares] == [{"flat", "W[0]"}, {"W[1]"}]
    assert sum(own.gain for own in found) == pytest.approx(study.confirmation.elo)
    assert "break the constraint" in command("export", "s", "--only", "W[0]").err
    assert command("export", "s", "--only", "W[0],flat").json.keys() == {"flat", "W[0]"}


def test_one_change_takes_no_games():
    study = tuned(games=600, only="flat")
    (own,) = found = study.measure_importance(jobs=1)
    gain = study.confirmation
    assert (found.games, own.gain, own.gain_low) == pytest.approx((0, gain.elo, gain.elo_low))


def test_too_few_games_are_refused_and_a_tiny_study_gets_none_unasked(command):
    tuned(games=60, confirm=20)
    for games in (10, -2):
        refused = command("importance", "s", "--games", games)
        assert refused.status == 2 and "too small" in refused.err
    assert "ask with --games" in command("importance", "s").err


def test_a_database_that_cannot_be_written_gives_the_stakes_and_the_reason(command):
    tuned(games=600)
    with Database(DEFAULT_DB).writing("s"):
        busy = command("importance", "s", "--json", *ONE_JOB)
    assert "not measured" in busy.err and "another process" in busy.err
    assert busy.json["games"] == 0 and len(busy.json["params"]) == 3


def test_a_study_of_the_first_release_is_measured_only_while_its_files_are_unchanged(command):
    shutil.copytree(FORMAT_1, ".", dirs_exist_ok=True)
    Path("studies").mkdir()
    Path("tuner.db").rename(DEFAULT_DB)
    shown, code = command("show", "extended", "--json").json, Path("arena.py").read_text()
    Path("arena.py").write_text(code + "# edited\n")
    assert "has changed" in command("importance", "extended", *ONE_JOB).err
    Path("arena.py").unlink()
    assert "arena.py does not exist" in command("importance", "extended", *ONE_JOB).err
    assert query(DEFAULT_DB, "SELECT value FROM tuner_meta WHERE key = 'format'") == [("1",)]

    Path("arena.py").write_text(code)
    found = command("importance", "extended", "--json", *ONE_JOB).json
    assert sum(own["gain"] for own in found["params"]) == pytest.approx(
        shown["confirmation"]["elo"]
    )
    assert command("show", "extended", "--json").json == shown


def test_blocks_that_the_referee_drops_are_left_out_with_a_warning():
    Path("arena.py").write_text(
        ARENA.replace("    luck =", "    if seed % 29 == 0:\n        return\n    luck =")
    )
    study = tuned(games=1000)
    found = study.measure_importance(600, jobs=1)
    assert 540 < found.games < 600 and "dropped" in found.warnings[-1]
    assert study.measure_importance(jobs=1) == found


HIGHER_WINS = """\
awk "BEGIN { print $($2) + $1 % 1009 / 9000; print $($3) + $1 % 997 / 9000 }"
"""


def test_export_only_prints_and_writes_just_those_values(command):
    Path("bot.py").write_text(
        "A = 0.1  # tune 0..1\nW = [0.2, 0.5]  # tune 0..1\nprint(A + sum(W))\n"
    )
    Path("referee.sh").write_text(HIGHER_WINS)
    Path("m.toml").write_text(
        '[game]\nreferee = "sh referee.sh {seed} {p1} {p2}"\nresult = "scores"\n'
        '[bot]\nsource = "bot.py"\nrun = "python3 -S {source}"\n'
    )
    values = tuner.tune("m.toml", games=60, jobs=1).params
    assert command("export", "m", "--only", "W").json == {n: values[n] for n in ("W[0]", "W[1]")}
    assert "W[7]" in command("export", "m", "--only", "W[7]").err
    assert json.loads(command("export", "m", "--only", "W[1]", "--write").out).keys() == {"W[1]"}
    exec(Path("bot.py").read_text(), scope := {})
    assert (scope["A"], scope["W"]) == (0.1, [0.2, values["W[1]"]]) and values["A"] != 0.1
    assert values["W[1]"] != 0.5


def test_a_bot_that_is_built_for_each_candidate_plays_few_contests():
    Path("bot.py").write_text("A = 0.1  # tune 0..1\nB = 0.2  # tune 0..1\nprint(A + B)\n")
    Path("referee.sh").write_text(HIGHER_WINS)
    Path("m.toml").write_text(
        '[game]\nreferee = "sh referee.sh {seed} {p1} {p2}"\nresult = "scores"\n'
        '[bot]\nsource = "bot.py"\nbuild = "cp {source} {program}"\nrun = "python3 -S {program}"\n'
    )
    assert tuner.tune("m.toml", games=60, jobs=1).measure_importance(144, jobs=1).games == 144
    sizes = query(DEFAULT_DB, "SELECT blocks FROM tuner_contests WHERE purpose = 'shares'")
    assert sizes == [(2,)] * 36
