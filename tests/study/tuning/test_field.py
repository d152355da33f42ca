from collections import Counter
from pathlib import Path

import pytest

import tuner
from tuner.games.greed.game import Greed
from tuner.search.duel.search import DuelSearch
from tuner.study.runs.context import Monitor

ARENA = """\
import random

import tuner


def play(seats, seed):
    # A higher x is stronger, except on ice and against a player of style 1.
    luck, on_ice = random.Random(f"{seed} {seats}"), seed % 5 == 0
    is_countered = on_ice or any(values["style"] == 1 for values in seats)
    worth = [v["elo"] + (-150 if is_countered else 600) * (v["x"] - 0.2) for v in seats]
    scores = [-luck.expovariate(10 ** (own / 400)) for own in worth]
    winner = seats[scores[1] > scores[0]]
    tags = {"ground": "ice" if on_ice else "grass", "winner_moved": winner["x"] != 0.2}
    return tuner.Outcome(scores, tags=tags)
"""


def write_study(opponents, elo=0, players=("plain", "counter")):
    Path("arena.py").write_text(ARENA)
    Path("s.toml").write_text(
        '[game]\nfunction = "arena.py:play"\n'
        f"[params]\nx = {{ default = 0.2, low = 0.0, high = 1.0 }}\nstyle = 0\nelo = {elo}\n"
        f'[players.{players[0]}]\nstrategy = "bot:elo=20"\n'
        f'[players.{players[1]}]\nstrategy = "bot:style=1,elo=0"\n'
        f"[search]\nopponents = {opponents!r}\n"
    )


def tune(command, *words, games=600):
    return command("tune", "s.toml", "--games", games, "--jobs", 1, *words)


def test_the_verdict_gives_each_opponents_gain_and_warns_of_a_loss(command):
    write_study(["self", "plain", "counter"])
    study = tune(command, "--confirm", 3600, "--json", games=6000).json
    assert study["games"] == 6000
    gains = {own["opponent"]: own for own in study["against"]}
    assert [(name, own["worse"]) for name, own in gains.items()] == [
        ("self", False),
        ("plain", False),
        ("counter", True),
    ]
    assert {own["games"] for own in gains.values()} == {1200}
    loss = -150 * (study["params"]["x"] - 0.2)
    assert gains["counter"]["elo"] == pytest.approx(loss, abs=70)
    assert gains["self"]["elo_low"] > 0
    assert any(line.startswith("Against counter") for line in study["warnings"])
    assert f"{gains['plain']['elo']:+.1f}" in command("show", "s").out

    games = command("results", "s", "--limit", 6000, "--json").json["games"]
    lineups = Counter(frozenset(game["seats"]) for game in games)
    assert lineups[frozenset(["probe"])] > 300
    assert all(lineups[frozenset(["probe", name])] > 300 for name in gains)
    for seats in (
        ["probe", "probe"],
        ["self", "probe"],
        ["probe", "counter"],
        ["recommended", "self"],
    ):
        game = next(game for game in games if game["seats"] == seats)
        again = command("replay", "s", game["id"], "--json").json
        assert again["scores"] == game["scores"]


def test_progress_counts_the_games_of_duels_and_of_longer_blocks(command, monkeypatch):
    write_study(["self", "plain", "counter"])
    counts = []
    monkeypatch.setattr(Monitor, "advance", lambda monitor, games: counts.append(games))
    assert tuner.tune("s.toml", games=1800, jobs=1, progress=False).games == sum(counts)


def test_self_play_warns_of_one_tags_maps_and_not_of_a_tag_that_follows_the_result(command):
    write_study(["self"])
    study = tune(command, "--confirm", 2000, "--json", games=3000).json
    assert study["opponents"] == study["against"] == []
    grass, ice = study["by_tag"]
    assert (grass["value"], grass["worse"], ice["value"], ice["worse"]) == (
        "grass",
        False,
        "ice",
        True,
    )
    assert grass["games"] + ice["games"] == 2000
    assert any(line.startswith("On maps with ground = ice") for line in study["warnings"])


def test_a_resumed_study_keeps_the_ladder_players_that_it_began_with(command, monkeypatch):
    write_study(["self", "ladder"])
    assert command("check", "s.toml", "--jobs", 1).status == 0
    assert "Play one first: tuner ladder s.toml" in tune(command).err
    for name, elo in (("v1", 400), ("v2", 800)):
        write_study(["self", "ladder"], elo)
        command("save", "s.toml", name)
    command("ladder", "s.toml", "--games", 400, "--jobs", 1)
    whole = tune(command, "--name", "whole", "--json").json
    assert whole["opponents"][:2] == ["self", "@v1"]  # v2 is the defaults.

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(DuelSearch, "tell", interrupt)
        for name in ("again", "resumed"):
            assert tune(command, "--name", name).status != 0
    command("delete", "v1", "--yes")
    command("delete", "ladder", "--yes")
    again = tune(command, "--name", "again", "--json").json
    resumed = command("resume", "resumed", "--jobs", 1, "--json").json
    for key in ("opponents", "params", "against"):
        assert whole[key] == again[key] == resumed[key]


def test_a_declared_player_keeps_a_groups_name(command):
    write_study(["pool"])
    assert "no strategies of its own" in tune(command).err
    write_study(["self", "pool"], players=("self", "pool"))
    assert tune(command, "--json").json["opponents"] == ["self", "pool"]
    games = command("results", "s", "--limit", 600, "--json").json["games"]
    assert all(game["seats"] != ["probe", "probe"] for game in games)


def test_the_pool_of_greed_leaves_out_a_player_that_is_listed(tmp_path):
    tables = {"game": {"name": "greed"}, "search": {"opponents": ["thief", "pool", "self"]}}
    study = tuner.tune(tables, games=252, jobs=1, db=tmp_path / "greed.db")
    assert study.opponents == ("thief", *(own for own in Greed.pool if own != "thief"), "self")


def test_a_field_of_greed_with_self_is_checked_against_the_rest_of_the_pool(tmp_path, monkeypatch):
    monkeypatch.setattr("tuner.study.runs.budget.POOL_SHARE", 0.5)
    monkeypatch.setattr("tuner.study.runs.budget.POOL_BLOCKS", (1, 2))
    tables = {"game": {"name": "greed"}, "search": {"opponents": ["self", "thief"]}}
    study = tuner.tune(tables, games=200, jobs=1, db=tmp_path / "greed.db")
    assert sorted(own.opponent for own in (*study.against, *study.pool)) == sorted(
        ["self", *Greed.pool]
    )
    assert study.games == 200


def test_a_league_keeps_its_players_after_a_preset_is_added(command, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Greed, "presets", Greed.presets[:1])
        before = command("league", "greed", "--games", 2, "--json").json
    assert command("resume", "greed", "--json").json == before
    fresh = command("league", "greed", "--games", 2, "--name", "new", "--json").json
    assert len(fresh["players"]) == len(before["players"]) + len(Greed.presets) - 1
