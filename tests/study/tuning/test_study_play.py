import optuna
import pytest

import tuner
from tests.arenas import HILL, HILL_STUDY, logged_games, query, true_gain
from tuner.study.runs.context import Monitor

DB = "studies/tuner.db"


def tune(source, **options):
    return tuner.tune(source, **{"jobs": 1} | options)


def test_a_study_finds_the_hilltop_and_measures_its_true_gain(hill):
    study = tune(hill, games=6000)
    gain = study.confirmation
    assert (study.verdict, study.games, gain.games) == ("improved", 6000, 900)
    assert true_gain(**study.params) > 175
    assert gain.elo_low < true_gain(**study.params) < gain.elo_high
    assert tuner.load("hill") == study


def test_no_seed_is_used_twice_in_any_stage(hill):
    tune(hill, games=1000)
    tune(hill, games=2000)
    assert query(DB, "SELECT count(*), count(DISTINCT seed) FROM tuner_blocks") == [(1000, 1000)]


def test_the_result_does_not_depend_on_the_jobs(hill):
    assert tune(hill, games=600, db="one.db") == tune(hill, games=600, db="two.db", jobs=2)
    assert logged_games("one.db") == logged_games("two.db")


@pytest.mark.parametrize(
    "sampler",
    ["duel", "tpe", "cmaes", "random", lambda seed: optuna.samplers.TPESampler(seed=seed)],
)
def test_every_sampler_resumes_exactly(hill, sampler, monkeypatch):
    unbroken = tune(hill, games=800, sampler=sampler, db="unbroken.db")

    def interrupt_after_a_while(monitor, games):
        monitor.played = getattr(monitor, "played", 0) + games
        if monitor.played > 240:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Monitor, "advance", interrupt_after_a_while)
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt):
                tune(hill, games=800, sampler=sampler)
    assert tune(hill, sampler=sampler) == unbroken
    assert logged_games(DB) == logged_games("unbroken.db")


def test_a_finished_study_plays_nothing_more(hill):
    first = tune(hill, games=400, seed=7, sampler="random")
    games = logged_games(DB)
    assert tune(hill) == tune(hill, games=200) == first
    assert logged_games(DB) == games


def test_more_games_are_a_new_stage_with_a_stricter_interval(hill):
    first = tune(hill, games=1000)
    second = tune(hill, games=2000)
    assert second.games == 2000
    assert [stage.confirmation.confidence for stage in second.stages] == [0.95, 0.975]
    assert second.stages[0].confirmation == first.confirmation
    assert second.confirmation.games == 150


@pytest.mark.parametrize(
    ("edit", "options", "named"),
    [
        (("high = 1.0 }\ny", "high = 0.9 }\ny"), {}, r"params\.x\.high was 1\.0, and is now 0\.9"),
        (("default = 0.5", "default = 0.6"), {}, r"bot\.values\.y was 0\.5"),
        (("[game]", "[game]\nplayers = 3"), {}, r"game\.players was \[2\]"),
        (("[params]", '[search]\nopponents = ["bot:x=0.5"]\n[params]'), {}, "opponents"),
        (("", ""), {"only": "x"}, r"params\.y was removed"),
        (("", ""), {"seed": 2}, "seed was 1"),
        (("", ""), {"sampler": "tpe"}, 'sampler was "duel"'),
    ],
)
def test_a_changed_study_is_refused_by_name(hill, edit, options, named):
    tune(hill, games=100)
    hill.write_text(HILL_STUDY.replace(*edit))
    with pytest.raises(tuner.InputError, match=named):
        tune(hill, games=200, **options)
    assert tuner.load("hill").budget == 100


def test_a_changed_program_is_named_and_the_stored_result_stands(hill, caplog):
    first = tune(hill, games=100)
    hill.with_name("arena.py").write_text(HILL.replace("0.7", "0.8"))
    assert tune(hill) == first
    assert "arena.py" in caplog.text


def test_with_opponents_both_arms_play_the_same_seeds(hill):
    hill.write_text(HILL_STUDY + '[search]\nopponents = ["bot:x=0.5", "bot:x=0.9"]\n')
    study = tune(hill, games=8000, confirm=2400)
    gain = study.confirmation
    assert (study.verdict, study.games) == ("improved", 8000)
    assert gain.recommended.games == gain.default.games == 1200
    assert gain.default.elo_low < -true_gain(x=0.5) < gain.default.elo_high
    assert gain.elo_low < true_gain(**study.params) < gain.elo_high
    assert [s.value for s in study.splits if s.by == "opponent"] == ["bot:x=0.5", "bot:x=0.9"]


@pytest.mark.parametrize(("players", "games"), [("3", 2400), ("4", 2400), ("[2, 4]", 2400)])
def test_more_seats(hill, players, games):
    hill.write_text(HILL_STUDY.replace("[game]", f"[game]\nplayers = {players}"))
    study = tune(hill, games=games)
    assert (study.verdict, study.games) == ("improved", games)


def test_from_keeps_the_values_that_it_does_not_tune(hill):
    first = tune(hill, games=2000, only="x", name="first")
    second = tune(hill, games=2000, only="y", name="second", start_from="@first")
    assert list(first.params) == ["x"]
    assert second.params["x"] == first.params["x"]
    assert second.confirmation.elo_low > 50
    assert tuner.match(hill, "@second", "bot", jobs=1).elo_low > 100


def test_a_fixed_value_holds_on_both_sides(hill):
    hill.write_text(HILL_STUDY.replace("{ default = 0.4, low = 0.0, high = 1.0 }", "0.7"))
    study = tune(hill, games=2000)
    assert study.params["x"] == 0.7
    assert study.confirmation.elo_high < 100


def test_values_that_break_the_referee_are_avoided(hill):
    trap = '    assert all(values["x"] < 0.55 for values in seats), "too greedy"\n    luck ='
    hill.with_name("arena.py").write_text(HILL.replace("    luck =", trap))
    study = tune(hill, games=4000)
    assert 0.4 < study.params["x"] < 0.55
    assert "too greedy" in study.failures[0].reason


def test_values_that_often_break_the_referee_are_withdrawn(hill):
    trap = '    assert seed % 5 or all(values["x"] < 0.5 for values in seats)\n    luck ='
    hill.with_name("arena.py").write_text(HILL.replace("    luck =", trap))
    study = tune(hill, games=4000)
    assert study.params == {"x": 0.4, "y": 0.5}
    assert study.verdict == "not_shown"
    assert "withdrawn" in study.reason


def test_copies_of_one_game_give_no_verdict(hill):
    hill.with_name("arena.py").write_text("def play(seats, seed): return [s['x'] for s in seats]")
    study = tune(hill, games=1000)
    assert study.params["x"] > 0.4
    assert study.verdict == "not_shown"
    assert "repeat" in study.reason
    assert (study.confirmation.elo_low or 0) <= 0


def test_bad_seeds_do_not_stop_a_study_nor_make_it_depend_on_the_jobs(hill):
    trap = "    assert random.Random(seed).random() > 0.2\n    luck ="
    hill.with_name("arena.py").write_text(HILL.replace("    luck =", trap))
    one, two = (tune(hill, games=400, seed=2, jobs=jobs, db=f"{jobs}.db") for jobs in (1, 2))
    assert one == two
    assert one.verdict is not None
    assert 280 < one.games < 360


def test_a_short_outage_costs_a_confirmation_only_a_few_blocks(hill):
    trap = "    assert not 1750 < next(CALLS) <= 1790\n    luck ="
    source = HILL.replace("    luck =", trap) + "import itertools\nCALLS = itertools.count()\n"
    hill.with_name("arena.py").write_text(source)
    study = tune(hill, games=2000)
    assert study.failures
    assert study.confirmation.games >= 300 - 2 * 14
