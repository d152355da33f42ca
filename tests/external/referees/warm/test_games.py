"""Real JVMs, with the stand-in referee in Referee.java."""

import pickle
import shutil
import subprocess
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tuner
from tests.arenas import start
from tests.external.mocks import assert_all_end, is_gone, pids_in, script, study, wait_until
from tuner.core.matchups import Matchup, RefereeFailure
from tuner.external.bots.commands import plain_command
from tuner.external.process.tree import Interrupted
from tuner.external.referees.warm import pool
from tuner.project import cache
from tuner.study.analysis.check.report import check_setup
from tuner.study.config.setup import load_setup

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")

JAVA = "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
SEEDS = range(1, 15)
"""The first five and the eighth are also played cold, or only so."""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with the stand-in's classes, its jar, and a cache in which the host is made once."""
    root = tmp_path_factory.mktemp("java")
    sources = Path(__file__).parent.glob("*.java")
    options = ["-J-XX:TieredStopAtLevel=1", "-XDstringConcat=inline", "-d", root / "classes"]
    subprocess.run(["javac", *options, *sources], check=True)
    with zipfile.ZipFile(root / "referee.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Main-Class: Referee\n")
        for file in (root / "classes").rglob("*.class"):
            jar.write(file, file.relative_to(root / "classes"))
    return root


@pytest.fixture(autouse=True)
def in_the_folder(built, folder, own_cache, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: built / "cache" / "candidates")
    monkeypatch.setenv("TUNER_CACHE_DIR", str(built / "cache"))
    monkeypatch.chdir(folder)
    shutil.copy(built / "referee.jar", folder)


def command(habit, java=f"{JAVA} -jar referee.jar"):
    return f"{java} {habit} {{seed}} '' {{players}}"


class Referee:
    """The stand-in as a game. Each batch gets a new copy of it, as on a cluster."""

    def __init__(self, text, bot="true", **table):
        self.game = load_setup({"game": {"referee": text, **table}, "bot": {"run": bot}}).game
        self.players = (plain_command(bot, Path.cwd()).player(),) * 2
        self.game.prepare(self.players)

    def play(self, seed):
        return pickle.loads(pickle.dumps(self.game)).play([Matchup(seed, self.players)])[0]

    def scores(self, seeds=SEEDS):
        return [self.play(seed).scores for seed in seeds]


@pytest.fixture
def referee():
    made = []
    yield lambda *args, **table: made.append(Referee(*args, **table)) or made[-1]
    for each in made:
        each.game.close()


def right(seeds=SEEDS):
    return [(seed, 10) for seed in seeds]


def jvms(seed=None):
    """The process of each playing of this seed, or of all seeds."""
    numbers = pids_in(Path("games"))
    pairs = zip(numbers[::2], numbers[1::2], strict=True)
    return [pid for pid, played in pairs if seed in (None, played)]


def was_warm(seed):
    """Whether the seed was played once, in a JVM that played other games too."""
    return len(jvms(seed)) == 1 and Counter(jvms())[jvms(seed)[0]] > 1


@pytest.mark.parametrize("habit", ["statics", "exit", "late-thread", "parallel"])
def test_one_jvm_plays_the_games_that_new_ones_would(referee, habit, caplog):
    assert referee(command(habit)).scores() == right()
    assert was_warm(13) and not caplog.text


def test_a_folder_of_classes_and_ranks(referee, built):
    game = referee(command("ranks", f"{JAVA} -cp {built}/classes Referee"), result="ranks")
    assert [game.play(seed).ranks for seed in SEEDS] == [(1, 0)] * 10 + [(0, 1)] * 4
    assert was_warm(13)


def test_each_worker_has_a_host_which_ends_with_the_run(referee):
    game = referee(command("late-thread"))
    with ThreadPoolExecutor(2) as workers:
        assert [game.scores for game in workers.map(game.play, range(1, 25))] == right(range(1, 25))
    hosts = [pid for pid in set(jvms()) if not is_gone(pid)]
    assert 1 <= len(hosts) <= 2
    game.game.close()
    assert all(map(is_gone, hosts))


@pytest.mark.parametrize("habit", ["halt", "daemon", "hook"])
def test_a_game_that_spoils_its_host_costs_only_that(referee, habit):
    assert referee(command(f"{habit}@11")).scores() == right()
    (spoilt,) = jvms(11)
    assert is_gone(spoilt) and was_warm(11) and was_warm(13)


@pytest.mark.parametrize(
    ("habit", "reason"),
    [("spin", "did not end in 2 s"), ("status", "exited with status 3"), ("throw", "status 1")],
)
def test_a_failure_is_the_cold_game_s(referee, habit, reason):
    game = referee(command(f"{habit}@11"))
    assert game.scores(range(1, 11)) == right(range(1, 11))
    game.game.timeout = 2
    failure = game.play(11)
    game.game.timeout = 60
    assert isinstance(failure, RefereeFailure) and reason in failure.reason
    assert f"{JAVA} -jar referee.jar {habit}@11 11 " in failure.command
    assert "tuner.Host" not in failure.detail
    assert len(jvms(11)) == 2 and all(map(is_gone, jvms(11)))
    assert game.scores([12, 13]) == right([12, 13]) and was_warm(13)


def test_a_host_that_leaks_is_replaced(referee, caplog):
    assert referee(command("leak")).scores() == right()
    assert 1 < max(Counter(jvms()).values()) <= 9 and not caplog.text


def test_a_game_with_a_long_pause_is_played_again(referee):
    assert referee(command("pause@11")).scores() == right()
    assert len(jvms(11)) == 2 and was_warm(13)


def test_what_a_game_started_ends_with_it(referee):
    game = referee(command("orphans"))
    assert game.scores(range(1, 8)) == right(range(1, 8))
    assert_all_end(Path("orphans"))
    assert not is_gone(jvms(7)[0])


def test_a_warm_game_that_differs_never_counts_and_is_the_last(referee, caplog):
    assert referee(command("library")).scores(range(1, 8)) == right(range(1, 8))
    assert "a warm game differed" in caplog.text
    assert not was_warm(7) and all(map(is_gone, jvms()))


@pytest.mark.parametrize("habit", ["tells", "tells-luck", "tells-library", "tells-library-luck"])
def test_games_differ_if_the_bots_input_does_though_the_scores_agree(folder, caplog, habit):
    path = study(folder, command=command(habit), bot="read seed rest; echo $seed")
    match = tuner.match(path, "bot:power=3", "bot", games=8, jobs=1, db=":memory:")
    assert match.games == 8 and not match.failures
    assert ("a warm game differed" in caplog.text) == ("library" in habit)


def test_only_the_sleeps_of_codingame_s_wait_for_the_referee_are_shortened(referee):
    assert referee(command("poll")).scores([1, 2]) == right([1, 2])
    cold, also_cold, warm = Path("hastened").read_text().splitlines()
    assert (cold, also_cold, warm) == ("false false", "false false", "true false")


def test_games_are_compared_later_too(referee, caplog):
    game = referee(command("late-library"))
    game.scores(range(1, 16))
    assert not caplog.text
    assert game.scores([16, 17]) == right([16, 17]) and "differed" in caplog.text


@pytest.mark.parametrize("habit", ["luck", "rare-luck"])
def test_luck_is_no_difference(referee, caplog, habit):
    referee(command(habit)).scores(range(1, 8))
    assert was_warm(7) and not caplog.text


@pytest.mark.parametrize(
    ("habit", "score"), [("late-bot", 7), ("crashing-bot", -1), ("flaky-bot", -1)]
)
def test_a_bot_s_failure_counts_unless_it_is_the_host_s(referee, caplog, habit, score):
    scores = referee(command(f"{habit}@7")).scores([1, 2, 3, 4, 5, 7, 9])
    assert scores[-2:] == [(score, 10), (9, 10)]
    assert ("failed in warm games alone" in caplog.text) == (habit == "late-bot")


@pytest.mark.parametrize(("habit", "reason"), [("halt", "end the JVM"), ("slow", "are slower")])
def test_hosts_that_save_nothing_are_given_up(referee, caplog, monkeypatch, habit, reason):
    monkeypatch.setattr(pool, "MAX_SECONDS_LOST", 0.2 if habit == "slow" else 60)
    assert referee(command(habit)).scores(range(1, 8)) == right(range(1, 8))
    assert reason in caplog.text and len(jvms(7)) == 1 and not was_warm(7)


@pytest.mark.parametrize(
    ("refused", "reason"), [("jdk.compiler", "needs a JDK"), ("tuner.Host", "did not start")]
)
def test_without_a_host_games_are_cold_and_the_reason_is_given(
    referee, folder, own_cache, caplog, monkeypatch, refused, reason
):
    if refused == "jdk.compiler":
        monkeypatch.setattr(cache, "cache_folder", lambda: own_cache)
    script(folder / "java", f'case $* in *{refused}*) echo no way >&2; exit 1; esac; {JAVA} "$@"')
    assert referee(command("none", "./java -jar referee.jar")).scores([1, 2, 3]) == right([1, 2, 3])
    assert caplog.text.count(reason) == 1 and "no way" in caplog.text


def test_a_replay_is_cold(referee, tmp_path):
    game = referee(command("none"))
    game.scores(range(1, 7))
    assert game.game.write_replay(Matchup(7, game.players), tmp_path).scores == (7, 10)
    assert was_warm(6) and not was_warm(7)


def test_an_aborted_game_has_no_outcome(referee):
    game = referee(command("spin@7"))
    game.scores(range(1, 7))
    with ThreadPoolExecutor(1) as worker:
        future = worker.submit(game.play, 7)
        wait_until(lambda: jvms(7))
        game.game.abort()
        assert isinstance(future.exception(), Interrupted)
    assert game.scores([9, 10]) == right([9, 10])


def test_relayed_games_start_without_the_last_one_s_unread_input(referee, folder, caplog):
    script(folder / "bot", "read seed hint; echo $((seed + ${hint:-0}))")
    game = referee(f"{JAVA} -jar referee.jar", "./bot", result="brutaltester-old")
    assert [game.play(seed).ranks for seed in SEEDS] == [(1, 0)] * 10 + [(0, 1)] * 4
    assert was_warm(13) and not caplog.text


def test_relayed_games_differ_if_the_bots_input_does(referee, folder, caplog):
    script(folder / "bot", "read seed hint; echo $seed")
    game = referee(f"{JAVA} -Dhint=true -jar referee.jar", "./bot", result="brutaltester-old")
    assert [game.play(seed).ranks for seed in (1, 2, 3)] == [(1, 0)] * 3
    assert "a warm game differed" in caplog.text


def test_a_run_resumes_with_warm_turned_off(folder, cli):
    path = study(folder, command=command("none"))
    match = ["match", path, "bot:power=3", "bot", "--name", "m", "--games"]
    assert cli(*match, 8).status == 0
    assert len(set(jvms())) < len(jvms()) and all(map(is_gone, jvms()))
    Path("games").unlink()
    study(folder, command=command("none"), game="warm = false")
    ran = cli(*match, 12)
    assert ran.status == 0, ran.stderr
    assert len(set(jvms())) == len(jvms()) == 4


def test_check_gives_both_speeds_and_estimates_by_the_warm_one(folder):
    path = study(folder, command=command("late-thread"))
    report = check_setup(load_setup(path), 1)
    (speed,) = [finding.message for finding in report.findings if finding.topic == "speed"]
    warm, cold = (float(word) for word in speed.split() if word[0].isdigit())
    assert speed.startswith("Java stays warm")
    assert abs(1 / report.games_per_second - warm) <= abs(1 / report.games_per_second - cold)


def test_no_host_outlives_kill_9(folder):
    path = study(folder, command=command("orphans"))
    run = start("match", path, "bot:power=3", "bot", "--games", 100_000, "--jobs", 1)
    wait_until(lambda: len(jvms()) > 14 or run.poll() is not None, 60)
    run.kill()
    run.communicate()
    assert len(set(jvms())) < len(jvms())
    wait_until(lambda: all(map(is_gone, jvms())))
    assert_all_end(Path("orphans"))


def test_no_copy_of_a_bot_s_input_outlives_kill_9(folder, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch := tmp_path_factory.mktemp("scratch")))
    bot = f"read seed rest; [ -d {scratch}/tuner-game-* ] && sleep 99; echo $seed"
    path = study(folder, command=command("tells"), bot=bot)
    run = start("match", path, "bot:power=3", "bot", "--games", 100, "--jobs", 1)
    wait_until(lambda: any(file.is_fifo() for file in scratch.glob("*/*")), 60)
    run.kill()
    run.communicate()
    wait_until(lambda: not any(scratch.glob("tuner-game-*")))


def test_a_cluster_s_worker_keeps_a_host_for_the_length_of_a_run(folder, tmp_path, caplog):
    from tests.engine.test_cluster import Cluster  # It skips the test without Dask.

    path = study(folder, command=command("statics"))
    with Cluster(tmp_path) as cluster:
        cluster.add_worker()
        cluster.wait_for(1)
        match = tuner.match(path, "bot:power=3", "bot", games=30, cluster=cluster.address)
        assert match.games == 30 and max(Counter(jvms()).values()) > 10
        wait_until(lambda: all(map(is_gone, jvms())))

        path = study(folder, command=command("none", f"{JAVA} -esa -jar referee.jar"))
        tuner.match(path, "bot:power=3", "bot", games=6, cluster=cluster.address, name="cold")
        assert caplog.text.count("starts Java for every game, since its command has") == 1
