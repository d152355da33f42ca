import re

from typer.main import get_group

from tuner.cli import app


def test_help_lists_each_command_once_under_its_job(command):
    text = command("--help").out
    listed = re.findall(r"^  ([a-z]+)  ", text, re.MULTILINE)
    assert sorted(listed) == sorted(get_group(app).commands)
    assert text.index("Set up:") < text.index("  check ") < text.index("Tune:")
