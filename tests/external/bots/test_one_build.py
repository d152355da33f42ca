"""The one build is held to its twin: a true build of the same values."""

from types import SimpleNamespace

import pytest

from tests.external.bots.projects import builds_in, needs, output, project, write
from tests.external.mocks import REFEREE, script
from tuner.external.bots.commands import launch
from tuner.external.bots.one_build import planning
from tuner.external.bots.one_build.planning import one_build
from tuner.external.process.run import run_program

CPP = {
    "src/values.h": """\ufeff#pragma once
#include <array>
constexpr int S(int a, int b) { return a * 1000 + b; }
constexpr int BASE = 10; // tune -50..50
constexpr int TWICE = BASE * 2, THRICE = BASE * 3;
constexpr int scaled(int x) { return x * TWICE; }
constexpr int LATE = scaled(3);
#define MARGIN 7 // tune -9..9
const short PST[2][2] = { // tune +-20
    {1, -2},  // a row
    {3, 4},
};
constexpr int COUNT = sizeof(PST) / sizeof(short);
const int PAIR = S(12, 34); // tune +-5
constexpr std::array<float, 2> MIX = {0.5f, 1}; // tune 0..2
enum class Mode { Fast, Deep };
namespace bot {
struct Search {
    static constexpr double RATE = 1; // tune 0..5
    int width = 3; // tune 1..9
    static const int PAWN;
};
constexpr Mode MODE = Mode::Fast; // tune Mode::Fast|Mode::Deep
constexpr const char* NAME = "ucb"; // tune ucb|greedy
const bool PRUNE = true; // tune
}
""",
    "src/a_first.cpp": """int total();
extern const int SHARED;
int more();
int early = total() + SHARED + more();
""",
    "src/main.cpp": """#include <algorithm>
#include <cstdio>
#include "values.h"
extern int early;
extern const int SHARED = 5; // tune 0..9
const int bot::Search::PAWN = 100; // tune 0..200
enum { SCALE = 3 };
const int SCALED = SHARED * SCALE;
int more() { return bot::Search::PAWN + SCALED; }
int total() { return LATE + THRICE + PST[1][0] + PAIR + int(bot::Search::RATE * 9); }
int main() {
    constexpr int LOCAL[] = {4, 5}; // tune 0..9
    std::array<int, COUNT> counted{};
    std::printf("%d %d %d %d ", early, total(), 5-MARGIN, std::max(PST[0][1] + 0, LOCAL[1]));
    std::printf("%.9g %d %d %s ", MIX[0] * MIX[1], bot::Search().width, int(bot::MODE), bot::NAME);
    std::printf("%d %zu %g\\n", bot::PRUNE, counted.size(), 7 / /* tune DIV 1..4 */ 2 * 1.0);
}
""",
}
C = {
    "defs.h": "extern const int TABLE[3];\n#define BONUS 3 // tune 0..9\nint local(void);\n",
    "data.c": """#include "defs.h"
const int TABLE[3] = {1, 2, 3}; // tune -9..9
static const int DERIVED[] = {BONUS, BONUS * 2};
double rate = 1; // tune 0..5
int local(void) {
    static const int STEPS[] = {7, 8}; // tune 0..9
    return STEPS[1] * 100 + DERIVED[1] + (int)(rate * 1000);
}
""",
    "main.c": """#include <stdio.h>
#include "defs.h"
int main(void) { printf("%d %d\\n", TABLE[2], local()); }
""",
}
RUST = {
    "Cargo.toml": '[package]\nname = "bot"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/values.rs": """pub const BASE: i32 = 10; // tune -50..50
pub const fn scaled(x: i32) -> i32 { x * BASE }
/// Doc.
pub(crate) static TABLE: [[u8; 2]; 2] = [[1, 2], [3, 4]]; // tune 0..200
pub const RATES: &[f32] = &[0.5, 1.5]; // tune 0..2
pub const NAME: &str = "ucb"; // tune ucb|greedy
pub const PRUNE: bool = true; // tune
pub struct Search;
impl Search {
    pub const WIDTH: usize = 3; // tune 1..9
}
""",
    "src/main.rs": """#![forbid(unsafe_code)]
#![deny(warnings)]
mod values;
use values::*;
const LATE: i32 = scaled(3) + values::BASE;
const WIDE: usize = Search::WIDTH * 2;
fn main() {
    const LOCAL: u64 = 1_000; // tune 0..9000
    let depth = std::env::args().count() as i16;
    let margin = /* tune MARGIN -9..9 */ 3 * depth;
    println!("{LATE} {WIDE} {LOCAL} {margin} {} {:?} {NAME} {PRUNE}", TABLE[1][0], RATES);
}
""",
}
JAVA = {
    "bot/Values.java": """package bot;
public class Values {
    public static final Values FIRST = new Values();
    static final int FACTOR = 2;
    public static final int BASE = 10; // tune -50..50
    public static final int TWICE = BASE * FACTOR;
    public static final short SMALL = 3; // tune 0..9
    public static final short MORE = SMALL + 1;
    public static final byte[] TABLE = {1, 2}; // tune 0..99
    public static final float RATE = 1; // tune 0..2
    public static final String NAME = "ucb"; // tune ucb|greedy
    static final int WIDE = 30, HIGH = 20;
    static final boolean ON = true;
    static final int AREA = ON ? BASE * WIDE : 0, EDGE = BASE + HIGH;
    public int seen = TWICE + AREA + EDGE + Shared.FIRST[0];
    static int late() { return Shared.LATE; }
    interface Shared {
        int[] FIRST = {late()};
        int LATE = 4; // tune 0..9
    }
}
""",
    "Main.java": """import bot.Values;
public class Main {
    public static void main(String[] args) {
        long big = 5L; // tune 0..9000000000
        System.out.println(Values.FIRST.seen + " " + Values.MORE + " " + Values.TABLE[1] + " "
            + Values.RATE + Values.NAME + big);
    }
}
""",
}


def changed(bot):
    """Another value for every parameter."""

    def other(param):
        if param.choices:
            return next(choice for choice in param.choices if choice != param.default)
        return param.low + (param.high - param.low) * 0.7 if param.kind == "float" else param.high

    values = {param.name: other(param) for param in bot.params}
    return values | {p.name: p.low for p in bot.params if p.low < 0 and not p.choices}


@pytest.mark.parametrize(
    ("files", "build", "run"),
    [
        pytest.param(
            CPP,
            "g++ -std=c++17 -O1 -Wall -Werror src/a_first.cpp src/main.cpp -o bot",
            "./bot",
            marks=needs("g++"),
            id="C++",
        ),
        pytest.param(C, "gcc -O2 -flto main.c data.c -o bot", "./bot", marks=needs("gcc"), id="C"),
        pytest.param(
            RUST,
            "cargo build --offline --release",
            "target/release/bot",
            marks=needs("cargo"),
            id="Rust",
        ),
        pytest.param(
            JAVA, "javac -d out Main.java", "java -cp out Main", marks=needs("javac"), id="Java"
        ),
    ],
)
def test_one_build_plays_as_true_builds_do(folder, own_cache, files, build, run):
    bot = project(folder, files, source=".", build=build, run=run)
    chosen = one_build(bot.player(), [param.name for param in bot.params])
    assert chosen.compiled_in == {}
    other = changed(bot)
    played = output(chosen.player.with_values(other))
    assert played != output(chosen.player)
    assert builds_in(own_cache) == 1
    assert played == output(bot.player(other))


SIZES = """#include <stdio.h>
#define SIZE 4 // tune 2..8
#define LEVEL 1 // tune 0..3
#define FREE 5 // tune 0..9
#define LABEL 2 // tune 2..3
#define ALSO 6 // tune 0..9
int table[SIZE];
int main(void) {
#if LEVEL > 1
    puts("high");
#endif
    switch (ALSO) { case LABEL: puts("hit"); }
    printf("%zu %d\\n", sizeof table, FREE);
}
"""


@needs("gcc")
def test_what_the_compiler_needs_stays_compiled_in(folder, own_cache):
    bot = project(
        folder, {"bot.c": SIZES}, source="bot.c", build="gcc {source} -o {program}", run="{program}"
    )
    chosen = one_build(bot.player(), [param.name for param in bot.params])
    assert chosen.read_at_start == ("FREE", "ALSO")
    assert builds_in(own_cache) <= 5
    assert "SIZE: bot.c:7: variably modified" in chosen.notice()
    values = {"SIZE": 6, "LEVEL": 2, "FREE": 1, "LABEL": 3, "ALSO": 3}
    assert output(chosen.player.with_values(values)) == "high\nhit\n24 1\n"
    assert not chosen.player.bot.needs_build(["FREE"]) and chosen.player.bot.needs_build(["SIZE"])


@needs("gcc")
def test_a_build_that_hides_its_errors_is_halved(folder):
    build = "sh -c 'gcc bot.c -o bot 2> /dev/null'"
    bot = project(folder, {"bot.c": SIZES}, source=["bot.c"], build=build, run="./bot")
    assert one_build(bot.player(), ["SIZE", "FREE", "ALSO"]).read_at_start == ("FREE", "ALSO")


@needs("gcc")
def test_a_build_that_misses_its_values_never_plays_the_defaults(folder):
    bot = project(folder, {"bot.c": SIZES}, source=["bot.c"], build="gcc bot.c", run="./a.out")
    finished = run_program(launch(one_build(bot.player(), ["FREE"]).player)._replace(env={}), 20)
    assert finished.status and "build_once = false" in finished.stderr_tail


STRENGTH = """#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#define POWER 20 // tune 0..100
int main(void) { %s printf("%%d\\n", POWER); }
"""


def strength_study(folder, extra="", keys="", run="{program}"):
    script(folder / "referee", REFEREE)
    (folder / "bot.c").write_text(STRENGTH % extra)
    (folder / "s.toml").write_text(
        '[game]\nreferee = "./referee {p1} {p2} {seed}"\n[bot]\nsource = "bot.c"\n'
        f'build = "gcc {{source}} -o {{program}}"\nrun = "{run}"\n{keys}'
    )
    return folder / "s.toml"


@needs("gcc")
def test_the_search_plays_one_build_and_the_confirmation_true_ones(folder, own_cache, cli):
    log = folder / "played"
    extra = f'fputs(getenv("TUNER_VALUES") ? "1" : "T", fopen("{log}", "a"));'
    ran = cli("tune", strength_study(folder, extra), "--games", 120, "--confirm", 40)
    assert (ran.data["verdict"], builds_in(own_cache)) == ("improved", 3)
    assert "build" not in ran.stderr.replace("Building", "")
    assert "1" * 160 in log.read_text() and log.read_text().endswith("T" * 80)
    assert cli("export", "s", "--write").status == 0
    best = ran.data["params"]["POWER"]
    assert (folder / "bot.c").read_text() == (STRENGTH % extra).replace("20 //", f"{best} //")


@needs("gcc")
@pytest.mark.parametrize(
    ("keys", "notice"),
    [
        ({"extra": 'if (getenv("TUNER_VALUES")) putchar(49);'}, "plays differently"),
        ({"run": "env -i {program}"}, "each candidate is built instead"),
        ({"keys": "build_once = false"}, ""),
    ],
)
def test_a_search_plays_true_builds_where_the_one_build_differs(
    folder, own_cache, cli, keys, notice
):
    ran = cli("tune", strength_study(folder, **keys), "--games", 60, "--confirm", 20)
    assert ran.status == 0 and notice in ran.stderr
    assert builds_in(own_cache) > 4


@needs("g++")
def test_a_value_that_is_read_too_late_is_noticed_even_if_its_default_is_zero(folder, cli):
    files = {
        "plan.h": "struct Plan {\nint power = 0; // tune 0..90\n};\nextern const Plan plan;\n",
        "plan.cpp": '#include "plan.h"\nconst Plan plan{};\n',
        "main.cpp": '#include <stdio.h>\n#include "plan.h"\nstatic int power = plan.power;\n'
        'int main() { printf("%d\\n", power); }\n',
        "s.toml": '[game]\nreferee = "./referee {p1} {p2} {seed}"\n[bot]\nsource = "."\n'
        'build = "g++ main.cpp plan.cpp -o bot"\nrun = "./bot"\n',
    }
    write(folder, files)
    script(folder / "referee", REFEREE)
    ran = cli("tune", folder / "s.toml", "--games", 32, "--confirm", 12)
    assert ran.status == 0 and "each candidate is built instead" in ran.stderr


@needs("gcc")
def test_a_mac_gets_true_builds_of_several_c_files(folder, monkeypatch):
    bot = project(folder, C, source=".", build="gcc main.c data.c -o bot", run="./bot")
    monkeypatch.setattr(planning, "sys", SimpleNamespace(platform="darwin"))
    assert one_build(bot.player(), [param.name for param in bot.params]).player.bot is bot


@needs("gcc")
@pytest.mark.slow
def test_a_study_says_when_the_one_build_is_much_slower(folder, cli):
    study = strength_study(folder, 'if (getenv("TUNER_VALUES")) usleep(150000);')
    assert "times as long" in cli("tune", study, "--games", 40, "--confirm", 20).stderr


@needs("gcc")
def test_check_expects_no_build_for_each_candidate(folder, own_cache, cli):
    report = cli("check", strength_study(folder)).data
    messages = [own["message"] for own in report["findings"] if own["topic"] == "builds"]
    assert messages == ["The search plays one build, which reads 1 marked value at start."]
    assert builds_in(own_cache) == 2


@needs("gcc")
def test_a_difference_that_shows_after_the_search_ends_the_one_build(folder, own_cache, cli):
    study = strength_study(folder, 'if (POWER > 20 && getenv("TUNER_VALUES")) putchar(49);')
    assert "any further search" in cli("tune", study, "--games", 60, "--confirm", 20).stderr
    assert builds_in(own_cache) == 3
    assert cli("tune", study, "--games", 120, "--confirm", 20).status == 0
    assert builds_in(own_cache) > 5
