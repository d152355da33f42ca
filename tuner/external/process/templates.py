"""Command templates with {placeholders}.

A command is split into words before it is filled in, so a value can never add an argument.
"""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from tuner.core.errors import InputError

Words = tuple[str, ...]

_NAME = r"[^\W\d][\w.-]*(?:\[\d+\])?(?::\w+)?"
_PLACEHOLDER = re.compile(rf"\{{(?P<literal>\{{{_NAME}\}})\}}|(?<!\$)\{{(?P<name>{_NAME})\}}")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_OPERATOR = re.compile(r"(?<!\S)(?:&&?|\|\|?|[12&]?>>?|<)|;(?!\S)|&&|\$\(|`")
_INTERPRETER = re.compile(r"(?:python|pypy|node|ruby|perl|php|lua|sh|bash)[\d.]*")
_SCRIPT_SUFFIXES = frozenset({".py", ".js", ".mjs", ".ts", ".rb", ".pl", ".php", ".lua", ".sh"})
_SETTING = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL | re.ASCII)


def split_command(text: str, what: str) -> tuple[Words, dict[str, str]]:
    """Split a command as a shell does. Return its words, and the NAME=value settings in front."""
    if "\0" in text:
        raise InputError(f"{what} holds a NUL character. Remove it.")
    text = text.replace("\\\n", " ")
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise InputError(f"Cannot read {what} ({str(error).lower()}): {text}") from None
    if operator := _OPERATOR.search(_QUOTED.sub("_", text)):
        raise InputError(
            f"{what} uses {operator[0]!r}, but commands run without a shell: {text}\n"
            "Put those steps into a script, and name the script here."
        )
    settings = {}
    while words and (setting := _SETTING.fullmatch(words[0])):
        settings[setting[1]] = setting[2]
        del words[0]
    if not words or not words[0]:
        raise InputError(f"{what} names no program.")
    return tuple(map(_expand_home, words)), settings


def _expand_home(word: str) -> str:
    return str(Path.home()) + word[1:] if word.startswith("~/") else word


def placeholders(words: Iterable[str]) -> list[str]:
    """Return the names in braces, in order.

    `{{name}}`, `${name}` and other braces are plain text.
    """
    found = (match["name"] for word in words for match in _PLACEHOLDER.finditer(word))
    return list(dict.fromkeys(name for name in found if name))


def fill(word: str, texts: Mapping[str, str]) -> str:
    """Replace each placeholder in a word by its text."""
    return _PLACEHOLDER.sub(lambda match: match["literal"] or texts[match["name"]], word)


def require_program(word: str, folder: Path, owner: str, env: Mapping[str, str]) -> None:
    """Raise InputError unless a command that starts with this word can start in this folder."""
    path = folder / word
    if "/" not in word:
        entries = env.get("PATH", os.environ.get("PATH", os.defpath)).split(os.pathsep)
        if shutil.which(word, path=os.pathsep.join(str(folder / entry) for entry in entries)):
            return
        hint = (
            f"Write ./{word} for the file in {folder}." if os.path.isfile(path) else "Install it."
        )
        raise InputError(f"{owner} needs the program {word!r}, which is not on the PATH. {hint}")
    if not os.path.isfile(path):
        raise InputError(
            f"{owner} needs the program {word!r}, which does not exist (from {folder}). "
            "Build it or correct the path; a path with spaces needs quotation marks."
        )
    if not os.access(path, os.X_OK):
        raise InputError(f"{owner} cannot run {word}. Allow it: chmod +x {shlex.quote(str(path))}")
    with path.open("rb") as file:
        first_line = file.readline(256)
    if first_line.startswith(b"#!") and first_line.endswith(b"\r\n"):
        raise InputError(f"{owner} cannot run {word}: save it with Unix line endings.")


def require_scripts(words: Sequence[str], folder: Path, owner: str) -> None:
    """Raise InputError if a script or jar that the command names is missing.

    The interpreter would start and then fail, which would look like a crash of the bot.
    """
    is_interpreter = _INTERPRETER.fullmatch(Path(words[0]).name)
    for before, word in pairwise(words):
        is_script = is_interpreter and before == words[0] and Path(word).suffix in _SCRIPT_SUFFIXES
        wanted = is_script or before == "-jar"
        if wanted and not placeholders([word]) and not os.path.isfile(folder / word):
            raise InputError(f"{owner} needs {word}, which does not exist (from {folder}).")
