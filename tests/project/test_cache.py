import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tuner.project import cache
from tuner.project.cache import cache_folder


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    root = tmp_path / "cache"
    monkeypatch.setattr(cache, "cache_folder", lambda: root)
    return root


def test_a_build_left_by_a_killed_run_is_never_used(own_cache):
    crash = (
        "import os, pathlib, sys; from tuner.project import cache;"
        "cache.cache_folder = lambda: pathlib.Path(sys.argv[1]);"
        "cache.get_or_create('key', lambda folder: ((folder / 'half').touch(), os._exit(9)))"
    )
    assert subprocess.run([sys.executable, "-c", crash, own_cache]).returncode == 9
    made = cache.get_or_create("key", lambda folder: (folder / "whole").touch())
    assert [path.name for path in made.iterdir()] == ["whole"]


def test_a_cache_with_spaces_in_its_path_is_not_used_for_candidates(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path / "my cache")
    monkeypatch.setattr(cache.tempfile, "gettempdir", lambda: str(tmp_path))
    assert cache_folder.__wrapped__() == tmp_path / f"tuner-{os.getuid()}" / "candidates"


def test_the_cache_keeps_its_size_but_never_loses_what_a_game_holds(own_cache, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 4_000_000)
    monkeypatch.setattr(cache, "GRACE_SECONDS", -1)

    def add(key):
        return cache.get_or_create(key, lambda folder: (folder / "bot").write_bytes(bytes(900_000)))

    with cache.holding(), ThreadPoolExecutor(1) as other_run:
        playing = add("a long game's")
        for key in range(12):
            other_run.submit(add, key).result()
            assert len(list(own_cache.glob("*/ready/bot"))) <= 4
        assert (playing / "bot").exists()
    for key in range(4):
        add(key)
    assert not playing.exists()


def test_a_new_process_does_not_read_the_whole_cache(tmp_path):
    code = "from tuner.project import cache; cache.prune = None; cache.get_or_create(1, str)"
    env = os.environ | {"TUNER_CACHE_DIR": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", code], env=env, check=False).returncode == 0


def test_pruning_removes_the_oldest_and_never_what_is_in_use(own_cache, tmp_path):
    entries = [cache.get_or_create(key, lambda folder: None).parent for key in range(4)]
    for age, entry in enumerate(entries[:3]):
        os.utime(entry, (age, age))
    cache.prune(own_cache.iterdir(), 2 * cache.MIN_ENTRY_BYTES, tmp_path / "sizes")
    assert set(own_cache.iterdir()) == set(entries[2:])
    cache.prune(own_cache.iterdir(), 0, tmp_path / "sizes")
    assert list(own_cache.iterdir()) == entries[3:]


def test_pruning_measures_again_only_what_was_used_since(own_cache, tmp_path, monkeypatch):
    entries = [cache.get_or_create(key, str).parent for key in range(3)]
    os.utime(entries[1], (1, 1))
    cache.prune(entries, cache.MAX_BYTES, tmp_path / "sizes")
    cache.get_or_create(1, str)
    measured = []
    monkeypatch.setattr(cache, "_size", lambda entry: measured.append(entry) or 1)
    cache.prune(entries, cache.MAX_BYTES, tmp_path / "sizes")
    assert measured == [entries[1]]


def test_only_the_owner_can_enter_the_cache(own_cache):
    entry = cache.get_or_create("key", str).parent
    assert [path.stat().st_mode & 0o077 for path in (own_cache, entry)] == [0, 0]


def test_copies_never_crowd_out_a_build(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 4 * cache.MIN_ENTRY_BYTES)
    monkeypatch.setattr(cache, "GRACE_SECONDS", -1)
    build = cache.get_or_create("build", str, is_build=True)
    copies = [cache.get_or_create(key, str) for key in range(10)]
    assert build.exists()
    assert not copies[0].exists()


def test_a_projects_entries_are_removed_unless_they_are_leased():
    first, second, other = (
        cache.get_or_create(key, str, owner=owner, is_build=bool(key))
        for key, owner in enumerate(["aaaa", "aaaa", "bbbb"])
    )
    lease = cache.Lease(first)
    cache.remove("aaaa")
    assert [folder.exists() for folder in (first, second, other)] == [True, False, True]
    del lease
    cache.remove("aaaa")
    assert not first.exists()
