"""What every built-in game promises to the layers above it."""

import pickle
import re
import shlex
from pathlib import Path

import pytest

import tuner
from tuner.core.matchups import MAX_SEED, Matchup
from tuner.games import REGISTRY, game_class


@pytest.fixture(params=REGISTRY)
def game(request):
    kind = game_class(request.param)
    return kind(kind.allowed_seats)


@pytest.fixture
def matches(game):
    players = [
        game.strategies[0].player(),
        *(s.player() for s in game.strategies if s.name in game.pool),
    ]
    return [
        Matchup(seed, tuple(players[(seed + seat) % len(players)] for seat in range(seats)))
        for seats in game.seats
        for seed in (1, 2, MAX_SEED)
    ]


def test_a_result_depends_on_the_match_alone(game, matches):
    together = list(game.play(matches))
    assert [game.play([match])[0] for match in reversed(matches)] == together[::-1]
    travelled, sent = pickle.loads(pickle.dumps((game, matches[:2])))
    assert list(travelled.play(sent)) == together[:2]
    for match, result in zip(matches, together, strict=True):
        assert len(result.ranks) == len(result.scores) == len(match.players)
        assert min(result.ranks) == 0
        assert not result.failures


def test_recording_changes_nothing(game, matches):
    recording = game.record(matches[-1])
    assert recording.result == game.play(matches[-1:])[0]
    assert all(len(line) == len(recording.frames) for c in recording.charts for line in c.lines)


def test_any_jobs_give_the_same_match(game):
    players = (game.strategies[0].name, game.pool[0])
    one, two = (
        tuner.match(game.name, *players, games=8, jobs=jobs, db=":memory:") for jobs in (1, 2)
    )
    assert one == two


def test_it_is_listed_with_help_for_every_parameter(game, command):
    found = command("games", game.name, "--json").json
    assert all(param["help"] for s in found["strategies"] for param in s["params"])
    assert game.strategies[0].params[0].name in command("games", game.name).out


@pytest.mark.parametrize("name", REGISTRY)
def test_nothing_outside_games_imports_or_names_it(name):
    package = Path(tuner.__file__).parent
    outside = [p for p in package.rglob("*.py") if not p.is_relative_to(package / "games")]
    pattern = re.compile(rf"""games\.{name}\b|["']{name}["']""")
    assert [path.name for path in outside if pattern.search(path.read_text())] == []


@pytest.mark.parametrize("name", [name for name in REGISTRY if game_class(name).hosts_programs])
def test_a_hosted_programs_failure_comes_with_a_command_that_replays_it(name, command):
    rival = game_class(name).strategies[-1].name
    # Frozen code that cannot finish a game would stop the run before it begins.
    bot = {"run": "sh -c 'read line; exit 3'", "files": []}
    source = {"game": {"name": name}, "bot": bot}
    failure = tuner.match(source, "bot", rival, games=2, db=":memory:").failures[0]
    replay = command(*shlex.split(failure.command)[1:], "--json").json
    assert replay["seed"] == failure.seed
    assert [seat["failure"] for seat in replay["players"]] == [failure.reason, None]
