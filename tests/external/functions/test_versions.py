"""In a function game, a version plays its own code and data, or gives no result."""

import os
import sys

import pytest

import tuner

STUDY = '[game]\nfunction = "arena.py:play"\n[params]\nx = { default = 1, low = 0, high = 9 }\n'


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def make_study(folder, monkeypatch, strength):
    body = f"import importlib, os\ndef play(seats, seed):\n    return [{strength}, 0]\n"
    write(folder, {"s.toml": STUDY, "arena.py": body})
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.parametrize(
    ("strength", "file", "text"),
    [
        ("__import__('policy').N", "policy.py", "N = {}"),
        ("importlib.import_module('pol' + 'icy').N", "policy.py", "N = {}"),
        ("int(open('net.txt').read())", "net.txt", "{}"),
        ("int(open(chr(97) + chr(98)).read())", "ab", "{}"),
        ("sum(int(open(e.path).read()) for e in os.scandir('nets'))", "nets/first", "{}"),
    ],
)
def test_a_version_is_refused_once_what_it_reads_has_changed(
    folder, monkeypatch, strength, file, text
):
    make_study(folder, monkeypatch, strength)
    write(folder, {file: text.format(1)})
    tuner.save("s.toml", "v1")
    write(folder, {"notes.md": "An idea.", "games.log": "A log."})
    assert tuner.match("s.toml", "bot:x=2", "@v1", games=2, jobs=1).games == 2
    write(folder, {file: text.format(22)})
    with pytest.raises(tuner.InputError, match=f"@v1 cannot play.*{file}"):
        tuner.match("s.toml", "bot", "@v1", games=2, jobs=1)


def test_a_resumed_run_keeps_its_editable_package(folder, tmp_path, monkeypatch):
    make_study(folder, monkeypatch, "strategy.N")
    write(folder, {"arena.py": "import strategy\n" + (folder / "arena.py").read_text()})
    write(tmp_path, {"library/strategy/__init__.py": "N = 1"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "library"), prepend=os.pathsep)
    monkeypatch.syspath_prepend(tmp_path / "library")
    tuner.match("s.toml", "bot:x=2", "bot", games=2, jobs=2, name="m")
    write(tmp_path, {"library/strategy/__init__.py": "N = 22"})
    tuner.match("s.toml", "bot:x=2", "bot", games=4, jobs=2, name="m")
    assert [game.scores for game in tuner.results("m")] == [(1, 0)] * 4


@pytest.mark.parametrize(
    ("start", "strength", "file", "text"),
    [
        (".", "int(os.popen('sh bot.sh').read())", "bot.sh", "echo {}"),
        (".", "__import__('runpy').run_path('policy.py')['N']", "policy.py", "N = {}"),
        (".", "int(__import__('numpy').loadtxt(chr(97)))", "a", "{}"),
        ("..", "int(open('FOLDER/net.txt').read())", "net.txt", "{}"),
        ("../beside", "int(open('../FOLDER/net.txt').read())", "net.txt", "{}"),
    ],
)
def test_a_resumed_run_reads_no_live_file(tmp_path, monkeypatch, start, strength, file, text):
    folder = tmp_path / "contest/bot"
    make_study(folder, monkeypatch, strength.replace("FOLDER", folder.name))
    write(folder, {file: text.format(1), "../beside/notes.txt": ""})
    monkeypatch.chdir(start)
    tuner.match(folder / "s.toml", "bot:x=2", "bot", games=2, jobs=1, name="m")
    write(folder, {file: text.format(22)})
    tuner.match(folder / "s.toml", "bot:x=2", "bot", games=4, jobs=1, name="m")
    assert [game.scores for game in tuner.results("m")] == [(1, 0)] * 4
