import errno

import pytest

from tests.external.bots.projects import read_marked
from tuner.core.errors import InputError
from tuner.external.bots.markers import write_values, writing
from tuner.external.bots.markers.matching import TunedCode

MAIN = '#include "eval.h"\nint DEPTH = 3; // tune 1..9\n'
HEADER = "int T[] = {1, 2}; // tune 0..9\n"
VALUES = {"DEPTH": 5, "T[0]": 1, "T[1]": 8}


@pytest.fixture
def bot(tmp_path):
    (tmp_path / "eval.h").write_text(HEADER)
    (tmp_path / "bot.c").write_text(MAIN)
    return tmp_path / "bot.c"


def write(source, values=VALUES, **options):
    tuned = TunedCode(dict.fromkeys(values))
    return write_values(source.parent, read_marked(source), values, tuned=tuned, **options)


def texts(bot):
    return [path.read_text() for path in sorted(bot.parent.glob("*.[ch]"))]


def test_only_the_values_change(tmp_path):
    template = (
        b"\xef\xbb\xbf// caf\xe9\r\nfloat A =\t%bf; // tune 0..9\r\nint B = %b; // tune 1..9\n"
        b"double C = 0.50; // tune 0..1\rD = %b // tune\nE = '%b' // tune x|y"
    )
    path, link = tmp_path / "bot.js", tmp_path / "link.js"
    path.write_bytes(template % (b"0.35", b"3", b"True", b"x"))
    path.chmod(0o751)
    link.symlink_to(path)
    values = {"A": 2.0, "B": 7, "C": 0.5, "D": False, "E": "y", "by_argument": 1}
    change = write(link, values)
    assert (change.changed, change.unmarked) == (("A", "B", "D", "E"), ("by_argument",))
    assert path.read_bytes() == template % (b"2.0", b"7", b"False", b"y")
    assert (path.stat().st_mode & 0o777, link.is_symlink()) == (0o751, True)
    assert write(link, values).changed == ()
    assert sorted(tmp_path.iterdir()) == [path, link]


@pytest.mark.parametrize("values", [{"A": 2, "B": 'x"; run("'}, {"A": 2.5}, {"A": "1; run()"}])
def test_a_value_never_becomes_source(tmp_path, values):
    path, text = tmp_path / "bot.py", 'A = 1  # tune 0..3\nB = "x"  # tune x|y\n'
    path.write_text(text)
    with pytest.raises(InputError, match="does not fit"):
        write(path, values)
    assert path.read_text() == text


def test_a_dry_run_gives_the_diff_and_writes_nothing(bot):
    diff = write(bot, dry_run=True).diff
    assert "-int DEPTH = 3; // tune 1..9\n+int DEPTH = 5; // tune 1..9\n--- eval.h" in diff
    assert texts(bot) == [MAIN, HEADER]


def test_a_failure_in_the_second_file_restores_the_first(bot, monkeypatch):
    def full_disk(path, content, real=writing.write_atomically):
        if path.name == "eval.h":
            raise OSError(errno.ENOSPC, "No space left on device")
        real(path, content)

    monkeypatch.setattr(writing, "write_atomically", full_disk)
    with pytest.raises(InputError, match=r"eval\.h: No space"):
        write(bot)
    assert texts(bot) == [MAIN, HEADER]


def test_other_edits_are_kept_and_a_name_may_have_lost_its_label(bot):
    bot.write_text("int more = 3;\n" + MAIN)
    write(bot, {"bot.DEPTH": 5, "eval.DEPTH": 6})
    assert texts(bot) == ["int more = 3;\n" + MAIN.replace("3", "5"), HEADER]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (HEADER.replace("{", "{0, "), "T had 2 marked numbers"),
        (HEADER.replace("1, ", ""), "T had 2 marked numbers"),
        (HEADER + "int DEPTH = 1; // tune 1..2", "bot.DEPTH or eval.DEPTH"),
    ],
)
def test_an_edit_that_leaves_a_values_place_in_doubt_stops_all(bot, header, message):
    bot.with_name("eval.h").write_text(header)
    with pytest.raises(InputError, match=message):
        write(bot)
    assert texts(bot) == [MAIN, header]
