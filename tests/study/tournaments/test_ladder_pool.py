"""Which stored games a ladder counts. The lists of `tuner.results` are the independent count."""

from pathlib import Path

import pytest

import tuner
from tests.study.tournaments.test_ladders import ARENA, write_study

pytestmark = pytest.mark.usefixtures("command")  # It gives each test an empty folder.


def match(*players, games=100, **options):
    return tuner.match("s.toml", *players, games=games, jobs=1, **options)


def shown():
    return tuner.ladder("s.toml", games=0)


def games_between(ladder, first, second):
    met = ladder.meetings[first].get(second)
    return met.games if met else 0


@pytest.mark.parametrize("seats", [2, 3, [2, 4]])
@pytest.mark.parametrize("players", [("a", "b"), ("b", "a")])
def test_a_match_counts_from_either_side(seats, players):
    write_study(seats=seats, a=0, b=150)
    played = match(*players, games=120)
    ladder = shown()
    met = ladder.meetings[players[0]][players[1]]
    assert (ladder.games, ladder.matches, met.games) == (0, {played.name: 120}, 120)
    assert met.score == pytest.approx(played.score)


def test_unsaved_code_counts_once_it_is_saved_and_reading_follows_the_database(command):
    write_study(elo=0)
    tuner.save("s.toml", "v1")
    write_study(elo=200)
    first = match("bot", "@v1", games=600)
    tuner.save("s.toml", "v2")
    best = tuner.ladder("s.toml", games=20, anchor="v1", jobs=1).players[0]
    assert (best.name, best.games) == ("v2", 620)
    assert first.elo_low < best.elo < first.elo_high

    match("@v1", "@v2", games=40)
    assert "660 games of arena.py:play, 640 of them from" in command("show", "ladder").out
    command("delete", first.name, "--yes")
    assert tuner.load("ladder").players[0].games == 60


def test_the_same_seed_and_players_is_one_game_with_one_failure():
    failing = ARENA.replace(
        "tags=", "failed=[s for s in (0, 1) if seats[s]['elo'] < seed % 3], tags="
    )
    write_study(failing, a=1, b=2, c=3)
    match("a", "b", games=40, seed=5, name="short")
    longer = match("b", "a", games=100, seed=5, name="long")
    match("a", "c", games=20, seed=5)
    ladder = shown()
    assert (games_between(ladder, "a", "b"), games_between(ladder, "a", "c")) == (100, 20)
    assert (ladder.matches["short"], ladder.matches["long"]) == (40, 60)
    assert ladder.meetings["b"]["a"].score == pytest.approx(longer.score)
    against_c = sum(bool(game.failures) for game in tuner.results("match-1"))
    failures = {player.name: player.failures for player in ladder.players}
    assert failures == {"a": longer.players[1].failures + against_c, "b": 0, "c": 0}
    assert against_c


def test_a_gauntlet_and_a_league_give_each_pair_its_games():
    write_study(a=0, b=100, c=200)
    gauntlet = match("c", "a", "bot:elo=7", "b", games=120)
    ladder = shown()
    for rival in ("a", "b"):
        games = tuner.results(gauntlet.name, against=rival).games
        won = sum(game.ranks[game.seats.index("c")] == min(game.ranks) for game in games)
        assert vars(ladder.meetings["c"][rival]) == {"games": 40, "score": pytest.approx(won / 40)}
    assert games_between(ladder, "a", "b") == 0
    tuner.league("s.toml", "a", "b", games=30, jobs=1)
    split = shown().split("map")
    assert sum(part["a"]["b"].games for part in split.meetings_by_tag.values()) == 30


def test_no_game_counts_of_a_search_of_other_rules_or_of_a_mixed_table():
    write_study(ARENA.replace("/ 400", "/ 800"), seats=3, a=0, b=100, c=200)
    match("a", "b", games=12)
    write_study(seats=2, a=0, b=100, c=200)
    match("a", "b", games=12)
    write_study(seats=3, a=0, b=100, c=200)
    match("a", "b", "c", games=12)
    tuner.sweep("s.toml", {"elo": [100, 200]}, games=12, jobs=1)
    Path("s.toml").write_text(Path("s.toml").read_text() + '\n[search]\nopponents = ["b"]\n')
    tuner.tune("s.toml", games=240, jobs=1)
    assert shown().rated_games == 0


def test_games_that_repeat_in_two_matches_count_once():
    fingerprinted = ARENA.replace("{seed} ", "{seed % 5} ").replace(
        '"map": ("small", "large")[seed % 2]', '"fingerprint": f"{seed % 5} {seats}"'
    )
    write_study(fingerprinted, a=0, b=50)
    match("a", "b", seed=1)
    match("b", "a", seed=2)
    assert any("leaves 10 games of 200" in line for line in shown().warnings)


def test_a_match_does_not_count_if_a_file_that_the_referee_reads_has_changed():
    Path("referee.sh").write_text(
        ". ./rules.sh\necho $(($($1) + $3 % LUCK)); echo $(($($2) + 2))\n"
    )
    Path("s.toml").write_text(
        '[game]\nreferee = "sh referee.sh {p1} {p2} {seed}"\n[bot]\nrun = "echo 0"\n'
        '[players.a]\nrun = "echo 1"\n[players.b]\nrun = "echo 2"\n'
    )
    for name, luck in (("before", 5), ("after", 7)):
        Path("rules.sh").write_text(f"LUCK={luck}\n")
        match("a", "b", games=10, name=name)
    assert tuner.ladder("s.toml", games=4, jobs=1).matches == {"after": 10}
