"""What stored runs rest on and must never change: seeds, game ids, players' ids, seeded results.

pinned.json was recorded by the release of format 2. Only the entry "greed study" may be recorded
again, when the search changes on purpose.
"""

import json
from pathlib import Path

import pytest

from tests.arenas import HILL, HILL_STUDY
from tests.store.test_format_1 import assert_holds, swap_level_players

PINNED = json.loads(Path(__file__).with_name("pinned.json").read_text())
swap_level_players(PINNED["results"]["greed ladder"], "thief", "gravity_tuned")
PLAY = ("--jobs", 1, "--name", "run", "--json")

SEEDED_RUNS = {
    "match": "match hill.toml bot bot:x=0.7 --games 12 --seed 7",
    "match of three": "match hill.toml bot bot:x=0.7 bot:y=0.1 --games 12 --seed 1",
    "sweep": "sweep hill.toml x=0.1,0.7 y=0.2,0.4 --games 4",
    "league": "league hill.toml bot bot:x=0.7 bot:y=0.1 --games 4 --seed 7",
    "ladder": "ladder hill.toml --anchor bot:x=0.6 --games 80 --seed 7",
    "study": "tune hill.toml --games 60 --seed 7",
}

BUILT_IN_RUNS = {
    "greed match": "match greed gravity gravity:falloff=3 --games 40 --seed 3",
    "greed sprt": "match greed gravity_tuned gravity --sprt 0,50 --games 400 --seed 3",
    "greed sweep": "sweep greed falloff=1.5,3 --games 20",
    "greed league": "league greed gravity gravity_tuned thief --games 20",
    "greed ladder": "ladder greed --games 64",
    "greed study": "tune greed --only falloff,lookahead --games 300",
    "rift match": "match rift recar grmel --games 12 --seed 3",
}
FIGURES = ("games", "score", "elo", "sprt", "rows", "players", "params", "verdict", "confirmation")

REFEREE = 'referee = "sh referee.sh {p1} {p2} {seed}"'
PROJECTS = {
    "command": {
        "s.toml": f'[game]\n{REFEREE}\n[bot]\nrun = "sh bot.sh {{power}}"\n'
        "[params]\npower = { default = 3, low = 1, high = 9 }\n"
        '[players.steady]\nrun = "echo 4"\n[players.old]\nrun = "sh old.sh"\nenv = { A = "1" }\n',
        "bot.sh": "echo $(($1 + $(cat book.txt)))\n",
        "book.txt": "1\n",
        "old.sh": "echo 2\n",
    },
    "marked source": {
        "s.toml": f'[game]\n{REFEREE}\n[bot]\nsource = "bot.py"\nrun = "python3 {{source}}"\n'
        '[players.old]\nsource = "old/bot.py"\nrun = "python3 {source}"\n',
        "bot.py": "from rates import RATE\n\nPOWER = 3  # tune 1..9\nprint(POWER * RATE)\n",
        "rates.py": "RATE = 2  # tune 1..4\n",
        "old/bot.py": "POWER = 2  # tune 1..9\nprint(POWER)\n",
        "notes.md": "No part of any player.\n",
    },
    "built": {
        "s.toml": f'[game]\n{REFEREE}\n[bot]\nsource = "src/bot.sh"\n'
        'build = "cp {source} {program}"\nrun = "sh {program}"\n'
        '[players.old]\nbuild = "sh make.sh {program}"\nrun = "sh {program}"\n',
        "src/bot.sh": "POWER=3 # tune 1..9\necho $POWER\n",
        "make.sh": "echo 'echo 2' > $1\n",
    },
    "function": {"s.toml": HILL_STUDY, "arena.py": HILL},
    "built-in": {"s.toml": '[game]\nname = "greed"\n[params]\nfalloff = 2.25\n'},
}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def seeds_by_game_id(command, kind):
    write({"arena.py": HILL, "hill.toml": HILL_STUDY})
    assert command("save", "hill.toml", "v1").status == 0
    assert command(*SEEDED_RUNS[kind].split(), *PLAY).status == 0
    if kind == "study":
        assert command("importance", "run", "--games", 36, "--jobs", 1).status == 0
    games = command("results", "run", "--json").json["games"]
    return " ".join(f"{game['id']}:{game['seed']}" for game in games)


def player_ids(command, kind):
    write({"referee.sh": "echo $($1); echo $(($($2) + $3 % 3 - 1))\n", **PROJECTS[kind]})
    assert command("save", "s.toml", "v1").status == 0
    rival = ["--anchor", "bot:x=0.6"] if kind == "function" else []
    ladder = command("ladder", "s.toml", *rival, "--games", 2, *PLAY).json
    return {player["name"]: player["id"] for player in ladder["players"]}


def figures(command, name):
    result = command(*BUILT_IN_RUNS[name].split(), *PLAY).json
    return {key: result[key] for key in FIGURES if key in result}


@pytest.mark.parametrize("kind", SEEDED_RUNS)
def test_each_game_keeps_its_id_and_its_seed(command, kind):
    assert seeds_by_game_id(command, kind) == PINNED["seeds"][kind]


@pytest.mark.parametrize("kind", PROJECTS, ids=lambda kind: kind.replace("built-in", "greed"))
def test_each_kind_of_player_keeps_its_id(command, kind):
    assert player_ids(command, kind) == PINNED["players"][kind]


@pytest.mark.parametrize("name", BUILT_IN_RUNS)
def test_a_built_in_game_keeps_its_seeded_results(command, name):
    assert_holds(figures(command, name), PINNED["results"][name])
