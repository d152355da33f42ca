import random
import threading
from collections import Counter
from concurrent.futures import Future
from contextlib import closing

import pytest

from tuner.core.game import Game
from tuner.core.matchups import BotFailure, GameResult, RefereeFailure
from tuner.core.players import Bot
from tuner.engine.blocks import Block, Contest
from tuner.engine.drops import DroppedBlocks, RefereeDown
from tuner.engine.runner import Runner, Stream
from tuner.engine.seeds import Seeds
from tuner.engine.workers import Workers

PLAYERS = (Bot("a", ()).player(), Bot("b", ()).player())
SEEDS = Seeds("test")
WIN = GameResult((0, 1), (1, 0))


class Scripted(Game):
    name, seats = "scripted", (2,)

    def __init__(self, outcome):
        self.outcome = outcome
        self.attempts = Counter()
        self.aborted = False

    def identity(self):
        return {}

    def play(self, matches):
        self.attempts.update(matches)
        return [self.outcome(match, self.attempts[match]) for match in matches]

    def abort(self):
        self.aborted = True


def batches(game, blocks, jobs=1, done=()):
    contest = Contest(PLAYERS, ((0, 1), (1, 0)), 0, blocks)
    with Runner(Workers(game, jobs), SEEDS).stream() as stream:
        stream.add({0: contest}, {0: done})
        while stream.unfinished:
            yield stream.wait()


def play(*arguments, **options):
    return sorted(block for batch in batches(*arguments, **options) for block in batch)


@pytest.mark.parametrize("jobs", [1, 3])
def test_each_waiting_block_is_played_once(jobs):
    game = Scripted(lambda match, attempt: WIN)
    blocks = play(game, 3000, jobs, done={1, 2})
    assert [block.number for block in blocks] == [0, *range(3, 3000)]
    assert all(block.seed == SEEDS[block.number] for block in blocks)
    assert set(game.attempts.values()) == {1}


def test_the_largest_contest_starts_at_once():
    with closing(batches(Scripted(lambda match, attempt: WIN), 10**9, done={0})) as playing:
        assert next(playing)[0].number == 1


def test_a_contest_added_later_plays_while_an_earlier_one_hangs():
    released = threading.Event()

    def outcome(match, attempt):
        assert match.seed != SEEDS[0] or released.wait(60)
        return WIN

    with Runner(Workers(Scripted(outcome), 2), SEEDS).stream() as stream:
        stream.add({7: Contest(PLAYERS, ((0, 1),), 0, 1)}, {})
        assert stream.wait(0) == []
        stream.add({8: Contest(PLAYERS, ((0, 1),), 1, 50)}, {})
        while 8 in stream.unfinished:
            stream.wait()
        assert list(stream.unfinished) == [7]
        released.set()
        assert [(block.contest, block.number) for block in stream.wait()] == [(7, 0)]


def test_contests_in_turns_all_have_their_first_blocks_when_stopped():
    contests = {key: Contest(PLAYERS, ((0, 1),), key * 10**6, 10**6) for key in range(5)}
    blocks = []
    with Runner(Workers(Scripted(lambda match, attempt: WIN), 2), SEEDS).stream() as stream:
        stream.add(contests, {})
        while len(blocks) < 20_000:
            blocks += stream.wait()
        blocks += [block for batch in stream.stop() for block in batch]
    for key in contests:
        numbers = sorted(block.number for block in blocks if block.contest == key)
        assert numbers == list(range(len(numbers))) != []


def test_a_failed_bot_is_last_whatever_the_game_says():
    game = Scripted(lambda match, attempt: WIN._replace(failures=(BotFailure(0, "crashed"),)))
    assert play(game, 1)[0].results[0].ranks == (1, 0)


def test_a_passing_failure_is_retried_and_counted():
    game = Scripted(lambda match, attempt: WIN if attempt > 1 else RefereeFailure("busy"))
    (block,) = play(game, 1)
    assert block.results == (WIN, WIN)
    assert len(block.faults) == 2


def test_one_lost_game_drops_its_whole_block():
    def outcome(match, attempt):
        is_lost = match.seed == SEEDS[4] and match.players[0].name == "b"
        return RefereeFailure("bad map") if is_lost else WIN

    blocks = play(Scripted(outcome), 10)
    assert [len(block.results) for block in blocks] == [2, 2, 2, 2, 0, 2, 2, 2, 2, 2]


def test_a_run_of_failures_stops_and_keeps_only_what_came_before():
    good = {SEEDS[number] for number in range(5)}
    failure = RefereeFailure("exit 1", "./referee", "no map")
    game = Scripted(lambda match, attempt: WIN if match.seed in good else failure)
    kept = []
    with pytest.raises(RefereeDown, match=r"exit 1\nCommand: ./referee\nno map"):
        for batch in batches(game, 1000):
            kept += batch
    assert [block.number for block in kept] == [0, 1, 2, 3, 4]
    assert game.aborted


def test_a_streak_goes_by_number_and_not_by_finishing_order():
    def block(number, is_dropped):
        faults = ((0, RefereeFailure("bad map")),)
        return Block(0, number, 1, (), faults) if is_dropped else Block(0, number, 1, (WIN,))

    drops = DroppedBlocks(Contest(PLAYERS, ((0, 1),), 0, 20), done=())
    assert [drops.add(block(number, True)) for number in range(0, 20, 2)] == [[]] * 10
    counted = [b.number for number in range(1, 20, 2) for b in drops.add(block(number, False))]
    assert (sorted(counted), drops.down) == (list(range(20)), None)

    drops = DroppedBlocks(Contest(PLAYERS, ((0, 1),), 0, 20), done=())
    for dropped, good in zip((8, 3, 5, 7, 4, 6), range(10, 16), strict=True):
        assert drops.down is None
        drops.add(block(good, False))
        drops.add(block(dropped, True))
    assert [b.number for b in drops.down.blocks] == [3, 4, 5, 6, 7, 8]


def test_blocks_that_go_out_game_by_game_come_back_the_same(monkeypatch):
    def outcome(match, attempt):
        luck = random.Random(f"{match.seed} {match.players[0].name}")
        is_lost = attempt <= luck.choice((0, 0, 0, 0, 1, 9))
        return RefereeFailure("lost") if is_lost else GameResult((0, 1), (luck.random(), 0))

    whole = play(Scripted(outcome), 40)
    monkeypatch.setattr(Stream, "_should_split_block", lambda stream: True)
    monkeypatch.setattr("tuner.engine.runner.MAX_BATCH_GAMES", 1)
    assert play(Scripted(outcome), 40, jobs=3) == whole
    assert {len(block.results) for block in whole} == {0, 2}


def test_a_small_contest_stays_on_one_worker_where_bots_are_kept_alive():
    game = Scripted(lambda match, attempt: WIN)
    game.start_seconds = 0.1
    runner, sent = Runner(Workers(game, 2), SEEDS), []
    runner.seconds_per_game = 0.15

    def send(items):
        sent.append([(item.contest, len(item.seeds)) for item in items])
        return Future()

    stream = Stream(runner, send, None)
    stream.add({key: Contest(PLAYERS, ((0, 1), (1, 0)), 5 * key, 5) for key in range(3)}, {})
    stream.wait(0)
    assert sent == [[(0, 5)], [(1, 5)], [(2, 5)]]
