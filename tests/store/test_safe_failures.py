"""A failure may be shared, and its command pasted: it holds no secret, and harms no file."""

import shlex
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.external.mocks import script, study

TOKEN = "private-77c1"
HOME = {"game_dir": ".", "GAME_DIR": "."}
RELAY = """
while read -r line; do case $line in '###Start'*) break ;; esac; done
for seat in 0 1; do printf '###Input %s\\ngo\\n###Output %s 1\\n' $seat $seat; read -r answer; done
echo '###End 0 1'
"""
GAMES = {
    "referee": 'referee = "./referee {p1} {p2}"',
    "relay": 'referee = "./relay"\nresult = "brutaltester-old"',
}


def failing_match(command, folder, kind):
    script(folder / "relay", RELAY)
    script(folder / "referee", "for bot; do $bot </dev/null || echo -1; done")
    script(folder / "bot", '[ "$1" ] && echo "refused: $TOKEN" >&2 && exit 1; read -r go; echo 1')
    bot = '[bot]\nrun = "./bot"\n[players.bad]\nrun = "./bot fail"\n'
    bot += f'env = {{ TOKEN = "{TOKEN}" }}\n'
    (folder / "s.toml").write_text(f"[game]\n{GAMES[kind]}\n{bot}")
    command("match", "s.toml", "bot", "bad", "--name", "m", "--games", 2, "--jobs", 1)


def first_failure(command):
    return command("show", "m", "--failures", "--json").json["failures"][0]


def store_command(folder, text):
    with closing(sqlite3.connect(folder / "studies/tuner.db")) as database, database:
        database.execute("UPDATE tuner_failures SET command = ?", [text])


@pytest.mark.parametrize("kind", GAMES)
def test_no_output_holds_a_value_of_env_but_the_command_still_sets_it(command, tmp_path, kind):
    failing_match(command, tmp_path, kind)
    command("report", "m", "-o", "m.html")
    shared = [
        (tmp_path / "m.html").read_text(),
        command("show", "m", "--json").out,
        command("show", "m", "--failures", "--json").out,
        command("results", "m", "--json").out,
    ]
    assert "refused: $TOKEN" in shared[0]
    assert not any(TOKEN in text for text in shared)
    pasted = subprocess.run(first_failure(command)["command"], shell=True, capture_output=True)
    assert TOKEN.encode() in pasted.stderr


@pytest.mark.parametrize("value", ["k3y", "k3y k3y", "k3y' k3y", "k3y'", "k3y\nk3y", 'k3y" k3y'])
@pytest.mark.parametrize("is_nested", [False, True])
def test_settings_that_an_older_database_holds_are_hidden(command, tmp_path, value, is_nested):
    failing_match(command, tmp_path, "relay")
    old = "cd /bots && " + shlex.join(["env", "A=1", f"KEY={value}", "./bot", "--depth=2"])
    if is_nested:
        old = shlex.join(["tuner", "watch", "rift", f"exec:sh -c {shlex.quote(old)}", "grmel"])
    store_command(tmp_path, old)
    shown = first_failure(command)["command"]
    assert "k3y" not in shown and 'env A="$A" KEY="$KEY"' in shown
    if "'" not in value:
        assert "./bot --depth=2" in shown


@pytest.mark.parametrize("word", ["{game_dir}", "--logs={GAME_DIR}/"])
def test_a_pasted_command_gets_a_new_game_folder(command, tmp_path, word):
    referee = '$1; $2; cd "${3#--logs=}" && rm -f ./*.txt && pwd | tee game.txt >&2'
    bot = '[ "$1" = 0 ] && echo -1 || echo 1'
    study(tmp_path, referee=referee, bot=bot, command="./referee {p1} {p2} " + word)
    (tmp_path / "weights.txt").touch()
    command("match", "mock.toml", "bot", "bot:power=0", "--name", "m", "--games", 2, "--jobs", 1)
    pasted = subprocess.run(
        first_failure(command)["command"],
        shell=True,
        capture_output=True,
        text=True,
        env={"TMPDIR": str(tmp_path), "PATH": "/usr/bin:/bin"},
    )
    assert pasted.stderr.startswith(f"{tmp_path}/tmp.")
    assert [path.name for path in tmp_path.glob("*.txt")] == ["weights.txt"]

    store_command(tmp_path, f"cd {tmp_path} && ./referee ./bot ./bot {word.format_map(HOME)}")
    assert first_failure(command)["command"] == ""
