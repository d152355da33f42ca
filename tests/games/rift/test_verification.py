import json

import pytest

from tuner.core.errors import InputError
from tuner.core.game import Verification
from tuner.games.rift.game import Rift


@pytest.fixture
def reference(shared):
    return shared / "rift/reference-games.json"


@pytest.fixture
def verify_altered(reference, tmp_path):
    def verify(alter):
        games = json.loads(reference.read_text())["games"][:2]
        alter(games[1])
        (tmp_path / "games.json").write_text(json.dumps({"games": games}))
        return Rift().verify(tmp_path / "games.json")

    return verify


def test_every_turn_and_ending_of_the_referees_games_matches(reference):
    assert Rift().verify(reference) == Verification(1019, 1019, 58, 58, None)


@pytest.mark.parametrize(
    ("alter", "named", "matched"),
    [
        (lambda game: game["turns"][4].update(stock=[1, 2, 3]), "turn 5: the stock", 4),
        (lambda game: game["turns"][4].update(score=[1]), "turn 5: the score", 4),
        (lambda game: game["turns"][4].update(owners="x" * 154), "turn 5: the owner of zone 0", 4),
        (lambda game: game["turns"][4]["pods"].append([999, 1]), "turn 5: the PODs on zone 999", 4),
        (lambda game: game["turns"][4].pop("pods"), "turn 5: the file gives no", 4),
        (lambda game: game["turns"][4]["answers"].pop(), "turn 5: the number of answers", 4),
        (lambda game: game["turns"][4].update(answers=[None] * 3), "turn 5: the list of", 4),
        (lambda game: game["turns"].pop(), "after turn 29: the ending", 29),
        (lambda game: game["turns"].append(game["turns"][-2]), "turn 30: the file gives no", 29),
        (lambda game: game.update(end="frozen"), "after turn 30: the ending", 30),
        (lambda game: game.update(final_scores=[0, 0, 0]), "after turn 30: the final score", 30),
        (lambda game: game.update(platinum=[6] * 154), "before turn 1: the platinum of zone", 0),
    ],
)
def test_the_first_difference_is_named(verify_altered, alter, named, matched):
    found = verify_altered(alter)
    assert found.first_difference.startswith(f"game 2 (seed 12), {named}")
    assert (found.matched, found.games, found.endings_matched) == (33 + matched, 2, 1)


def test_a_missing_field_is_named(verify_altered):
    with pytest.raises(InputError, match=r"games\[1\]\.turns\[3\]\.stock: Field required"):
        verify_altered(lambda game: game["turns"][3].pop("stock"))


@pytest.mark.parametrize(
    "content", [b"", b'{"games": [{"players": 2', b'{"games": []}', b"\xff", b"[]"]
)
def test_a_truncated_or_foreign_file_is_refused(tmp_path, content):
    (tmp_path / "games.json").write_bytes(content)
    with pytest.raises(InputError, match="not a whole file of Platinum Rift games"):
        Rift().verify(tmp_path / "games.json")


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        Rift().verify(tmp_path / "absent.json")
