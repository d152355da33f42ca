"""Constants marked for tuning in a bot's source: `const double GREED = 0.35; // tune 0..1`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from tuner.core.errors import InputError
from tuner.core.files import write_atomically
from tuner.core.params import SWITCH, Param, Value, Values, format_value

MAX_SOURCE_BYTES = 20_000_000
MAX_CODE = 1000
"""The most characters in front of a marker. A longer line is data, not a declaration."""

_NUMBER = r"[-+]?(?:\d(?:[_']?\d)*(?:\.(?!\.)(?:\d(?:[_']?\d)*)?)?|\.\d+)(?:[eE][-+]?\d+)?"
_WORD = r"[\w.:+-]+"
_LINE = re.compile(r"[^\r\n]+")
_MARKER = re.compile(r"(?://+|#+|/\*+|--)[ \t]*tune(?::|(?!\S))(?P<spec>.*)")
_COMMENT = re.compile(r"//|/\*|--|#(?!\s*define\b)")
_MISSPELT_MARKER = re.compile(r"\btune\b[\s:=(\[]*(?:from\s+)?[-+.]*\d", re.IGNORECASE)
_LONE_MARKER = re.compile(rf"(?://+|#+|/\*+|--)\s*tune:?\s+{_NUMBER}\s*\.\.")
_COMMENTED_OUT = re.compile(r"//|/\*|\*\s|--|#(?!\s*define\b)")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|(?<!\d)'(?:[^'\\]|\\.)*'""")
_LOG = r"(?P<log>,?\s+(?:log(?:arithmic)?|\(log\)))"
_RANGE = re.compile(
    rf"(?P<low>{_NUMBER})\s*\.\.=?\s*(?P<high>{_NUMBER}){_LOG}?(?:[:,]?\s+(?P<help>.*))?"
)
_CHOICES = re.compile(rf"(?P<choices>{_WORD}(?:\s*\|\s*{_WORD})+)(?:\s+(?P<help>.*))?")
_VALUE = (
    rf"(?:(?P<number>{_NUMBER})(?P<suffix>_?[fiu](?:8|16|32|64|size)|[fFdDmMlLuU]{{0,3}})"
    r"""|(?P<quote>["'])(?P<text>[^"'\\]*)(?P=quote)|(?P<word>[^\W\d][\w.:]*))"""
)
_NAME = r"(?P<name>[^\W\d]\w*)"
_GO_TYPE = r"(?:\s+(?:float(?:32|64)|u?int(?:8|16|32|64)?|bool|string))"
_DECLARATIONS = [
    re.compile(rf"\s*{pattern}\s*[;,]?\s*")
    for pattern in (
        rf"#\s*define\s+{_NAME}\s+\(?{_VALUE}\)?",
        rf"(?:(?:const|var)\s+)?(?!const\b|var\b|static\b){_NAME}{_GO_TYPE}\s*=\s*{_VALUE}",
        rf"(?:[^=,]*?(?:[\s.$*&]|::))??{_NAME}\s*(?::(?!:)[^=,]*)?=\s*{_VALUE}",
        rf"[^=,]*\s{_NAME}\s*[{{(]\s*{_VALUE}\s*[}})]",
        rf"""["']?{_NAME}["']?\s*:\s*{_VALUE}""",
    )
]
_FLOAT_TYPE = re.compile(r"\b(?:[dD]ouble|[fF]loat(?:32|64)?|f32|f64)\b")
_INTEGER_TYPE = re.compile(
    r"\b(?:u?int\d*(?:_t)?|Int|[lL]ong|short|unsigned|size_t|[iu](?:8|16|32|64|size))\b"
)
_BOOLEANS = {"true": True, "false": False, "True": True, "False": False}


class Marker(NamedTuple):
    """One marked constant: its parameter, and where and how its value is written."""

    param: Param
    start: int
    end: int
    """The place of its value in the text, without suffix or quotation marks."""
    form: Literal["number", "text", "word", "true", "True"]

    def as_source(self, value: Value) -> str:
        """The value as source code. Raises InputError if it does not fit this constant."""
        if self.form in ("true", "True") and isinstance(value, bool):
            return str(value) if self.form == "True" else format_value(value)
        if self.form == "number" and not isinstance(value, bool | str):
            if isinstance(self.param.default, float):
                return repr(float(value))
            if float(value).is_integer():
                return str(int(value))
        pattern = {"text": r"[\w .,:/+-]*", "word": _WORD}.get(self.form)
        if pattern and re.fullmatch(pattern, format_value(value)):
            return format_value(value)
        raise InputError(
            f"{format_value(value)} does not fit the constant {self.param.name}, "
            f"which is {format_value(self.param.default)} in the source."
        )


class MarkedSource(NamedTuple):
    """A source file's text, and its markers in order."""

    text: str
    markers: tuple[Marker, ...]

    def with_values(self, values: Values) -> bytes:
        """The file with these values in place of the marked ones, and no other byte changed."""
        return self._replaced(
            {m: m.as_source(values[m.param.name]) for m in self.changed_by(values)}
        )

    def without_values(self) -> bytes:
        """The file with the marked values removed, for a hash that ignores them."""
        return self._replaced(dict.fromkeys(self.markers, ""))

    def changed_by(self, values: Values) -> list[Marker]:
        """The markers whose value in the source differs from the one given."""
        return [
            m for m in self.markers if values.get(m.param.name, m.param.default) != m.param.default
        ]

    def _replaced(self, texts: dict[Marker, str]) -> bytes:
        pieces, done = [], 0
        for marker, text in texts.items():
            pieces += [self.text[done : marker.start], text]
            done = marker.end
        return "".join([*pieces, self.text[done:]]).encode(errors="surrogateescape")


def read_source(path: Path) -> MarkedSource:
    """Read a source file and find its markers. Raises InputError."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the source {path}: {error.strerror}.") from None
    if len(content) > MAX_SOURCE_BYTES:
        raise InputError(f"{path} is over {MAX_SOURCE_BYTES:,} bytes, the limit for a source.")
    if b"\0" in content[:100]:
        raise InputError(f"{path} is not a text file. Name the bot's source, saved as UTF-8.")
    return parse_source(content, path.name)


def parse_source(content: bytes, file_name: str) -> MarkedSource:
    """Find the markers in a file's bytes. Decoding is lossless, so any encoding is kept."""
    text = content.decode(errors="surrogateescape")
    return MarkedSource(text, tuple(_markers(text, file_name)))


def marked_params(source_path: Path) -> tuple[Param, ...]:
    return tuple(marker.param for marker in read_source(source_path).markers)


def write_back(source_path: Path, values: Values) -> list[str]:
    """Write values into the marked constants, all or none. Return the names that changed."""
    path = source_path.resolve()
    source = read_source(path)
    changed = [marker.param.name for marker in source.changed_by(values)]
    if changed:
        content = source.with_values(values)
        if not os.access(path, os.W_OK):
            raise InputError(f"Cannot write {source_path}: it is read-only.")
        try:
            write_atomically(path, content)
        except OSError as error:
            raise InputError(f"Cannot write {source_path}: {error.strerror}.") from None
    return changed


def _markers(text: str, file_name: str) -> Iterator[Marker]:
    names = set()
    for line in _LINE.finditer(text):
        if "tune" not in line[0].lower():
            continue
        code = line[0].lstrip("\ufeff")
        try:
            marker = _read_line(code, line.end() - len(code))
            if marker and marker.param.name in names:
                raise InputError(f"{marker.param.name} is marked twice. Rename one of them.")
        except InputError as error:
            number = len(re.findall(r"\r\n?|\n", text[: line.start()])) + 1
            shown = _printable(code.strip()[:200])
            raise InputError(f"{file_name}, line {number}: {error}\n    {shown}") from None
        if marker:
            names.add(marker.param.name)
            yield marker


def _read_line(line: str, offset: int) -> Marker | None:
    """Parse the marker on a line, if it has one. `offset` is the line's start in the text."""
    outside_strings = _STRING.sub(lambda string: "_" * len(string[0]), line[:MAX_CODE])
    comment = _MARKER.search(outside_strings)
    if _LONE_MARKER.match(line.lstrip()):
        raise InputError("A marker goes after its constant, on the same line.")
    if _COMMENTED_OUT.match(line.lstrip()):
        return None
    _refuse_misspelt_marker(line, outside_strings, comment)
    if not comment:
        return None
    code = line[: comment.start()]
    spec = _printable(line[comment.start("spec") :]).strip().removesuffix("*/").strip()
    matches = (pattern.fullmatch(code) for pattern in _DECLARATIONS)
    found = next(filter(None, matches), None)
    is_switch = found is not None and found["word"] in _BOOLEANS
    is_prose = not re.match(r"[-+.(\[]*\d|$", spec) and not _CHOICES.fullmatch(spec)
    if is_prose and not is_switch:
        return None  # Such as "// tune this later".
    if not found:
        raise InputError("A marker needs one constant with a plain value: NAME = 0.35")
    part = next(part for part in ("number", "text", "word") if found[part] is not None)
    span = (offset + found.start(part), offset + found.end(part))
    if is_switch:
        param = Param(found["name"], _BOOLEANS[found["word"]], choices=SWITCH, help=spec * is_prose)
        return Marker(param, *span, "True" if found["word"].istitle() else "true")
    if part == "number":
        return Marker(_number_param(found, spec), *span, "number")
    listed = _CHOICES.fullmatch(spec)
    if not listed:
        raise InputError(f"{found['name']} is no number, so list its choices: tune first|second")
    choices = tuple(dict.fromkeys(re.findall(_WORD, listed["choices"])))
    param = Param(found["name"], found[part], choices=choices, help=listed["help"] or "")
    return Marker(param, *span, "text" if part == "text" else "word")


def _refuse_misspelt_marker(line: str, outside_strings: str, marker: re.Match[str] | None) -> None:
    """Raise InputError for a comment that is nearly a marker: its constant would go untuned."""
    comment = _COMMENT.search(outside_strings)
    if not comment or not _MISSPELT_MARKER.search(outside_strings, comment.end()):
        return
    if marker and marker.start() == comment.start() and marker["spec"].split()[:1] != ["from"]:
        return
    if any(pattern.fullmatch(line[: comment.start()]) for pattern in _DECLARATIONS):
        raise InputError(
            "To tune this constant, start its comment as in `tune 0..1`. "
            "If it is not meant to be tuned, reword the comment."
        )


def _number_param(found: re.Match[str], spec: str) -> Param:
    """The parameter for a numeric constant, from the range or choices in its marker."""
    name = found["name"]
    if ranged := _RANGE.fullmatch(spec):
        default, low, high = _numbers(found, [ranged["low"], ranged["high"]])
        # A study file may search a wider range, and write back a value from beyond this one.
        limits = None if low <= default <= high else (min(low, default), max(high, default))
        log, about = bool(ranged["log"]), ranged["help"] or ""
        return Param(name, default, low, high, log=log, limits=limits, help=about)
    listed = _CHOICES.fullmatch(spec)
    words = re.findall(_WORD, listed["choices"]) if listed else []
    if not listed or not all(re.fullmatch(_NUMBER, word) for word in words):
        raise InputError("Write the range as in `tune 0..1`, `tune 0.01..10 log` or `tune 1|2|4`.")
    default, *choices = _numbers(found, words)
    return Param(name, default, choices=tuple(dict.fromkeys(choices)), help=listed["help"] or "")


def _numbers(found: re.Match[str], others: list[str]) -> list[float]:
    """Parse the constant's value and the marker's numbers.

    They are ints if the constant's type says so or, without a type, if all are written as ints.
    """
    texts = [re.sub("[_']", "", text) for text in (found["number"], *others)]
    whole = [bool(re.fullmatch(r"[-+]?\d+", text)) for text in texts]
    around = found.string[: found.start("name")] + " " + found.string[found.end("name") :]
    suffix = found["suffix"].lstrip("_").lower()
    if _FLOAT_TYPE.search(around) or suffix.startswith(("f", "d", "m")):
        return [float(text) for text in texts]
    if re.fullmatch(r"[-+]?0\d+", texts[0]):
        raise InputError(f"{found['name']} may be read as octal. Remove its leading zero.")
    if all(whole):
        return [int(text) for text in texts]
    if not suffix and not _INTEGER_TYPE.search(around):
        return [float(text) for text in texts]
    if not all(float(text).is_integer() for text in texts):
        raise InputError(f"{found['name']} is an integer, so its marker needs whole numbers.")
    return [int(float(text)) for text in texts]


def _printable(text: str) -> str:
    """Replace the bytes that were not UTF-8, so that the text can be shown."""
    return text.encode(errors="surrogateescape").decode(errors="replace")
