"""Find the files that a command or a source file mentions, and so may read.

It is a guess from the text, which errs towards too many. It decides which files make a player,
so that a new replay beside the bot, or an edit of another bot, does not make a new one. Ids are
stored, so `keys_of`, `in_command` and `in_file` must keep giving what they give.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from tuner.project import rules
from tuner.project.rules import BINARY_SUFFIXES, is_native, is_shell, suffix_of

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
MAX_SOUGHT_NAMES = 100
"""With more data files of the kinds that a compiled program mentions, all of those count."""

_WORD = re.compile(r"[\w.-]+")
_FORMAT = re.compile(r"%\d*[a-z]|\$\w+")
_PATH_PART = re.compile(r"""(?<=["'/])[\w.-]+|(?<![\w.-])[\w.-]++(?=/)""")
_IMPORT_LINE = re.compile(r"\n[ \t]*(?:from|import|require|use|using|mod)\b.*")
_OUTSIDE = re.compile(r"(?<![\w.])\.\./[\w./-]+")
_OPENED_TO_WRITE = re.compile(r"""open\(\s*["']([\w.-]+)["']\s*,\s*["'][wa]b?["']""")
_REDIRECTED = re.compile(r""">[ \t]*["']?(\w[\w.-]*)(?![\w./$-])""")
_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_COMMENTS = {"#": r"(?<!\S)#.*", "//": r"//.*|/\*[\s\S]*?\*/", "--": r"--.*"}
_TARGET = r"""("[^"\n]*"|'[^'\n]*'|[\w$./{}~-]++)"""
_SHELL_WRITE = re.compile(rf"(?:>|\btee(?: -a)? )[ \t]*{_TARGET}")
_WRITE = re.compile(
    rf"""open\w*\(\s*{_TARGET}\s*,\s*(?:mode\s*=\s*)?["'][wa]"""
    rf"|(?:ofstream\s*\w*|Writer|OutputStream|::create|\.Create|FileHandler|basicConfig"
    rf"|(?:write|append)File\w*)\s*[({{]\s*(?:filename=)?{_TARGET}"
    r"""|("[^"\n]*"|'[^'\n]*'|\b\w+)\)?\.(?:write_text|write_bytes|open\(["'][wa])"""
)
_ABSOLUTE = re.compile(r"(?<![\w.:/*}>)-])(?:~|\$HOME|\$\{HOME\})?/\w[\w./-]*")
_QUOTED_ABSOLUTE = re.compile(r"""["'](~?/\w[^"'\n]*)(?=["'])""")
_STEP_UP = re.compile(r"""\.parent\b|dirname|pardir|(?<![\w.])\.\.(?=[/.]*(?:["';$&]| &|$))""")
_FOLDER_CONSTANT = re.compile(r"dirname\([A-Z_]+\)|\b[A-Z_]{2,}\.parent|pardir|\.\.")


class Mentions(NamedTuple):
    """What one text mentions."""

    keys: set[str]
    """The keys, as `keys_of` gives them, of the files that it may read."""
    outside: set[str]
    """The paths in it that start with `../`."""


class Index:
    """Files by the keys that mention them. Each key gives its files once."""

    def __init__(self) -> None:
        self.files: dict[str, list[str]] = defaultdict(list)
        self.data_names: dict[str, set[str]] = defaultdict(set)
        """The keys that are names of files other than sources, by their suffixes."""

    def add(self, path: str, keys: Iterable[str]) -> None:
        for key in keys:
            self.files[key].append(path)
            if " " not in key and suffix_of(key) and not rules.is_source_to_ids(key):
                self.data_names[suffix_of(key)].add(key)

    def take(self, keys: set[str]) -> set[str]:
        found = set()
        for key in keys & self.files.keys():
            found.update(self.files.pop(key))
            self.data_names.get(suffix_of(key), set()).discard(key)
        return found


def keys_of(path: str) -> list[str]:
    """The keys under which a text can mention this file. `path` starts at the study's folder."""
    *folders, name = path.split("/")
    suffix = suffix_of(name)
    stem = name.removesuffix(suffix)
    keys = [f"part {folder}" for folder in folders if folder != ".."]
    keys += [f"module {folder}" for folder in folders]
    keys += [name, suffix] if suffix else [f"part {start}" for start in _starts(name)]
    if rules.is_source_to_ids(name):
        return [*keys, ALL_SOURCES, ANY_MODULE, f"module {stem}"]
    return [*keys, f"module {stem}" if suffix in BINARY_SUFFIXES else f"part {stem}"]


def _starts(name: str) -> set[str]:
    """A name, and the beginnings from which a bot may compute it: `net` and `net_` for `net_2`."""
    ends = (found.end() for found in re.finditer(r"[A-Za-z]+|\d+|[_-]", name))
    return {name, *(name[:end] for end in ends)}


def in_command(words: Iterable[str]) -> Mentions:
    text = " ".join(word for word in words if not word.startswith("/"))
    found = _in_text(re.sub(r"\{[\w.:-]+\}", "*", text), in_shell=True)
    modules = {f"module {part}" for part in re.findall(r"(?<![\w./-])\w+(?![\w./-])", text)}
    dotted = {
        f"module {part}" for name in re.findall(r"-m (\S+)", text) for part in name.split(".")
    }
    parts = {f"part {part}" for part in _PATH_PART.findall(text)}  # Named paths are followed.
    return found._replace(keys=found.keys - parts | modules | dotted)


def in_file(path: str, content: bytes, data_names: Mapping[str, Collection[str]]) -> Mentions:
    """Read a file for mentions. A compiled program is searched for an `Index`'s data files."""
    keys = {suffix_of(path)} & WHOLE_PACKAGES
    if is_native(content):
        kinds = {kind for kind, names in data_names.items() if names and _holds(content, kind)}
        if sum(len(data_names[kind]) for kind in kinds) > MAX_SOUGHT_NAMES:
            return Mentions(keys | kinds, set())
        keys |= {name for kind in kinds for name in data_names[kind] if _holds(content, name)}
        keys |= {kind for kind in kinds if _ends_computed_name(content, kind)}
        return Mentions(keys, set())
    mentions = _in_text(content.decode(errors="replace"), is_shell(path, content))
    return mentions._replace(keys=mentions.keys | keys)


def written_by(path: str, content: bytes) -> set[str]:
    """Return the names of the files that a script writes, whether or not it reads them too."""
    writing = _REDIRECTED if is_shell(path, content) else _OPENED_TO_WRITE
    return set(writing.findall(content.decode(errors="replace")))


def reading_part(path: str, content: bytes) -> bytes:
    """Return a source less its comments, and less the names of the files that it only writes."""
    if is_native(content):
        return content
    text = content.decode(errors="surrogateescape")
    language = rules.LANGUAGE_BY_SUFFIX.get(suffix_of(path).lower())
    comment = _COMMENTS.get(rules.LANGUAGES[language].comment if language else "#")
    if comment:
        text = re.sub(rf"({_STRING})|{comment}", lambda found: found[1] or "", text)
    targets = []

    def blank(found: re.Match[str]) -> str:
        targets.append(next(filter(None, found.groups())).strip("\"'${}"))
        return " "

    text = (_SHELL_WRITE if is_shell(path, content) else _WRITE).sub(blank, text)
    for name in filter(str.isidentifier, set(targets)):
        if len(re.findall(rf"\b{name}\b", text)) == 1:
            text = re.sub(rf"\b{name}\b[^=\n]*=[^;\n]*", " ", text)
    return text.encode(errors="surrogateescape")


def spells(content: bytes, name: str) -> bool:
    """Return whether a text holds a file's name as a word. Python's dotenv stands for `.env`."""
    if name == ".env" and b"dotenv" in content:
        return True
    word = name.encode(errors="surrogateescape")
    return word in content and bool(
        re.search(rb"(?<![\w)\].])%s(?![\w.])" % re.escape(word), content)
    )


def completes(content: bytes, start: str) -> bool:
    """Return whether a text makes names from this start, as with `net*`, `net{n}` or `net_`."""
    word = start.encode(errors="surrogateescape")
    return start.endswith(("_", "-")) or bool(re.search(re.escape(word) + rb"[*?[{%$]", content))


def starts(script: bytes, program: str) -> bool:
    """Return whether a shell script holds a program's name as a word that is no part of a path."""
    word = re.escape(program.encode(errors="surrogateescape"))
    return bool(re.search(rb"(?<![\w/.$-])%s(?![\w/.=-])" % word, script))


def absolute_paths(content: bytes) -> Iterator[str]:
    """Yield what look like absolute paths. `~` and `$HOME` are given as `~`."""
    if b"/" not in content:
        return
    lines = (line for line in content.replace(b"\0", b"\n").splitlines() if b"/" in line)
    text = b"\n".join(lines).decode(errors="surrogateescape")
    for path in {*_ABSOLUTE.findall(text), *_QUOTED_ABSOLUTE.findall(text)}:
        yield re.sub(r"^\$\{?HOME\}?", "~", path)


def levels_up(content: bytes) -> int:
    """Return how far above its own folder a source works out a path, rather than spelling it."""
    if is_native(content) or not any(word in content for word in (b"..", b"par", b"dirname")):
        return 0
    levels = [int(number) for number in re.findall(rb"parents\[(\d)", content)]
    for line in content.decode(errors="replace").splitlines():
        if ".." in line or "par" in line or "dirname" in line:
            steps = _STEP_UP.findall(line)
            if "__file__" in line or "$0" in line:  # The first step leads to its own folder.
                levels.append(len(steps) - 1)
            elif _FOLDER_CONSTANT.search(line):
                levels.append(len(steps))
    return max([0, *levels])


def _holds(content: bytes, text: str) -> bool:
    return text.encode(errors="replace") in content


def _ends_computed_name(content: bytes, suffix: str) -> bool:
    """Whether a compiled program holds a suffix alone, or after a format, as in `net%d.bin`."""
    places = re.finditer(re.escape(suffix.encode(errors="replace")) + rb"(?!\w)", content)
    before = (content[max(0, found.start() - 6) : found.start()] for found in places)
    return any(re.search(rb"(\0|}|%\d*[a-z]+)\Z", text) for text in before)


def _in_text(text: str, in_shell: bool) -> Mentions:
    if in_shell:
        text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    writing = _REDIRECTED if in_shell else _OPENED_TO_WRITE
    imported = re.findall(r"\w+", " ".join(_IMPORT_LINE.findall(f"\n{text}")))
    loads_any = not in_shell and any(call in text for call in LOADING_CALLS)
    text = writing.sub(" ", text)
    if not in_shell:  # Only these can hold a path, and the rest is most of the text.
        text = " ".join(
            c for c in set(text.split()) if "." in c or "/" in c or '"' in c or "'" in c
        )
    text = _FORMAT.sub("*", text)
    words = set(_WORD.findall(text))
    keys = {word.rstrip(".") for word in words if "." in word}
    keys |= {f"part {part}" for part in (words if in_shell else _PATH_PART.findall(text))}
    keys |= {f"module {name}" for name in imported}
    keys |= {f"module {name}" for name in re.findall(r"""["']\./([\w-]+)["']""", text)}
    if loads_any:
        keys.add(ANY_MODULE)
    if in_shell and words & BUILD_TOOLS:
        keys.add(ALL_SOURCES)
    return Mentions(keys, set(_OUTSIDE.findall(text)))
