"""Read a TOML file as people save and type it, and explain common mistakes."""

import re
import tomllib
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError
from tuner.core.files import read_limited
from tuner.core.text import decode_text

MAX_BYTES = 1_000_000
MAX_QUOTED = 100
"""How many characters of a faulty line an error message quotes."""

# Comments and literal strings are matched too, so that a quotation mark in them opens nothing.
_TOKENS = re.compile(
    r"""#.*|'''[\s\S]*?'''|'[^'\n]*'|\"\"\"[\s\S]*?\"\"\"|"(?P<basic>(?:[^"\\\n]|\\.)*)\""""
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)")
_HINTS = (
    (r"^\s*```", "That is a Markdown fence. Remove it, and the one at the end."),
    (r"=\s*[-+]?\d{1,3}(,\d{3})+\s*(#|$)", "Write 100000 or 100_000, and decimals with a point."),
    (r"=\s*[-+]?\d+,\d", "That is a decimal comma. Write decimals with a point, as in 2.5."),
    (r"[\u201c\u201d\u2018\u2019]", "Use straight quotation marks, not curly ones."),
    (r"\u00a0", "It holds a no-break space. Use an ordinary one."),
    (r"\u2212|\u2013", "Write a minus sign as a hyphen: -1."),
    (r"=\s*[-+]?\.\d", "Write a 0 before the point, as in 0.5."),
    (r"=\s*(True|False|TRUE|FALSE)\b", "Write true and false in lower case."),
    (r"=\s*(?!true|false|nan|inf)[A-Za-z.]", "Put text in quotation marks."),
)
"""Patterns of common mistakes in a line, each with its advice. The first match is shown."""


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a study file. An `InputError` names the faulty line and, if it can, the mend."""
    content = read_limited(path, MAX_BYTES, "a study file")
    text = decode_text(content, path)
    text = re.sub(r"\r+\n?", "\n", text)
    _refuse_windows_paths(text, path)
    try:
        return tomllib.loads(text)
    except (RecursionError, ValueError) as error:
        raise _explain(error, text, path) from None


def _refuse_windows_paths(text: str, path: Path) -> None:
    """Refuse backslash escapes in double quotes: TOML would silently mangle a Windows path."""
    for token in _TOKENS.finditer(text):
        for escape in _ESCAPE.findall(token["basic"] or ""):
            if len(escape) == 1 and escape not in '"\\':
                raise _at_line(
                    path,
                    text,
                    text.count("\n", 0, token.start()) + 1,
                    "In double quotes a backslash is an escape, which breaks a Windows path. "
                    "Use forward slashes, or single quotes.",
                )


def _explain(error: Exception, text: str, path: Path) -> InputError:
    """Turn the parser's error into one that quotes the line and gives a hint."""
    if isinstance(error, RecursionError):
        return InputError(f"{path} is nested too deeply to be a study file.")
    cause, _, place = str(error).partition(" (at ")
    found = re.match(r"line (\d+)", place)
    number = int(found[1]) if found else text.rstrip("\n").count("\n") + 1
    line = text.split("\n")[number - 1]
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), "")
    return _at_line(path, text, number, f"{cause}. {hint}".strip())


def _at_line(path: Path, text: str, number: int, problem: str) -> InputError:
    line = text.split("\n")[number - 1].strip()[:MAX_QUOTED]
    return InputError(f"{path}, line {number}: {problem}\n    {line}")
