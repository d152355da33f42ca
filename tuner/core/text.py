"""Turn the bytes of a user's file into text, whichever editor saved it."""

from contextlib import suppress
from pathlib import Path

from tuner.core.errors import InputError


def decode_text(content: bytes, source: Path | str) -> str:
    """Return the text, without a byte-order mark or a final Ctrl+Z.

    `source` names the file in the `InputError` that anything but text raises.
    """
    import chardet

    encoding = chardet.detect(content.rstrip(b"\x1a"), max_bytes=max(len(content), 1))["encoding"]
    with suppress(UnicodeError):
        if encoding and "\0" not in (text := content.decode(encoding)):
            return text.lstrip("\ufeff").rstrip("\x1a")
    raise InputError(f"{source} is not a text file. Save it as UTF-8.")
