import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import optuna
import pytest

import tuner

PROJECT = Path(__file__).parents[1]


def test_a_wheel_tunes_the_champion_in_another_folder(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        pages = {
            path
            for path in (PROJECT / "tuner").rglob("*")
            if path.suffix in (".js", ".html", ".css", ".java")
        }
        assert {path.relative_to(PROJECT).as_posix() for path in pages} <= set(wheel.namelist())
    out = subprocess.check_output(
        [sys.executable, "-m", "tuner", "tune", "greed", "--games", "20000", "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
    )
    study = json.loads(out)
    assert (study["verdict"], study["games"]) == ("improved", 20000)
    assert len(study["pool"]) >= 6
    stored = optuna.load_study(study_name="greed", storage=f"sqlite:///{tmp_path}/studies/tuner.db")
    assert stored.trials[-1].params.keys() == study["params"].keys()


def test_changed_rules_are_refused_by_name(tmp_path):
    def tune(**rules):
        source = {"game": {"name": "greed", "rules": rules}, "params": {"falloff": {}}}
        return tuner.tune(source, games=40, db=tmp_path / "runs.db")

    assert list(tune().params) == ["falloff"]
    with pytest.raises(tuner.InputError, match=r"game\.rules\.base_health is now set to 200"):
        tune(base_health=200)
