import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.external.mocks import seeded
from tuner.external.referees.formats import FORMATS, Unreadable, read_output
from tuner.external.referees.json_values import json_values
from tuner.external.tags import to_tags


def read(output, result, seats=2, **options):
    data = output if isinstance(output, bytes) else output.encode()
    (reading,) = read_output(data, result, seats, **options)
    return reading


@pytest.mark.parametrize(
    ("output", "scores", "ranks", "failed"),
    [
        (b"WARNING: getCallerClass ...\r\n12\r\n7\r\nseed=5\r\n", (12, 7), (0, 1), []),
        (b"-1\n0\n", (-1, 0), (1, 0), [0]),
        (b"-1\n-1\n", (-1, -1), (0, 0), [0, 1]),
        (b"3 plugins loaded\n12\n7\n", (12, 7), (0, 1), []),
        (b"12.5\n7.5\n", (12.5, 7.5), (0, 1), []),
        (b" 4 \n\n4", (4, 4), (0, 0), []),
        (b"\xef\xbb\xbf7\n12\n", (7, 12), (1, 0), []),
        (b"\x1b[1;32m7\x1b[0m\n\x1b[31m12\n", (7, 12), (1, 0), []),
        (b"caf\xe9\n\xff\xfe7\n12\n", (7, 12), (1, 0), []),
        (b"turn 1\rturn 2\r7\n1.2E1\n", (7, 12), (1, 0), []),
    ],
)
def test_scores(output, scores, ranks, failed):
    reading = read(output, "scores")
    assert (reading.scores, reading.ranks, list(reading.failed)) == (scores, ranks, failed)
    assert reading.tags == ()


def test_negative_scores_can_be_legal():
    assert read("-40\n-15\n", "scores", negative_is_failure=False)[:4] == (
        (1, 0),
        (-40, -15),
        {},
        (),
    )


def test_settings_after_the_scores_are_tags():
    reading = read("level=debug\n3\n2\nseed=9\nwidth = 24\n", "scores")
    assert reading.tags == (("width", "24"),)


@pytest.mark.parametrize(
    ("result", "output", "message"),
    [
        ("scores", "null\nnull\n", "null in place"),
        ("scores", "", "nothing"),
        ("scores", "12\n", "1 of 2"),
        ("scores", "12,5\n7,5\n", "0 of 2"),
        ("scores", "5\n12\n7\n", "unclear"),
        ("scores", "5\nnull\n7\n", "unclear"),
        ("scores", "nan\n7\n", "nan in place"),
        ("scores", "1e999\n7\n", "in place"),
        ("ranks", '{"ranks": [0]}', "list of 2"),
        ("ranks", '{"ranks": [0, NaN]}', "list of 2"),
        ("ranks", '{"ranks": [true, false]}', "list of 2"),
        ("ranks", '{"ranks": [0, 1], "errors": [1]}', "errors"),
        ("ranks", '{"debug": {"ranks": [0, 1]}}', "no complete JSON"),
        ("ranks", '[{"ranks": [0, 1]}, {"ranks": [', "no complete JSON"),
        ("halite", '{"stats": {"0": {"rank": 1}}}', "each of exactly 2"),
        ("halite", '{"stats": [1, 2]}', "each of exactly 2"),
    ],
)
def test_outputs_without_a_result(result, output, message):
    with pytest.raises(Unreadable, match=message):
        read(output, result)


def test_psyleague():
    game = {
        "ranks": [0, 0, 2],
        "errors": [0, 0, 1],
        "test_data": {"seed": 77, "width": "24", "fog": True},
        "player_data": [{"nodes": 900}, {}, {}],
    }
    reading = read(f"[WARN] slow {{\n{json.dumps(game, indent=2)}\ndone", "ranks", 3)
    assert (reading.ranks, list(reading.failed)) == ((0, 0, 2), [2])
    assert reading.tags == (("fog", "true"), ("width", "24"))


def test_psyleague_list():
    games = read_output(b'[{"ranks": [0, 1]}, {"ranks": [1, 0]}]', "ranks", 2)
    assert [game.ranks for game in games] == [(0, 1), (1, 0)]


def test_cgarena():
    attributes = [
        {"name": "width", "value": "24"},
        {"name": "height", "value": 12.0, "player": None},
        {"name": "gold", "player": 0, "turn": 0, "value": "310"},
    ]
    reading = read(json.dumps({"ranks": [1, 0], "attributes": attributes}), "ranks")
    assert reading[:4] == ((1, 0), (0, 1), {}, (("height", "12"), ("width", "24")))


def test_the_last_value_of_the_right_shape_counts():
    output = '{"ranks": [0, 1]} {"ranks": [1, 0]}\n{"ranks": "soon"}\n{"log": 1}'
    assert read(output, "ranks").ranks == (1, 0)


def halite(stats, **rest):
    seats = {str(seat): entry for seat, entry in enumerate(stats)}
    game = {"map_seed": 4, "map_width": 240, "map_height": 160, "stats": seats, **rest}
    return read(json.dumps(game, indent=4), "halite", len(stats))


def test_halite_2():
    stats = [{"rank": rank, "last_frame_alive": 80} for rank in (2, 1)]
    assert halite(stats, error_logs={})[:4] == ((1, 0), (0, 1), {}, (("map_size", "240x160"),))
    assert list(halite(stats, error_logs={"0": "0-1.log"}).failed) == [0]
    forced = {"0": "0.log", "1": "1.log"}
    assert halite(stats, error_logs=forced).failed == {}
    stillborn = [entry | {"last_frame_alive": 0} for entry in stats]
    assert list(halite(stillborn, error_logs=forced).failed) == [0, 1]


def test_halite_3():
    stats = [{"rank": 1, "score": 48120}, {"rank": 3, "score": 0}, {"rank": 2, "score": 9}]
    logs = {"0": "a.log", "1": "b.log"}
    reading = halite(stats, error_logs=logs, terminated={"0": False, "1": True})
    assert (reading.ranks, reading.scores, list(reading.failed)) == ((0, 2, 1), (48120, 0, 9), [1])


def test_tags_are_few_and_short():
    facts = [("map_seed", 1), ("log", "x" * 99), ("grid", [1]), (3, 4), ("bell", "\a")]
    assert to_tags(facts) == ()
    assert len(to_tags((f"tag{n}", n) for n in range(99))) == 8


def test_floods_of_near_json_are_read_through():
    flood = '{"turn": 1, oops\n' * 30_000 + '{"a":' * 5000 + "...\n"
    assert read(flood + '{"ranks": [1, 0]}', "ranks").ranks == (1, 0)


LOG = st.lists(st.text(st.characters(codec="utf-8", exclude_characters='"\r\n\x1b'))).map(
    lambda lines: "".join(f"log: {line}.\n" for line in lines)
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("01"), inner),
    max_leaves=5,
)


@seeded
@given(st.lists(st.floats(0, 1e12), min_size=2, max_size=8), LOG, LOG)
def test_scores_survive_any_log(scores, before, after):
    reading = read(before + "".join(f"{s!r}\n" for s in scores) + after, "scores", len(scores))
    assert list(reading.scores) == scores
    assert list(reading.ranks) == [sorted(scores, reverse=True).index(s) for s in scores]


@seeded
@given(JSON, st.integers(480, 520), LOG, st.sampled_from([None, 1]))
def test_json_is_found_wherever_a_window_cuts_it(data, padding, log, indent):
    value = {"pad": "x" * padding, "data": data}
    assert list(json_values(log + json.dumps(value, indent=indent) + log)) == [value]


KEYS = ["ranks", "errors", "scores", "test_data", "attributes", "stats", "terminated", "error_logs"]


@seeded
@given(st.dictionaries(st.sampled_from(KEYS), JSON, max_size=3), st.binary())
def test_any_output_is_read_or_refused(changes, noise):
    sound = {"ranks": [0, 1], "stats": {"0": {"rank": 1}, "1": {"rank": 2}}}
    for result in FORMATS:
        with contextlib.suppress(Unreadable):
            reading = read(noise + json.dumps(sound | changes).encode(), result)
            assert len(reading.ranks) == len(reading.scores) == 2
            assert set(reading.failed) <= {0, 1}
