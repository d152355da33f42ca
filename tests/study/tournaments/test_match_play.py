"""Stored matches: names, resuming, extending, Ctrl+C, and a database that cannot be written."""

import json
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import tuner
from tests.arenas import HILL, query, start, wait_for_blocks
from tuner.store.database import Database
from tuner.store.log import Log
from tuner.store.runs import next_name

DB = Path("studies/tuner.db")
FLAKY = HILL.replace("    luck =", "    assert seed % 23, 'a bad seed'\n    luck =").replace(
    "Outcome(scores,", "Outcome(scores, failed=[0] * (seed % 17 == 0),"
)


def play(hill, **options):
    return tuner.match(hill, "bot:x=0.42", "bot", jobs=1, **{"seed": 1} | options)


def fail_after(patch, blocks, error):
    """Raise `error` from the first write that finds so many blocks in the log."""
    add_blocks = Log.add_blocks

    def add_or_fail(log, entries, new):
        if len(log.done(log.entries()[0])) >= blocks:
            raise error
        add_blocks(log, entries, new)

    patch.setattr(Log, "add_blocks", add_or_fail)
    patch.setattr("tuner.engine.workers.Workers.batch_seconds", (0.0005, 0.001))


def test_each_match_takes_a_new_name_and_loads_as_it_ended(hill, command):
    play(hill, name="match-2", games=2)
    first, second = play(hill, games=100), play(hill, games=100)
    assert (first.name, second.name) == ("match-1", "match-3")
    assert tuner.load("match-1").to_dict() == first.to_dict()
    assert command("show", "match-3", "--json").json == second.to_dict()
    assert command("delete", "match-3", "--yes").status == 0
    assert play(hill, games=2).name == "match-4"


def test_names_taken_at_the_same_time_differ(tmp_path):
    def take(_):
        database = Database(tmp_path / "runs.db")
        with database.writing():
            return next_name(database, "match")

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(take, range(12))) == {f"match-{n}" for n in range(1, 13)}


def test_wins_draws_and_losses_are_those_of_the_stored_games(hill):
    hill.with_name("arena.py").write_text(
        "def play(seats, seed): return [seed % 3, 1 + (seats[1]['x'] > 0.41)]"
    )
    match = play(hill, games=200)
    seeds = [seed for (seed,) in query(DB, "SELECT seed FROM tuner_blocks")]
    leads = [seed % 3 - 1 for seed in seeds] + [2 - seed % 3 for seed in seeds]
    assert match.wins == sum(lead > 0 for lead in leads)
    assert (match.draws, match.losses) == (leads.count(0), leads.count(-1))


def test_an_extended_match_equals_one_played_at_once(hill):
    play(hill, name="grown", games=100)
    assert play(hill, name="grown", games=300) == play(hill, games=300)
    assert play(hill, name="grown").games == play(hill, name="grown", games=10).games == 300
    with pytest.raises(tuner.InputError, match="set-up has changed"):
        play(hill, name="grown", sprt=(0, 5))


@pytest.mark.parametrize("blocks", [1, 300])
def test_an_interruption_changes_neither_the_stop_nor_the_result(hill, monkeypatch, blocks):
    hill.with_name("arena.py").write_text(FLAKY)
    options = {"sprt": (-27, -20), "name": "cut"}
    whole = play(hill, **options, db=":memory:")
    assert whole.sprt.decision == "H1" and 700 < whole.games < 20_000
    assert whole.referee_failures and whole.players[0].failures
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        fail_after(patch, blocks, KeyboardInterrupt())
        play(hill, **options)
    so_far = tuner.load("cut")
    assert not so_far.finished and 0 < so_far.games < whole.games
    assert play(hill, **options) == whole == tuner.load("cut")


def test_a_test_that_has_decided_plays_no_more(hill):
    decided = play(hill, name="test", sprt=(-200, -100), games=1000)
    assert play(hill, name="test", sprt=(-200, -100), games=5000) == decided
    query(DB, "DELETE FROM tuner_notes WHERE topic = 'conclusion'")  # As after a kill.
    assert play(hill, name="test", sprt=(-200, -100)) == decided


def test_ctrl_c_prints_the_result_so_far_of_a_billion_games(hill):
    process = start("match", hill, "bot:x=0.5", "bot", "--games", 10**9, "--jobs", 1, "--json")
    try:
        wait_for_blocks(DB, 100, process)
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=60)
    finally:
        process.kill()
    so_far = json.loads(out)
    assert (process.returncode, so_far["finished"]) == (130, False)
    assert so_far["games"] == so_far["wins"] + so_far["draws"] + so_far["losses"] >= 200
    assert so_far == tuner.load("match-1").to_dict()


def test_a_match_is_refused_where_the_database_cannot_be_written(hill, command):
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE notes (text)")
    before = Path("other.db").read_bytes()
    words = ("match", hill, "bot:x=0.42", "bot", "--games", 40, "--jobs", 1, "--json", "--db")
    for db in ("other.db", "arena.py/runs.db"):
        ran = command(*words, db)
        assert (ran.status, ran.out) == (2, "") and db.partition("/")[0] in ran.err
    assert Path("other.db").read_bytes() == before
    assert command(*words, ":memory:").json == play(hill, games=40).to_dict() | {"name": None}


def test_a_match_stops_when_the_disk_fills_and_resumes(hill, monkeypatch, caplog):
    whole = play(hill, games=400)
    with monkeypatch.context() as patch, pytest.raises(tuner.RunError, match="disk is full"):
        fail_after(patch, 20, tuner.RunError("The disk is full."))
        play(hill, name="full", games=400)
    assert "When the match stopped" in caplog.text
    assert play(hill, name="full") == whole


def test_a_second_match_of_two_players_is_new_evidence(hill):
    def seeds(*players, **options):
        match = tuner.match(hill, *players, games=20, jobs=1, **options)
        return {game.seed for game in tuner.results(match.name)}

    tuner.save(hill, "v1")
    first = seeds("bot:x=0.5", "bot")
    assert seeds("bot:x=0.6", "bot") == seeds("bot:x=0.5", "bot", seed=1) == first
    again = [
        seeds("bot:x=0.5", "bot", name="named"),
        seeds("bot", "bot:x=0.5"),
        seeds("bot:x=0.50", "@v1"),
        seeds("bot:x=0.5", "bot", "bot:x=0.9"),
    ]
    assert len(first.union(*again)) == len(first) + sum(map(len, again))
    hill.write_text(hill.read_text() + "[search]\nseed = 1\n")
    assert seeds("bot:x=0.5", "bot", name="named") == again[0]
    assert seeds("bot:x=0.5", "bot").isdisjoint(first)


def test_one_game_repeated_is_found_when_a_match_is_extended(hill):
    hill.with_name("arena.py").write_text("def play(seats, seed): return [s['x'] for s in seats]")
    play(hill, name="m", games=2)
    assert "leaves 2 games of 200" in play(hill, name="m", games=200).warnings[0]


def test_matches_are_compared_and_reported(hill, command):
    first, second = play(hill, games=100), tuner.match(hill, "bot", "bot:x=0.1", games=50, jobs=1)
    compared = command("compare", "match-1", "match-2", "-o", "both.svg", "--json")
    assert compared.json["runs"] == [first.to_dict(), second.to_dict()]
    assert "different opponents" in compared.err
    assert list(tuner.compare(first, second).to_frame()["games"]) == [100, 50]
    assert command("report", "match-1").status == 0
    assert "--name match-1 --games 100" in Path("match-1-report.html").read_text()
