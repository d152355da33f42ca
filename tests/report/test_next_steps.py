"""The advice after a study. Each command that it gives is run."""

import html
import json
import math
import shlex
import subprocess
import tomllib
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import NormalDist

import optuna
import pytest

import tuner
from tests.external.mocks import REFEREE, script
from tests.report.test_reports import stop_after
from tuner.core.params import Param
from tuner.core.tally import Tally
from tuner.report.next_steps import Step, next_steps
from tuner.search.duel.search import DuelSearch
from tuner.study.config.setup import load_setup
from tuner.study.runs.confirmation import confirm
from tuner.study.tuning import confirming
from tuner.study.tuning.outcome import edges

COINS = """\
import random

def play(seats, seed):
    luck = random.Random(f"{seed} {seats}")
    return [luck.random() + LEAD * (values["x"] != 0.4) for values in seats]
"""


def follow(command, step):
    program, *words = shlex.split(step.command)
    assert program == "tuner"
    ran = command(*words)
    assert ran.status == 0, ran.err
    return ran


def with_lead(hill, lead, **options):
    """A study in which every change leads by the same margin, and starts from a changed value."""
    hill.with_name("arena.py").write_text(COINS.replace("LEAD", str(lead)))
    return tuner.tune(hill, games=1000, confirm=600, jobs=1, **options)


def test_an_unfinished_study_is_resumed_or_finished_in_its_own_database(command, hill, monkeypatch):
    with monkeypatch.context() as patch:
        stop_after(patch, 0)
        assert command("tune", hill, "--games", 60, "--db", "my runs.db", "--jobs", 1).status == 130
    assert "`tuner importance hill --db 'my runs.db'`" in (
        command("importance", "hill", "--db", "my runs.db").out
    )
    resume, finish = next_steps(tuner.load("hill", db="my runs.db"))
    assert "Verdict" in follow(command, resume).out and "Verdict" in follow(command, finish).out


def test_a_bot_with_a_list_of_sources_is_advised_to_write_them(command):
    script(Path("referee"), REFEREE)
    Path("bot.sh").write_text("POWER=20 # tune 0..300\necho $POWER\n")
    tables = {
        "game": {"referee": "./referee {p1} {p2} {seed}"},
        "bot": {"source": ["bot.sh"], "run": "sh bot.sh"},
    }
    study = tuner.tune(tables, games=80, confirm=40, sampler="random", jobs=1)
    follow(command, next_steps(study)[0])
    assert f"POWER={study.params['POWER']} " in Path("bot.sh").read_text()


def test_the_games_to_settle_a_verdict_follow_from_its_interval(command, hill):
    pairs = Counter({(1.0, 0.0): 84, (0.5, 0.5): 150, (0.0, 1.0): 66})  # 53% in 600 games.
    gain, z = confirm(Tally(2, pairs), alpha=0.05, has_arms=False), NormalDist().inv_cdf
    assert gain.elo_low < 0 < gain.elo
    stored = tuner.tune(hill, games=1000, confirm=600, jobs=1)
    study = replace(stored, verdict="not_shown", reason=None, confirmation=gain)
    error = 400 / math.log(10) * 2 / math.sqrt(600)  # Of a coin's tosses, in Elo.
    expected = 600 * (error * (z(1 - 0.0125 / 2) + z(0.8)) / (400 * math.log10(53 / 47))) ** 2
    step = next_steps(study)[0]
    assert step.advice.startswith("Keep the defaults")
    follow(command, step._replace(command=f"{step.command} --jobs 1"))
    assert tuner.load("hill").confirmation.games == pytest.approx(expected, rel=0.1)


def test_values_that_lost_are_never_called_recommended(command, hill):
    study = with_lead(hill, -0.2)
    assert study.verdict == "worse"
    ran, page = command("show", "hill"), study.report("page.html").read_text()
    assert "Default (keep)" in ran.out and "Keep the defaults" in ran.out
    assert "recommended" not in (ran.out + ran.err + page).lower()
    assert "keep the defaults" in command("export", "hill").err
    assert optuna.load_study(study_name="hill", storage="sqlite:///studies/tuner.db").user_attrs[
        "recommended"
    ] == {"x": 0.4, "y": 0.5}


def test_a_range_is_widened_and_idle_parameters_are_frozen(command, hill):
    hill.write_text(hill.read_text().replace("high = 1.0", "high = 0.5", 1))
    study = tuner.tune(hill, games=1900, confirm=600, jobs=1)
    assert study.verdict == "improved" and "x" in study.at_edge
    use, _shares, widen, freeze = next_steps(study, ["x"])
    assert follow(command, use).json == study.params
    assert "x from 0 to 0.75" in widen.advice
    hill.write_text(hill.read_text().replace("high = 0.5", "high = 0.75"))
    for step in (widen, freeze):
        follow(command, step._replace(command=f"{step.command} --jobs 1"))
    assert tuner.load("hill-wider").params["x"] > 0.55
    frozen = tuner.load("hill-fewer")
    assert [p.name for p in frozen.space] == ["x"] and frozen.params["y"] == study.params["y"]
    assert "hill-wider-2" in next_steps(study)[2].command


@pytest.mark.parametrize(
    ("param", "value", "limits", "expected"),
    [
        (Param("share", 0.5, 0.0, 1.0), 1.0, (0, 1), (0, 1)),
        (Param("pull", 2.0, 1.0, 4.0), 4.0, (0, 5), (1, 5)),
        (Param("pull", 2.0, 1.0, 4.0), 1.0, (-9, 9), (0, 4)),
        (Param("decay", 0.9999, 0.9999, 0.99999), 0.99999, (-9, 9), (0.9999, 1)),
        (Param("decay", 0.9999, 0.9999, 0.99999), 0.9999, (-9, 9), (0.999855, 0.99999)),
        (Param("rate", 1.0, 0.01, 100.0, log=True), 0.01, (-9, 999), (0.0001, 100)),
        (Param("depth", 3, 3, 4), 4, (-9, 9), (3, 5)),
        (Param("beam", 64, 32, 256, step=32), 256, (0, 999), (32, 352)),
    ],
)
def test_a_range_grows_by_half_but_not_past_a_limit(param, value, limits, expected):
    wider = edges._widened(param, value, limits)
    assert (wider.low, wider.high) == expected


def test_a_custom_sampler_is_reproduced_from_python(hill):
    def make_sampler(seed):
        return optuna.samplers.RandomSampler(seed)

    study = tuner.tune(hill, games=100, sampler=make_sampler, jobs=1)
    Path("studies").rename("before")
    again = eval(study.stages[0].command, {"tuner": tuner, "make_sampler": make_sampler})
    assert (again.params, again.confirmation) == (study.params, study.confirmation)


def test_greed_is_widened_in_a_new_study_file_but_never_past_its_limits(command, monkeypatch):
    declared = {p.name: p for p in load_setup("greed").bot.bot.params}.values()
    hard = next(p for p in declared if not p.choices and p.legal[0] == p.low and p.min_seats == 2)
    soft = next(p for p in declared if not p.choices and p.legal[1] > p.high and p.min_seats == 2)
    monkeypatch.setattr(
        DuelSearch, "recommend", lambda _: {hard.name: hard.low, soft.name: soft.high}
    )
    monkeypatch.setattr(confirming, "judge", lambda *_: ("not_shown", None))
    study = tuner.tune("greed", only=[hard.name, soft.name], games=24, jobs=1)
    assert set(study.at_edge) == {hard.name, soft.name}
    assert f"range: {soft.name}." in study.warnings[-1]
    write, _, tune = next_steps(study)[-1].command.rpartition("\n")
    subprocess.run(["sh", "-c", write], check=True)
    follow(command, Step("", f"{tune} --jobs 1"))
    wider = {param.name: param for param in tuner.load("greed-wider").space}
    assert wider[hard.name].low == hard.low and wider[soft.name].high > soft.high


def test_a_report_names_the_commands_but_no_secret(command):
    assert command("init", ".").status == 0
    study_file = Path("study.toml")
    study_file.write_text(study_file.read_text() + '\n[bot.env]\nKEY = "hush"\n')
    tables = tomllib.loads(study_file.read_text())
    page = html.unescape(
        tuner.match(study_file, "bot", "bot", games=2).report("m.html").read_text()
    )
    assert tables["game"]["referee"] in page and tables["bot"]["run"] in page and "hush" not in page


def test_the_dashboard_gets_the_result_and_keeps_an_edited_note(hill):
    notes = pytest.importorskip("optuna_dashboard")
    study = tuner.tune(hill, games=600, jobs=1)
    shown = optuna.load_study(study_name="hill", storage="sqlite:///studies/tuner.db")
    assert shown.user_attrs["verdict"] == study.verdict == "improved"
    assert shown.user_attrs["recommended"] == study.params
    assert json.loads(notes.get_note(shown).partition("to use:")[2]) == study.params
    notes.save_note(shown, "Mine")
    tuner.tune(hill, games=700, jobs=1)
    assert notes.get_note(shown) == "Mine"


def test_a_follow_up_that_was_finished_early_is_still_reproduced(command, hill, monkeypatch):
    tuner.tune(hill, games=100, jobs=1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, 2)
        tuner.tune(hill, name="next", start_from="@hill", games=1000, jobs=1)
    stage = tuner.finish("next", jobs=1).stages[0]
    assert stage.budget < 1000 and stage.command.endswith("--from @hill")
