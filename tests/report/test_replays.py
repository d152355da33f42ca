import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import tuner
from tests.arenas import query
from tests.report.hostile import MATH, SCRIPT
from tuner.core.matchups import BotFailure, GameResult
from tuner.core.recording import Band, Chart, Recording
from tuner.report.replay import outcome_line, replay_page

TURNS = range(101)
TOY = Recording(
    game=MATH,
    seed=7,
    players=[SCRIPT, "<!--<script>"],
    result=GameResult((1, 0), (3, 4.5), (BotFailure(0, SCRIPT),)),
    drawing="""// A comment may hold </script>.
        function draw(context, scene, frame, colors) {
          context.fillStyle = `rgb(${frame.red}, ${scene.green}, 0)`;
          context.fillRect(15, 5, 5, 5);
          context.translate(100, 100);
        }""",
    size=(20, 10),
    scene={"green": np.int64(9), "name": SCRIPT},
    frames=[{"red": turn} for turn in TURNS],
    frames_per_second=10,
    charts=[
        Chart(
            SCRIPT,
            [[2 * turn for turn in TURNS], [None, float("nan"), *TURNS[2:]]],
            [Band(1, SCRIPT, [None] * 20 + [1] * 81, [None] * 20 + [50] * 81)],
        )
    ],
    captions=[[f"<b>{turn}" for turn in TURNS], [SCRIPT] * 101],
    legend=SCRIPT,
)
CORNER = """() => {
    const arena = document.getElementById("arena");
    return [...arena.getContext("2d").getImageData(arena.width - 2, arena.height - 2, 1, 1).data];
}"""


@pytest.fixture
def toy(tmp_path):
    path = tmp_path / "toy.html"
    path.write_text(replay_page(TOY), encoding="utf-8")
    return path


def turn(page):
    """The turn that the arena shows, which the clock and the slider must agree with."""
    red, green, _, _ = page.evaluate(CORNER)
    assert green == 9 and str(red) == page.inner_text("#turn") == page.input_value("#scrub")
    return red


def test_it_plays_pauses_and_changes_speed(toy, visit):
    page = visit(toy, has_clock=True)
    assert turn(page) == 0
    page.dispatch_event("#play", "click")
    page.clock.run_for(1070)
    assert (turn(page), page.inner_text("#play")) == (10, "Pause")
    page.keyboard.press("Space")
    page.clock.run_for(1000)
    assert (turn(page), page.inner_text("#play")) == (10, "Play")
    for key in ("Home", "+", "+", "Space"):
        page.keyboard.press(key)
    page.clock.run_for(1000)
    assert page.input_value("#speed") == "4" and turn(page) in (38, 39, 40)
    page.clock.run_for(1700)
    assert (turn(page), page.inner_text("#play")) == (100, "Play")


def test_scrubbing_moves_the_arena_the_captions_and_the_charts(toy, visit):
    page = visit(toy)
    assert page.locator(".reading").all_inner_texts() == ["0", "\u2013"]
    page.fill("#scrub", "30")
    assert turn(page) == 30
    assert page.locator(".caption").all_inner_texts() == ["<b>30", SCRIPT]
    assert page.locator(".reading").all_inner_texts() == ["60", "30"]
    assert page.inner_text(".bounds") == "1 to 50"
    for key, expected in [("ArrowRight", 31), ("Shift+ArrowLeft", 21), ("End", 100), ("Home", 0)]:
        page.keyboard.press(key)
        assert turn(page) == expected
    page.click(".chart canvas")
    assert 40 < turn(page) < 50  # The axis' labels take the left of the canvas.


def test_names_stay_text_in_a_replay_on_a_phone(toy, visit):
    page = visit(toy, width=360)
    assert page.locator(".name").all_inner_texts() == TOY.players
    assert page.inner_text("#outcome") == "<!--<script> (seat 2) wins."
    assert page.inner_text(".failure") == f"Failed: {SCRIPT}"
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    ("ranks", "line"),
    [((0, 0, 0), "A draw."), ((1, 5, 1), "a (seat 1) and c (seat 3) share first place.")],
)
def test_ties_are_told(ranks, line):
    assert outcome_line(replace(TOY, players="abc", result=GameResult(ranks, (0, 0, 0)))) == line


def test_a_greed_replay_is_the_very_game_that_the_engine_scored(command):
    players = ["gravity:falloff=3", "thief"]
    tuner.league("greed", *players, games=4, db="runs.db", jobs=1)
    logged = "SELECT seed, seatings, ranks, scores FROM tuner_blocks, tuner_contests"
    games = [
        (seed, *game)
        for seed, *columns in query("runs.db", logged)
        for game in zip(*map(json.loads, columns), strict=True)
    ]
    assert len({tuple(scores) for *_, scores in games}) == 4
    for seed, seating, ranks, scores in games:
        seated = [players[sitter] for sitter in seating]
        watched = command("watch", "greed", *seated, "--seed", seed, "--json").json
        assert [seat["score"] for seat in watched["players"]] == scores
        assert [seat["place"] - 1 for seat in watched["players"]] == ranks
        shown = re.findall(r'score">([^<]+)', Path(watched["page"]).read_text())
        assert [float(score.replace(",", "")) for score in shown] == pytest.approx(scores)


def test_a_greed_replay_draws_to_its_end(command, visit):
    watched = command("watch", "greed", "gravity", "zones", "--json").json
    page = visit(Path(watched["page"]))
    opening = page.evaluate("arena.toDataURL()")
    page.keyboard.press("End")
    assert page.inner_text("#turn") == str(watched["turns"])
    assert page.evaluate("arena.toDataURL()") != opening and page.locator(".band").count() == 1


def test_rift_seats_follow_the_players_or_the_study_file(command):
    def seats(*words):
        return [seat["name"] for seat in command("watch", *words, "--json").json["players"]]

    assert seats("rift", *["greedy"] * 3) == ["greedy"] * 3
    Path("four.toml").write_text('game = {name = "rift", players = 4}\nbot.strategy = "greedy"')
    assert seats("four.toml", "bot", "greedy") == ["bot", "greedy"] * 2
    assert "too few for 5" in command("watch", "four.toml", *["bot"] * 5).err


def test_an_official_halite2_replay_is_shown(command, shared, visit):
    replay = min((shared / "halite2").rglob("*.hlt"), key=lambda path: path.stat().st_size)
    watched = command("watch", "halite2", replay, "--json").json
    page = visit(Path(watched["page"]))
    assert page.locator(".name").all_inner_texts() == [seat["name"] for seat in watched["players"]]
    assert "no replay file" in command("watch", "halite2", "psyho").err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["hill.toml", "bot", "bot"], "cannot be watched"),
        (["hill.toml", "arena.py"], "reads no replay files"),
        (["greed", "gravity"], "one player for each seat"),
        (["greed", "gravity", "zones", "thief"], "for 2 players, not 3"),
        (["greed", "gravity", "zones", "--seed", 0], "from 1 to 2147483647"),
        (["greed", "gravity", "zones", "--seed", 2**31], "from 1 to 2147483647"),
        (["greed", "gravity", "zones", "-o", "hill.toml"], "must end in .html"),
    ],
)
def test_what_cannot_be_watched_is_refused(command, hill, words, cause):
    ran = command("watch", *words)
    assert ran.status == 2 and cause in ran.err
    assert not list(Path().glob("*.html"))
