import sys

import pytest

import tuner
from tests.external.mocks import script

STUDY = f"""
[game]
referee = "sh referee.sh {{p1}} {{p2}} {{seed}}"
[bot]
source = "bot.py"
run = "{sys.executable} -S {{source}}"
[params]
POWER = {{}}
"T[5]" = 4
"bot.G*" = {{}}
"""
BOT = "import more\nG = 1  # tune 0..2\nprint(more.POWER[1] + G)\n"
MORE = """POWER = [1, 10]  # tune 0..90
T = [0,
0, 1, 2, 3, 4]  # tune +-9
G = 1  # tune 0..20 step 10
"""


@pytest.fixture
def study(tmp_path):
    script(tmp_path / "referee.sh", "echo $(($($1) + $3 % 13)); echo $(($($2) + $3 / 13 % 13))")
    for name, text in {"study.toml": STUDY, "bot.py": BOT, "more.py": MORE}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_check_lists_the_markers(study, command):
    rows = [
        " ".join(line.split())
        for line in command("check", "study.toml", "--time", "2s").out.splitlines()
    ]
    assert "POWER[1] 10 int 0 to 90 more.py:1" in rows
    assert "T[0] to [5] 0, ..., 4 int not tuned more.py:2-3" in rows


def test_a_study_of_two_files_exports_and_writes(study, command):
    found = command("tune", "study.toml", "--games", 60, "--seed", 1, "--jobs", 1, "--json").json
    assert list(found["space"]) == ["bot.G", "POWER[0]", "POWER[1]"]
    first, second = (found["params"][f"POWER[{index}]"] for index in range(2))
    assert second > 10
    for form, line in {"env": "T_5=4\n", "toml": '"T[5]" = 4\n', "args": "'--T[5]' 4"}.items():
        assert line in command("export", "study", "--format", form).out

    (study / "more.py").write_text(f"# Edited.\n{MORE}")
    written = MORE.replace("[1, 10]", f"[{first}, {second}]")
    shown = command("export", "study", "--dry-run").out
    assert f"+{written.splitlines()[0]}\n" in shown
    assert shown == tuner.load("study").write(dry_run=True).diff
    assert shown == command("export", "study", "--dry-run", "--json").json["diff"]
    assert (study / "more.py").read_text() == f"# Edited.\n{MORE}"
    assert command("export", "study", "--write").status == 0
    assert (study / "more.py").read_text() == f"# Edited.\n{written}"


def test_an_export_replaces_what_another_wrote_but_no_edit(study, command):
    more, text = study / "more.py", (study / "study.toml").read_text()
    for name, value in {"first": 5, "second": 6}.items():
        (study / "study.toml").write_text(text.replace('"T[5]" = 4', f'"T[5]" = {value}'))
        tuner.tune("study.toml", name=name, games=24, jobs=1)
    for name, value in {"first": 5, "second": 6}.items():
        tuner.load(name).write()
        assert f"3, {value}]" in more.read_text()

    more.write_text(edited := more.read_text().replace("3, 6]", "3, 8]"))
    refused = command("export", "first", "--write")
    assert (refused.status, more.read_text()) == (2, edited)
    assert "T[5] was 4 in the study and has been edited to 8" in refused.err
    assert command("export", "first", "--write", "--force").status == 0
    assert "3, 5]" in more.read_text()


def test_members_and_labelled_names_work_in_players_and_sweeps(study, command):
    assert (
        command("match", "study.toml", "bot:POWER[1]=90,more.G=20", "bot", "--games", 2).status == 0
    )
    assert command("sweep", "study.toml", "POWER[1]=0:10:10", "--games", 2).status == 0
    assert "not one of its steps" in command("sweep", "study.toml", "more.G=15").err


def test_values_found_worse_are_written_only_by_force(command, tmp_path):
    """The referee favours a low value during the search, and a high one afterwards."""
    referee = (
        'echo >> games; sign=$([ "$(wc -l < games)" -le 60 ] && echo -1 || echo 1)\n'
        "echo $((500 + sign * $($1) + $3 % 7)); echo $((500 + sign * $($2) + $3 % 5))"
    )
    script(tmp_path / "referee", referee)
    source = script(tmp_path / "bot.sh", "REACH=100 # tune 0..150\necho $REACH")
    (tmp_path / "s.toml").write_text(
        '[game]\nreferee = "./referee {p1} {p2} {seed}"\n'
        '[bot]\nsource = "bot.sh"\nrun = "sh {source}"'
    )
    before = source.read_text()
    study = tuner.tune("s.toml", games=100, confirm=40, jobs=1)
    assert study.verdict == "worse"

    with pytest.raises(tuner.InputError, match="played worse"):
        study.write()
    assert command("export", "s", "--write").status == 2
    assert "-REACH=100" in command("export", "s", "--dry-run").out
    assert source.read_text() == before

    assert command("export", "s", "--write", "--force").status == 0
    assert f"REACH={study.params['REACH']} " in source.read_text() != before
