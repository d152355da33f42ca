import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.external.mocks import seeded
from tuner.core.errors import InputError
from tuner.core.params import SWITCH, Param
from tuner.external.bots.markers import marked_params, parse_source, write_back


def params(text):
    return [marker.param for marker in parse_source(text.encode(), "bot.cpp").markers]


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
        ("X = 9  # tune 1..8", Param("X", 9, 1, 8, limits=(1, 9))),
    ],
)
def test_declarations(line, expected):
    assert repr(params(line)) == repr([expected])  # The repr tells 1 from 1.0.


@pytest.mark.parametrize(
    "line",
    [
        "// const int OLD = 1; // tune 0..2",
        "# OLD = 1  # tune 0..2",
        "int x = 1; // tune this later",
        "int x = 1; // tuned 0..2",
        'puts("X = 1; // tune 0..2");',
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
        ("int X = 0x10; // tune 0..99", "one constant"),
        ("int X = 1; // tune 0-9", "Write the range"),
        ("int X = 010; // tune 0..99", "octal"),
        ("int X = 1; // TUNE 0..9", "start its comment"),
        ("int X = 1; // @tune 0..9", "start its comment"),
        ("int X = 1; // tune(0, 9)", "start its comment"),
        ("X = 1  # tune from 0 to 9", "start its comment"),
        ("#define X 1 // depth, tune 0..9", "start its comment"),
        ("int X = 1; // depth // tune 0..9", "start its comment"),
        ("// tune 0..9\nint X = 1;", "line 1: A marker goes after its constant"),
        ("int X = 1; // tune", "Write the range"),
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


def test_write_back_changes_only_the_values(tmp_path):
    template = (
        b"\xef\xbb\xbf// caf\xe9\r\nfloat A =\t%bf; // tune 0..9\r\nint B = %b; // tune 1..9\n"
        b"double C = 0.50; // tune 0..1\rD = %b # tune\nE = '%b' # tune x|y"
    )
    path, link = tmp_path / "bot.cpp", tmp_path / "link.cpp"
    path.write_bytes(template % (b"0.35", b"3", b"True", b"x"))
    path.chmod(0o751)
    link.symlink_to(path)
    values = {"A": 2.0, "B": 7, "C": 0.5, "D": False, "E": "y", "by_argument": 1}
    assert write_back(link, values) == ["A", "B", "D", "E"]
    assert path.read_bytes() == template % (b"2.0", b"7", b"False", b"y")
    assert (path.stat().st_mode & 0o777, link.is_symlink()) == (0o751, True)
    assert write_back(link, values) == []
    assert sorted(tmp_path.iterdir()) == [path, link]


@pytest.mark.parametrize("values", [{"A": 2, "B": 'x"; run("'}, {"A": 2.5}, {"A": "1; run()"}])
def test_a_value_never_becomes_source(tmp_path, values):
    path, text = tmp_path / "bot.py", 'A = 1  # tune 0..3\nB = "x"  # tune x|y\n'
    path.write_text(text)
    with pytest.raises(InputError, match="does not fit"):
        write_back(path, values)
    assert path.read_text() == text


def test_unreadable_sources(tmp_path):
    (tmp_path / "wide.cpp").write_text("int X = 1; // tune 0..2", encoding="utf-16")
    with pytest.raises(InputError, match="UTF-8"):
        marked_params(tmp_path / "wide.cpp")
    with pytest.raises(InputError, match="Cannot read"):
        marked_params(tmp_path / "absent.cpp")


@seeded
@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(-(2**50), 2**50), st.binary())
def test_python_reads_back_what_was_written(real, whole, noise):
    tail = b"\n" + noise
    source = parse_source(b"A = 0.5  # tune 0..1\nB = 1  # tune 0..2" + tail, "bot.py")
    written = source.with_values({"A": real, "B": whole})
    assert written.endswith(tail)
    names = {}
    exec(written.removesuffix(tail), names)
    assert (names["A"], type(names["A"]), names["B"]) == (real, float, whole)
    again = parse_source(written, "bot.py")
    assert [marker.param.default for marker in again.markers] == [real, whole]
    assert again.without_values() == source.without_values()


PIECES = [*" \"'=;|-.,(){}:\n\\é", "int ", "X", "1", "0.5", "..", "e999", "9" * 400, "true", "log"]


@seeded
@given(*[st.lists(st.sampled_from(PIECES), max_size=4).map("".join)] * 3)
def test_any_line_gives_markers_or_an_input_error(before, value, spec):
    for line in (f"{before}X = {value} // tune 0..2", f"X = 1{value} # tune 0..2{spec}"):
        with contextlib.suppress(InputError):
            assert parse_source(line.encode(), "bot").with_values({}) == line.encode()
