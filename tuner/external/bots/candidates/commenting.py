"""Put candidates' markers into their files, as comments and nothing else."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from tuner.core.errors import InputError
from tuner.external.bots.candidates.finding import Candidate
from tuner.external.bots.candidates.outline import Outline
from tuner.external.bots.candidates.ranges import SCALES, Range, range_for
from tuner.external.bots.markers import MarkedProject
from tuner.external.bots.markers.coverage import line_numbers
from tuner.project.rules import LANGUAGES

Ranges = Mapping[Candidate, Range]


def markable(project: MarkedProject, candidates: Sequence[Candidate], last_turn: float) -> Ranges:
    """Return the candidates that a comment can mark, in order, each with its range.

    The reader of markers decides: it gives each number's type, and must find what was meant.
    """
    fixed = _readable(project, {one: (one.value, one.value) for one in candidates})
    kinds = {m.param.name: m.number_type for m in with_markers(project, fixed).markers}
    ranges = {
        one: SCALES if one.table is not None else range_for(one, kind, last_turn)
        for one in fixed
        if (kind := kinds[one.name])
    }
    return _readable(project, {one: ends for one, ends in ranges.items() if ends[0] < ends[1]})


def with_markers(project: MarkedProject, ranges: Ranges) -> MarkedProject:
    """Return the project with a marker for each candidate. Raises InputError."""
    by_line: dict[tuple[Outline, int], dict[int, Candidate]] = defaultdict(dict)
    for one in ranges:
        for at in one.places if one.table is None else [one.table]:
            by_line[one.file, one.file.code[at].line][at] = one
    edits = []
    for (file, line), marked in by_line.items():
        offset, comment = _comment(file, line, _marker_text(file, line, marked, ranges))
        byte = len(file.text[:offset].encode(errors="surrogateescape"))
        edits.append((file.path, (byte, byte, comment)))
    return MarkedProject.parse(project.edited(edits))


def _readable(project: MarkedProject, ranges: Ranges) -> Ranges:
    """Keep the candidates whose markers are read as meant, and find the others by halving."""
    kept: dict[Candidate, Range] = {}
    waiting = [list(ranges)]
    while waiting:
        group = waiting.pop()
        tried = kept | {one: ranges[one] for one in group}
        if _is_read_as_meant(project, tried):
            kept = tried
        elif len(group) > 1:
            waiting += [group[len(group) // 2 :], group[: len(group) // 2]]
    return kept


def _is_read_as_meant(project: MarkedProject, ranges: Ranges) -> bool:
    try:
        markers = with_markers(project, ranges).markers
    except InputError:
        return False
    meant = [(m.param.name, m.param.default, m.file, m.line) for m in project.markers]
    for one in ranges:
        meant += [(one.name, one.value, one.file.path, one.file.code[at].line) for at in one.places]
    found = [(m.param.name, m.param.default, m.file, m.line) for m in markers]
    return len(found) == len(meant) and set(found) == set(meant)


def _marker_text(file: Outline, line: int, marked: Mapping[int, Candidate], ranges: Ranges) -> str:
    """Return the words after `tune` for one line."""
    first = next(iter(marked.values()))
    if first.table is not None:
        return "{} scale {}..{}".format(first.name, *ranges[first])
    entries = []
    numbers = line_numbers(file.code, file.code.line(line))
    for at in numbers:
        if one := marked.get(at):
            name = "" if one.is_declared and len(numbers) == 1 else f"{one.name} "
            entries.append("{}{!r}..{!r}".format(name, *ranges[one]))
        else:
            entries.append("_")
    return "; ".join(entries)


def _comment(file: Outline, line: int, text: str) -> tuple[int, str]:
    """Return a marker's comment, and its place: after the line's code, before any other comment."""
    last = file.code[file.code.line(line)[-1]]
    if last.text == "\\" or re.search("[\r\n]", last.text):
        raise InputError("This line goes on in the next, so it cannot take a comment.")
    opening = LANGUAGES[file.code.language].comment
    is_bare = re.compile(r"[ \t]*(?:[\r\n]|\Z)").match(file.text, last.end)
    if is_bare:
        return last.end, f"  {opening} tune {text}"
    if opening == "//":
        return last.end, f" /* tune {text} */"
    gap = "" if file.text[last.end].isspace() else " "
    return last.end, f"  {opening} tune {text}{gap}"
