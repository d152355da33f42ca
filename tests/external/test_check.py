import pytest

from tests.external.mocks import REFEREE, assert_all_end, script, study
from tuner.core.errors import InputError
from tuner.engine.blocks import play_batch
from tuner.external.bots.commands import launch
from tuner.external.bots.one_build.planning import one_build
from tuner.report.exports import WRITERS
from tuner.study.analysis.check import clock as check_clock
from tuner.study.analysis.check import referee as check_referee
from tuner.study.analysis.check.builds import search_seconds
from tuner.study.analysis.check.report import check_setup
from tuner.study.config.setup import load_setup
from tuner.study.config.template import write_template


@pytest.fixture(autouse=True)
def in_the_folder(folder, monkeypatch):
    """Tables take the working folder for their project."""
    monkeypatch.chdir(folder)


def check(path):
    return check_setup(load_setup(path), 1)


def complaints(report):
    return {f.topic: f"{f.status}: {f.message}" for f in report.findings if f.status != "ok"}


def test_a_sound_set_up_and_its_time(folder):
    report = check(study(folder, referee=f"sleep 0.02\n{REFEREE}", rest="[search]\ngames = 500"))
    assert report.ok and complaints(report) == {}
    assert report.seconds == pytest.approx(500 / report.games_per_second)
    assert report.seconds > 500 * 0.02


@pytest.mark.parametrize(
    ("mock", "topic", "words"),
    [
        ({"referee": "echo null; echo null; echo oops >&2"}, "referee", "oops"),
        ({"referee": "sleep 99", "game": "timeout = 0.1"}, "referee", "did not end"),
        ({"referee": "echo '###Input 0'"}, "referee", "brutaltester-old"),
        ({"bot": "echo Traceback >&2; exit 1"}, "players", "Traceback"),
        ({"rest": '[players.old]\nrun = "false"'}, "players", "old failed in 4 of 4"),
        ({"referee": "sleep 0.01; $1; $2"}, "seed", "The seed has no effect"),
        ({"referee": "sleep 0.01; $1; $2", "command": "./referee {players}"}, "seed", "no {seed}"),
    ],
)
def test_problems(folder, mock, topic, words):
    report = check(study(folder, **mock))
    assert not report.ok and list(complaints(report)) == [topic]
    assert complaints(report)[topic].startswith("problem") and words in complaints(report)[topic]


@pytest.mark.parametrize(
    ("mock", "topic", "words"),
    [
        ({"bot": "echo 5"}, "parameters", "power had no effect"),
        ({"bot": '[ "$1" -lt 100 ] && echo "$1"'}, "parameters", "With power = 100, a game failed"),
        ({"referee": "echo >> games; wc -l < games; $2"}, "seed", "same seed gave another"),
        ({"command": "./referee {p1} {p2}"}, "seed", "unpaired"),
    ],
)
def test_warnings(folder, mock, topic, words):
    slow_enough = f"sleep 0.01\n{mock.get('referee', REFEREE)}"
    report = check(study(folder, **mock | {"referee": slow_enough}))
    assert report.ok and list(complaints(report)) == [topic]
    assert words in complaints(report)[topic]


def test_a_mirror_match_that_always_ties_is_no_dead_seed(folder):
    referee = "sleep 0.01; echo $(($($1) * ($3 % 7) > $($2) * ($3 % 7))); echo 0"
    assert complaints(check(study(folder, referee=referee))) == {}


def test_builds_count_in_the_estimate(folder):
    script(folder / "referee", f"sleep 0.01\n{REFEREE}")
    script(folder / "build", 'sleep 0.1; cp "$1" "$2"')
    script(folder / "bot.sh", "POWER=5 # tune 0..9\necho $POWER")
    game = {"referee": f"'{folder}/referee' {{players}} {{seed}}"}
    build = f"'{folder}/build' {{source}} {{program}}"
    bot = {"source": str(folder / "bot.sh"), "build": build, "run": "{program}"}
    report = check({"game": game, "bot": bot})
    assert report.seconds > report.build_seconds >= 10 * 0.1


@pytest.mark.parametrize(("sampler", "least", "most"), [("duel", 300, 700), ("tpe", 50, 300)])
def test_the_estimate_counts_the_samplers_own_candidates(folder, sampler, least, most):
    script(folder / "bot.sh", "POWER=5 # tune 0..999999")
    bot = {"source": str(folder / "bot.sh"), "build": "cp {source} {program}", "run": "{program}"}
    search = {"sampler": sampler, "games": 20000}
    setup = load_setup({"game": {"referee": "true {players}"}, "bot": bot, "search": search})
    seconds = search_seconds(setup, one_build(setup.bot, []), setup.bot.bot.params, 20000)
    assert least < seconds / setup.bot.bot.build_seconds(setup.bot) < most


def test_a_missing_program_costs_no_game(folder):
    path = study(folder, referee="touch played")
    (folder / "bot").unlink()
    with pytest.raises(InputError, match=r"'\./bot', which does not exist"):
        check(path)
    assert not (folder / "played").exists()


def test_the_template_runs(folder, quick_python):
    assert complaints(check(write_template(folder)[0])) == {}


def test_the_example_bot_takes_what_export_prints(folder):
    setup = load_setup(write_template(folder)[0])
    exported = WRITERS["args"](setup.bot.values).split()
    assert list(launch(setup.bot).argv[2:]) == exported


def test_the_template_overwrites_nothing(folder):
    (folder / "example_bot.py").write_text("mine")
    with pytest.raises(InputError, match=r"example_bot\.py exists"):
        write_template(folder)
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]


def test_a_tag_that_always_differs_hides_no_dead_seed_or_parameter(folder):
    referee = "sleep 0.01; echo 3; echo 1; echo time=$$"
    found = complaints(check(study(folder, referee=referee)))
    assert found["seed"].startswith("problem: The seed has no effect")
    assert "power had no effect" in found["parameters"]


def test_a_hang_ends_at_the_time_limit_and_shows_progress(folder, monkeypatch):
    monkeypatch.setattr(check_clock, "FIRST_LINE_SECONDS", 0)
    lines = []
    setup = load_setup(study(folder, referee="echo $$ >> pids; sleep 99"))
    report = check_setup(setup, 2, 1, lines.append)
    assert "No game ended within 0:00:01" in complaints(report)["time"] and not report.ok
    assert "0 games in" in lines[0]
    assert_all_end(folder / "pids")


def test_a_slow_build_ends_at_the_time_limit(folder):
    script(folder / "bot.sh", "POWER=5 # tune 0..9")
    bot = {"source": str(folder / "bot.sh"), "run": "{program}"}
    bot["build"] = "sh -c 'sleep 99' {source} {program}"
    setup = load_setup({"game": {"referee": "true {players}"}, "bot": bot})
    assert "a build or a game" in complaints(check_setup(setup, 1, 0.5))["time"]


def test_parameters_beyond_the_time_are_called_untried_and_not_idle(folder, monkeypatch):
    monkeypatch.setattr(check_clock.CheckClock, "_elapsed", lambda clock: clock.games)
    names = "".join(f"p{n} = {{ default = 1, low = 0, high = 2 }}\n" for n in range(150))
    path = study(folder, referee=f"sleep 0.01\n{REFEREE}", bot='echo "$1"', rest=names)
    path.write_text(path.read_text().replace("{power}", "{power} {params_file}"))
    report = check_setup(load_setup(path), 1, 60)  # A game takes one second of this clock.
    messages = " ".join(finding.message for finding in report.findings)
    assert report.ok and report.seconds and "--time" in complaints(report)["time"]
    assert "No time was left to try p14, " in messages and "and 106 more" in messages
    assert "had no effect" not in messages and "These change the game: power." in messages


def java_study(folder, body, options="-d seed={seed}"):
    """A study whose `java` is a script. It finds the bots and the seed at the end of its words."""
    last = 'all="$*"; shift $(($# - 4)); option=$3; set -- "$1" "$2" "${4#seed=}"'
    script(folder / "java", f"{last}\nsleep 0.01\n{body}\n{REFEREE}")
    return study(folder, command=f"./java {{p1}} {{p2}} {options}")


def test_a_missing_add_opens_is_named_without_waiting_for_the_referee(folder, monkeypatch):
    monkeypatch.setattr(check_referee, "START_SECONDS", 1)
    body = """echo 'module java.base does not "opens java.lang" to unnamed module' >&2; sleep 99"""
    report = check(java_study(folder, body))
    assert "--add-opens java.base/java.lang=ALL-UNNAMED" in complaints(report)["referee"]


def test_a_refused_seed_option_is_named(folder):
    body = 'echo "UnrecognizedOptionException: Unrecognized option: $option" >&2; exit 1'
    report = check(java_study(folder, body, "-seed {seed}"))
    assert "give the seed as -d seed={seed}" in complaints(report)["referee"]


def test_an_ignored_seed_option_is_named_with_the_one_that_works(folder):
    report = check(java_study(folder, '[ $option = -seed ] || set -- "$1" "$2" $$'))
    assert complaints(report)["seed"].endswith('referee = "./java {p1} {p2} -seed {seed}"')


@pytest.mark.parametrize(("quick_seconds", "is_advised"), [(1.0, True), (1.9, False)])
def test_java_flags_are_advised_where_they_save_time(
    folder, monkeypatch, quick_seconds, is_advised
):
    def timed(game, items):
        seconds = quick_seconds if "-Xshare" in game.command else 2.0
        return play_batch(game, items)._replace(seconds=seconds)

    monkeypatch.setattr("tuner.engine.workers.play_batch", timed)
    advice = complaints(check(java_study(folder, ""))).get("speed", "")
    faster = 'referee = "./java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto {p1}'
    assert (faster in advice and "1.00 s in place of 2.00 s" in advice) == is_advised
