"""The screen is played against bots whose acting constants are known."""

import random

import pytest

from tuner.search.screening import Screen


def screened(names, differs, games=24, **options):
    """Return the finished screen and the number of replays that it asked for."""
    screen, played = Screen(dict.fromkeys(names, (-1, 1)), games, **options), 0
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


@pytest.mark.parametrize("sets", [["ab"], ["ap"], ["cgo"], ["ae", "ko"]])
def test_constants_that_act_only_together_are_not_called_inert(sets):
    def differs(_, changes):
        return any(set(together) <= changes.keys() for together in sets)

    exact, _ = screened("abcdefghijklmnop", differs)
    quick, _ = screened("abcdefghijklmnop", differs, is_quick=True)
    assert set(quick.acting) >= set(exact.acting) == set("".join(sets))


@pytest.mark.parametrize("acting", [5, 45])
def test_wins_and_losses_alone_tell_the_acting_from_the_inert(acting):
    names, lost = [f"c{i}" for i in range(50)], 0
    for seed in range(10):
        acts = set(random.Random(seed).sample(names, acting))

        def differs(game, changes, acts=acts):
            """Any change that acts makes another game of it, whose winner is a coin's toss."""
            felt = [change for change in changes.items() if change[0] in acts]
            return bool(felt) and random.Random(f"{game} {felt}").random() < 0.5

        screen, _ = screened(names, differs, games=16)
        assert set(screen.acting) <= acts
        lost += len(acts) - len(screen.acting)
    assert lost == 0


def test_a_game_without_a_result_shows_nothing():
    screen, _ = screened("ab", lambda game, _: False if game % 2 else None)
    assert (screen.unseen, screen.unchanged_games) == (["a", "b"], 12)
