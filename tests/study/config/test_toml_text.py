import pytest

from tuner.core.errors import InputError
from tuner.study.config.toml_text import read_toml


@pytest.mark.parametrize(
    ("content", "value", "has_notice"),
    [
        ('a = "rusé"'.encode("cp1252"), "rusé", True),
        ('a = "plain"  # rusé'.encode("cp1252"), "plain", False),
        (b'a = "plain"', "plain", False),
        ('a = "5 €"'.encode(), "5 €", False),
        (b'a = "plain"\r\n\x1a', "plain", False),
        ('a = "rusé"\r\n\x1a'.encode(), "rusé", False),
        ('a = "rusé"\r\n\x1a'.encode("utf-16"), "rusé", False),
    ],
    ids=["cp1252", "cp1252-comment", "ascii", "euro", "ctrl-z", "ctrl-z-utf-8", "ctrl-z-utf-16"],
)
def test_only_text_read_as_windows_1252_brings_a_notice(
    tmp_path, caplog, content, value, has_notice
):
    path = tmp_path / "study.toml"
    path.write_bytes(content)
    assert read_toml(path) == {"a": value}
    assert ("read as Windows-1252" in caplog.text) == has_notice


def test_a_binary_file_is_refused(tmp_path):
    path = tmp_path / "study.toml"
    path.write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match="not a text file"):
        read_toml(path)
