import pickle
import shlex
import subprocess
import sys

import pytest

from tests.external.bots.projects import builds_in
from tests.external.mocks import REFEREE, script
from tuner.core.errors import InputError
from tuner.core.matchups import Matchup, RefereeFailure, failed_last
from tuner.core.params import Param
from tuner.external.bots.commands import make_command, plain_command
from tuner.external.referees.command import RefereeCommand
from tuner.external.referees.game import RefereeGame

POWER = Param("power", 1, 0, 1000)


def game(folder, body, command="./referee {p1} {p2} {seed}", **options):
    script(folder / "referee", body)
    return RefereeGame(command, folder=folder, **{"result": "scores", "seats": (2,)} | options)


def play(referee, *players, seed=5):
    referee.prepare(players[:1])
    (outcome,) = pickle.loads(pickle.dumps(referee)).play([Matchup(seed, players)])
    return outcome


def echo(folder, power):
    bot = make_command("bot", run="echo {power}", params=(POWER,), folder=folder)
    return bot.player({"power": power})


def replayed(command):
    return subprocess.run(["sh", "-c", command], capture_output=True, text=True).stdout


def test_a_normal_game(folder):
    referee = game(folder, f"echo 'Picked up JAVA_TOOL_OPTIONS' >&2\n{REFEREE}")
    result = play(referee, echo(folder, 0), echo(folder, 500), seed=1)  # Its luck is 7919.
    assert result[:4] == ((1, 0), (41, 578), (), (("size", "24"),))
    assert referee.files() == [folder / "referee"]


@pytest.mark.parametrize("start", ["$1; $2", 'sh -c "$1"; sh -c "$2"', 'cd /; "$1"; "$2"'])
def test_spaces_syntax_and_environment_reach_each_seat_unharmed(folder, start):
    awkward = "a b'; touch hit; $(touch hit) \"*"
    script(folder / "my bots" / "bot", 'printf %s "$1" > "seen$POWER"; echo "$POWER"')
    bot = make_command(
        "bot",
        run=f"{shlex.quote(str(folder / 'my bots/bot'))} {{style}}",
        env={"POWER": "{power}"},
        params=(POWER, Param("style", awkward, choices=(awkward,))),
        folder=folder,
    )
    result = play(game(folder, start), bot.player({"power": 3}), bot.player({"power": 4}))
    assert result.scores == (3, 4)
    assert (folder / "seen4").read_text() == awkward
    assert not (folder / "hit").exists()


def test_bots_inside_a_longer_word(folder):
    referee = game(folder, "", "sh -c './twice {p1} {p2}'")
    script(folder / "twice", "$1; $2")
    assert play(referee, echo(folder, 3), echo(folder, 4)).scores == (3, 4)
    assert not referee.seeded


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("r -p1 {p1} -p2 {p2} -p3 {p3} -d seed={seed}", "r -p1 'a 1' -p2 b -d seed=7"),
        ("r {P1} {P2} {P3} {SEED}", "r 'a 1' b 7"),
        ("r --bot {p1} --bot {p2} --bot {p3} -q", "r --bot 'a 1' --bot b -q"),
        ("r --p1={p1} --p2={p2} -q --p3={p3}", "r '--p1=a 1' --p2=b -q"),
        ("r -d '240 160' {players}", "r -d '240 160' 'a 1' b"),
        ("r bots/{players}.exe", "r 'bots/a 1.exe' bots/b.exe"),
    ],
)
def test_two_bots_in_a_command_for_up_to_three(folder, command, expected):
    launch = RefereeCommand(command, (2, 3)).launch(["a 1", "b"], 7, ".", folder)
    assert shlex.join(launch.argv) == expected


def test_eight_seats(folder):
    referee = game(folder, "for bot; do $bot; done", "./referee {players}", seats=(8,))
    result = play(referee, *(echo(folder, power) for power in (1, 2, 3, 4, 5, 6, 8, 8)))
    assert result.ranks == (7, 6, 5, 4, 3, 2, 0, 0)


@pytest.mark.parametrize(
    ("bot_file", "start"),
    [
        ("bots/{name}.exe", "bots/$name.exe"),
        ("bots/{name}.py", f"{shlex.quote(sys.executable)} -S bots/$name.py"),
        ("bots/{name}/bin/run", "bots/$name/bin/run"),
    ],
)
def test_a_script_that_takes_names(folder, bot_file, start):
    body = f"for name; do {start} || echo -1; done"
    referee = game(folder, body, "./referee {p1} {p2}", bot_file=bot_file)
    assert play(referee, echo(folder, 3), echo(folder, 4)).scores == (3, 4)
    assert list((folder / "bots").iterdir()) == []
    (failure,) = play(referee, echo(folder, 3), plain_command("false", folder).player()).failures
    assert replayed(failure.command) == "3\n-1\n"


def test_each_game_has_its_own_folder(folder):
    body = 'ls "$3" >> found; touch "$3/replay"; echo "$3" >> folders; $1; $2'
    referee = game(folder, body, "./referee {players} {game_dir}")
    for _ in range(2):
        assert play(referee, echo(folder, 3), echo(folder, 4)).scores == (3, 4)
    used = set((folder / "folders").read_text().splitlines())
    assert len(used) == 2 and not any((folder / path).exists() for path in used)
    assert (folder / "found").read_text() == ""


def test_every_game_of_a_list_counts_equally_often(folder, caplog):
    body = """echo '[{"ranks": [0, 1]}, {"ranks": [1, 0]}, {"ranks": [1, 0]}]'"""
    players = (echo(folder, 1),) * 2
    results = game(folder, body, result="ranks").play([Matchup(s, players) for s in range(1, 7)])
    assert sum(result.ranks == (0, 1) for result in results) == 2
    assert caplog.text.count("3 games at once") == 1


def test_a_build_that_fails_in_mid_run_is_that_bots_failure(folder, own_cache):
    script(folder / "bot.sh", "X=1 # tune 1..2\necho $X")
    script(folder / "build", 'grep X=2 "$1" && exit 1; cp "$1" "$2"')
    bot = make_command(
        "bot", run="{program}", source="bot.sh", build="./build {source} {program}", folder=folder
    )
    match = Matchup(1, (bot.player(), bot.player({"X": 2})))
    for result in game(folder, REFEREE).play([match, match]):
        (failure,) = result.failures
        assert (result.ranks, failure.seat) == ((0, 1), 1)
    assert builds_in(own_cache) == 2
    assert "X=2" in failure.detail and "X=2" in replayed(failure.command)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("echo 1; echo 2; exit 1", "exited with status 1"),
        ("echo '###Input 0'; echo 5; echo '###Output 0 1'", "brutaltester-old"),
        ("echo 'java.util.NoSuchElementException: No line found' >&2; exit 1", "brutaltester-old"),
        ("""echo '{"ranks": [0, 1]}'""", 'fits result = "ranks"'),
    ],
)
def test_referee_failures_say_why(folder, body, reason):
    failure = play(game(folder, body), echo(folder, 1), echo(folder, 2))
    assert isinstance(failure, RefereeFailure) and not failure.timed_out
    assert reason in failure.reason


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("./referee", {}, "names no bots.*brutaltester-old"),
        ("./referee {p1} {p2}", {"seats": (2, 4)}, "lacks {p3}"),
        ("./referee {players}", {"seats": (9,)}, "2 to 8"),
        ("./referee {players} {sead}", {}, "Did you mean 'seed'"),
        ("./referee %P1% %P2%", {}, "bot_file"),
        ("./referee {players}", {"result": "score"}, "Did you mean 'scores'"),
        ("./referee {players}", {"bot_file": "bots/"}, "needs {name}"),
        ("./absent {players}", {}, "does not exist"),
        ("env java -jar absent.jar {players}", {}, "needs absent.jar"),
    ],
)
def test_mistakes_in_the_command(folder, command, options, message):
    with pytest.raises(InputError, match=message):
        game(folder, "", command, **options).prepare([])


def test_lower_is_better_reverses_scores_and_keeps_a_failed_bot_last(folder):
    referee = game(folder, "echo 7; echo 3; echo -1", "./referee {players}", lower_is_better=True)
    result = play(referee, *[echo(folder, 1)] * 3)
    failed = {failure.seat for failure in result.failures}
    assert (result.scores, failed_last(result.ranks, failed)) == ((7, 3, -1), (1, 0, 2))
    assert referee.identity()["lower_is_better"]
