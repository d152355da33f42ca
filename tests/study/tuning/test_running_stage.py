"""Time limits, on a clock that only the games move."""

import sys
import time
from types import SimpleNamespace

import pytest

import tuner
from tests.arenas import HILL, query
from tuner.engine.seeds import Seeds
from tuner.search.duel.search import DuelSearch
from tuner.study.config.setup import load_setup

PAUSE = 'time.sleep(float(os.environ.get("HILL_PAUSE", 0)))'


class Clock:
    """Each game takes `cost(seats)` seconds, and Ctrl+C comes at the time `interrupt`."""

    now, interrupt = 0.0, float("inf")

    def cost(self, seats):
        return 1.0

    def play(self, seats):
        self.now += self.cost(seats)
        if self.now >= self.interrupt:
            self.interrupt = float("inf")
            raise KeyboardInterrupt

    def tune(self, source, **options):
        """Return the study, and the seconds that the command took."""
        began = self.now
        return tuner.tune(source, jobs=1, **options), self.now - began

    def tune_for(self, seconds, source, **options):
        self.interrupt = self.now + seconds
        with pytest.raises(KeyboardInterrupt):
            self.tune(source, **options)


@pytest.fixture
def clock(hill, monkeypatch):
    fake = Clock()
    monkeypatch.setitem(sys.modules, "fake_clock", fake)
    source = HILL.replace(PAUSE, '__import__("sys").modules["fake_clock"].play(seats)')
    hill.with_name("arena.py").write_text(source)
    module = SimpleNamespace(**vars(time))
    module.monotonic = module.perf_counter = lambda: fake.now
    for name in (
        "study.tuning.running_stage",
        "study.runs.context",
        "study.runs.controls",
        "engine.blocks",
    ):
        monkeypatch.setattr(f"tuner.{name}.time", module)
    return fake


@pytest.mark.parametrize("sampler", ["duel", "tpe", "cmaes"])
def test_the_limit_holds_when_better_values_make_games_ten_times_slower(hill, clock, sampler):
    clock.cost = lambda seats: min(10, 1 + 30 * max(0, sum(seat["x"] for seat in seats) - 0.8))
    study, seconds = clock.tune(hill, time="2h", sampler=sampler)
    assert 7200 - 20 <= seconds <= 7200 + 20
    assert study.verdict is not None
    assert study.games == study.budget < 2500
    assert study.confirmation.games >= 100


def test_the_limit_holds_when_each_candidate_needs_a_build(hill, clock):
    built = set()

    def cost(seats):
        new = {str(seat) for seat in seats} - built
        built.update(new)
        return 1 + 10 * len(new)

    clock.cost = cost
    study, seconds = clock.tune(hill, time="1h")
    assert 3600 - 2 <= seconds <= 3600 + 2
    assert study.confirmation.games >= 450


def test_games_that_get_faster_fill_the_time_with_search(hill, clock):
    clock.cost = lambda seats: 5 if clock.now < 100 else 1
    study, seconds = clock.tune(hill, time="30m")
    assert 1798 <= seconds <= 1802
    assert study.confirmation.games == pytest.approx(0.15 * 1800, rel=0.2)


@pytest.mark.parametrize("stopped", [300, 950])
def test_a_resumed_study_plays_the_time_that_is_left(hill, clock, stopped):
    clock.tune_for(stopped, hill, time="1000s")
    clock.now += 10_000
    study, seconds = clock.tune(hill, time="1000s")
    assert seconds == pytest.approx(1000 - stopped, abs=4)
    assert len(study.stages) == 1
    assert clock.tune(hill, time="1000s") == clock.tune(hill) == (study, 0)


@pytest.mark.parametrize(
    ("first", "then", "left"),
    [
        ({"time": "1000s"}, "1500s", 1200),
        ({"time": "1000s"}, "200s", 200),
        ({"games": 10**9}, "500s", 500),
    ],
)
def test_another_time_changes_the_stage_that_is_searching(hill, clock, first, then, left):
    clock.tune_for(300, hill, **first)
    study, seconds = clock.tune(hill, time=then)
    assert seconds == pytest.approx(left, abs=4)
    assert len(study.stages) == 1
    assert study.confirmation.games >= 70


def test_more_time_or_games_after_the_verdict_are_new_stages(hill, clock):
    first, _ = clock.tune(hill, time="400s")
    second, seconds = clock.tune(hill, time="1000s")
    assert seconds == pytest.approx(600, abs=4)
    third, _ = clock.tune(hill, games=1500)
    assert (third.games, third.stages[:2]) == (1500, (*first.stages, second.stages[1]))
    unique = "SELECT count(*) - count(DISTINCT seed) FROM tuner_blocks"
    assert query("studies/tuner.db", unique) == [(0,)]


def test_a_confirmation_of_a_given_size_fits_in_the_time(hill, clock):
    study, seconds = clock.tune(hill, time="1000s", confirm=400)
    assert study.confirmation.games == 400
    assert 900 < seconds <= 1000


def test_too_short_a_time_is_refused(hill, clock):
    with pytest.raises(tuner.InputError, match="too short"):
        clock.tune(hill, time="10s")


def test_the_last_build_is_inside_the_limit_and_not_the_confirmations_loss(
    hill, clock, monkeypatch
):
    def build_seconds(spec, values):
        clock.now += 200 if values else 0
        return 200.0

    monkeypatch.setattr("tuner.study.tuning.builds.build_seconds", build_seconds)
    study, seconds = clock.tune(hill, time="1000s")
    assert seconds == pytest.approx(1000, abs=2)
    assert study.confirmation.games == pytest.approx(150, abs=10)
    with pytest.raises(tuner.InputError, match=r"too short: after 4\d\d s of builds"):
        clock.tune(hill, time="400s", name="short")


def test_loading_the_study_file_is_inside_the_limit(hill, clock, monkeypatch):
    def slow_load(source):
        clock.now += 100
        return load_setup(source)

    monkeypatch.setattr("tuner.api.running.load_setup", slow_load)
    assert clock.tune(hill, time="1000s")[1] == pytest.approx(1000, abs=2)


@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        ('[seat["x"] for seat in seats]', "very same result"),
        (
            '[luck.random() / (seed % 3 > 0 or seat["x"] == 0.4) for seat in seats]',
            "withdrawn",
        ),
    ],
)
def test_control_games_are_inside_the_limit(hill, clock, monkeypatch, scores, reason):
    arena = hill.with_name("arena.py")
    arena.write_text(arena.read_text().replace("Outcome(scores,", f"Outcome({scores},"))
    monkeypatch.setattr(DuelSearch, "recommend", lambda _: {"x": 0.9, "y": 0.5})
    study, seconds = clock.tune(hill, time="2000s")
    assert seconds <= 2004
    assert reason in study.reason


def test_one_bad_seed_does_not_stop_the_timing_of_games(hill, clock):
    arena = hill.with_name("arena.py")
    breaks = f"    assert seed != {Seeds('timing')[0]}\n    luck ="
    arena.write_text(arena.read_text().replace("    luck =", breaks))
    study, seconds = clock.tune(hill, time="300s")
    assert study.verdict is not None
    assert seconds == pytest.approx(300, abs=2)
