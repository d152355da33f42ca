"""`tuner results`: the listed games against the log and against the run's own figures."""

import csv
import io
import json

import pytest

import tuner
from tests.arenas import HILL, query
from tuner.core.matchups import GameResult
from tuner.external.functions.game import FunctionGame
from tuner.study.runs.game_list import result_for

DB = "studies/tuner.db"


@pytest.fixture
def match(hill):
    return tuner.match(hill, "bot", "bot:x=0.5", "bot:x=0.3", games=200, jobs=1)


@pytest.mark.parametrize(
    ("seating", "ranks", "result"),
    [
        ((1, 0), (0, 1), "lost"),
        ((0, 1), (0, 0), "drawn"),
        ((0, 1, 0), (0, 1, 2), "won"),
        ((0, 1, 2, 3), (1, 0, 2, 3), "lost"),
        ((0, 1, 2), (0, 0, 2), "drawn"),
        ((1, 2), (0, 1), None),
    ],
)
def test_a_result_sets_the_best_seats_against_each_other(seating, ranks, result):
    assert result_for([0], seating, ranks) == result


def test_the_games_are_those_of_the_log(match, command):
    listed = command("results", match.name, "--json").json
    assert listed == tuner.results(match.name).to_dict()
    logged = [
        (seed, *game)
        for seed, ranks, scores in query(DB, "SELECT seed, ranks, scores FROM tuner_blocks")
        for game in zip(json.loads(ranks), json.loads(scores), strict=True)
    ]
    assert [(g["seed"], g["ranks"], g["scores"]) for g in listed["games"]] == logged
    assert [game["id"] for game in listed["games"]] == list(range(1, 201))
    assert "200 games, of which the first 50" in command("results", match.name).out


def test_filters_choose_the_same_games_as_a_look_at_each(match, command):
    games = tuner.results(match.name).games
    lost = [game for game in games if game.ranks[game.seats.index("bot")] == 1]
    assert list(tuner.results(match.name, lost=True)) == lost
    assert len(lost) == match.losses
    narrow = [g.id for g in lost if "bot:x=0.3" in g.seats and g.tags["map"] == "large"]
    words = ("--lost", "--against", "bot:x=0.3", "--tag", "map=large", "--limit", 3, "--json")
    found = command("results", match.name, *words).json
    assert ([game["id"] for game in found["games"]], found["total"]) == (narrow[:3], len(narrow))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--against", "bot:x=0.6"), "Unknown player"),
        (("--tag", "mop=large"), "Did you mean 'map'"),
        (("--tag", "large"), "KEY=VALUE"),
        (("--limit", -1), "--limit"),
        (("--csv", "--json"), "only one"),
        (("--records",), "no records"),
    ],
)
def test_a_wrong_filter_is_refused_by_name(match, command, words, message):
    ran = command("results", match.name, *words)
    assert ran.status == 2
    assert message in ran.err


def test_ids_stay_when_a_run_of_any_kind_is_extended(hill):
    runs = {
        "study": lambda games: tuner.tune(hill, name="study", games=games, jobs=1),
        "sweep": lambda games: tuner.sweep(hill, {"x": [0, 1]}, name="sweep", games=games, jobs=1),
        "match": lambda games: tuner.match(hill, "bot", "bot", name="match", games=games, jobs=1),
    }
    for name, play in runs.items():
        play(100)
        before = tuner.results(name).games
        total = play(200).games
        after = tuner.results(name).games
        assert after[: len(before)] == before
        assert len({game.id for game in after}) == total


def test_a_league_needs_the_player_whose_losses_to_list(hill):
    league = tuner.league(hill, "bot", "bot:x=0.5", "bot:x=0.3", games=20, jobs=1)
    with pytest.raises(tuner.InputError, match="--player"):
        tuner.results("hill", lost=True)
    lost = tuner.results("hill", lost=True, player="bot:x=0.3", against="bot")
    assert len(lost) == pytest.approx(20 * league.cross_table["bot"]["bot:x=0.3"])


def test_csv_holds_no_formula_and_pads_small_tables(hill, command):
    hill.with_name("arena.py").write_text(HILL.replace('"small", "large"', '"=1+1", "@a,b"'))
    hill.write_text(hill.read_text().replace("[game]", "[game]\nplayers = [2, 3]"))
    match = tuner.match(hill, "bot", "bot:x=0.5", games=80, jobs=1)
    rows = list(csv.DictReader(io.StringIO(command("results", match.name, "--csv").out)))
    assert {row["tag:map"] for row in rows} == {"'=1+1", "'@a,b"}
    assert sum(row["player_3"] == row["score_3"] == "" for row in rows) == 20
    assert set(tuner.results(match.name).to_frame()["tag:map"]) == {"=1+1", "@a,b"}


def test_records_are_stored_compressed_and_go_with_their_run(hill, command, monkeypatch):
    def play(_, matches):
        return [
            GameResult((0, 1), (1, 0), record=f"\u2654 {m.seed}" + " e4" * 999) for m in matches
        ]

    monkeypatch.setattr(FunctionGame, "play", play)
    tuner.match(hill, "bot", "bot", games=4, jobs=1)
    texts = [f"\u2654 {game.seed}" + " e4" * 999 for game in tuner.results("match-1")]
    assert [game.record for game in tuner.results("match-1")] == texts
    assert command("results", "match-1", "--records").out == "".join(f"{t}\n\n" for t in texts)
    assert query(DB, "SELECT max(length(content)) FROM tuner_records")[0][0] < 100
    command("delete", "match-1", "--yes")
    assert not query(DB, "SELECT * FROM tuner_records")
