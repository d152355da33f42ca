import pytest

from tuner.cli import terminal


@pytest.mark.parametrize(
    ("width", "expected"),
    [
        (80, ["Name      Elo   Note", "─" * 29, "囲碁        5   one two three"]),
        (23, ["Name      Elo   Note", "─" * 23, "囲碁        5   one two", f"{'':16}three"]),
    ],
)
def test_a_table_is_aligned_and_its_widest_column_wraps(capsys, monkeypatch, width, expected):
    monkeypatch.setattr(terminal, "PIPE_WIDTH", width)
    rows = [["囲碁", 5, "one two three"], ["[b]a\nlonger", -120, ""]]
    terminal.print_table(["Name", ">Elo", "Note"], rows)
    assert capsys.readouterr().out.splitlines() == [*expected, "[b]a     -120", "longer", ""]
