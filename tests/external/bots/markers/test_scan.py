import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.external.mocks import seeded
from tuner.core.errors import InputError
from tuner.core.params import SWITCH, Param
from tuner.external.bots.markers import MarkedProject
from tuner.external.bots.markers.code import SourceCode
from tuner.external.bots.markers.declarations import find_declaration
from tuner.external.bots.markers.tokens import read_tokens


def file_for(text):
    """A file of the language that a line is written in."""
    signs = {"# ": "py", "-- ": "lua", "pub ": "rs", "float64": "go", ":=": "go", "final": "java"}
    return "bot." + next((suffix for sign, suffix in signs.items() if sign in text), "cpp")


def markers(text, file=None):
    return MarkedProject.parse({file or file_for(text): text.encode()}).markers


def params(text, file=None):
    return [marker.param for marker in markers(text, file)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("const double X = 0.35; // tune 0..1", Param("X", 0.35, 0.0, 1.0)),
        ("const double X = 1; // tune 0..5", Param("X", 1.0, 0.0, 5.0)),
        ("static constexpr float X=.5f;//tune -1..1", Param("X", 0.5, -1.0, 1.0)),
        ("constexpr std::size_t X{1'000}; /* tune 10..1e4 */", Param("X", 1000, 10, 10000)),
        ("int Bot::X = 2; // tune 1..3", Param("X", 2, 1, 3)),
        ("#define X (-3) // tune -8..-1", Param("X", -3, -8, -1)),
        ("X = 3  # tune 1..8", Param("X", 3, 1, 8)),
        ("\ufeffX = 3  # tune 1..8.5", Param("X", 3.0, 1.0, 8.5)),
        ("X: Final[float] = 2  # tune: 1 .. 8", Param("X", 2.0, 1.0, 8.0)),
        ("X: int = 2  # tune 1..8", Param("X", 2, 1, 8)),
        ("    self.X = 1e-3  # tune 1e-5..1 log", Param("X", 0.001, 1e-5, 1.0, log=True)),
        ('    "X": 0.5,  # tune 0..1 How bold', Param("X", 0.5, 0.0, 1.0, help="How bold")),
        ("pub const X: f32 = 1_0.5_f32; // tune 0..=20", Param("X", 10.5, 0.0, 20.0)),
        ("const X float64 = 1 // tune 0..2", Param("X", 1.0, 0.0, 2.0)),
        ("\tX := 1 // tune 0..2", Param("X", 1, 0, 2)),
        ("private static final long X = 5L; // tune 1..9", Param("X", 5, 1, 9)),
        ("local X = 5 -- tune 1..9", Param("X", 5, 1, 9)),
        ("const int X = 2; // tune 1|2|4", Param("X", 2, choices=(1, 2, 4))),
        ("bool X = true; // tune", Param("X", True, choices=SWITCH)),
        ("X = False  # tune", Param("X", False, choices=SWITCH)),
        ('const char *X = "a"; // tune a | b', Param("X", "a", choices=("a", "b"))),
        ("auto X = P::A; // tune P::A|P::B", Param("X", "P::A", choices=("P::A", "P::B"))),
        ("int X = 2; /// tune 1..9 (log)", Param("X", 2, 1, 9, log=True)),
        ("const int X = 1e3; // tune 100..1e4", Param("X", 1000, 100, 10000)),
        ("double X = 10; // tune 1..100 Log", Param("X", 10.0, 1.0, 100.0, log=True)),
        ("double X = 10; // tune 1..100 logscale", Param("X", 10.0, 1.0, 100.0, log=True)),
        ("int X = 0x10; // tune 0..0xff", Param("X", 16, 0, 255)),
        ("const int X = 64; // tune 32..256 step 32", Param("X", 64, 32, 256, step=32)),
        (
            "X = 1  # tune 0..2 step 0.5 step size",
            Param("X", 1.0, 0.0, 2.0, step=0.5, help="step size"),
        ),
        ("X = 0.35  # tune +-50%", Param("X", 0.35, 0.175, 0.525)),
        ("X = -7  # tune ±50%", Param("X", -7, -10, -4)),
        ("X = 50  # tune +-25 step 10", Param("X", 50, 30, 70, step=10)),
        ("unsigned X = 5; // tune +-20", Param("X", 5, 0, 25)),
        ("int8_t X = 120; // tune +-20", Param("X", 120, 100, 127)),
        ("score += 0.35 * dist[0]; // tune X 0..1", Param("X", 0.35, 0.0, 1.0)),
        ("if (a-3 > b) { // tune X 0..9", Param("X", 3, 0, 9)),
        ("int X = /* tune 0..9 */ -3;", Param("X", -3, 0, 9, limits=(-3, 9))),
        ("y = f(1,\n 0.5); // tune X 0..1", Param("X", 0.5, 0.0, 1.0)),
        ("X = 9  # tune 1..8", Param("X", 9, 1, 8, limits=(1, 9))),
    ],
)
def test_declarations(line, expected):
    for file in ("bot", file_for(line)):
        assert repr(params(line, file)) == repr([expected])  # The repr tells 1 from 1.0.


@pytest.mark.parametrize(
    "line",
    [
        "// const int OLD = 1; // tune 0..2",
        "# OLD = 1  # tune 0..2",
        "int x = 1; // tune this later",
        "int x = 1; // tuned 0..2",
        'puts("X = 1; // tune 0..2");',
        "/*\nint x = 1; // tune 0..2\n*/",
        'auto s = R"(\nint x = 1; // tune 0..2\n)";',
        '#define S "x // tune 0..2"',
        "int tune = 3; // tune the others first",
        "run(); // fortune 0..2",
        "play(); // Tune 2 of the album",
        "// Tune 3 things: depth, width and greed.",
    ],
)
def test_lines_that_mark_nothing(line):
    assert params(line) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\r\n\r\nint X = 2 * 3; // tune 0..9", "line 3: A marker needs one constant"),
        ("int A = 1, B = 2; // tune 0..9", "one constant"),
        ("double X = 0.3; // tune 0...5", "Write the range"),
        ("double X = 0.5; // Tune 0..1", "start its comment"),
        ("#define X 1 // tune 0..2.5", "write it as 1.0"),
        ("auto X = 1; // tune 0.0..1.0", "write it as 1.0"),
        ("y = x * 3 / 2; // tune X 0..9", "has 2 numbers"),
        ("y = x * 3; // tune 0..9", "part of a formula"),
        ("y = x * 3; // tune X 0-9", "Write the range"),
        ("y = x * 3; // TUNE X 0..9", "start its comment"),
        ("f(1, 2); // tune A 0..1, B 0..9", "its own marker"),
        ("f(/* tune 0..1 */ 0.3);", "needs a name"),
        ("/* tune 0..9 */ int X = 1;", "right before its number"),
        ("int X = /* tune A 0..9 */ 1; // tune 0..9", "two markers"),
        ("int T[] = {\n1,\n2 * P}; // tune 0..9", "line 3: .* on line 3 is part of a formula"),
        ("void f() { // tune 0..9\nint x = 1;\n}", "needs one constant"),
        ("unsigned X = 1; // tune -1..9", "cannot hold -1"),
        ("int X = 1; // tune 0..9 step", "Write the range"),
        ("int X = 1; // tune 0..9 step 0", "above 0"),
        ("int X = 1; // tune +-", "Write the range"),
        ("int X = 1; // tune between 0..9", "start its comment"),
        ("y = x//* tune X 1..9 */ 6;", "Put a space"),
        ("int X = 1; // tune 0-9", "Write the range"),
        ("int X = 010; // tune 0..99", "octal"),
        ("int X = 1; // TUNE 0..9", "start its comment"),
        ("int X = 1; // tuner 0..9", "start its comment"),
        ("int X = 1; // tune min=0 max=9", "Write the range"),
        ("int X = 1; // @tune 0..9", "start its comment"),
        ("int X = 1; // tune(0, 9)", "start its comment"),
        ("X = 1  # tune from 0 to 9", "start its comment"),
        ("#define X 1 // depth, tune 0..9", "start its comment"),
        ("int X = 1; // depth // tune 0..9", "start its comment"),
        ("// tune 0..9\nint X = 1;", "line 1: A marker goes after its constant"),
        ("double X = 1; // tune 0,5..1,5", "Write the range"),
        ("double X = 1; // tune 0..1,5", "Write the range"),
        ("int X = 1; // tune 0..2.5", "needs whole numbers"),
        ("int X = 1; // tune 9..0", "Swap them"),
        ("double X = 1; // tune 0..9 log", "log scale"),
        ("double X = 1e999; // tune 0..9", "finite"),
        ("int X = Y; // tune 0..9", "list its choices"),
        ("X = 1 # tune 0..9\nX = 2 # tune 0..9", "line 2: X is marked twice"),
    ],
)
def test_faulty_markers(text, message):
    with pytest.raises(InputError, match=message):
        params(text)


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        ("c", "int T[2][2] = {{1, -2}, {3, 4}}; // tune -9..9", [1, -2, 3, 4]),
        ("c", "double T[] = // tune 0..9\n{\n1, // one\n2\n};\nint y = 3;", [1.0, 2.0]),
        ("c", "int y = 3;\nint T[] =\n{\n[0] = 1,\n[4] = 2\n}; // tune 0..9", [1, 2]),
        ("c", "#define T {1, \\\n 2} // tune 0..9", [1, 2]),
        ("cpp", "const Score T = S(12, 34); // tune +-20", [12, 34]),
        ("cpp", "std::array<int, 2> T{1, 2}; // tune 0..9", [1, 2]),
        ("cpp", "auto T = std::array<float, 2>{1, 2}; // tune 0..9", [1.0, 2.0]),
        ("cpp", "pair<int, double> T(1, 2.5); // tune +-50%", [1, 2.5]),
        ("rs", "const T: [[u8; 2]; 1] = [ // tune 0..9\n[1, 2]];", [1, 2]),
        ("rs", "let T = vec![0.5; 4]; // tune 0..9", [0.5]),
        ("rs", "const T: P = P { a: 1, b: 2.0 }; // tune +-50%", [1, 2.0]),
        ("java", "class A {\nstatic int[] T = new int[] {1, 2}; // tune 0..9\n}", [1, 2]),
        ("kt", "val T = listOf( // tune +-1\n1_000L,\n0xFFu\n)\nval y = 3", [1000, 255]),
        ("cs", "int[][] T =\n[ // tune 0..9\n  [1, 2],\n  [3],\n];", [1, 2, 3]),
        ("go", "var T = [2]float64{1, 2} // tune 0..9", [1.0, 2.0]),
        ("go", "var T [2]int16 = [2]int16{ // tune 0..9\n1, 2,\n}", [1, 2]),
        ("py", "y = 3\nT = [  # tune 0..1\n    1, 0.5,\n    0,\n]\nz = 4", [1.0, 0.5, 0.0]),
        ("py", "T = {1: 10, 'a2': 20}  # tune +-5", [10, 20]),
        ("py", "ALL = {\n'T': (1,  # tune 0..9\n 2),\n'U': (3, 4)}", [1, 2]),
        ("js", "const T = {a: 1_000, b: -.5}; // tune +-50%", [1000, -0.5]),
    ],
)
def test_tables(suffix, text, expected):
    found = {marker.by_place: marker.param.default for marker in markers(text, f"bot.{suffix}")}
    assert repr(found) == repr({f"T[{index}]": value for index, value in enumerate(expected)})


def test_a_rows_marker_covers_that_row_and_wins():
    rows = "\n S(1, 2),\n S(3, 4), // tune 0..5\n S(5, /* tune LAST 0..7 */ 6)\n};"
    ranges = {"T[2]": 5, "T[3]": 5, "LAST": 7}
    assert {p.name: p.high for p in params("Score T[] = {" + rows)} == ranges
    whole = {p.name: p.high for p in params("Score T[] = { // tune 0..9" + rows)}
    assert whole == ranges | {"T[0]": 9, "T[1]": 9, "T[4]": 9}


@pytest.mark.parametrize(
    ("suffix", "before", "statement", "after", "declares"),
    [
        ("cpp", "#include <a>\n", "const int\nT[] = {1, @2};", "\nint y;", "T"),
        ("cpp", "// é\nvoid f() { g();", "x += y *\n@3;", "}", None),
        ("cpp", "int a;\n", "#define F(x) (x * \\\n @3)", "\nint b;", "F"),
        ("cpp", "namespace n {\n", "constexpr int X{@3};", "\n}", "X"),
        ("cpp", "void f() {\n", "if (x > @3)", " { g(); } }", None),
        ("rs", "fn f() {}\n", "pub const X: [i32; 1] = [@3];", "\n", "X"),
        ("rs", "fn f() -> i32 { let a = 1; ", "a * @3", " }", None),
        ("kt", "", "f(\nx\n@3", "", None),
        ("java", "class A { ", "static final int X = 2 * @3;", " }", "X"),
    ],
)
def test_the_statement_round_a_number(suffix, before, statement, after, declares):
    before, statement = (text.replace("@", "/* tune A 0..9 */ ") for text in (before, statement))
    text = before + statement + after
    (marker,) = markers(text, f"bot.{suffix}")
    code = SourceCode(read_tokens(text, marker.language), marker.language)
    at = code.after(text.index("*/"))
    span = code.directive(at) or code.statement(at)
    assert text[code[span[0]].start : code[span[-1]].end] == statement
    assert text.encode()[marker.start : marker.end] == b"%d" % marker.param.default
    found = find_declaration(code, span)
    assert (found.name if found and found.is_new else None) == declares


def test_a_marker_without_effect_gets_a_warning(caplog):
    assert params('"""Like\nQ = 1  # tune 0..2\n"""\nY = 0.0  # tune +-10%')
    assert [record.message[:14] for record in caplog.records] == [
        f"bot.py, line {line}" for line in (2, 4)
    ]


def test_a_huge_table_is_passed_over_unless_it_is_marked():
    table = "int W[] = {" + "{12, -3},\n" * 8000 + "};"
    assert [p.name for p in params(f"{table}\nint X = 1; // tune 0..2")] == ["X"]
    with pytest.raises(InputError, match="too large"):
        params(f"{table} // tune 0..2")


PIECES = [*" \"'=;|-.,(){}[]:#%\n\\é", "int ", "X", "1", "0.5", "..", "e999", "9" * 400, "true"]
PIECES += ["log", " step ", "+-", "/* tune A 0..1 */", "define ", "0x", "; _", " scale", "enum "]


@seeded
@given(*[st.lists(st.sampled_from(PIECES), max_size=4).map("".join)] * 3)
def test_any_line_gives_markers_or_an_input_error(before, value, spec):
    lines = (f"{before}X = {value} // tune 0..2", f"{before}{value} // tune {spec}")
    for line in (*lines, f"X = 1{value} # tune 0..2{spec}"):
        for file in ("bot", "bot.cpp", "bot.py", "bot.go"):
            with contextlib.suppress(InputError):
                project = MarkedProject.parse({file: line.encode()})
                assert project.with_values({}) == {file: line.encode()}
