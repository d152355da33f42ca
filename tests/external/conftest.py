import pytest

from tuner.external import shelf


@pytest.fixture(autouse=True)
def own_shelf(tmp_path_factory, monkeypatch):
    """Each test builds its candidates afresh, and none lands in the user's cache."""
    root = tmp_path_factory.mktemp("shelf")
    monkeypatch.setattr(shelf, "shelf_root", lambda: root)
    return root


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "my contest"
    path.mkdir()
    return path
