"""What the one loop does for every kind of run: a failing referee, Ctrl+C, resume and replay."""

import sys

import pytest

import tuner
from tests.arenas import HILL_STUDY, logged_games
from tuner.api.kinds import KINDS
from tuner.study.runs.context import Monitor

ARENA = """\
import random


def play(seats, seed):
    __import__("sys").modules["switches"].before_game(seed)
    if any(seat["x"] >= 0.9 for seat in seats):
        raise ValueError("this game cannot handle so large an x")
    luck = random.Random(f"{seed} {seats}")
    return [2 * seat["x"] - seat["y"] + luck.random() for seat in seats]
"""
RIVALS = {"low": 0.3, "middle": 0.5, "high": 0.6, "broken": 0.95}
PLAYERS = "".join(f'[players.{name}]\nstrategy = "bot:x={x}"\n' for name, x in RIVALS.items())


def study(source, **place):
    return tuner.tune(source, games=600, sampler="random", **place)


def importance(source, **place):
    found = tuner.load("run", db=place["db"]).measure_importance(400, jobs=1)
    if obstacles := [line for line in found.warnings if "referee" in line]:
        raise tuner.RunError(obstacles[0])


STARTS = {
    "study": study,
    "match": lambda source, **place: tuner.match(source, "high", "low", games=600, **place),
    "sweep": lambda source, **place: tuner.sweep(source, {"x": "0.3,0.95,0.6"}, games=300, **place),
    "league": lambda source, **place: tuner.league(source, *RIVALS, games=200, **place),
    "ladder": lambda source, **place: tuner.ladder(source, games=600, **place),
    "importance": importance,
}


class Switches:
    """Takes the referee down once a run has begun, or presses Ctrl+C after so many games."""

    goes_down, is_down, games_left = False, False, float("inf")
    goes_down_at, bad_seeds = None, ()

    def begin(self, total, done):
        self.is_down = self.goes_down

    def before_game(self, seed):
        self.is_down |= seed == self.goes_down_at
        if self.is_down or seed in self.bad_seeds:
            raise OSError("the referee is down")
        self.games_left -= 1
        if self.games_left < 0:
            self.games_left = float("inf")
            raise KeyboardInterrupt


@pytest.fixture
def switches(hill, monkeypatch):
    hill.with_name("arena.py").write_text(ARENA)
    hill.write_text(HILL_STUDY + PLAYERS)
    found = Switches()
    monkeypatch.setitem(sys.modules, "switches", found)
    monkeypatch.setattr(Monitor, "begin", found.begin)
    return found


def test_every_kind_of_run_is_taken_through_the_loop():
    assert {name for name, kind in KINDS.items() if kind.resume} <= STARTS.keys()


@pytest.mark.parametrize("kind", STARTS)
def test_a_run_gets_past_a_failing_referee_and_ctrl_c_and_replays_its_games(hill, switches, kind):
    def start(db):
        return STARTS[kind](hill, name="run", db=db, jobs=1)

    def resume():
        return tuner.resume("run", db="troubled.db", jobs=1)

    if kind == "importance":
        for db in ("calm.db", "troubled.db"):
            study(hill, name="run", db=db, jobs=1)
    before = len(logged_games("calm.db")) if kind == "importance" else 0
    start("calm.db")
    calm = logged_games("calm.db")

    # A referee that fails with everybody stops the run, and no game is lost to it.
    switches.goes_down = True
    for attempt in (lambda: start("troubled.db"), resume):
        with pytest.raises(tuner.RunError, match="the referee is down"):
            attempt()
        switches.is_down = False
        assert len(logged_games("troubled.db")) == before
    switches.goes_down = False

    switches.games_left = len(calm) - before  # About half of the games.
    with pytest.raises(KeyboardInterrupt):
        resume()
    assert before < len(logged_games("troubled.db")) < len(calm)

    # It ends as the calm run did, and a value that breaks the game has stopped neither.
    hill.unlink()
    result = resume().to_dict()
    assert result.get("finished") or result["verdict"]
    assert logged_games("troubled.db") == calm
    games = tuner.results("run", db="troubled.db").games
    assert games == tuner.results("run", db="calm.db").games

    for game in {game.purpose: game for game in games}.values():
        again = tuner.replay("run", game.id, db="troubled.db")
        assert (again.seats, again.scores) == (game.seats, game.scores)


@pytest.mark.parametrize("kind", ["match", "sweep"])
def test_an_outage_in_the_last_blocks_stops_the_run_and_loses_no_game(hill, switches, kind):
    def start(db):
        subject = ["high", "low"] if kind == "match" else [{"x": [0.6]}]
        return getattr(tuner, kind)(hill, *subject, name="run", games=40, db=db, jobs=1)

    calm = start("calm.db")
    last_seeds = [seed for _, _, seed, *_ in logged_games("calm.db")[-3:]]
    switches.goes_down_at = last_seeds[0]
    with pytest.raises(tuner.RunError, match="the referee is down"):
        start("troubled.db")
    switches.goes_down_at, switches.is_down = None, False
    assert tuner.resume("run", db="troubled.db", jobs=1).games == calm.games == 40
    assert logged_games("troubled.db") == logged_games("calm.db")

    # With a referee that works, the same streak is three bad seeds.
    switches.bad_seeds = last_seeds
    assert (start("bad.db").games, tuner.load("run", db="bad.db").finished) == (34, True)
