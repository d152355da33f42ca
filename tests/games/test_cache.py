"""The compile cache, on a copy of the package with a two-file toy game."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tuner

HEAD = "from tuner.games.compiled.kernels import kernel\n"
CALLER = (
    HEAD + "from tuner.games.toy.callee import base\n@kernel\ndef answer(): return base() + 1\n"
)
CALLEE = HEAD + "@kernel\ndef base(): return {}\n"
ASK = "from tuner.games.toy.caller import answer as f; print(f(), len(f.stats.cache_hits))"


@pytest.fixture
def toy(tmp_path):
    package = tmp_path / "site" / "tuner"
    shutil.copytree(Path(tuner.__file__).parent, package, ignore=shutil.ignore_patterns("*.pyc"))
    folder = package / "games" / "toy"
    folder.mkdir()
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(41))
    return folder


def ask(toy, **env):
    """The answer, and whether it came from the cache."""
    site = toy.parents[2]
    settings = {"TUNER_CACHE_DIR": str(site.parent / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    out = subprocess.check_output(
        [sys.executable, "-c", ASK], cwd=site, env=os.environ | settings | env
    )
    answer, hits = map(int, out.split())
    return answer, bool(hits)


def test_it_is_never_stale_and_mends_itself(toy, tmp_path):
    installed = sorted(toy.parents[1].rglob("*"))
    assert [ask(toy), ask(toy)] == [(42, False), (42, True)]

    (toy / "callee.py").write_text(CALLEE.format(76))
    assert ask(toy) == (77, False)

    for entry in (tmp_path / "cache").rglob("*.bin"):
        content = bytearray(entry.read_bytes())
        content[len(content) // 2] ^= 1
        entry.write_bytes(content if "answer" in entry.name else content[:100])
    assert [ask(toy), ask(toy)] == [(77, False), (77, True)]
    assert sorted(toy.parents[1].rglob("*")) == installed


def test_it_falls_back_where_no_cache_folder_can_be_made(toy, tmp_path):
    nowhere = dict.fromkeys(("TUNER_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), "/dev/null/none")
    env = nowhere | {"TMPDIR": str(tmp_path)}
    assert [ask(toy, **env), ask(toy, **env)] == [(42, False), (42, True)]
    # A temporary folder that others can write to is not trusted.
    (tmp_path / f"tuner-{os.getuid()}").chmod(0o777)
    assert ask(toy, **env) == (42, False)
