"""Finding which arm of a confirmation makes the referee fail, with referees of known habits."""

import pytest

import tuner
from tests.arenas import HILL
from tuner.search.duel.search import DuelSearch

FOUND, DEFAULTS = {"x": 0.7, "y": 0.4}, {"x": 0.4, "y": 0.5}
SEEDS = range(20)


@pytest.fixture
def studies(hill, monkeypatch):
    """Confirms FOUND on each seed. A game fails as often as the less safe of its players does."""
    monkeypatch.setattr(DuelSearch, "recommend", lambda _: FOUND)

    def confirm(found, defaults):
        trap = f"""\
    xs = sorted(values["x"] for values in seats)
    rate = max({{0.7: {found}, 0.4: {defaults}}}.get(x, 0) for x in xs)
    assert random.Random(f"{{seed}} {{xs}}").random() >= rate
    luck ="""
        hill.with_name("arena.py").write_text(HILL.replace("    luck =", trap))
        return [
            tuner.tune(hill, games=240, confirm=200, seed=seed, jobs=1, db=f"{seed}.db")
            for seed in SEEDS
        ]

    return confirm


def test_a_stray_failure_of_the_defaults_does_not_clear_values_that_often_fail(studies):
    for study in studies(found=0.4, defaults=0.02):
        assert (study.params, study.verdict) == (DEFAULTS, "not_shown")


def test_defaults_that_often_fail_leave_no_verdict(studies):
    for study in studies(found=0.02, defaults=0.4):
        assert (study.params, study.verdict) == (FOUND, "not_shown")
        assert "gather on the defaults" in study.reason


@pytest.mark.parametrize("rate", [0.1, 0.4])
def test_a_referee_that_fails_for_all_alike_seldom_has_an_arm_blamed(studies, rate):
    """The rule errs about once in a hundred, so three times in twenty would be a fault."""
    reasons = [study.reason or "" for study in studies(found=rate, defaults=rate)]
    assert sum("withdrawn" in reason or "gather" in reason for reason in reasons) < 3
