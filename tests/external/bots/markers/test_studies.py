import sys

import pytest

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
MORE = "POWER = [1, 10]  # tune 0..90 step 10\nT = [0,\n0, 1, 2, 3, 4]  # tune +-9\nG = 1  # tune 0..2\n"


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
    assert "POWER[1] 10 int 0 to 90 in steps of 10 more.py:1" in rows
    assert "T[0] to [5] 0, ..., 4 int not tuned more.py:2-3" in rows
