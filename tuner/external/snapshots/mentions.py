"""Find the files that a command or a source file mentions, and so may read.

It is a guess from the text, which errs towards too many. It decides which files make a player,
so that a new replay beside the bot, or an edit of another bot, does not make a new one.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tuner.external.bots.file_kinds import BINARY_SUFFIXES, is_native, is_source, suffix_of

ALL_SOURCES = "*"
"""The key that every source file has, and that a build tool mentions."""
ANY_MODULE = "module *"
"""The key that every source file has too, and that a computed import mentions."""
BUILD_TOOLS = frozenset(
    {"make", "gmake", "cmake", "ninja", "cargo", "go", "dotnet", "mvn", "gradle", "gradlew"}
    | {"sbt", "stack", "cabal", "dune", "ghc", "zig", "swift", "npm", "npx", "yarn", "tsc"}
)
WHOLE_PACKAGES = frozenset({".java", ".class", ".kt", ".scala", ".cs", ".go", ".swift", ".dll"})
"""Languages in which a file uses its neighbours without naming them."""
LOADING_CALLS = ("import_module(", "__import__(", "iter_modules(", "run_module(")
"""Python's ways to load a module whose name is computed."""

_WORD = re.compile(r"[\w.-]+")
_FORMAT = re.compile(r"%\d*[a-z]|\$\w+")
_PATH_PART = re.compile(r"""(?<=["'/])[\w.-]+|(?<![\w.-])[\w.-]++(?=/)""")
_IMPORT_LINE = re.compile(r"^[ \t]*(?:from|import|require|use|using|mod)\b.*", re.MULTILINE)
_OUTSIDE = re.compile(r"(?<![\w.])\.\./[\w./-]+")
_OPENED_TO_WRITE = re.compile(r"""open\(\s*["']([\w.-]+)["']\s*,\s*["'][wa]b?["']""")
_REDIRECTED = re.compile(r""">[ \t]*["']?(\w[\w.-]*)(?![\w./$-])""")


class Mentions(NamedTuple):
    """What one text mentions."""

    keys: set[str]
    """The keys, as `keys_of` gives them, of the files that it may read."""
    written: set[str]
    """The names of the files that it writes."""
    outside: set[str]
    """The paths in it that start with `../`."""


def keys_of(path: str) -> list[str]:
    """The keys under which a text can mention this file. `path` starts at the study's folder."""
    *folders, name = path.split("/")
    suffix = suffix_of(name)
    stem = name.removesuffix(suffix)
    keys = [f"part {folder}" for folder in folders if folder != ".."]
    keys += [f"module {folder}" for folder in folders]
    keys += [name, suffix] if suffix else [f"part {start}" for start in _starts(name)]
    if is_source(name):
        return [*keys, ALL_SOURCES, ANY_MODULE, f"module {stem}"]
    return [*keys, f"module {stem}" if suffix in BINARY_SUFFIXES else f"part {stem}"]


def _starts(name: str) -> set[str]:
    """A name, and the beginnings from which a bot may compute it: `net` and `net_` for `net_2`."""
    ends = (found.end() for found in re.finditer(r"[A-Za-z]+|\d+|[_-]", name))
    return {name, *(name[:end] for end in ends)}


def in_command(words: Iterable[str]) -> Mentions:
    text = " ".join(word for word in words if not word.startswith("/"))
    found = _in_text(re.sub(r"\{[\w.:-]+\}", "*", text), is_shell=True)
    modules = {f"module {part}" for part in re.findall(r"(?<![\w./-])\w+(?![\w./-])", text)}
    dotted = {
        f"module {part}" for name in re.findall(r"-m (\S+)", text) for part in name.split(".")
    }
    parts = {f"part {part}" for part in _PATH_PART.findall(text)}  # Named paths are followed.
    return found._replace(keys=found.keys - parts | modules | dotted)


def in_file(path: str, content: bytes, keys: Iterable[str]) -> Mentions:
    """Read a file for mentions. A compiled program is searched for the data files in `keys`."""
    suffix = suffix_of(path)
    own = {suffix} & WHOLE_PACKAGES
    if is_native(content):
        names = [key for key in keys if " " not in key and suffix_of(key) and not is_source(key)]
        kinds = {kind for kind in set(map(suffix_of, names)) if _holds(content, kind)}
        likely = [name for name in names if suffix_of(name) in kinds]
        found = kinds if len(likely) > 100 else {name for name in likely if _holds(content, name)}
        found |= {kind for kind in kinds if _ends_computed_name(content, kind)}
        return Mentions(found | own, set(), set())
    mentions = _in_text(content.decode(errors="replace"), _is_shell(path, content))
    return mentions._replace(keys=mentions.keys | own)


def written_by(path: str, content: bytes) -> set[str]:
    """The names of the files that a script writes, whether or not it reads them too."""
    writing = _REDIRECTED if _is_shell(path, content) else _OPENED_TO_WRITE
    return set(writing.findall(content.decode(errors="replace")))


def _is_shell(path: str, content: bytes) -> bool:
    return suffix_of(path) in (".sh", ".bash") or bool(re.match(rb"#!.*sh\b", content[:80]))


def _holds(content: bytes, text: str) -> bool:
    return text.encode(errors="replace") in content


def _ends_computed_name(content: bytes, suffix: str) -> bool:
    """Whether a compiled program holds a suffix alone, or after a format, as in `net%d.bin`."""
    places = re.finditer(re.escape(suffix.encode(errors="replace")) + rb"(?!\w)", content)
    before = (content[max(0, found.start() - 6) : found.start()] for found in places)
    return any(re.search(rb"(\0|}|%\d*[a-z]+)\Z", text) for text in before)


def _in_text(text: str, is_shell: bool) -> Mentions:
    if is_shell:
        text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    writing = _REDIRECTED if is_shell else _OPENED_TO_WRITE
    written = set(writing.findall(text))
    imported = re.findall(r"\w+", " ".join(_IMPORT_LINE.findall(text)))
    loads_any = not is_shell and any(call in text for call in LOADING_CALLS)
    text = writing.sub(" ", text)
    if not is_shell:  # Only these can hold a path, and the rest is most of the text.
        text = " ".join({c for c in text.split() if "." in c or "/" in c or '"' in c or "'" in c})
    text = _FORMAT.sub("*", text)
    words = set(_WORD.findall(text))
    keys = {word.rstrip(".") for word in words if "." in word}
    keys |= {f"part {part}" for part in (words if is_shell else _PATH_PART.findall(text))}
    keys |= {f"module {name}" for name in imported}
    keys |= {f"module {name}" for name in re.findall(r"""["']\./([\w-]+)["']""", text)}
    if loads_any:
        keys.add(ANY_MODULE)
    if is_shell and words & BUILD_TOOLS:
        keys.add(ALL_SOURCES)
    return Mentions(keys, written - words, set(_OUTSIDE.findall(text)))
