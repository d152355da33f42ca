import json

import pytest
import zstandard

from tuner.cli import run
from tuner.core.errors import InputError
from tuner.games.halite2 import hlt
from tuner.games.halite2.game import Halite2


@pytest.fixture
def folder(shared):
    return shared / "halite2" / "replays"


def unpacked(path):
    with path.open("rb") as file:
        return json.load(zstandard.ZstdDecompressor().stream_reader(file))


@pytest.fixture
def rush(folder):
    return unpacked(folder / "01-2p-rush.hlt")


def saved(tmp_path, content):
    path = tmp_path / "game.hlt"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def test_the_official_replays_match_but_for_rounding(folder):
    found = Halite2().verify(folder)
    assert found[:4] == (1411, 1408, 9, 9)
    assert found.within_rounding


def test_an_uncompressed_replay_verifies_from_the_command_line(rush, tmp_path, capsys):
    assert run(["verify", "halite2", str(saved(tmp_path, rush)), "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["steps"], answer["matched"]) == (12, 12)


@pytest.mark.parametrize(("field", "change"), [("health", -1), ("x", 1e-6)])
def test_a_small_difference_is_not_put_down_to_rounding(rush, tmp_path, field, change):
    rush["frames"][-1]["ships"]["0"]["0"][field] += change
    found = Halite2().verify(saved(tmp_path, rush))
    assert (found.matched, found.within_rounding) == (11, False)
    assert f"step 11: ship 0 has {field}" in found.first_difference


def test_a_spawn_at_a_worse_berth_is_not_put_down_to_rounding(folder, tmp_path):
    replay = unpacked(folder / "04-2p-strong-bots.hlt")
    number, event = next(
        (number, event)
        for number, frame in enumerate(replay["frames"])
        for event in frame["events"]
        if event["event"] == "spawned"
    )
    born = replay["frames"][number + 1]["ships"][str(event["entity"]["owner"])]
    born[str(event["entity"]["id"])] |= {
        axis: 2 * event[f"planet_{axis}"] - event[axis] for axis in "xy"
    }
    assert f"step {number}:" in Halite2().verify(saved(tmp_path, replay)).first_difference


@pytest.mark.parametrize("name", ["rank", "damage_dealt", "total_ship_count", "last_frame_alive"])
def test_a_wrong_ending_is_reported(rush, tmp_path, name):
    rush["stats"]["0"][name] += 1
    found = Halite2().verify(saved(tmp_path, rush))
    assert (found.endings_matched, found.within_rounding) == (0, False)
    assert name in found.first_difference


def test_another_seeds_map_is_reported(rush, tmp_path):
    assert "seed 5" in Halite2().verify(saved(tmp_path, rush | {"seed": 5})).first_difference


def test_a_replay_is_drawn_with_its_own_names_and_result(folder):
    recording = Halite2().read_replay(folder / "01-2p-rush.hlt")
    assert list(recording.players) == ["Psyho", "IvanTheTerrible"]
    assert (recording.result.ranks, len(recording.frames)) == ((0, 1), 13)
    shots = sum(len(frame["shots"]) // 5 for frame in recording.frames)
    events = [e for f in unpacked(folder / "01-2p-rush.hlt")["frames"] for e in f.get("events", [])]
    assert shots == sum(event["event"] == "attack" for event in events)


DAMAGE = {
    "no frames": lambda replay: replay.pop("frames"),
    "a move too few": lambda replay: replay["moves"].pop(),
    "another format": lambda replay: replay.update(version=30),
    "a third player": lambda replay: replay["frames"][3]["ships"].update(
        {"2": replay["frames"][3]["ships"]["0"]}
    ),
    "no such planet": lambda replay: replay["frames"][3]["ships"]["0"]["0"]["docking"].update(
        planet_id=31
    ),
    "not a number": lambda replay: replay["frames"][3]["ships"]["0"]["0"].update(x=float("nan")),
    "no result": lambda replay: replay["stats"].pop("1"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_malformed_replay_is_refused(rush, tmp_path, damage):
    DAMAGE[damage](rush)
    with pytest.raises(InputError, match="damaged"):
        Halite2().read_replay(saved(tmp_path, rush))


def test_other_constants_are_refused(rush, tmp_path):
    rush["constants"]["WEAPON_DAMAGE"] = 32
    with pytest.raises(InputError, match="WEAPON_DAMAGE = 32"):
        Halite2().verify(saved(tmp_path, rush))


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b"\xff\xfe",
        b"[" * 100_000,
        zstandard.compress(b"{}" * 999)[:-3],
        hlt.ZSTD_MAGIC + b"nonsense",
    ],
    ids=["empty", "a list", "not text", "deep", "cut short", "bad frame"],
)
def test_a_broken_file_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="damaged"):
        Halite2().verify(saved(tmp_path, content))


@pytest.mark.parametrize("pack", [bytes, zstandard.compress])
def test_a_replay_past_the_limit_is_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(hlt, "MAX_REPLAY_BYTES", 1 << 20)
    with pytest.raises(InputError, match="over 1 MiB"):
        Halite2().verify(saved(tmp_path, pack(b" " * (3 << 20))))


def test_a_missing_file_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        Halite2().verify(tmp_path / "absent.hlt")
    with pytest.raises(InputError, match="holds no"):
        Halite2().verify(tmp_path)
