"""A verdict rests on the openings that the search never played, if there are enough of those."""

import io
from pathlib import Path

import pytest

import tuner

pgn = pytest.importorskip("chess.pgn", reason="python-chess is not installed")

from tests.external.chess.test_longer_limit import study  # noqa: E402
from tuner.external.chess import openings  # noqa: E402


def starts(name, purpose, plies):
    """The position after each game's opening, read from its PGN."""
    for game in tuner.results(name).games:
        if game.purpose == purpose:
            record = pgn.read_game(io.StringIO(game.record))
            board = record.board()
            for move in list(record.mainline_moves())[:plies]:
                board.push(move)
            yield board.epd()


def test_random_openings_that_meet_by_chance_do_not_widen_the_interval(mock, monkeypatch, command):
    """Openings of 3 plies meet in a small study as those of 8 do in a large one."""
    monkeypatch.setattr(openings, "RANDOM_PLIES", 3)
    found = tuner.tune(study(mock, 10**6), name="s", games=900, confirm=400, jobs=1)
    searched, confirmed = set(starts("s", "search", 3)), list(starts("s", "confirm", 3))
    fresh = [start for start in confirmed if start not in searched]
    assert len(confirmed) / 2 < len(fresh) < len(confirmed)
    assert (found.verdict, found.confirmation.confidence) == ("improved", 0.95)
    assert found.confirmation.games == len(fresh)
    assert f"include {len(confirmed) - len(fresh)} more games" in command("show", "s").out
    assert not [gain for gain in found.by_tag if "opening" in gain.tag]


@pytest.mark.parametrize(("size", "is_widened"), [(20, True), (55, True), (70, False)])
def test_a_book_must_leave_half_of_the_confirmation_fresh(mock, size, is_widened):
    """The search plays 50 openings, and the verdict would play the next 30."""
    lines = dict.fromkeys(openings.random_opening(seed, 8).epd() for seed in range(size))
    Path("book.epd").write_text("\n".join(lines))
    tables = study(mock, 10**6)
    tables["game"]["chess"]["book"] = "book.epd"
    found = tuner.tune(tables, name="s", games=180, confirm=80, jobs=1)
    fresh = set(starts("s", "confirm", 0)) - set(starts("s", "search", 0))
    assert found.confirmation.games == (60 if is_widened else 2 * len(fresh))
    assert (found.confirmation.confidence > 0.95) == is_widened
