"""`tuner replay` and `--keep-lost`: the same game again, and the files that it leaves."""

from pathlib import Path

import pytest

import tuner
from tests.arenas import HILL

REFEREE = """\
first=$(sh -c "$1"); second=$(sh -c "$2")
echo "$first $second on seed $3" > "$4/moves.log"
seq 5000 >&2
echo "$((first + $3 % 7 + $(cat luck 2>/dev/null || echo 0)))"
echo $((second + 3))
"""
STUDY = """\
[game]
referee = "sh referee.sh {p1} {p2} {seed} {game_dir}"
result = "scores"

[bot]
run = "sh bot.sh"

[players.old]
run = "echo 11"
"""


@pytest.fixture
def refereed(command):
    Path("referee.sh").write_text(REFEREE)
    Path("bot.sh").write_text("echo 10")
    Path("study.toml").write_text(STUDY)
    return lambda **options: tuner.match("study.toml", "bot", "old", games=12, jobs=1, **options)


def test_a_referee_leaves_its_folder_and_whole_streams_of_the_frozen_bot(refereed, command):
    refereed()
    game = tuner.results("match-1", lost=True).games[0]
    Path("bot.sh").write_text("echo 99")
    Path("study.toml").unlink()
    played = command("replay", "match-1", game.id, "-o", "lost/", "--json").json
    assert played["same"] and not played["warnings"]
    assert played["files"] == ["game_dir/moves.log", "stderr.txt", "stdout.txt"]
    moves = " ".join({"bot": "10", "old": "11"}[name] for name in game.seats)
    assert Path("lost/game_dir/moves.log").read_text() == f"{moves} on seed {game.seed}\n"
    assert Path("lost/stdout.txt").read_text().split() == [*map(str, game.scores)]
    assert Path("lost/stderr.txt").read_text().split() == [*map(str, range(1, 5001))]


def test_a_ladder_replays_versions_that_were_edited_or_deleted(refereed, command):
    tuner.save("study.toml", "v1")
    Path("bot.sh").write_text("echo 12")
    tuner.save("study.toml", "v2")
    tuner.ladder("study.toml", games=12, jobs=1)
    Path("bot.sh").write_text("echo 99")
    command("delete", "v1", "--yes")
    for player in ("v1", "@v2", "old"):
        game = tuner.results("ladder", player=player).games[-1]
        played = tuner.replay("ladder", game.id)
        assert (played.scores, played.warnings) == (game.scores, ())
        moves = [{"v1": "10", "v2": "12", "old": "11"}[name] for name in game.seats]
        assert Path(played.path, "game_dir/moves.log").read_text().split()[:2] == moves


def test_logs_are_not_frozen_with_the_bot(refereed):
    before = tuner.save("study.toml", "before").files
    refereed(keep_lost=1)
    tuner.replay("match-1", 1, "lost")
    assert tuner.save("study.toml", "after").files == before


def test_no_file_is_replaced(refereed):
    refereed()
    Path("stdout.txt").write_text("mine")
    paths = [tuner.replay("match-1", 3, path).path for path in (".", ".", None)]
    assert [Path(path).name for path in paths] == ["match-1-3", "match-1-3-2", "match-1-3-3"]
    assert Path("stdout.txt").read_text() == "mine"


def test_another_result_and_another_referee_are_told(refereed, command):
    refereed()
    Path("luck").write_text("100")
    ran = command("replay", "match-1", 1)
    assert "differs from the stored one" in ran.err
    assert "Stored score" in ran.out
    Path("referee.sh").write_text(f"# edited\n{REFEREE}")
    assert "referee.sh" in tuner.replay("match-1", 1).warnings[0]
    Path("referee.sh").write_text("echo broken >&2; exit 3")
    assert command("replay", "match-1", 1, "-o", "broken").status == 1
    assert Path("broken/stderr.txt").read_text() == "broken\n"


@pytest.mark.parametrize(
    ("seed", "printed", "same", "reason"),
    [
        ("{seed}", 'echo "map $3" >&2', True, None),
        ("", "", None, "takes no seed"),
        ("{seed}", 'echo "map $$" >&2', None, "differed in stderr.txt"),
        ("{seed}", 'echo "map=$$"', None, "differs in map"),
        ("{seed}", 'echo "fingerprint=$$"', False, "fingerprint differs"),
        ("", "echo fingerprint=e2e4", True, None),
    ],
)
def test_another_game_that_ends_alike_is_not_called_the_same(command, seed, printed, same, reason):
    Path("referee.sh").write_text(f"$1; $2; {printed}")
    Path("s.toml").write_text(
        f'[game]\nreferee = "sh referee.sh {{p1}} {{p2}} {seed}"\n[bot]\nrun = "echo 1"'
    )
    tuner.match("s.toml", "bot", "exec:echo 0", name="m", games=2, jobs=1)
    played = tuner.replay("m", 1)
    assert played.scores == played.stored_scores and played.same is same
    assert reason in played.warnings[0] if reason else not played.warnings
    assert ("is the stored one" in command("replay", "m", 1).out) == bool(same)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((0,), "no game 0"),
        ((13,), "no game 13"),
        ((1, "-o", "a.html"), "no page"),
        ((1, "-o", "bot.sh"), "not a folder"),
    ],
)
def test_a_wrong_game_or_path_is_refused(refereed, command, words, message):
    refereed()
    ran = command("replay", "match-1", *words)
    assert ran.status == 2
    assert message in ran.err


def test_the_first_lost_games_keep_their_files_through_an_extension(refereed):
    kept = tuner.match("study.toml", "bot", "old", name="m", games=2, keep_lost=3, jobs=2)
    assert kept.losses < 3
    assert refereed(name="m") == refereed(seed=1)
    lost = tuner.results("m", lost=True).games
    assert [game.kept is not None for game in lost] == [True] * 3 + [False] * (len(lost) - 3)
    assert {path.name for path in Path("studies/lost/m").glob("[0-9]*")} == {
        str(g.id) for g in lost[:3]
    }
    for game in lost[:3]:
        assert Path(game.kept, "stdout.txt").read_text().split() == [*map(str, game.scores)]
        assert Path(game.kept, "game_dir/moves.log").read_text().endswith(f" {game.seed}\n")


def test_games_of_every_kind_of_run_replay_with_their_own_values(hill):
    printing = HILL.replace("    luck =", "    print(seats)\n    luck =")
    hill.with_name("arena.py").write_text(printing.replace("Outcome(scores", "Outcome(times"))
    tuner.tune(hill, name="study", games=100, jobs=1)
    tuner.save(hill, "v1")
    tuner.sweep(hill, {"x": [0.1, 0.9]}, name="sweep", games=4, jobs=1)
    tuner.league(hill, "bot", "@study", "bot:y=0.2", name="league", games=2, jobs=1)
    hill.write_text(f'{hill.read_text()}\n[search]\nopponents = ["@v1", "bot:x=0.3"]')
    tuner.tune(hill, name="rivals", games=200, only="y", start_from="@study", jobs=1)
    tuner.match(hill, "bot", "@study", name="match", games=20, keep_lost=1, jobs=2)
    hill.with_name("arena.py").write_text("broken")
    for name in ("study", "sweep", "league", "rivals", "match"):
        games = tuner.results(name).games
        for game in (games[0], games[len(games) // 2], games[-1]):
            played = tuner.replay(name, game.id)
            assert (played.scores, played.warnings) == (game.scores, ())
    output = Path(tuner.replay("sweep", 1).path, "stdout.txt").read_text()
    assert output == "[{'x': 0.1, 'y': 0.5}, {'x': 0.4, 'y': 0.5}]\n"
    lost = tuner.results("match", lost=True).games[0]
    assert "'x': 0.4" in Path(lost.kept, "stdout.txt").read_text()


def test_a_greed_game_becomes_its_page(command):
    options = {"games": 6, "jobs": 1}
    match = tuner.match("greed", "gravity:falloff=1", "gravity", keep_lost=1, **options)
    assert match == tuner.match("greed", "gravity:falloff=1", "gravity", seed=1, **options)
    game = tuner.results("match-1", lost=True).games[0]
    played = command("replay", "match-1", game.id, "--json").json
    assert played["same"]
    assert command("watch", "greed", *game.seats, "--seed", game.seed, "-o", "w.html").status == 0
    pages = (f"match-1-{game.id}.html", f"{game.kept}/replay.html", "w.html")
    assert len({Path(page).read_text() for page in pages}) == 1
