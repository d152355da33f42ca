"""Projects of many files, with each build tool."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.external.bots.projects import builds_in, contents, needs, output, project, write
from tests.external.mocks import REFEREE, script
from tuner.core.errors import InputError
from tuner.external.bots.commands import launch

STUDIES = Path(__file__).parents[3] / "studies"
PYTHON = f"{shlex.quote(sys.executable)} -S"
C_FILES = {
    "include/values.h": "#define X 3 // tune 0..9\n",
    "src/twice.c": "#include <values.h>\nint twice(void) { return 2 * X; }\n",
    "src/main.c": '#include <stdio.h>\nint twice(void);\nint main() { printf("%d", twice()); }\n',
}
# It does not know that its objects need the header.
MAKEFILE = (
    "bin/bot: obj/main.o obj/twice.o\n\tcc $^ -o $@\nobj/%.o: src/%.c\n\tcc -Iinclude -c $< -o $@\n"
)
CMAKE = """cmake_minimum_required(VERSION 3.10)
project(bot C)
include_directories(include)
add_executable(bot src/main.c src/twice.c)
"""
TOOLS = {
    "make": (C_FILES | {"Makefile": MAKEFILE}, "make -s", "{dir}/bin/bot"),
    "cmake": (
        C_FILES | {"CMakeLists.txt": CMAKE},
        "sh -c 'cmake -B build && cmake --build build'",
        "build/bot",
    ),
    "cargo": (
        {
            "Cargo.toml": '[package]\nname = "bot"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/values.rs": "pub const X: i32 = 3; // tune 0..9\n",
            "src/main.rs": 'mod values;\nfn main() { print!("{}", 2 * values::X); }\n',
        },
        "cargo build --offline",
        "{dir}/target/debug/bot",
    ),
    "javac": (
        {
            "Values.java": "class Values {\n static final int X = 3; // tune 0..9\n}\n",
            "Main.java": "class Main { public static void main(String[] a) "
            "{ System.out.print(2 * Values.X); } }\n",
        },
        "javac Main.java",
        "java Main",
    ),
    "go": (
        {
            "go.mod": "module bot\ngo 1.18\n",
            "values/values.go": "package values\nconst X = 3 // tune 0..9\n",
            "main.go": 'package main\nimport ("fmt"; "bot/values")\n'
            "func main() { fmt.Print(2 * values.X) }\n",
        },
        "go build -o bot .",
        "./bot",
    ),
}


@pytest.mark.parametrize("tool", [pytest.param(tool, marks=needs(tool)) for tool in TOOLS])
def test_a_built_tree_is_neither_trusted_nor_touched(folder, tool):
    files, build, run = TOOLS[tool]
    write(folder, files)
    (folder / "obj").mkdir()
    (folder / "bin").mkdir()
    subprocess.run(shlex.split(build), cwd=folder, check=True, capture_output=True)
    before = contents(folder)
    bot = project(folder, {}, source=".", build=build, run=run)
    assert output(bot.player({"X": 7})) == "14"
    assert contents(folder) == before


@needs("make")
@pytest.mark.parametrize("files", [[], ["Makefile"]])
def test_what_is_not_frozen_is_not_written_to_either(folder, files):
    write(folder, C_FILES | {"Makefile": MAKEFILE, "obj/twice.o": "stale", "bin/.keep": ""})
    before = contents(folder)
    source = ["src/*.c", str(folder / "include/*.h")]
    bot = project(folder, {}, source=source, build="make", run="bin/bot", files=files)
    assert output(bot.player({"X": 7})) == "14"
    assert contents(folder) == before


def test_a_python_package(folder):
    files = {
        "bot/__main__.py": "from bot import eval, search\n"
        "print(eval.X, search.X, open('net').read())",
        "bot/eval.py": "X = 1  # tune 0..9",
        "bot/search/__init__.py": "X = 2  # tune 0..9",
        "net": "weights",
    }
    bot = project(folder, files, source="bot", run=f"{PYTHON} -m bot")
    assert [param.name for param in bot.params] == ["eval.X", "__init__.X"]
    assert output(bot.player({"eval.X": 5})) == "5 2 weights\n"


def test_sources_beside_the_study_folder(folder):
    write(folder, {"src/bot.sh": "X=1 # tune 0..9\necho $X $(cat ../net)", "net": "weights"})
    (folder / "tuning").mkdir()
    bot = project(folder / "tuning", {}, source="../src", run="sh ../src/bot.sh")
    assert output(bot.player({"X": 5})) == "5 weights\n"


@needs("cargo")
def test_a_crates_dependency_is_compiled_once(folder, own_cache):
    shutil.copytree(STUDIES / "rust_crate", folder, dirs_exist_ok=True)
    bot = project(folder, {}, source="src", build="cargo build", run="target/debug/pig")
    commands = [launch(bot.player({"HOLD_AT": hold})) for hold in (5.0, 30.0, 6.0)]
    answers = [
        subprocess.check_output(own.argv, cwd=own.cwd, input=b"0 0 10\n") for own in commands
    ]
    assert answers == [b"HOLD\n", b"ROLL\n", b"HOLD\n"]
    logs = "".join(log.read_text() for log in own_cache.glob("*/ready/tuner-build/stderr.txt"))
    assert (logs.count("Compiling protocol"), logs.count("Compiling pig")) == (1, 3)


@needs("cc")
def test_a_single_source_has_the_markers_of_all_that_its_build_names(folder):
    build = "cc -I include {source} src/twice.c -o {program}"
    bot = project(folder, C_FILES, source="src/main.c", build=build, run="{program}")
    assert output(bot.player({"X": 7})) == "14"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"source": ["src", "lib/*.h"]}, r"'lib/\*.h' under source matches no"),
        ({"source": []}, "empty list"),
        ({"source": ["src", 3]}, "a file, a folder or a pattern"),
        ({"source": "src", "run": "{source}"}, "stands for a single file"),
        ({"source": ".", "run": "java -cp out Main"}, "compiled already"),
    ],
)
def test_mistakes(folder, table, message):
    with pytest.raises(InputError, match=message):
        project(folder, C_FILES, **{"run": "./bot"} | table)


@pytest.mark.parametrize("run", ["./bot", "{dir}/bot"])
def test_a_compiled_program_without_a_build_is_refused(folder, run):
    shutil.copy(shutil.which("true"), folder / "bot")
    with pytest.raises(InputError, match=r"X never reaches bot.*compiled already"):
        project(folder, C_FILES, source=".", run=run)


@pytest.mark.parametrize(
    ("source", "files", "named"),
    [
        (
            "Main.java",
            {"Values.java": "class Values {\nint B = 1; // tune 0..9\n}"},
            "Values.java:2",
        ),
        ("main.c", {"lib/v.h": "int B = 1; // tune 0...9"}, "lib/v.h."),
        ("main.c", {"old.c": "int A = 2; // tune 0..9", "b.py": "B = 1  # tune 0..9"}, None),
        ("main.py", {"lib/values.py": "B = 1  # tune 0..9"}, "lib/values.py:1"),
        ("main.py", {"another_bot.py": "B = 1  # tune 0..9"}, None),
    ],
)
def test_markers_that_source_does_not_lead_to_are_named(folder, caplog, source, files, named):
    is_python = source.endswith(".py")
    text = "import values\nA = 1  # tune 0..9" if is_python else "int A = 1; // tune 0..9"
    build = "sh -c true {source} {program}"
    project(folder, {source: text, **files}, source=source, build=build, run="{program}")
    assert named in caplog.text if named else not caplog.text


def test_values_go_back_into_every_file(folder, tmp_path, cli):
    files = {
        "src/a.sh": "A=10 # tune 0..50\n",
        "src/b.sh": "B=10 # tune 0..50\n. src/a.sh\necho $((A + B))\n",
        "s.toml": '[game]\nreferee = "./referee {p1} {p2} {seed}"\n'
        '[bot]\nsource = ["src"]\nrun = "sh src/b.sh"\n',
    }
    write(folder, files)
    script(folder / "referee", REFEREE)
    best = cli("tune", folder / "s.toml", "--games", 80, "--confirm", 20).data["params"]
    assert (
        cli("restore", "s", tmp_path / "back").status == cli("export", "s", "--write").status == 0
    )
    for place in (folder, tmp_path / "back"):
        for name, value in best.items():
            assert value != 10
            assert (place / f"src/{name.lower()}.sh").read_text().startswith(f"{name}={value} #")


@pytest.mark.parametrize("games", [200, pytest.param(3000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "study",
    [
        pytest.param("cpp_project/pig_project.toml", marks=needs("g++")),
        pytest.param("rust_crate/pig_crate.toml", marks=needs("cargo")),
    ],
)
def test_the_examples(quick_python, own_cache, cli, study, games):
    ran = cli("tune", STUDIES / study, "--games", games)
    assert (ran.data["verdict"], builds_in(own_cache)) == ("improved", 4)
