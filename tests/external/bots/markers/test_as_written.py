"""Markers on code that was not written for tuning: formulas, twins, keys and scaled tables."""

import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.external.bots.projects import needs, output, project
from tests.external.mocks import seeded
from tuner.core.errors import InputError
from tuner.external.bots.markers import MarkedProject, write_values
from tuner.external.bots.markers.matching import TunedCode, carried_values
from tuner.external.bots.markers.parameters import NumberType, suitable_range
from tuner.external.bots.one_build.planning import one_build
from tuner.study.config.space import merge_params


def parse(text, suffix="py"):
    return MarkedProject.parse({f"bot.{suffix}": text.encode(errors="surrogateescape")})


def ranges(text, suffix="py"):
    return {param.name: (param.low, param.high) for param in parse(text, suffix).params}


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        (
            "py",
            "A = 0.35  # tune\nB = -3  # tune DEEP\nC = 2  # tune later",
            {"A": (0.175, 0.7), "DEEP": (-6, -1)},
        ),
        (
            "py",
            "w = 0.8 * a[0] - 2.5  # tune SUN 0..4; ROCKS",
            {"SUN": (0.0, 4.0), "ROCKS": (1.25, 5.0)},
        ),
        ("py", "w = a[0] * 4  # tune _; N 1..9 wide; or not", {"N": (1, 9)}),
        ("py", "scale = 2 * x  # tune scale 1..3", {"scale": (1, 3)}),
        ("py", "a = 7.0  # tune R\nb = 7 * 7  # tune R 3..9; R", {"R": (3, 9)}),
        (
            "py",
            "W = {'a b': [1, 2], K.c: f(d=3)}  # tune 0..9",
            dict.fromkeys(["W.a_b[0]", "W.a_b[1]", "W.c.d"], (0, 9)),
        ),
        (
            "cpp",
            'map<string, int> W{{"a", 1}, {"b", 2}}; // tune 0..9',
            {"W.a": (0, 9), "W.b": (0, 9)},
        ),
        (
            "c",
            "if (g > 3) a = b; // tune A\nif (g > 4) c = true; // tune B 1..9",
            {"A": (1, 6), "B": (1, 9)},
        ),
        ("c", "int A = 1, B = 2; // tune 0..9; 0..5", {"A": (0, 9), "B": (0, 5)}),
        ("c", "double y = f(x, 3); // tune DEPTH 1..6", {"DEPTH": (1, 6)}),
        ("c", "y = 4 * x / 2.0; // tune A 2.0..8.0; _", {"A": (2.0, 8.0)}),
        (
            "c",
            "unsigned char A = 250; // tune\nshort B = -32700; // tune +-99",
            {"A": (125, 255), "B": (-32768, -32601)},
        ),
        ("c", "uint8_t T[] = {200, 3}; // tune scale", {"T": (0.5, 1.275)}),
        ("java", "byte A = 100; // tune", {"A": (50, 127)}),
        ("go", "var A byte = 200 // tune", {"A": (100, 255)}),
    ],
)
def test_names_and_ranges(suffix, text, expected):
    assert repr(ranges(text, suffix)) == repr(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y = x / 4 * 0.5; // tune A 2.0..8.0; _", "A is an integer"),
        ("y = 0.5 + x * 4; // tune _; A 2.0..8.0", "A is an integer"),
        ("y = 0.5 * t[x * 4]; // tune _; A 2.0..8.0", "A is an integer"),
        ("y = 0.5 * 4; // tune _; A 2.0..8.0\nn = k * 4; // tune A", "A is an integer"),
        ("y = 2 * 3; // tune A; B; C", r"2 numbers \(2, 3\), but 3 markers"),
        ("y = 2 * 3; // tune A; A", "as 2 and 3"),
        ("y = 2 * 2; // tune A 0..9; A 0..8", "two ranges"),
        ("y = 2 * 2; // tune A, B", "start its comment"),
        ("y = x * 2; // tune NEAR how close", "with a colon and its help"),
        ("short A = 2; // tune 0..40000", "cannot hold 40000"),
        ("int8_t T[] = {1, 100}; // tune scale 1|2", "cannot hold 2"),
        ("typedef unsigned char Cell;\nCell A = 2; // tune 0..300", "cannot hold 300"),
        ("using Score = std::int16_t;\nScore A = 2; // tune 0..40000", "cannot hold 40000"),
        ("load({1, 2}); // tune scale 0.5..2", "needs a name"),
        ("load({1, 2}, {3, 4}); // tune T", "4 numbers"),
    ],
)
def test_what_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse(text, "c")


def test_all_faults_are_named_at_once_in_words_that_suit_any_language():
    files = {
        "a.py": b"x = 2 * 3  # tune A 0..9\ny = 1  # tune 9..0\nz = 2 * y  # tune",
        "b.py": b"f(x + 1)  # tune 0..2",
    }
    with pytest.raises(InputError) as refused:
        MarkedProject.parse(files)
    places = re.findall(r"(\w)\.py, line (\d)", str(refused.value))
    assert places == [("a", "1"), ("a", "2"), ("a", "3"), ("b", "1")]
    assert "/*" not in str(refused.value)


TYPINGS = {
    "-": ["-", "\u2212", "\u2013", "\u2014", "\u2011", "\uff0d", "\udc96", "- "],
    "..": ["..", "\u2026", "\u2025", "...", " to ", "\u2013", ":", ",", "~", "\udc85", " .. "],
    " ": [" ", "\t", "\xa0", "\u202f", "\u3000", "\udca0", "\u200b ", ":", "\uff1a"],
    "point": [".", ",", "\u066b", "\xb7", "\uff0e"],
}


@seeded
@given(*map(st.sampled_from, TYPINGS.values()), st.sampled_from(["", "A "]), st.booleans())
def test_a_range_is_read_or_refused_however_it_is_typed(minus, dots, space, point, name, formula):
    code = "y = x * 0.5" if formula else "A = 0.5"
    try:
        found = ranges(f"{code}  # tune{space}{name}{minus}1{point}5{dots}2{point}5")
    except InputError:
        return
    assert found == {"A": (-1.5, 2.5)}


@seeded
@given(st.integers(-128, 127) | st.floats(-1e30, 1e30))
def test_a_suitable_range_holds_the_value_and_fits_the_type(value):
    kind = NumberType(True) if isinstance(value, float) else NumberType(False, -128, 127)
    low, high = suitable_range(value, kind)
    assert kind.least <= low <= value <= high <= kind.greatest and low < high
    assert type(low) is type(high) is type(value)


def test_a_study_file_takes_members_by_table_and_by_key():
    declared = parse("W = {'soil': 2, 'step': 3}  # tune\nX = 1  # tune").params
    merged = merge_params(declared, {"W": {"step": 4}}, owner="bot", closed=False)
    assert (merged.fixed, merged.params[1].default) == (("W.step",), 4)
    assert merge_params(declared, {"W": {}}, owner="bot", closed=False).tuned == (
        "W.soil",
        "W.step",
    )


PROGRAMS = {
    "c": """#include <stdio.h>
enum { PAWN, KING };
const int W[] = {[PAWN] = 1, [KING] = 2}; // tune 0..9
static const short PST[] = {10, 0, -20}; // tune scale 0.5..2
int sum(const int *t) { return t[0] + t[1]; }
int main(void) {
    double x = 0.5 * W[PAWN] * 4; // tune SUN; REACH 2.0..8.0
    int area = 7 * 7; // tune R 3..9; R
    int both = 0;
    both += sum((int[]){3, 4}); // tune T
    printf("%g %d %d %d %d", x, area, W[KING], PST[0] + PST[2], both);
}""",
    "cpp": """#include <cstdio>
#include <vector>
struct Weights { int PAWN, KING; };
constexpr Weights W{.PAWN = 1, .KING = 2}; // tune 0..9
constexpr short PST[] = {10, 0, -20}; // tune scale 0.5..2
int sum(std::vector<int> t) { return t[0] + t[1]; }
int main() {
    auto x = 0.5f * W.PAWN * 4; // tune SUN; REACH 2.0..8.0
    constexpr int area = 7 * 7; // tune R 3..9; R
    printf("%g %d %d %d ", x, area, W.KING, PST[0] + PST[2]);
    printf("%d", sum({3, 4})); // tune T
}""",
    "rs": """#![allow(warnings)]
struct Weights { PAWN: i32, KING: i32 }
const W: Weights = Weights { PAWN: 1, KING: 2 }; // tune 0..9
const PST: [i16; 3] = [10, 0, -20]; // tune scale 0.5..2
const AREA: u8 = 7 * 7; // tune R 3..9; R
fn sum(t: &[i32]) -> i32 { t[0] + t[1] }
fn main() {
    let x = 0.5 * W.PAWN as f64 * 4.0; // tune SUN; REACH 2.0..8.0
    print!("{} {} {} {} ", x, AREA, W.KING, PST[0] + PST[2]);
    print!("{}", sum(&[3, 4])); // tune T
}""",
    "java": """class bot {
    enum W { // tune 0..9
        PAWN(1), KING(2);
        final int worth;
        W(int worth) { this.worth = worth; }
    }
    static final short[] PST = {10, 0, -20}; // tune scale 0.5..2
    static int sum(int[] t) { return t[0] + t[1]; }
    public static void main(String[] words) {
        float x = 0.5f * W.PAWN.worth * 4; // tune SUN; REACH 2.0..8.0
        int area = 7 * 7; // tune R 3..9; R
        System.out.print(x + " " + area + " " + W.KING.worth + " " + (PST[0] + PST[2]) + " ");
        System.out.print(sum(new int[] {3, 4})); // tune T
    }
}""",
    "go": """package main
import "fmt"
var W = map[string]int{"PAWN": 1, "KING": 2} // tune 0..9
var PST = [3]int16{10, 0, -20} // tune scale 0.5..2
func sum(t []int) int { return t[0] + t[1] }
func main() {
	x := 0.5 * float64(W["PAWN"]) * 4 // tune SUN; REACH 2.0..8.0
	area := 7 * 7 // tune R 3..9; R
	fmt.Print(x, area, W["KING"], PST[0]+PST[2], " ")
	fmt.Print(sum([]int{3, 4})) // tune T
}""",
    "py": """W = dict(PAWN=1, KING=2)  # tune 0..9
PST = [10, 0, -20]  # tune scale 0.5..2
x = 0.5 * W["PAWN"] * 4  # tune SUN; REACH 2.0..8.0
area = 7 * 7  # tune R 3..9; R
print(x, area, W["KING"], PST[0] + PST[2], end=" ")
print(sum([3, 4]))  # tune T""",
    "js": """const W = {PAWN: 1, KING: 2} // tune 0..9
const PST = [10, 0, -20] // tune scale 0.5..2
const x = 0.5 * W.PAWN * 4 // tune SUN; REACH 2.0..8.0
const area = 7 * 7 // tune R 3..9; R
const sum = t => t[0] + t[1]
console.log(x, area, W.KING, PST[0] + PST[2])
console.log(sum([3, 4])) // tune T""",
}
COMMANDS = {
    "c": ("gcc {source} -o {program}", "{program}"),
    "cpp": ("g++ -std=c++20 {source} -o {program}", "{program}"),
    "rs": ("rustc --edition 2021 {source} -o {program}", "{program}"),
    "java": ("javac -d {program} {source}", "java -cp {program} bot"),
    "go": ("go build -o {program} {source}", "{program}"),
    "py": (None, f"{sys.executable} {{source}}"),
    "js": (None, "node {source}"),
}


@pytest.mark.parametrize(
    "suffix",
    [
        pytest.param(key, marks=needs((build or run).split()[0]))
        for key, (build, run) in COMMANDS.items()
    ],
)
def test_every_form_works_in_a_true_build_and_in_the_one_build(tmp_path, suffix):
    (build, run), file = COMMANDS[suffix], f"bot.{suffix}"
    commands = {"run": run, "build": build} if build else {"run": run}
    bot = project(tmp_path, {file: PROGRAMS[suffix]}, source=file, **commands)
    values = {"W.PAWN": 3, "W.KING": 9, "PST": 1.5, "SUN": 0.75, "REACH": 2.5, "R": 5}
    values |= {"T[0]": 6, "T[1]": 2}
    assert list(bot.player().values.keys() ^ values.keys()) == []
    expected = ["5.625", "25", "9", "-15", "8"]
    assert output(bot.player(values)).split() == expected
    chosen = one_build(bot.player(), values)
    if suffix in ("c", "cpp", "rs", "java"):
        assert set(chosen.read_at_start) == set(values)
        assert output(chosen.player.with_values(values)).split() == expected


def exported(tmp_path, then, now, values, written=(), force=False):
    """Return the file `now` after the values that were tuned in `then` are written."""
    tuned = parse(then)
    (tmp_path / "bot.py").write_text(now)
    defaults = {param.name: param.default for param in tuned.params}
    write_values(
        tmp_path, parse(now), values, tuned=TunedCode(defaults, tuned, written), force=force
    )
    return (tmp_path / "bot.py").read_text()


@pytest.mark.parametrize(
    ("then", "now", "values", "expected"),
    [
        ("A = 2 # tune 0..9", "A = 3 # tune 0..9", {"A": 7}, "A = 7 # tune 0..9"),
        ("A = 2 # tune 0..9", "A = 2 # tune 0..99", {"A": 7}, "A = 7 # tune 0..99"),
        ("A = 4 # tune", "A = 2 # tune", {"A": 8}, "A = 8 # tune"),
        (
            "A * 5\nA = 4 # tune",
            "A * 5 # tune B\nA = 2 # tune",
            {"A": 8},
            "A * 5 # tune B\nA = 8 # tune",
        ),
        (
            "W = {1: 5, 2: 6} # tune",
            "W = {3: 1, 2: 6, 1: 5} # tune",
            {"W.1": 9},
            "W = {3: 1, 2: 6, 1: 9} # tune",
        ),
        (
            "T = [10, 3] # tune scale",
            "T = [15, 4] # tune scale",
            {"T": 1.5},
            "T = [15, 4] # tune scale",
        ),
        (
            "T = [10, 3] # tune scale",
            "T = [15, 4] # tune scale",
            {"T": 2.0},
            "T = [20, 6] # tune scale",
        ),
        (
            "T = [10, 3] # tune scale",
            "T = [15, 4] # tune scale",
            {"T": 1.0},
            "T = [10, 3] # tune scale",
        ),
    ],
)
def test_values_are_written_after_a_harmless_edit(tmp_path, then, now, values, expected):
    written = [{"A": 3}, {"A": 2, "T": 1.5}]
    assert exported(tmp_path, then, now, values, written) == expected


@pytest.mark.parametrize(
    ("then", "now", "values", "message"),
    [
        ("A = 0 # tune 0..9", "A = 900 # tune 100..999", {"A": 7}, "now allows 100 to 999"),
        ("A = 2 # tune 0..99", "A = 20 # tune 0..990", {"A": 7}, "rescaled"),
        ("A = 2 # tune 0..99\nf(A)", "A = 20 # tune 0..99\nf(A)", {"A": 7}, "rescaled"),
        ("A = 2 # tune 2|4|8", "A = 4 # tune 2|4|8", {"A": 8}, "rescaled"),
        ("T = [10, 3] # tune scale", "T = [20, 6] # tune scale", {"T": 1.5}, "rescaled"),
        ("A = 0.5 # tune", "A = 50 # tune", {"A": 1.0}, "rescaled"),
        ("A = 2 # tune N 0..99\nA * x", "A = 20 # tune N 0..99\nA * x / 10", {"N": 7}, "rescaled"),
        ("A = 0 # tune 0..99\nx + A / 10", "A = 0 # tune 0..99\nx + A", {"A": 7}, "rescaled"),
        ("f(x * 2 / 4) # tune A 0..9; _", "f(x * 4 / 8) # tune A 0..9; _", {"A": 7}, "rescaled"),
        ("A = 'x' # tune x|y", "A = 'x' # tune x|z", {"A": "y"}, "now allows x | z"),
        (
            "T = [1, 2] # tune 0..9",
            "T = [2, 1] # tune 0..9",
            {"T[0]": 7, "T[1]": 2},
            "changed places",
        ),
        ("y = 2*a + 3*b # tune A; B", "y = 3*b + 2*a # tune A; B", {"A": 4}, "changed places"),
        ("T = [10, 3] # tune scale", "T = [100, 30] # tune scale", {"T": 1.5}, "edited"),
        ("T = [10, 3] # tune scale", "T = [10, 9] # tune scale", {"T": 1.5}, "edited"),
        ("T = [10, 3] # tune scale", "T = 1.0 # tune", {"T": 1.5}, "edited"),
    ],
)
def test_nothing_is_written_after_an_edit_that_changes_a_meaning(
    tmp_path, then, now, values, message
):
    with pytest.raises(InputError, match=message):
        exported(tmp_path, then, now, values)
    assert (tmp_path / "bot.py").read_text() == now


def test_force_writes_over_an_edit_but_not_outside_a_new_range(tmp_path):
    then = "A = 2 # tune 0..9\nT = [10, 0] # tune scale"
    now = "A = 3 # tune 0..9\nT = [11, 1] # tune scale"
    written = exported(tmp_path, then, now, {"A": 7, "T": 1.5}, force=True)
    assert written == "A = 7 # tune 0..9\nT = [15, 1] # tune scale"
    with pytest.raises(InputError, match="now allows"):
        exported(tmp_path, then, "A = 30 # tune 10..90", {"A": 7}, force=True)


def test_a_scale_that_was_written_is_not_applied_again_by_a_later_run():
    then, now = (parse(f"A = 1 # tune\nT = {table} # tune scale") for table in ([2, 4], [3, 6]))
    carried = carried_values(now, {"A": 2, "T": 1.5}, TunedCode(project=then))
    assert carried["A"] == 2 and "T" not in carried


C_TYPES = b"""typedef unsigned char Small;
using Tiny = Small;
struct Pair { Small low, high; int wide; double real; };  // A comment; with, signs.
typedef struct { signed char steps[2]; struct Pair pair; } Plan;
"""


@pytest.mark.parametrize(
    ("line", "highs"),
    [
        ("const Tiny A = 200;", [255]),
        ("Small A[] = {200, 3};", [255, 6]),
        ("struct Pair A = {.wide = 200, .high = 200};", [400, 255]),
        ("Pair A[] = {{200, 200, 200, 200}};", [255, 255, 400, 400]),
        ("Plan A = {{100, 3}, {200, 200, 200}};", [127, 6, 255, 255, 400]),
        ("plan->pair.low = 200;", [255]),
        ("static Pair A{200};", [255]),
        ("int byte = 200;", [400]),
        ("Other A = {200, 200};", [400, 400]),
    ],
)
def test_a_range_stays_within_a_field_or_an_alias_of_another_file(line, highs):
    marked = MarkedProject.parse({"types.h": C_TYPES, "bot.cpp": f"{line} // tune".encode()})
    assert [param.high for param in marked.params] == highs


C_NARROW = b"""struct Bits { public: unsigned three : 3; int signed_four : 4, whole; };
struct Term { Term(int wide, std::uint8_t low = 0) : low(low) {} uint8_t low; };
void add(const std::map<int, int>& table, signed char amount, double share);
void either(char small);
void either(long large);
"""


@pytest.mark.parametrize(
    ("text", "highs"),
    [
        ("Bits A = {5, 6, 7}; // tune", [7, 7, 14]),
        ("bits.three = 5; // tune", [7]),
        ("struct B { unsigned a : 3 = 5; }; B b = {5}; // tune _; _; A", [7]),
        ("add(table, 100, 100); // tune A; B", [127, 200]),
        ("add(table, 100 + x, 1); // tune A; _", [200]),
        ("Term A(200, 200); // tune", [400, 255]),
        ("Term A[] = {Term(200, 200), {200, 200}}; // tune", [400, 255, 400, 255]),
        ("either(100); // tune A", [200]),
        ("const int A = 100; // tune\nint main() { add(table, A, 1); }", [127]),
        ("#define A 5 // tune\nint main() { bits.three = A; }", [7]),
        ("const int A = 200; // tune\nint main() { unsigned char a = A; }", [255]),
    ],
)
def test_a_range_stays_within_a_bit_field_or_an_argument(text, highs):
    marked = MarkedProject.parse({"types.h": C_NARROW, "bot.cpp": text.encode()})
    assert [param.high for param in marked.params] == highs


def test_numbers_that_are_assigned_together_are_known_by_their_own_names():
    assert ranges("a, b = 1, -2 # tune 0..3; -4..0") == {"a": (0, 3), "b": (-4, 0)}
    assert ranges("var a, b uint8 = 200, 2 // tune A; B", "go") == {"A": (100, 255), "B": (1, 4)}
