"""No candidate reads a file that another has written."""

import pytest

from tests.external.bots.projects import builds_in, write
from tests.external.mocks import script

KEEPS_A_TABLE = "[ -s table ] || echo $X > table; echo played >> bot.log; cat table\n"
BUILD = 'build = "cp bot.sh built.sh"\n'
PARAMS = "[params]\nX = { default = 1, low = 1, high = 9 }"
TABLES = {
    "marked": ("X=1 # tune 1..9\n", 'source = "bot.sh"\nrun = "sh {source}"'),
    "argument": ("X=$1\n", 'run = "sh bot.sh {X}"\n' + PARAMS),
    "built": ("X=$1\n", BUILD + 'run = "sh built.sh {X}"\n' + PARAMS),
    "built, with a file": (
        "X=$(tr -dc 0-9 < x.json)\n",
        BUILD + 'run = "sh built.sh"\nparams_file = "x.json"\n' + PARAMS,
    ),
}


def study(folder, bot, table):
    script(folder / "referee", "$1\n$2")
    game = '[game]\nreferee = "./referee {p1} {p2} {seed}"\n'
    write(folder, {"bot.sh": bot, "s.toml": f"{game}[bot]\n{table}"})
    return folder / "s.toml"


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("exists", [False, True], ids=["new file", "stored file"])
def test_each_candidate_reads_its_own_table(folder, own_cache, cli, kind, exists):
    start, table = TABLES[kind]
    path = study(folder, start + KEEPS_A_TABLE, table)
    if exists:
        (folder / "table").touch()
    for best in (9, 5):
        ran = cli("match", path, f"bot:X={best}", "bot:X=2", "--games", 4, "--name", f"m{best}")
        assert ran.data["wins"] == 4 and "writes table" in ran.stderr
    assert builds_in(own_cache) <= 2
    assert "played" in (folder / "bot.log").read_text()
    assert not (folder / "table").exists() or not (folder / "table").read_text()


def test_logs_are_handed_back_and_cost_no_game(folder, cli):
    start, table = TABLES["marked"]
    path = study(folder, start + "echo $X >> bot.log; echo $X", table)
    ran = cli("match", path, "bot:X=9", "bot:X=2", "--games", 2)
    assert "writes" not in ran.stderr
    assert set((folder / "bot.log").read_text().split()) >= {"9", "2"}


def test_a_write_by_a_compiled_in_path_stops_the_run(folder, cli):
    write(folder, {"build.sh": "{ echo \"cd '$PWD'\"; cat bot.sh; } > built.sh"})
    table = 'build = "sh build.sh"\nrun = "sh built.sh {X}"\n' + PARAMS
    ran = cli("match", study(folder, "X=$1\n" + KEEPS_A_TABLE, table), "bot:X=9", "bot")
    assert ran.status == 1 and "writes table by a path that is compiled in" in ran.stderr
