import pytest

from tuner.core.errors import InputError
from tuner.study.config.toml_text import read_toml


@pytest.mark.parametrize(
    ("encoding", "value"),
    [
        ("cp1252", "rusé"),
        ("cp1251", "атака и защита"),
        ("ascii", "plain"),
        ("utf-8", "5 €"),
        ("utf-16", "rusé"),
    ],
)
@pytest.mark.parametrize("ctrl_z", ["", "\r\n\x1a"])
def test_text_is_read_as_it_was_saved(tmp_path, encoding, value, ctrl_z):
    path = tmp_path / "study.toml"
    path.write_bytes(f'a = "{value}"{ctrl_z}'.encode(encoding))
    assert read_toml(path) == {"a": value}


def test_a_binary_file_is_refused(tmp_path):
    path = tmp_path / "study.toml"
    path.write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match="not a text file"):
        read_toml(path)
