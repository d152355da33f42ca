"""A run never adds up games that were played under different rules."""

import os

import pytest

import tuner
from tests.arenas import query
from tests.external.mocks import script
from tuner.external.referees.command import RefereeCommand
from tuner.external.referees.rule_files import rule_files

REFEREE = """
. ./rules.sh
echo "$5" >> "$2"
[ -e "edit-$(wc -l < "$2")" ] && . "./edit-$(wc -l < "$2")"
echo $((50 + SIGN * $(cat "$1") * $($3) + $5 % 7))
echo $((50 + SIGN * $(cat "$1") * $($4) + $5 % 5))
"""
STUDY = """
[game]
referee = "./referee weight.ini games.txt {p1} {p2} {seed}"
[bot]
run = "echo 1"
[players.strong]
run = "echo 3"
[players.weak]
run = "echo 2"
"""
EDITS = {"rules.sh": "SIGN=-1", "weight.ini": "-1"}


@pytest.fixture
def contest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script(tmp_path / "referee", REFEREE)
    files = {"rules.sh": "SIGN=1", "weight.ini": "1", "games.txt": "old\n", "s.toml": STUDY}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def ladder(games):
    return tuner.ladder("s.toml", games=games, jobs=1)


def match(games=4, name="m"):
    return tuner.match("s.toml", "strong", "weak", games=games, name=name, jobs=1)


@pytest.mark.parametrize("name", EDITS)
def test_a_ladder_goes_on_beside_a_growing_log_but_not_under_other_rules(contest, name):
    ladder(0)
    match()
    assert ladder(4).matches == {"m": 4}
    match(6)
    assert ladder(4).games == 8

    before = (contest / name).read_text()
    (contest / name).write_text(EDITS[name])
    with pytest.raises(tuner.InputError, match=name):
        ladder(4)
    match(name="other-rules")
    assert "different referees" in tuner.compare("m", "other-rules").warnings[0]
    (contest / name).write_text(before)
    assert ladder(0).matches == {"m": 6}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_during_a_run_stops_it(contest, name):
    (contest / "edit-8").write_text(f"echo {EDITS[name]} > {name}")
    with pytest.raises(tuner.RunError, match=f"{name} has changed"):
        match(400)
    assert 0 < tuner.load("m").games < 8


@pytest.mark.parametrize("game", [3, 8])
@pytest.mark.parametrize("edit", ["echo -1 >", "echo 0 >>"])
def test_an_early_edit_or_an_added_line_makes_no_log_of_the_settings(contest, game, edit):
    (contest / f"edit-{game}").write_text(f"{edit} weight.ini")
    script(contest / "referee", REFEREE.replace("cat ", "head -1 "))
    if game == 3:  # With no new code to try, the third line is that of the second game.
        (contest / "games.txt").write_text("old\n" * 9)
        match(2, "earlier")
        (contest / "games.txt").write_text("old\n")
    with pytest.raises(tuner.RunError, match=r"weight\.ini has changed"):
        match(400)


def test_a_file_that_the_referee_seldom_adds_to_stops_nothing(contest):
    (contest / "s.toml").write_text(STUDY.replace("{seed}", "{seed} errors.txt"))
    (contest / "errors.txt").write_text("old\n")
    (contest / "edit-12").write_text('echo "$5" > odd-seed')
    seldom = '[ "$5" = "$(cat odd-seed 2>&1)" ] && echo new >> "$6"\necho $(('
    script(contest / "referee", REFEREE.replace("echo $((", seldom, 1))
    match(20)
    assert "new" in (contest / "errors.txt").read_text()
    assert match(24).games == 24


def test_a_run_that_was_stored_without_pins_goes_on_and_gains_them(contest):
    match()
    unpin = "UPDATE tuner_runs SET fingerprint = json_remove(fingerprint, '$.game.pinned')"
    query("studies/tuner.db", unpin)
    assert match(8).games == 8
    (contest / "rules.sh").write_text("SIGN=-1")
    with pytest.raises(tuner.InputError, match=r"rules\.sh"):
        match(12)


def test_a_players_pinned_file_is_watched_during_a_run(contest):
    (contest / "secret.txt").write_text("3")
    (contest / "s.toml").write_text(STUDY.replace("echo 3", "cat secret.txt"))
    (contest / "edit-8").write_text("echo 0 > secret.txt")
    with pytest.raises(tuner.RunError, match=r"strong's file .*secret\.txt has changed"):
        match(400)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("java -cp classes:lib/* Main", {"classes/game/Rules.class", "lib/engine.jar"}),
        ("java -cp . Main", {"Main.class"}),
        ("MAP=map.txt arbiter --log=out.log logs/a.txt", {"map.txt", "bin/arbiter"}),
    ],
)
def test_the_files_that_hold_the_rules(tmp_path, monkeypatch, command, expected):
    others = ("classes/game/Rules.class", "lib/engine.jar", "Main.class", "Bot.class", "map.txt")
    for name in (*others, "out.log", "logs/a.txt"):
        script(tmp_path / name, "").write_text("content")
    script(tmp_path / "bin/arbiter", "")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert rule_files(RefereeCommand(f"{command} {{players}}", (2,)), tmp_path).keys() == expected
