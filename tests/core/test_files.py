import os

import pytest

from tuner.core.files import private_temporary_folder, write_atomically


def test_a_write_makes_folders_and_keeps_the_mode(tmp_path):
    path = tmp_path / "new" / "bot.sh"
    write_atomically(path, b"old")
    path.chmod(0o751)
    write_atomically(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o751)
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_write_leaves_the_old_file_alone(tmp_path, monkeypatch):
    def disk_full(_descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "bot.py"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_temporary_folder_that_others_can_write_to_is_not_used(tmp_path):
    folder = private_temporary_folder(str(tmp_path))
    assert folder.parent == tmp_path
    folder.chmod(0o777)
    assert private_temporary_folder(str(tmp_path)) is None
