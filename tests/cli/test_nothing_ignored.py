"""What a command cannot take as it is, it adapts with a notice or refuses by name."""

import pytest

import tuner
from tests.report.test_reports import stop_after
from tuner.report import progress

COIN = "import random\ndef play(seats, seed):\n    return [random.Random(seed).random(), 0.5]\n"
RUSSIAN = """\
[game]
function = "coin.py:play"
[params]
"жадность" = { default = 0.3, low = 0.0, high = 1.0 }
style = { default = "атака", choices = ["атака", "защита"] }
"""


@pytest.fixture
def russian(tmp_path):
    (tmp_path / "coin.py").write_text(COIN)
    (tmp_path / "ru.toml").write_text(RUSSIAN, encoding="utf-8")
    return tmp_path / "ru.toml"


@pytest.mark.parametrize(
    "words",
    [
        ("tune",),
        ("sweep", "x=0,1"),
        ("league", "bot", "bot:x=1"),
        ("match", "bot", "bot:x=1", "--name", "named"),
    ],
    ids=lambda words: words[0],
)
def test_a_stored_result_is_called_one(command, hill, words):
    def says_stored(games):
        ran = command(words[0], hill, *words[1:], "--games", games, "--jobs", 1)
        assert ran.status == 0
        return "stored result" in ran.err

    assert [says_stored(games) for games in (40, 40, 30, 80)] == [False, True, True, False]


def test_a_match_prints_no_line_of_progress_twice(command, hill, monkeypatch):
    monkeypatch.setattr(progress, "LINE_SECONDS", 0)
    err = command("match", hill, "bot", "bot:x=1", "--games", 20, "--jobs", 1).err
    assert err.count("20/20 games") == 1


def test_an_unplayed_cell_is_not_near_the_best(command, hill, monkeypatch):
    stop_after(monkeypatch, 0)
    assert command("sweep", hill, "x=0,1", "--jobs", 1).status == 130
    assert [row["near_best"] for row in command("show", "hill", "--json").json["rows"]] == [0, 0]


def test_a_follow_up_starts_at_the_nearest_value_in_its_new_range(command, hill):
    found = tuner.tune(hill, games=400, jobs=1).params["x"]
    assert found < 0.95
    hill.write_text(hill.read_text().replace("0.4, low = 0.0", "0.99, low = 0.95"))
    ran = command("tune", hill, "--name", "next", "--from", "@hill", "--games", 40, "--jobs", 1)
    assert ran.status == 0 and f"@hill has x = {found}" in ran.err and "at 0.95." in ran.err
    assert tuner.load("next").params["x"] >= 0.95
    ran = command("match", hill, "bot:@hill", "bot", "--jobs", 1)
    assert ran.status == 2 and "values of @hill" in ran.err


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1251", "атака"),
        ("koi8-r", "атака"),
        ("cp1250", "útěk"),
        ("gbk", "攻击"),
        ("sjis", "攻撃"),
    ],
)
def test_a_study_file_in_another_code_page_is_never_garbled_silently(
    command, russian, encoding, word
):
    text = RUSSIAN.replace("жадность", "greed").replace("защита", "hold").replace("атака", word)
    russian.write_bytes(text.encode(encoding))
    assert "ave it as UTF-8" in command("match", russian, "bot", "bot:greed=1", "--games", 2).err
