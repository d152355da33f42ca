import re
from pathlib import Path

import pytest

import tuner

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def test_there_are_notebooks():
    assert len(NOTEBOOKS) >= 3


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_greed_notebook_runs_on_the_public_api(path, tmp_path, monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    code = "\n".join(cell.source for cell in cells)
    assert set(re.findall(r"\btuner\.(\w+)", code)) <= set(tuner.__all__)
    assert "from tuner" not in code and "._" not in code

    monkeypatch.setenv("TUNER_NOTEBOOK_SCALE", "0.01")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    client = nbclient.NotebookClient(notebook, timeout=600, kernel_name="python3")
    client.execute(cwd=tmp_path)
    for cell in cells:
        kinds = [kind for output in cell.outputs for kind in output.get("data", ())]
        assert kinds.count("image/png") == (".plot" in cell.source), cell.source
    assert any(
        "<table>" in o.get("data", {}).get("text/html", "") for c in cells for o in c.outputs
    )
