import os
import shutil
import subprocess
import tomllib

import pytest

import tuner
from tuner.external.bots.commands import launch
from tuner.study.config.setup import load_setup

C_MAIN = '#include <stdio.h>\nint depth(void);\nint main(void) { printf("%d\\n", depth()); }\n'
C_PART = "int depth(void) { return 3; } // tune DEPTH\n"
PYTHON_PART = "DEPTH = 3  # tune\n"
PROJECTS = {
    "make": {
        "Makefile": "NAME = my-bot\ntest: FLAGS = -g\nall: $(NAME)\n"
        "$(NAME): src/main.o src/part.o\n\t$(CC) $^ -o $@\ntest:\n\t$(CC) -o checks checks.c\n",
        "src/main.c": C_MAIN,
        "src/part.c": C_PART,
    },
    "make in a subfolder, with EXE": {
        "scripts/plot.py": "input()",
        "src/Makefile": "ifeq ($(OS),Windows_NT)\nEXE = a.exe\nelse\nEXE = a\nendif\n"
        "help:\n\techo hello\nbuild:\n\tcc *.c -o $(EXE)\n",
        "src/main.c": C_MAIN,
        "src/part.c": C_PART,
    },
    "cmake": {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.13)\nproject(Ant C)\n"
        "add_subdirectory(src)",
        "src/CMakeLists.txt": "add_executable(\n${PROJECT_NAME} main.c part.c)",
        "src/main.c": C_MAIN,
        "src/part.c": C_PART,
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "ant"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/main.rs": 'const DEPTH: i32 = 3; // tune\nfn main() { println!("{DEPTH}") }\n',
    },
    "go": {
        "go.mod": "module ant\n\ngo 1.19\n",
        "cmd/ant/main.go": 'package main\nimport "os"\nconst DEPTH = 3 // tune\n'
        "func main() { os.Stdout.Write([]byte{48 + DEPTH}) }\n",
    },
    "javac": {
        "src/my/Player.java": "package my;\nclass Player {\n"
        "public static void main(String[] a) { System.out.println(Rules.DEPTH); } }",
        "src/my/Rules.java": "package my;\nclass Rules {\nstatic final int DEPTH = 3; // tune\n}",
    },
    "gcc": {"my main.c": C_MAIN, "part.c": C_PART, "judge.c": "int main() {}"},
    "python3 with a package": {
        "src/ant/__init__.py": "",
        "src/ant/__main__.py": "from .part import DEPTH\nprint(DEPTH)",
        "src/ant/part.py": PYTHON_PART,
    },
    "python3": {
        "arena.py": "input()",
        "main.py": "from part import DEPTH\nprint(DEPTH)",
        "part.py": PYTHON_PART,
    },
    "node": {"ant.js": "const DEPTH = 3; // tune\nconsole.log(DEPTH)"},
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("layout", PROJECTS)
def test_the_written_table_builds_and_runs_the_bot_with_a_new_value(tmp_path, layout):
    if not shutil.which(tool := layout.split()[0]):
        pytest.skip(f"needs {tool}")
    folder = tmp_path / "my bot"
    write(folder, PROJECTS[layout] | {"judge.sh": ""})
    written = tuner.init(folder, referee='sh judge.sh "judge.c" {p1} {p2} {seed}')
    assert written == [folder / "study.toml"]
    started = launch(load_setup(written[0]).bot.with_values({"DEPTH": 5}))
    env = {"PATH": os.environ["PATH"], **started.env}
    assert subprocess.check_output(started.argv, cwd=started.cwd, env=env).strip() == b"5"


def test_each_kind_keeps_its_game_and_nothing_is_overwritten(tmp_path, caplog):
    write(tmp_path, {"agent.py": "def agent(o): pass", "other.py": "input()"})
    for kind, key in (("chess", "chess"), ("kaggle", "kaggle"), ("referee", "result")):
        (study,) = tuner.init(tmp_path, kind=kind)
        tables = tomllib.loads(text := study.read_text())
        assert key in tables["game"] and "referee" not in tables["game"]
        assert tables["bot"]["source"] == "agent.py"
        with pytest.raises(tuner.InputError, match="exists"):
            tuner.init(tmp_path)
        assert study.read_text() == text
        study.unlink()
    assert "other.py" in caplog.text and "Put your referee's command" in caplog.text
    with pytest.raises(tuner.InputError, match="takes no --referee"):
        tuner.init(tmp_path, kind="chess", referee="./judge")
