"""The screen is played against bots whose acting constants are known."""

import random

import pytest

from tuner.search.screening import Screen


def screened(names, differs, games=24):
    """Return the finished screen and the number of replays that it asked for."""
    screen, played = Screen(dict.fromkeys(names, (-1, 1)), games), 0
    while replays := screen.ask():
        screen.tell([differs(*replay) for replay in replays])
        played += len(replays)
    assert screen.is_done
    return screen, played


@pytest.mark.parametrize("seed", range(10))
def test_it_finds_constants_that_act_in_few_games_or_to_one_side(seed):
    luck, names = random.Random(seed), [f"c{i}" for i in range(100)]
    acts = {name: (luck.choice([-1, 1]), luck.randrange(24)) for name in luck.sample(names, 15)}

    def differs(game, changes):
        return any(
            changes.get(name) == side and game // 2 == when // 2
            for name, (side, when) in acts.items()
        )

    screen, _ = screened(names, differs)
    assert sorted(screen.acting) == sorted(acts)
    assert screen.unseen == [name for name in names if name not in acts]


def test_inert_constants_share_their_games():
    screen, played = screened([f"c{i}" for i in range(500)], lambda _, changes: "c77" in changes)
    assert (screen.acting, screen.unchanged_games) == (["c77"], 24)
    assert played < 60


def test_constants_that_act_only_together_are_not_called_inert():
    screen, _ = screened("abcdefghijklmnop", lambda _, changes: {"a", "b"} <= changes.keys())
    assert screen.acting == ["a", "b", "c", "d"]


def test_a_game_without_a_result_shows_nothing():
    screen, _ = screened("ab", lambda game, _: False if game % 2 else None)
    assert (screen.unseen, screen.unchanged_games) == (["a", "b"], 12)
