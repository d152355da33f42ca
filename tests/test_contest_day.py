"""Run the commands of docs/contest-day.md as they stand, with its study file."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import tuner
from tests.arenas import logged_blocks, wait_for_blocks

PAGE = (Path(__file__).parents[1] / "docs" / "contest-day.md").read_text()
DB = Path("studies/tuner.db")
BOT = """\
#include <stdio.h>
const double GREED = 0.35; // tune 0..1
int main() { printf("%d\\n", 100 + (int)(200 * GREED)); }
"""
REFEREE = """\
#!/bin/sh
echo "seed $3" > "$4/moves.log"
echo "$(($($1) + $3 % 200))"
echo "$(($($2) + 100))"
"""


def code_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
def test_the_day_runs_as_the_page_says(command):
    Path("src").mkdir()
    Path("src/bot.cpp").write_text(BOT)
    Path("study.toml").write_text(code_blocks("toml")[0])
    Path("referee").write_text(REFEREE)
    Path("referee").chmod(0o755)
    env = os.environ | {"EDITOR": "sed -i.old s/100/195/"}
    other_terminals = []
    try:
        for line in "".join(code_blocks("sh")).splitlines():
            if "--time" in line:
                before = logged_blocks(DB)
                other_terminals.append(subprocess.Popen(f"exec {line}", shell=True, env=env))
                wait_for_blocks(DB, before + 20, other_terminals[-1], pause=0.2)
            elif line.startswith("tuner "):  # In this process, which saves the start-up.
                ran = command(*shlex.split(line)[1:])
                assert ran.status == 0, ran.err
            else:
                subprocess.run(line, shell=True, env=env, check=True, timeout=600)
        assert [process.wait(60) for process in other_terminals] == [0]
    finally:
        for process in other_terminals:
            process.terminate()

    assert tuner.load("match-1").sprt.decision == "H1"
    assert len(list(Path("studies/lost/match-1").glob("[0-9]*"))) == 3
    seed = tuner.results("match-1").games[56].seed
    assert Path("lost/game_dir/moves.log").read_text() == f"seed {seed}\n"
    study = tuner.load("t8")  # Which verdict it has depends on the moment of `finish`.
    assert study.verdict is not None and study.confirmation.games >= 200
    assert [player.name for player in tuner.load("ladder").players] == ["v8", "v7"]
    assert "tuned constants" in Path("ladder.html").read_text()
    submitted = Path("../submit/src/bot.cpp").read_text()
    assert submitted == Path("src/bot.cpp").read_text()
    assert "195" in submitted
    written = float(re.search(r"GREED = ([\d.]+);", submitted)[1])
    assert written == pytest.approx(study.params["GREED"], abs=1e-3)
