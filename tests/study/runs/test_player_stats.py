"""Bots' own figures and numeric tags, in a game where `deep` wins exactly on the large maps."""

import re
from collections import Counter, defaultdict
from statistics import fmean

import pytest
from scipy import stats

import tuner
from tuner.study.runs.tag_values import parse_conditions, range_labels

ARENA = """
import random
from tuner import Outcome

def play(seats, seed):
    luck = random.Random(seed % BOOK)
    cells, speed = luck.randrange(20, 100), luck.random()
    scores = [seat["depth"] * (1 if cells >= 60 else -1) + luck.random() / 2 for seat in seats]
    if seats[0]["depth"] == 1 and cells % 10 == 0:
        return Outcome(scores, failed=[0])
    return Outcome(
        scores,
        tags={"cells": cells, "first_won": scores[0] > scores[1], "fingerprint": speed},
        stats=[{"sims": 100 * seat["depth"] + 10 * speed + n} for n, seat in enumerate(seats)],
    )
"""
STUDY = """
game = { function = "arena.py:play" }
params = { depth = { default = 1, low = 1, high = 3 } }
players = { shallow = { strategy = "bot:depth=1" }, deep = { strategy = "bot:depth=2" } }
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arena.py").write_text(f"BOOK = 2**31\n{ARENA}")
    (tmp_path / "study.toml").write_text(STUDY)
    return "study.toml"


def test_a_figures_interval_is_students_over_the_seeds(study, tmp_path):
    (tmp_path / "arena.py").write_text(f"BOOK = 2**31\n{ARENA}".replace("% 10 == 0", "< 0"))
    match = tuner.match(study, "deep", "shallow", name="m", games=40, jobs=1)
    by_seed = defaultdict(list)
    for game in tuner.results("m"):
        by_seed[game.seed].append(game.stats[game.seats.index("deep")]["sims"])
    test = stats.ttest_1samp([*map(fmean, by_seed.values())], 0).confidence_interval()
    expected = {"mean": fmean(test), "low": test.low, "high": test.high, "games": 40}
    assert match.to_dict()["players"][0]["stats"] == {"sims": pytest.approx(expected)}
    assert match.to_frame()["stat:sims:low"][0] == pytest.approx(test.low)
    assert tuner.results("m").to_frame()["stat:sims_2"].between(100, 212).all()


def test_repeated_games_count_once_in_every_kind_of_run(study, tmp_path):
    (tmp_path / "arena.py").write_text(f"BOOK = 5\n{ARENA}".replace("% 10 == 0", "< 0"))
    for result in (
        tuner.ladder(study, games=100, jobs=1),
        tuner.match(study, "deep", "shallow", games=100, jobs=1),
        tuner.league(study, "deep", "shallow", games=100, jobs=1),
    ):
        sims = {player.name: player.stats["sims"] for player in result.players}
        assert sims["deep"].games == 10
        assert sims["deep"].mean - sims["shallow"].mean == pytest.approx(100)


def test_a_sweep_gives_the_figures_of_each_row_and_of_the_defaults(study, command, tmp_path):
    tuner.sweep(study, {"depth": [2, 3]}, name="s", games=10, jobs=1)
    sweep = tuner.sweep(study, {"depth": [2, 3]}, name="s", games=20, jobs=1)
    sims = sims_by_player("s")
    found = [*(row.stats for row in sweep.rows), sweep.default_stats]
    for figures, name in zip(found, ("depth=2", "depth=3", "default"), strict=True):
        assert figures["sims"].mean == pytest.approx(fmean(sims[name]))
        assert figures["sims"].games == len(sims[name])
    assert (
        sweep.to_frame()["stat:sims:low"][1] == sweep.to_dict()["rows"][1]["stats"]["sims"]["low"]
    )
    assert re.search(r"sims +depth = 3 +\d+ +30\d", command("show", "s").out)
    assert "own figures" in sweep.report(tmp_path / "s.html").read_text()


@pytest.mark.parametrize("opponents", [[], ["deep"]])
def test_a_study_gives_the_figures_of_its_confirmation(study, command, tmp_path, opponents):
    (tmp_path / study).write_text(f"{STUDY}search = {{ opponents = {opponents} }}")
    result = tuner.tune(study, name="t", games=200, confirm=40, jobs=1)
    sims = sims_by_player("t", "confirm")
    players = result.to_dict()["players"]
    assert [player["name"] for player in players] == ["recommended", "default", *opponents]
    means = [player["stats"]["sims"]["mean"] for player in players]
    assert means == pytest.approx([fmean(sims[player["name"]]) for player in players])
    assert list(result.players_frame()["stat:sims"]) == means
    assert re.search(r"sims +the defaults +\d+ +10\d", command("show", "t").out)


def sims_by_player(name, purpose=None):
    sims = defaultdict(list)
    for game in tuner.results(name):
        if purpose in (None, game.purpose):
            for player, figures in zip(game.seats, game.stats, strict=False):
                sims[player].append(figures["sims"])
    return sims


def test_a_numeric_tag_is_cut_into_ranges_that_can_be_listed(study):
    match = tuner.match(study, "deep", "shallow", name="m", games=200, jobs=1)
    ranges = [split for split in match.splits if split.by == "tag:cells"]
    assert len(ranges) == 4
    assert ranges[0].score == 0 and ranges[-1].score == 1
    for split in ranges:
        assert 35 < split.games == tuner.results("m", tag=f"cells={split.value}").total < 65
    cells = [int(game.tags["cells"]) for game in tuner.results("m") if game.tags]
    found = tuner.results("m", tag=["cells >= 40", "cells<60", "cells!=41"])
    assert found.total == sum(40 <= n < 60 and n != 41 for n in cells) > 0


def test_a_ladder_rates_by_a_fact_of_the_map_and_never_by_the_ending(study):
    tuner.match(study, "deep", "shallow", name="m", games=60, jobs=1)
    ladder = tuner.ladder(study, games=100, jobs=1)
    large, small = ladder.split("cells>=60"), ladder.split(["cells<60", "cells"])
    assert (large.players[0].name, small.players[0].name) == ("deep", "shallow")
    assert large.meetings["deep"]["shallow"].score == 1
    # The games that a failure left without tags count on their maps too.
    assert large.rated_games + small.rated_games == ladder.rated_games
    failures = [sum(p.failures for p in found.players) for found in (ladder, large, small)]
    assert failures[0] == failures[1] + failures[2] > 0
    assert large.players[0].stats["sims"].games < ladder.players[0].stats["sims"].games
    assert all(int(label.split("..")[-1]) < 60 for label in small.meetings_by_tag)
    for tag, message in [
        ("first_won=true", "play may decide it"),
        ("first_won>1", "no number"),
        ("cels>1", "Did you mean.*cells"),
        ("cells>100", "No game"),
    ]:
        with pytest.raises(tuner.InputError, match=message):
            ladder.split(tag)


@pytest.mark.parametrize("text", ["cells", ">=3", "cells>=many", "cells=>3", "cells<"])
def test_a_mistaken_comparison_is_refused(text):
    with pytest.raises(tuner.InputError, match="--tag"):
        parse_conditions(text)


def test_ranges_keep_the_order_of_numbers_and_a_common_value_whole():
    blocks = Counter({str(n / 2): 1 for n in range(-20, 20)}) + Counter({"0.0": 100, "none": 5})
    labels = range_labels("bias", blocks)
    assert (labels["-10.0"], labels["0.0"], "none" in labels) == ("-10.0..-0.5", "0.0", False)
    assert not range_labels("width", {"24": 50, "32": 50})


def test_figures_and_comparisons_reach_the_terminal_and_the_report(study, command, tmp_path):
    shown = command("ladder", study, "--games", 60, "--jobs", 1, "--tag", "cells>=60").out
    assert "with cells>=60" in shown and "sims" in shown
    command("report", "ladder", "--tag", "cells<60", "--tag", "cells", "-o", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "with cells&lt;60" in page and "own figures" in page
    refused = command("ladder", study, "--games", 0, "--tag", "first_won=true")
    assert refused.status == 2 and "play may decide it" in refused.err
