"""A candidate is the program that the user's own command would make from the same files."""

import os
import shutil
import subprocess

import pytest

from tests.external.bots.projects import builds_in, needs, output, project, write
from tests.external.mocks import script
from tests.repositories import commit_all, git, needs_git
from tuner.core.errors import InputError
from tuner.external.bots.folders import start_run
from tuner.project import cache

BOT = {"bot.sh": "X=1 # tune 0..9\necho $X\n"}


def set_age(path, hours):
    os.utime(path, (1.7e9 - 3600 * hours,) * 2)


@needs("make")
def test_make_sees_the_users_times(folder):
    write(folder, BOT | {"Makefile": "packed: raw\n\tcp raw packed", "raw": "new", "packed": "old"})
    set_age(folder / "packed", 2)
    for raw_age, played in ((3, "old"), (1, "new")):
        set_age(folder / "raw", raw_age)
        bot = project(folder, {}, source="bot.sh", build="make", run="cat packed")
        assert output(bot.player({"X": 2})) == played


@needs("make")
@needs("cc")
def test_a_program_behind_a_wrapper_is_compiled_again(folder):
    files = {
        "Makefile": "engine: main.c\n\tcc main.c -o engine",
        "main.c": '#include "x.h"\nint main(void) { return X; }',
        "x.h": "#define X 1 // tune 0..9",
        "start.sh": "./engine; echo $?",
    }
    write(folder, files)
    subprocess.run(["make", "-s"], cwd=folder, check=True)
    bot = project(folder, {}, source=".", build="make", run="sh start.sh")
    assert output(bot.player({"X": 5})) == "5\n"


@pytest.mark.parametrize("variable", ["CFLAGS", "NAMED_BY_THE_SCRIPT"])
def test_a_changed_variable_makes_a_new_build(folder, own_cache, monkeypatch, variable):
    files = BOT | {"build.sh": "printenv CFLAGS > out; echo $NAMED_BY_THE_SCRIPT >> out"}
    bot = project(folder, files, source="bot.sh", build="sh build.sh", run="cat out")
    for value in ("first", "second", "first"):
        monkeypatch.setenv(variable, value)
        monkeypatch.setenv("UNRELATED", str(os.urandom(4).hex()))
        start_run()
        assert value in output(bot.player())
    assert builds_in(own_cache) == 2


def test_an_upgraded_compiler_makes_a_new_build(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    bot = project(folder, BOT, source="bot.sh", build="sh -c 'zig > out'", run="cat out")
    for release in ("9", "10"):
        script(tmp_path / "bin/zig", f"echo {release}")
        start_run()
        assert output(bot.player()) == f"{release}\n"


def test_a_build_outlives_its_frozen_copy(folder, own_cache):
    table = {"source": "bot.sh", "build": "cp {source} {program}", "run": "sh {program}"}
    output(project(folder, BOT, **table).player())
    for frozen in own_cache.glob("*.files"):
        shutil.rmtree(frozen)
    assert output(project(folder, {}, **table).player()) == "1\n"
    assert builds_in(own_cache) == 1


def test_a_build_gets_real_files_of_any_size(folder):
    files = BOT | {"net.bin": "1" * 2_000_000}
    build = "sh -c 'test ! -L net.bin && echo more >> net.bin'"
    output(project(folder, files, source="bot.sh", build=build, run="true").player())
    assert (folder / "net.bin").stat().st_size == 2_000_000


@needs_git
def test_a_build_never_writes_the_users_index(folder, monkeypatch):
    write(folder, BOT)
    monkeypatch.chdir(folder)
    git("init")
    commit_all()
    set_age(folder / "bot.sh", 1)
    monkeypatch.setattr(cache, "cache_folder", lambda: folder / ".cache")
    before = (folder / ".git/index").read_bytes()
    output(project(folder, {}, source="bot.sh", build="git status", run="true").player())
    assert (folder / ".git/index").read_bytes() == before


@needs("cmake")
@pytest.mark.parametrize(
    "build", ["sh -c 'cmake -B out && cmake --build out'", "cmake --build out"]
)
def test_cmake_keeps_the_settings_that_it_remembers(folder, build):
    recipe = """cmake_minimum_required(VERSION 3.10)
project(bot NONE)
add_custom_target(bot ALL cp ${CMAKE_SOURCE_DIR}/bot.sh ${MODE}.sh)"""
    write(folder, BOT | {"CMakeLists.txt": recipe})
    configure = ["cmake", "-B", "out", "-DMODE=fast"]
    subprocess.run(configure, cwd=folder, check=True, capture_output=True)
    bot = project(folder, {}, source="bot.sh", build=build, run="sh out/fast.sh")
    assert output(bot.player({"X": 4})) == "4\n"
    assert not (folder / "out/fast.sh").exists()


@needs("cargo")
@needs("make")
def test_make_in_front_of_cargo_builds_each_candidate(folder):
    files = {
        "Cargo.toml": '[package]\nname = "bot"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/values.rs": "pub const X: i32 = 3; // tune 0..9\n",
        "src/main.rs": 'mod values;\nfn main() { print!("{}{}", values::X, include_str!("n")); }',
        "Makefile": "target/debug/bot: src/main.rs src/n\n\tcargo build --offline\n"
        "src/n: raw\n\tcp raw src/n",
        "src/n": "old",
        "raw": "new",
    }
    write(folder, files)
    set_age(folder / "src/n", 1)
    bot = project(folder, {}, source="src", build="make", run="target/debug/bot")
    assert [output(bot.player({"X": x})) for x in (7, 3)] == ["7new", "3new"]


@pytest.mark.parametrize(
    ("build", "files", "is_refused"),
    [
        ("make", {"dev/Makefile": "bot: src/a.c\n\tcc -I../basement $^"}, True),
        ("make -C ../base", {}, False),
        ("make -C ..", {}, False),
        ("make", {"dev/Makefile": "bot: $(wildcard ../base/src/*.c)"}, False),
        ("sh make.sh", {"dev/make.sh": "cd ../base; make"}, False),
        ("go build", {"go.mod": "module bot"}, False),
    ],
)
def test_a_source_that_the_build_cannot_reach_is_refused(folder, build, files, is_refused):
    write(folder, {"base/src/a.c": "", "dev/src/a.c": "", **files})
    table = {"source": "../base/src", "build": build, "run": "./bot"}
    if is_refused:
        with pytest.raises(InputError, match=r"source of bot lies in \.\./base/src"):
            project(folder / "dev", {}, **table)
    else:
        assert project(folder / "dev", {}, **table).spec.build
