import pytest

import tuner


def test_runs_without_names_keep_out_of_each_others_way(hill):
    def names():
        return [
            tuner.tune(hill, games=100, jobs=1).name,
            tuner.sweep(hill, {"x": [0.3]}, games=10, jobs=1).name,
            tuner.sweep(hill, {"x": [0.5]}, games=10, jobs=1).name,
            tuner.league(hill, "bot", "@hill", games=10, jobs=1).name,
        ]

    assert names() == names() == ["hill", "hill-x", "hill-x-2", "hill-league"]


def test_a_name_that_a_sweep_took_first_still_finds_the_study(hill, command):
    tuner.sweep(hill, {"x": [0.3]}, games=10, jobs=1)
    study = tuner.tune(hill, games=100, jobs=1)
    assert study.name == "hill-study"
    assert command("export", "hill").json == study.params


def test_a_name_of_another_kind_of_run_is_refused(hill):
    tuner.sweep(hill, {"x": [0.3]}, games=10, jobs=1, name="swept")
    tuner.tune(hill, games=100, jobs=1, name="tuned")
    with pytest.raises(tuner.InputError, match="is a sweep, not a study"):
        tuner.tune(hill, name="swept")
    with pytest.raises(tuner.InputError, match="is a study, not a sweep"):
        tuner.sweep(hill, {"x": [0.3]}, name="tuned")
