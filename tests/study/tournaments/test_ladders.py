import json
from pathlib import Path

import pytest

import tuner
from tests.arenas import logged_games, query
from tuner.stats import pairings
from tuner.store.database import Database
from tuner.study.config.setup import load_setup
from tuner.study.runs.context import Monitor
from tuner.study.runs.setup_records import PlayerRecord
from tuner.study.tournaments import ladder_play
from tuner.study.tournaments.ladder_play import strongest_players
from tuner.study.tournaments.ladder_records import Entrant, EntrantList

DB = Path("studies/tuner.db")
ARENA = """\
import random

import tuner


def play(seats, seed):
    luck = random.Random(f"{seed} {seats}")
    times = [luck.expovariate(10 ** (values["elo"] / 400)) for values in seats]
    return tuner.Outcome([-time for time in times], tags={"map": ("small", "large")[seed % 2]})
"""


def write_study(arena=ARENA, seats=2, elo=0, **players):
    Path("arena.py").write_text(arena)
    lines = [f'[game]\nfunction = "arena.py:play"\nplayers = {seats}']
    lines += [f"[params]\nelo = {{ default = {elo}, low = -9000, high = 9000 }}"]
    lines += [f'[players.{name}]\nstrategy = "bot:elo={own}"' for name, own in players.items()]
    Path("s.toml").write_text("\n".join(lines))


@pytest.fixture
def ladder(command):
    """Runs `tuner ladder`, and returns its JSON with the players by name."""

    def run(games, *words):
        found = command("ladder", "s.toml", "--games", games, "--jobs", 1, "--json", *words).json
        return found | {"players": {player["name"]: player for player in found["players"]}}

    return run


def test_an_anchor_is_rated_zero_keeps_the_gaps_and_is_remembered(ladder, command):
    write_study(weak=0, fair=100, strong=200)
    first, second = ladder(1200, "--anchor", "weak"), ladder(0, "--anchor", "strong")
    assert first["games"] == second["games"] == 1200
    assert list(first["players"]) == ["strong", "fair", "weak"]
    top = first["players"]["strong"]
    assert top["elo_low"] < 200 < top["elo_high"]
    assert top["best_chance"] > 0.99
    for name, player in first["players"].items():
        assert second["players"][name]["elo"] == pytest.approx(player["elo"] - top["elo"])
    assert second["players"]["weak"]["elo_low"] == pytest.approx(-top["elo_high"])
    assert command("show", "ladder", "--json").json["anchor"] == "strong"
    assert ladder(0, "--anchor", "mean")["anchor"] is None


def test_an_unbeaten_player_has_no_upper_bound_in_a_league_or_a_ladder(command):
    write_study(top=8000, a=200, b=0, c=-200)
    league = ["league", "s.toml", "top", "a", "b", "c", "--games", 400]
    for words in (league, ["ladder", "s.toml", "--games", 2000]):
        ran = command(*words, "--jobs", 1, "--json")
        top, a, b, c = ran.json["players"]
        assert top["elo_high"] is None
        assert top["elo_low"] > a["elo_high"]
        assert "top has a perfect score" in ran.err
        assert [a["elo"] - b["elo"], b["elo"] - c["elo"]] == pytest.approx([200, 200], abs=60)


def test_a_new_version_gets_the_games_and_a_deleted_one_keeps_its_own(ladder, command):
    for number, elo in enumerate((0, 50, 100), 1):
        write_study(elo=elo)
        assert command("save", "s.toml", f"v{number}", "-m", f"note {number}").status == 0
    before = ladder(1500)["players"]
    write_study(elo=300)
    command("save", "s.toml", "v4")
    command("delete", "v1", "--yes")
    after = ladder(300)
    assert after["games"] == 1800
    assert after["players"]["v4"]["games"] == 300
    assert next(iter(after["players"])) == "v4"
    old = after["players"]["v1"]
    assert (old["games"], old["retired"], old["note"]) == (before["v1"]["games"], True, "note 1")
    assert [p.values["elo"] for p in strongest_players(load_setup("s.toml"), Database(DB), 2)] == [
        300,
        100,
    ]


def test_an_edited_player_is_never_mixed_with_its_old_self(ladder):
    write_study(a=0, b=-300)
    ladder(400, "--anchor", "a")
    write_study(a=0, b=300)
    players = ladder(200)["players"]
    assert {name: (p["games"], p["retired"]) for name, p in players.items()} == {
        "b": (200, False),
        "a": (600, False),
        "b~1": (400, True),
    }
    assert players["b~1"]["elo_high"] < 0 < players["b"]["elo_low"]


def test_a_renamed_player_keeps_its_place_and_twins_get_one_each():
    def present(**ids):
        record = PlayerRecord(name="", id="", bot="", values={}, recipe={}, snapshot=None)
        return [Entrant(key, name, "declared", record) for name, key in ids.items()]

    entrants = (
        EntrantList().with_present(present(a="1", b="2")).with_present(present(c="2", d="1", a="1"))
    )
    assert (entrants.names(), entrants.playing()) == (["a", "c", "d"], (0, 1, 2))


def test_a_retired_player_plays_no_more_until_it_is_reinstated(ladder):
    write_study(a=0, b=20, c=40)
    games = ladder(120)["players"]["c"]["games"]
    ladder(0, "--retire", "c")
    retired = ladder(120)["players"]["c"]
    assert (retired["games"], retired["retired"], retired["best_chance"]) == (games, True, None)
    assert ladder(120, "--reinstate", "c")["players"]["c"]["games"] > games


@pytest.mark.parametrize("resume", [["resume", "ladder"], ["ladder", "s.toml", "--games", 600]])
def test_neither_workers_nor_an_interruption_change_a_game(command, monkeypatch, resume):
    write_study(a=0, b=20, c=40, d=300)
    tuner.ladder("s.toml", games=600, db="whole.db", jobs=2)
    played = []

    def interrupt(self, games):
        played.append(games)
        if sum(played) > 100:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Monitor, "advance", interrupt)
        tuner.ladder("s.toml", games=600, jobs=1, progress=False)
    assert not tuner.load("ladder").finished
    assert command(*resume, "--jobs", 1, "--json").json["finished"]
    assert logged_games(DB) == logged_games("whole.db")


@pytest.mark.parametrize("seats", [3, 8, [2, 4]])
def test_larger_tables_find_the_true_gap(ladder, seats):
    write_study(seats=seats, a=0, b=150, c=75)
    found = ladder(960, "--anchor", "a")
    assert found["games"] == 960
    assert found["players"]["b"]["elo"] == pytest.approx(150, abs=50)


def test_games_that_repeat_count_once_and_end_the_ladder_early(ladder):
    write_study("def play(seats, seed):\n    return [own['elo'] for own in seats]\n", a=0, b=1)
    found = ladder(1000, "--anchor", "a")
    assert found["games"] < 100
    assert found["players"]["b"]["elo_low"] < 0
    assert any("repeat" in line for line in found["warnings"])


def test_a_few_dropped_blocks_do_not_stop_it_but_a_dead_referee_does(ladder, command):
    players = {f"p{number}": 10 * number for number in range(10)}
    write_study(ARENA.replace("    luck =", "    assert seed % 15\n    luck ="), **players)
    found = ladder(400)
    ((dropped,),) = query(DB, "SELECT count(*) FROM tuner_blocks WHERE ranks IS NULL")
    assert found["finished"]
    assert found["games"] == 400 - 2 * dropped < 400
    write_study(ARENA.replace("    luck =", "    assert 0\n    luck ="), **players)
    assert command("ladder", "s.toml", "--name", "dead", "--jobs", 1).status == 1
    assert query(DB, "SELECT count(*) FROM tuner_blocks WHERE ranks IS NULL") == [(dropped,)]


def test_a_cycle_is_named(ladder):
    cycle = ARENA.replace(
        '10 ** (values["elo"] / 400)',
        '1 + 8 * any((values["elo"] - own["elo"]) % 3 == 1 for own in seats)',
    )
    write_study(cycle, rock=0, paper=1, scissors=2)
    assert any("depends on the opponent" in line for line in ladder(600)["warnings"])


def test_the_split_by_tag_adds_up_and_reaches_the_report(ladder, command):
    write_study(a=0, b=100)
    found = ladder(200, "--tag", "map")
    whole, parts = (
        found["meetings"]["b"]["a"],
        [m["b"]["a"] for m in found["meetings_by_tag"].values()],
    )
    assert sum(part["games"] for part in parts) == whole["games"] == 200
    assert sum(p["games"] * p["score"] for p in parts) == pytest.approx(200 * whole["score"])
    assert command("report", "ladder", "--tag", "map", "-o", "page.html").status == 0
    assert "map = small" in Path("page.html").read_text()
    assert "Did you mean 'map'" in command("report", "ladder", "--tag", "maps").err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--anchor", "wek"], "Did you mean 'weak'"),
        (["--anchor", "bot"], "tuner save"),
        (["--retire", "wek"], "Did you mean 'weak'"),
        (["--retire", "weak"], "needs two players"),
        (["--games", -2], "--games"),
    ],
)
def test_bad_input_is_named_and_stores_nothing(command, words, message):
    write_study(weak=0, strong=100)
    ran = command("ladder", "s.toml", *words)
    assert (ran.status, message in ran.err) == (2, True), ran.err
    assert json.loads(command("show", "--json").out)["runs"] == []


def test_greed_versions_are_rated_from_a_built_in_strategy(command):
    for name, falloff in (("v1", 1.0), ("v2", 3.0)):
        source = {"game": {"name": "greed"}, "params": {"falloff": falloff}}
        tuner.save(source, name)
    found = tuner.ladder("greed", games=60, anchor="gravity", jobs=1)
    assert {player.name for player in found.players} == {"v1", "v2", "gravity"}
    assert (found.games, found.anchor) == (60, "gravity")


def test_a_game_of_an_edited_player_is_listed_and_replays_as_it_was(ladder, command):
    write_study(a=0, b=-300)
    ladder(20)
    write_study(a=0, b=300)
    ladder(20)
    games = command("results", "ladder", "--limit", 40, "--json").json["games"]
    assert len(games) == 40
    assert {*games[0]["seats"]} == {"a", "b~1"} and {*games[-1]["seats"]} == {"a", "b"}
    assert len(tuner.results("ladder", player="b")) == 20
    for game in (games[0], games[-1]):
        assert command("replay", "ladder", game["id"], "--json").json["scores"] == game["scores"]


def test_no_best_is_named_while_a_newcomer_has_no_games(ladder, command):
    for name, elo in (("v1", 0), ("v2", 300)):
        write_study(elo=elo)
        command("save", "s.toml", name)
    assert ladder(200)["players"]["v2"]["best_chance"] > 0.99
    write_study(elo=600)
    command("save", "s.toml", "v3")
    for words in (["show", "ladder"], ["ladder", "s.toml", "--games", 0]):
        found = command(*words, "--json").json
        assert found["unplayed"] == ["v3"]
        assert {player["best_chance"] for player in found["players"]} == {None}
        assert "No best can be named, for want of games: v3." in command(*words).out
    assert ladder(0, "--retire", "v3")["players"]["v2"]["best_chance"] > 0.99
    assert ladder(200, "--reinstate", "v3")["players"]["v3"]["best_chance"] > 0.99


def test_a_player_that_never_scores_gets_no_more_games(ladder, command):
    write_study(a=0, b=5, broken=-8000)
    before, after = ladder(600)["players"], ladder(400)["players"]
    assert after["broken"]["games"] == before["broken"]["games"] < 300
    assert after["a"]["games"] == before["a"]["games"] + 400
    ran = command("ladder", "s.toml", "--retire", "b", "--games", 5000, "--jobs", 1, "--json")
    assert ran.json["finished"] and ran.json["games"] < 2000
    assert "no pair has more to show" in ran.err


def test_a_player_that_breaks_the_referee_is_named_and_the_rest_play_on(ladder):
    breaking = ARENA.replace("    luck =", "    assert {'elo': 13} not in seats\n    luck =")
    write_study(breaking, a=0, b=50, c=13)
    found = ladder(400)
    assert found["finished"] and found["players"]["a"]["games"] > 300
    assert found["unplayed"] == ["c"]
    assert any("kept failing with c" in line for line in found["warnings"])


@pytest.mark.parametrize(("tag", "why"), [("cells", "a split takes 30"), ("maps", "Did you mean")])
def test_a_tag_that_cannot_split_does_not_hide_the_games_just_played(command, tag, why):
    write_study(ARENA.replace('tags={"map"', 'tags={"cells": f"c{seed % 80}", "map"'), a=0, b=100)
    ran = command("ladder", "s.toml", "--games", 100, "--jobs", 1, "--tag", tag, "--json")
    assert (ran.status, ran.json["games"], ran.json["tag"]) == (0, 100, None)
    assert why in ran.err


def test_what_a_ladder_stores_of_its_players_grows_in_step_with_them(ladder):
    sizes = []
    for count in range(2, 25):
        write_study(**{f"p{number}": number for number in range(count)})
        ladder(2)
        sizes += query(DB, "SELECT sum(length(content)) FROM tuner_notes")[0]
    assert sizes[-1] - sizes[-2] < 1.1 * (sizes[1] - sizes[0])


def test_a_player_is_made_only_when_a_round_needs_it(command, monkeypatch):
    for number in range(6):
        write_study(elo=number)
        tuner.save("s.toml", f"v{number}")
    loaded, load_player = [], ladder_play.load_player

    def recording(record, *rest):
        loaded.append(record.name.lstrip("@"))
        return load_player(record, *rest)

    monkeypatch.setattr(ladder_play, "load_player", recording)
    monkeypatch.setattr(pairings, "FIRST_ROUND", 2)
    tuner.ladder("s.toml", games=0)
    assert not loaded
    played = [p.name for p in tuner.ladder("s.toml", games=4, jobs=1).players if p.games]
    assert sorted(loaded) == sorted(played) and 2 < len(played) < 6
