"""The gain that `check` and `tune` say a budget can show."""

from statistics import NormalDist

import pytest

from tuner.study.runs.detectable import detectable_gain, game_variance

COIN_ERROR = 347.44
"""The standard error, in Elo, of one game that is won or lost by a coin's toss."""
NEEDED = NormalDist().inv_cdf(0.975) + NormalDist().inv_cdf(0.8)


def test_it_is_the_textbook_figure_and_twice_that_against_opponents():
    expected = NEEDED * COIN_ERROR / 100
    assert detectable_gain(10_000, game_variance((2,)), False) == pytest.approx(expected, rel=0.01)
    assert detectable_gain(10_000, 0.25, True) == pytest.approx(2 * expected, rel=0.01)
    assert detectable_gain(4, 0.25, False) is None


def test_the_variance_on_three_seats_is_that_of_a_place_drawn_at_random():
    assert game_variance((3,)) == pytest.approx((0.25 + 0 + 0.25) / 3)


def test_check_allows_for_draws_and_for_both_speeds(command, hill, monkeypatch):
    drawn = "    if seed % 4:\n        return [0, 0]\n    luck ="
    arena = hill.with_name("arena.py")
    hill.with_name("quick.py").write_text(arena.read_text().replace("HILL_", "QUICK_"))
    arena.write_text(arena.read_text().replace("    luck =", drawn))
    report = command("check", hill, "--jobs", 1, "--json").json
    assert report["verdict_games"] == 3000
    assert report["detectable"] == pytest.approx(NEEDED * COIN_ERROR / 2 / 3000**0.5, rel=0.25)
    monkeypatch.setenv("HILL_PAUSE", "0.01")
    hill.write_text(hill.read_text() + '[cheap.game]\nfunction = "quick.py:play"\n')
    report = command("check", hill, "--jobs", 1, "--json").json
    real, cheap = report["games_per_second"], report["cheap_games_per_second"]
    assert real < 100 < cheap and report["seconds"] == pytest.approx(3000 / real + 17_000 / cheap)


def test_tune_says_it_as_it_starts_and_what_to_do_about_too_many_parameters(command, hill):
    said = " ".join(command("tune", hill, "--games", 100, "--confirm", 60, "--jobs", 1).err.split())
    assert "A confirmation of 60 games is likely to show a gain of 145 Elo or more." in said
    assert "can fit about 1 of the 2 parameters" in said and "--only" in said
