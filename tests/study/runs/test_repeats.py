"""Repeated games count once in every kind of run."""

import re
from collections import Counter

import pytest

import tuner
from tuner.core.tally import Tally
from tuner.study.runs.confirmation import judge

ARENA = """
import itertools, random
from tuner import Outcome

calls = itertools.count()

def play(seats, deal):
    rng = random.Random(f"{deal} {[seat['style'] for seat in seats]}")
    return [rng.randrange(1000) + 500 * (seat["style"] == 30) for seat in seats]

def endless(seats, seed): return play(seats, seed)
def book(seats, seed): return play(seats, seed % 100)
def maps(seats, seed): return play(seats, random.Random(seed).randrange(10))
def four_maps(seats, seed): return play(seats, random.Random(seed).randrange(4))
def clock(seats, seed): return play(seats, next(calls) // 100)

def named(seats, seed, mark=int, **tags):
    opening = random.Random(seed).randrange(20)
    first, second = play(seats, opening)
    tags["fingerprint"] = mark(opening)
    return Outcome([int(first > second), int(first < second)], tags=tags)

def long(seats, seed): return named(seats, seed, lambda opening: "e4 e5\\n" * 99 + str(opening))
def listed(seats, seed): return named(seats, seed, lambda opening: ["e4", opening])
def crowded(seats, seed): return named(seats, seed, **{f"rule{n}": "on" for n in range(9)})
def patchy(seats, seed): return named(seats, seed, lambda opening: opening if seed % 3 else None)
"""


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arena.py").write_text(ARENA)

    def study_file(function, high=9):
        path = tmp_path / f"{function}.toml"
        path.write_text(
            f'[game]\nfunction = "arena.py:{function}"\n'
            f"[params]\nstyle = {{ default = 1, low = 1, high = {high} }}\n"
        )
        return path

    return study_file


def width(found):
    return found.elo_high - found.elo_low


@pytest.mark.parametrize(
    ("function", "left", "advice"),
    [
        ("book", 200, "openings"),
        ("maps", 20, "maps"),
        ("named", 40, "maps"),
        ("clock", 100, "clock"),
    ],
)
def test_a_match_counts_the_different_games_and_says_so(game, function, left, advice):
    result = tuner.match(game(function), "bot:style=2", "bot", games=5000, jobs=1, name="m")
    (warning,) = result.warnings
    assert f"leaves {left} games of 5,000" in warning
    assert advice in warning
    assert result.games == 5000
    fresh = tuner.match(game("endless"), "bot:style=2", "bot", games=left, jobs=1)
    assert not fresh.warnings
    assert 0.6 < width(result) / width(fresh) < 1.6
    assert {split.by: split.games for split in result.splits} == {
        "opponent": left,
        "seat": left / 2,
    }
    assert tuner.load("m") == result


def test_four_maps_are_eight_games(game):
    result = tuner.match(game("four_maps"), "bot:style=2", "bot", games=1000, jobs=1)
    assert "leaves 8 games of 1,000" in result.warnings[0]


@pytest.mark.parametrize(
    ("function", "left"), [("long", 40), ("listed", 40), ("crowded", 40), ("patchy", 60)]
)
def test_a_fingerprint_counts_whatever_its_form_and_if_some_games_lack_it(game, function, left):
    result = tuner.match(game(function), "bot:style=2", "bot", games=1000, jobs=1)
    (counted,) = re.findall(r"leaves (\d+) games", result.warnings[0])
    assert int(counted) == pytest.approx(left, rel=0.1)


def test_an_sprt_ends_undecided_when_the_book_is_used_up_however_it_is_played(game):
    players = (game("book"), "bot:style=2", "bot")
    whole = tuner.match(*players, sprt=(0, 10), seed=1, jobs=1)
    assert whole.sprt.decision == "undecided"
    assert whole.games < 5000
    assert "leaves 200 games" in whole.warnings[0]
    tuner.match(*players, sprt=(0, 10), seed=1, jobs=1, games=300, name="parts")
    assert tuner.match(*players, sprt=(0, 10), seed=1, jobs=1, games=9000, name="parts") == whole


def test_sweeps_and_leagues_count_a_map_once_over_all_their_stages(game):
    tuner.sweep(game("maps"), {"style": [2, 3]}, games=200, jobs=1)
    sweep = tuner.sweep(game("maps"), {"style": [2, 3]}, games=400, jobs=1)
    assert "leaves 40 games of 800" in sweep.warnings[0]
    assert all(width(row) > 200 for row in sweep.rows)
    league = tuner.league(game("maps"), "bot", "bot:style=2", "bot:style=3", games=400, jobs=1)
    assert "leaves 60 games of 1,200" in league.warnings[0]
    assert all(width(player) > 80 for player in league.players)


def test_a_ladder_stops_playing_pairs_that_only_repeat(game):
    path = game("maps")
    players = "".join(f'[players.s{n}]\nstrategy = "bot:style={n}"\n' for n in (2, 3, 4))
    path.write_text(path.read_text() + players)
    ladder = tuner.ladder(path, games=4000, jobs=1)
    assert ladder.games < 4000
    assert any("leaves 60 games" in line for line in ladder.warnings)
    assert all(width(player) > 80 for player in ladder.players)


@pytest.mark.parametrize(
    ("won", "tries", "verdict"),
    [(35, 1, "improved"), (35, 300, "not_shown"), (60, 300, "improved")],
)
def test_a_verdict_allows_for_the_tries_that_a_search_had_on_its_book(won, tries, verdict):
    """35 blocks to 15 is a lead of 2.8 standard errors, and 60 to 15 one of 5.2."""
    blocks = Counter({(1.0, 0.0): won, (0.0, 1.0): 15, (0.5, 0.5): 85 - won})
    found, reason = judge(Tally(2, blocks, repeated=400, repeat_cause="book"), 0.05, False, tries)
    assert found == verdict
    assert "leaves 200 games of 1,000" in reason
    assert ("luckiest" in reason) == (tries > 1)


def test_a_few_chance_repeats_are_no_reason_to_distrust_a_verdict():
    blocks = Counter({(1.0, 0.0): 500, (0.0, 1.0): 500})
    tally = Tally(2, blocks, repeated=3, repeat_cause="book")
    assert judge(tally, 0.05, False) == ("not_shown", None)


def test_a_study_finds_out_that_its_search_has_seen_the_book(game):
    path = game("book", high=30)
    path.write_text(path.read_text().replace("low = 1, high = 30", "choices = [1, 30]"))
    study = tuner.tune(path, games=1000, confirm=600, jobs=1)
    assert study.verdict == "improved"
    assert study.confirmation.confidence > 0.99 and "luckiest" in study.reason
