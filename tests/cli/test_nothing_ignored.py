"""What a command cannot take as it is, it adapts with a notice or refuses by name."""

import io
import sys
import tomllib

import pytest

import tuner
from tests.report.test_reports import stop_after
from tuner.cli import run
from tuner.report import progress
from tuner.study.config.setup import load_setup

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
        ("gbk", "先攻击最近的敌人"),
        ("sjis", "近くの敵を攻撃する"),
    ],
)
def test_a_study_file_in_another_code_page_gives_the_game_its_words(russian, encoding, word):
    text = RUSSIAN.replace("жадность", "greed").replace("защита", "hold").replace("атака", word)
    russian.write_bytes(text.encode(encoding))
    assert word in load_setup(russian).bot.values.values()


@pytest.mark.parametrize("encoding", ["latin-1", "ascii"])
def test_output_survives_a_terminal_without_the_letters(command, russian, monkeypatch, encoding):
    params = tuner.tune(russian, games=40, jobs=1).params

    def printed(*words):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
            status = run(list(words))
            return status, sys.stdout.detach().getvalue()

    status, shown = printed("show", "ru")
    assert status == 0 and rb"\u0436\u0430" in shown and b"Verdict" in shown
    assert tomllib.loads(printed("export", "ru", "--format", "toml")[1].decode()) == params
    assert printed("export", "ru", "--format", "args") == (2, b"")


def test_no_variable_is_the_shells_or_another_parameters(command, russian):
    variables = {
        "path": "PARAM_PATH",
        "Home": "PARAM_HOME",
        "ifs": "PARAM_IFS",
        "трусость": "TRUSOST_",
        "攻击": "GONGJI",
        "w_α": "W_A",  # noqa: RUF001
        "w_β": "W_V",
        "größe": "GR_SSE",
        "path_cost": "PATH_COST",
        "PST[1]": "PST_1",
    }
    tuned = "".join(
        f'"{name}" = {{default={n}, low={n}, high={n}}}\n' for n, name in enumerate(variables)
    )
    russian.write_text(RUSSIAN + tuned, encoding="utf-8")
    tuner.tune(russian, games=40, jobs=1)
    ran = command("export", "ru", "--format", "env")
    first, _style, *rest = ran.out.splitlines()
    assert first.startswith("ZHADNOST_=") and "path is PARAM_PATH" in ran.err
    assert rest == [f"{variable}={number}" for number, variable in enumerate(variables.values())]


@pytest.mark.parametrize(("low", "high"), [(0.9999, 0.99999), (5e6, 5e6 + 1), (-1e-9, 2e-9)])
def test_numbers_keep_the_digits_that_their_range_needs(command, russian, low, high):
    span = high - low
    entry = f"x = {{ default = {low + span / 4}, low = {low}, high = {high} }}\n"
    russian.write_text(RUSSIAN + entry, encoding="utf-8")
    study = tuner.tune(russian, only="x", games=200, jobs=1)
    row = next(line for line in command("show", "ru").out.splitlines() if line.startswith("x "))
    shown = [float(word) for word in row.split()[1:] if word != "to"]
    assert shown == pytest.approx([low + span / 4, study.params["x"], low, high], abs=span / 100)
    values = [low + span * share for share in (1 / 3, 0.34, 0.9)]
    sweep = tuner.sweep(russian, {"x": values}, name="rows", games=2, jobs=1)
    labels = [float(row[0]) for row in sweep._summary().table.rows]
    assert labels == pytest.approx(values, abs=span / 1000)


def test_a_files_confirmation_gives_way_to_a_smaller_budget(command, hill):
    hill.write_text(hill.read_text() + "[search]\ngames = 300\nconfirm = 290\n")
    assert "A confirmation of 290 leaves too little" in command("tune", hill).err
    small = command("tune", hill, "--games", 200, "--jobs", 1, "--json")
    assert "confirm = 290 does not fit into 200 games" in small.err
    assert small.json["confirmation"]["games"] == 30
    large = command("tune", hill, "--games", 510, "--jobs", 1, "--json")
    assert large.json["confirmation"]["games"] == 290


def test_a_refused_write_gives_only_its_error(command, russian):
    assert command("tune", russian, "--games", 40, "--jobs", 1).status == 0
    refused = command("export", "ru", "--write")
    assert refused.status == 2
    assert refused.err.startswith("Error: 'ru' has no source file")
    assert "Warning" not in refused.err
