"""OpenBench's and fishtest's lists of parameters for SPSA: read as [params], and written back."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.files import read_limited
from tuner.core.params import Param, Value, Values, format_value, to_number
from tuner.core.text import decode_text
from tuner.study.config.space import MAX_PARAMS, merge_params

MAX_BYTES = 1 << 20
NUMBERS = ("default", "low", "high", "c_end", "r_end")
USUAL_R_END = 0.002
STEPS_IN_RANGE = 20
"""Without a c_end of its own, a parameter gets its range over this, as Stockfish's do."""
FORMS = (
    "OpenBench's lines are name, int or float, start, min, max, c_end, r_end. "
    "fishtest's lack the second field."
)

Entry = dict[str, int | float]


def params_from_list(path: Path) -> str:
    """Return the lines of a [params] table, from a list in either form. Raises InputError."""
    entries: dict[str, Entry] = {}
    names = set()
    for number, fields in _rows(path):
        try:
            name, entry = _entry(fields)
            if name.casefold() in names:
                raise InputError(f"{name} is listed twice.")
            merge_params((), {name: entry}, owner="bot", closed=False, uci=True)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        entries[name] = entry
        names.add(name.casefold())
    if not 1 <= len(entries) <= MAX_PARAMS:
        raise InputError(f"{path} lists {len(entries):,} parameters: give 1 to {MAX_PARAMS:,}.")
    return "".join(
        f"{json.dumps(name, ensure_ascii=False)} = "
        f"{{ {', '.join(f'{key} = {value}' for key, value in entry.items())} }}\n"
        for name, entry in entries.items()
    )


def as_list(space: Sequence[Param], values: Values, *, typed: bool) -> str:
    """Return a list that starts from these values: OpenBench's if `typed`, and else fishtest's."""
    lines = []
    for param in space:
        if param.choices:
            raise InputError(f"{param.name} has choices, and an SPSA list takes only numbers.")
        if param.kind == "float" and not typed:
            raise InputError(f"{param.name} takes fractions, and fishtest only sends integers.")
        value = values.get(param.name, param.default)
        low, high = min(param.low, float(value)), max(param.high, float(value))
        c_end = param.c_end or (high - low) / STEPS_IN_RANGE
        numbers = [_plain(n) for n in (value, low, high, c_end, param.r_end or USUAL_R_END)]
        fields = [param.name, param.kind, *numbers] if typed else [param.name, *numbers]
        lines.append((", " if typed else ",").join(fields))
    return "\n".join(lines)  # OpenBench takes a last line break for an empty, malformed line.


def _plain(number: Value) -> str:
    return format_value(number).removesuffix(".0")


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield each line's number and fields, without blank lines, comments and a header."""
    content = read_limited(path, MAX_BYTES, "a list of parameters")
    text = decode_text(content, path)
    for number, line in enumerate(text.splitlines(), 1):
        separator = next((mark for mark in ";\t" if line.count(mark) >= len(NUMBERS)), ",")
        fields = [field.strip(' \t\xa0",;') for field in line.split(separator)]
        while fields and not fields[-1]:
            fields.pop()
        is_header = [field.lower() for field in fields[-2:]] == ["c_end", "r_end"]
        if fields and not (is_header or fields[0].startswith(("#", "//"))):
            yield number, fields


def _entry(fields: list[str]) -> tuple[str, Entry]:
    name, *texts = fields
    kind = texts.pop(0).lower() if texts and texts[0].lower() in ("int", "float") else "int"
    if len(texts) != len(NUMBERS):
        raise InputError(f"{', '.join(fields)[:80]!r} fits neither list. {FORMS}")
    entry: Entry = {
        key: to_number(text, f"{name}.{key}") for key, text in zip(NUMBERS, texts, strict=True)
    }
    if kind == "int":
        if entry["low"] % 1 or entry["high"] % 1:
            raise InputError(f"{name} has a fractional range. Write float as its second field.")
        # A list that goes on from an earlier run starts between two integers.
        entry |= {key: round(entry[key]) for key in NUMBERS[:3]}
    # Both tools allow a rate of 0. The search uses neither rate, and an export has its own.
    return name, {key: number for key, number in entry.items() if number or key in NUMBERS[:3]}
