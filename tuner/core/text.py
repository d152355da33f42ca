"""Turn the bytes of a user's file into text, whichever editor saved it."""

import logging
import re
from contextlib import suppress
from pathlib import Path

from tuner.core.errors import InputError

log = logging.getLogger(__name__)

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
"""The encodings that a file may have. Without a list, chardet picks other code pages too."""


def decode_text(content: bytes, source: Path | str) -> tuple[str, str]:
    """Return the text, without a byte-order mark or a final Ctrl+Z, and its encoding's name.

    Plain ASCII is reported as "Windows-1252". `source` names the file in the `InputError` that
    anything but text raises.
    """
    import chardet

    encoding = chardet.detect(
        content.rstrip(b"\x1a"), max_bytes=max(len(content), 1), include_encodings=ENCODINGS
    )["encoding"]
    with suppress(UnicodeError):
        if encoding and "\0" not in (text := content.decode(encoding)):
            return text.lstrip("\ufeff").rstrip("\x1a"), encoding
    raise InputError(f"{source} is not a text file. Save it as UTF-8.")


def warn_if_guessed(used: str, encoding: str, source: Path | str) -> None:
    """Quote a word of `used` that another code page, such as Windows-1251, would read otherwise."""
    word = re.search(r"[a-zA-Z]{0,20}[^\x00-\x7f]{1,20}[a-zA-Z]{0,20}", used)
    if encoding == "Windows-1252" and word:
        log.warning(
            f"{source} was read as {encoding}, so it says {word[0]!r}. "
            "If that is wrong, save it as UTF-8."
        )
