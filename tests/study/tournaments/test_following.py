import socket
import time
from types import SimpleNamespace

import pytest

import tuner
from tuner.core.errors import InputError
from tuner.study.tournaments import ladder_rounds
from tuner.study.tournaments.ladder_rounds import FollowingRounds


def follow(monkeypatch, *steps, end=KeyboardInterrupt):
    """Follow hill.toml's ladder, with one step after each round, and then `end`."""
    tell, left = FollowingRounds.tell, list(steps)

    def tell_and_step(rounds, contests):
        tell(rounds, contests)
        if not left:
            raise end
        left.pop(0)()

    monkeypatch.setattr(FollowingRounds, "tell", tell_and_step)
    return tuner.ladder("hill.toml", follow=True, jobs=1)


def games_by_name():
    return {player.name: player.games for player in tuner.load("ladder").players}


@pytest.fixture
def versions(hill):
    for name in ("v1", "v2"):
        tuner.save("hill.toml", name, check=False)


def test_it_obeys_saves_and_retirements_from_other_commands(versions, monkeypatch):
    before = {}

    def retire():
        tuner.ladder("hill.toml", games=0, retire="v1")
        before.update(games_by_name())

    ladder = follow(monkeypatch, lambda: tuner.save("hill.toml", "v3", check=False), retire)
    after = games_by_name()
    assert after["v1"] == before["v1"] and after["v3"] > before["v3"] > 0
    assert ladder.finished and f"--games {ladder.games} " in ladder.command
    assert tuner.ladder("hill.toml", games=10, jobs=1).games == ladder.games + 10


def test_it_waits_for_a_second_version(hill, monkeypatch):
    tuner.save("hill.toml", "v1", check=False)
    shown = []

    def save_while_waiting(seconds):
        shown.append([*games_by_name()])
        assert tuner.load("ladder").report("ladder.html")
        tuner.save("hill.toml", "v2", check=False)

    clock = SimpleNamespace(sleep=save_while_waiting, monotonic=time.monotonic)
    monkeypatch.setattr(ladder_rounds, "time", clock)
    assert follow(monkeypatch).games > 0 and shown == [["v1"]]


def test_after_a_crash_resume_only_concludes_it(versions, monkeypatch):
    with pytest.raises(ZeroDivisionError):
        follow(monkeypatch, end=ZeroDivisionError)
    crashed, resumed = tuner.load("ladder"), tuner.resume("ladder", jobs=1)
    assert (crashed.finished, resumed.finished) == (False, True)
    assert resumed.games == crashed.games > 0


def test_it_refuses_a_budget_or_a_cluster_by_name(versions):
    with socket.create_server(("127.0.0.1", 0)) as scheduler:
        address = f"tcp://127.0.0.1:{scheduler.getsockname()[1]}"
        for option, value in (("games", 10), ("cluster", address)):
            with pytest.raises(InputError, match=f"Leave out --{option}"):
                tuner.ladder("hill.toml", follow=True, **{option: value})
