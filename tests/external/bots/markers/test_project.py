import re
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.external.bots.projects import read_marked
from tests.external.mocks import seeded
from tuner.core.errors import InputError
from tuner.external.bots.commands import launch, make_command
from tuner.external.bots.markers import MarkedProject
from tuner.external.process.run import run_program

# Each program prints X, T[0], T[1], 10 - A and B * B. What may be rewritten is between « and ».
PROGRAMS = {
    "bot.c": """#include <stdio.h>
#define X «0.5f» // tune -9..9
const long T[] = { // tune -9000..9000
  «0x1FL», «- 20»
};
int main(void) {
  double a = 10-/* tune A -9..9 */«0.3»;
  printf("%f %ld %ld %f %f", X, T[0], T[1], a, /* tune B -9..9 */ «2e-3» * -1.5);
}""",
    "bot.cpp": """#include <iostream>
constexpr float X{«.5f»}; // tune -9..9
const int T[2] = {«1'000», «+2»}; // tune -9000..9000
double b() { return«-2.0»; } // tune B -9..9
int main() {
  double a = 10-/* tune A -9..9 */«0.3»;
  std::cout << X << ' ' << T[0] << ' ' << T[1] << ' ' << a << ' ' << b() * b();
}""",
    "bot.rs": """const X: f32 = «1f32»; // tune -9..9
const T: [i32; 2] = [«1_000i32», «0b11»]; // tune -9000..9000
fn main() {
    let ten = 10.0;
    let a = ten-«0.3»; // tune A -9..9
    let b = /* tune B -9..9 */ «2.0_f64».powi(2);
    println!("{} {} {} {} {}", X, T[0], T[1], a, b);
}""",
    "Bot.java": """public class Bot {
    static final float X = «1»; // tune -9..9
    static final long[] T = {«1_000L», «2»}; // tune -9000..9000
    public static void main(String[] args) {
        double a = 10-/* tune A -9..9 */«0.3d», b = «2.» /* tune B -9..9 */;
        System.out.println(X + " " + T[0] + " " + T[1] + " " + a + " " + b * b);
    }
}""",
    "bot.go": """package main
const X float64 = «1» // tune -9..9
var T = []int{ // tune -9000..9000
	«0o17», «1_000»,
}
func main() {
	a := 10-/* tune A -9..9 */«0.3»
	b := «2E-1» // tune B -9..9
	println(X, T[0], T[1], a, b*b)
}""",
    "bot.py": """X = «0.5»  # tune -9..9
T = [
    «1_000», «-2»,
]  # tune -9000..9000
ten, two = 10, 2
a = ten-«0.3»  # tune A -9..9
b = «2.0»**two  # tune B -9..9
print(X, *T, a, b)""",
    "bot.js": """const X = «1»; // tune -9.0..9.0
const T = [«1_000», «0xff»]; // tune -9000..9000
console.log(X, T[0], T[1], 10-/* tune A -9..9 */«0.3», /* tune B -9..9 */ «2.0» ** 2);""",
    "bot.kt": """const val X = «0.5f» // tune -9..9
val T = longArrayOf(«1_000L», «2L») // tune -9000..9000
val a = ten-«0.3» // tune A -9..9
val b = /* tune B -9..9 */ «2.0».pow(2)""",
    "Bot.cs": """class Bot {
    const decimal X = «1»; // tune -9..9.5
    static int[] T =
        [«1_000», «2»]; // tune -9000..9000
    double a = ten-«.3», // tune A -9..9
        b = «1e-3»; // tune B -9..9
}""",
}
COMMANDS = {
    "bot.c": ["cc bot.c -o bot", "./bot"],
    "bot.cpp": ["g++ bot.cpp -o bot", "./bot"],
    "bot.rs": ["rustc bot.rs", "./bot"],
    "Bot.java": ["javac Bot.java", "java Bot"],
    "bot.go": ["go run bot.go"],
    "bot.py": [f"{sys.executable} bot.py"],
    "bot.js": ["node bot.js"],
}
FILES = {name: re.sub("[«»]", "", text).encode() for name, text in PROGRAMS.items()}
reals = st.floats(-3e38, 3e38)
wholes = st.integers(-(2**31), 2**31 - 1)


@seeded
@given(
    st.sampled_from(sorted(FILES)),
    st.fixed_dictionaries({"X": reals, "T[0]": wholes, "T[1]": wholes, "A": reals, "B": reals}),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.binary(),
)
def test_any_values_read_back_and_every_other_byte_stays(file, values, newline, noise):
    def saved(content):
        return b"\xef\xbb\xbf" + content.replace(b"\n", newline) + newline + noise

    if file == "bot.rs":
        values |= {name: values[name] % 2**31 - 2**30 for name in ("T[0]", "T[1]")}
    noise = noise.replace(b"\0", b"")
    written = MarkedProject.parse({file: saved(FILES[file])}).with_values(values)
    assert {p.name: p.default for p in MarkedProject.parse(written).params} == values
    kept = re.split("«.*?»".encode(), saved(PROGRAMS[file].encode()))
    assert re.fullmatch(rb"\(?[-+\w.' ]+\)?".join(map(re.escape, kept)), written[file])


@pytest.mark.parametrize("file", COMMANDS)
def test_written_programs_compute_with_the_values(tmp_path, file):
    if not shutil.which(program := COMMANDS[file][0].split()[0]):
        pytest.skip(f"needs {program}")
    size = 1.5 if file == "bot.cpp" else -1.5  # There, it is the lost sign that needs care.
    values = {"X": -0.25, "T[0]": -4321, "T[1]": -7, "A": -0.125, "B": size}
    (tmp_path / file).write_bytes(
        MarkedProject.parse({file: FILES[file]}).with_values(values)[file]
    )
    for command in COMMANDS[file]:
        ran = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
    assert list(map(float, (ran.stdout or ran.stderr).split())) == [-0.25, -4321, -7, 10.125, 2.25]


@pytest.mark.parametrize(
    ("file", "old", "value", "new"),
    [
        ("a.c", "float X = 0.5f", 2.0, "float X = 2.0f"),
        ("a.c", "float X = .5f", -0.25, "float X = -.25f"),
        ("a.c", "double X = 1e-3", 0.025, "double X = 2.5e-2"),
        ("a.c", "double X = 0.5", 0.00001, "double X = 0.00001"),
        ("a.c", "int X = 0x00ff", 171, "int X = 0x00ab"),
        ("a.c", "int X = 0XF", 171, "int X = 0XAB"),
        ("a.c", "#define X 3", -2, "#define X (-2)"),
        ("a.rs", "let X = 1_000u32", 1234567, "let X = 1_234_567u32"),
        ("a.rs", "let X = -2.0.powi(n)", 3.0, "let X = -3.0.powi(n)"),
        ("A.java", "float X = 1", 0.5, "float X = 0.5f"),
        ("a.cs", "decimal X = 1m", 0.5, "decimal X = 0.5m"),
    ],
)
def test_a_literal_keeps_its_style(file, old, value, new):
    project = MarkedProject.parse({file: f"{old} // tune X 0..9".encode()})
    assert project.with_values({"X": value})[file].decode() == f"{new} // tune X 0..9"


def test_an_unsigned_number_never_gets_a_sign():
    with pytest.raises(InputError, match="does not fit"):
        MarkedProject.parse({"a.c": b"y *= 3u; // tune X 0..9"}).with_values({"X": -1})


def test_blanking_removes_sign_and_digits_only():
    """Stored runs hold a hash of this text."""
    text = '#define A (%s) // tune -9..9\nfloat B = %sf; // tune 0..1\nauto C = "%s"; // tune a|b'
    project = MarkedProject.parse({"a.cpp": (text % ("-3", ".5", "a")).encode()})
    assert project.without_values() == {"a.cpp": (text % ("", "", "")).encode()}


def test_a_name_in_several_files_gets_the_shortest_label_that_tells_them_apart():
    paths = ["src/eval.h", "src/2-ply.h", "a/mod.h", "b/mod.h", "x.h", "x.c"]
    files = dict.fromkeys(paths, b"int G = 1; // tune 0..9") | {"y.h": b"int H = 1; // tune 0..9"}
    names = ["eval.G", "_2-ply.G", "a.mod.G", "b.mod.G", "x.h.G", "x.c.G", "H"]
    assert [param.name for param in MarkedProject.parse(files).params] == names


@pytest.mark.parametrize(
    ("program", "run", "files"),
    [
        (
            sys.executable,
            f"{sys.executable} {{source}}",
            {
                "bot.py": "from pkg import mid\nprint(mid.X)",
                "pkg/mid.py": "from .low import X",
                "pkg/low.py": "X = 1  # tune 0..9",
            },
        ),
        (
            "node",
            "node {source}",
            {
                "src/bot.js": "console.log(require('./mid').X)",
                "src/mid.js": "module.exports = require('../low.js')",
                "low.js": "exports.X = 1; // tune 0..9",
            },
        ),
        (
            "cc",
            "{program}",
            {
                "src/bot.c": '#include <stdio.h>\n#include "../x.h"\nint main() {printf("%d", X);}',
                "x.h": "#define X 1 // tune 0..9",
            },
        ),
    ],
)
def test_a_marker_in_an_included_file_reaches_the_bot(tmp_path, program, run, files):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    source, build = next(iter(files)), "cc {source} -o {program}" if program == "cc" else None
    bot = make_command("bot", run=run, build=build, source=source, folder=tmp_path)
    for value in (7, 1):
        assert int(run_program(launch(bot.player({"X": value})), 20).stdout) == value
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_unreadable_sources(tmp_path):
    (tmp_path / "wide.h").write_text("int X = 1; // tune 0..2", encoding="utf-16")
    (tmp_path / "bot.c").write_text('#include "wide.h"')
    for name in ("wide.h", "bot.c"):
        with pytest.raises(InputError, match=r"wide\.h .* UTF-8"):
            read_marked(tmp_path / name)
    with pytest.raises(InputError, match="Cannot read"):
        read_marked(tmp_path / "absent.cpp")
