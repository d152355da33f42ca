from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import tuner
from tests.arenas import query
from tuner.store.drives import is_remote


def mount(monkeypatch, systems):
    mounts = [SimpleNamespace(mountpoint=str(at), fstype=kind) for at, kind in systems.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/home/me/tuner.db", False),
        ("/mnt/c/Users/me/tuner.db", True),
        ("/mnt/cache/tuner.db", False),
        ("/net/bots/tuner.db", True),
        ("/net/bots/scratch/tuner.db", False),
    ],
)
def test_the_nearest_mount_decides(monkeypatch, path, expected):
    systems = {"/": "ext4", "/mnt/c": "9p", "/net": "fuse.sshfs", "/net/bots/scratch": "tmpfs"}
    mount(monkeypatch, systems)
    assert is_remote(Path(path)) == expected


def test_a_database_that_moves_to_a_network_drive_leaves_wal_and_plays_the_same(hill, monkeypatch):
    for db in ("local.db", "moved.db"):
        tuner.tune(hill, games=100, jobs=1, db=db)
    local = tuner.tune(hill, games=200, jobs=1, db="local.db")
    mount(monkeypatch, {hill.parent.resolve(): "nfs4"})
    assert tuner.tune(hill, games=200, jobs=1, db="moved.db") == local
    tuner.save(hill, "v1", db="moved.db")
    assert tuner.match(hill, "bot", "@hill", games=20, jobs=1, db="moved.db").games == 20
    assert query("local.db", "PRAGMA journal_mode") == [("wal",)]
    assert query("moved.db", "PRAGMA journal_mode") == [("delete",)]
