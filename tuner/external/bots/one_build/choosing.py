"""Find out, in few builds, which marked constants can be read at start.

The compiler decides. Its errors give the lines that need a constant, and halving finds the rest.
A group is a constant or a table, which is read at start whole or not at all.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePath

from tuner.external.bots.markers import MarkedProject

MAX_BUILDS = 16
"""After so many builds, the constants that are still in doubt stay compiled in."""
MAX_ERROR_CHARACTERS = 200

_DIAGNOSTIC = re.compile(r"(?m)^(?=.*\b(?:error|warning)(?:\[\w+\])?:)")
_ERROR = re.compile(r".*\berror(?:\[\w+\])?:")
_PLACE = re.compile(r"([^\s:]+\.[\w+]+):(\d+)")
_QUOTED = re.compile(r"['`\u2018](?:\w+::)*(\w+)['`\u2019]")

Attempt = Callable[[Sequence[str]], tuple[str, Mapping[str, set[str]]] | None]
"""Builds with these groups read at start. Gives None, or the output and `Rewritten.dependents`."""


def compiled_in(project: MarkedProject, groups: Sequence[str], attempt: Attempt) -> dict[str, str]:
    """Return the groups that cannot be read at start, each with the compiler's error."""
    refused: dict[str, str] = {}
    working: list[str] = []
    waiting = [list(groups)]
    doubted: set[str] = set()
    for _ in range(MAX_BUILDS):
        if not waiting:
            break
        tried = waiting.pop()
        if (failure := attempt([group for group in groups if group in {*working, *tried}])) is None:
            working += tried
            refused = {group: error for group, error in refused.items() if group not in tried}
            continue
        errors = [(named & set(tried), error) for named, error in _suspects(project, *failure)]
        blamed = {group: error for suspects, error in reversed(errors) for group in suspects}
        certain = {group for suspects, _ in errors if len(suspects) == 1 for group in suspects}
        if len(tried) == 1:
            refused[tried[0]] = blamed.get(tried[0], errors[0][1] if errors else "")
        elif blamed:
            refused |= blamed
            # Of several on one line, the compiler may need only one: each gets a try, last.
            unsure = [group for group in tried if group in blamed.keys() - certain - doubted]
            doubted.update(unsure)
            rest = [group for group in tried if group not in blamed]
            waiting = [*([group] for group in unsure), *waiting, *([rest] if rest else [])]
        else:
            refused |= dict.fromkeys(tried, errors[0][1] if errors else "")
            waiting += [tried[len(tried) // 2 :], tried[: len(tried) // 2]]
    return {group: refused.get(group, "") for group in groups if group not in working}


def _suspects(
    project: MarkedProject, output: str, dependents: Mapping[str, set[str]]
) -> Iterator[tuple[set[str], str]]:
    """Yield for each error the groups that may have caused it, and its text."""
    for message in _DIAGNOSTIC.split(output):
        if not _ERROR.match(message):
            continue
        headline, places = message.partition("\n")[0], _PLACE.findall(message)
        named = {group for name in _QUOTED.findall(headline) for group in dependents.get(name, ())}
        by_line = (_on_line(project, path, int(line), dependents) for path, line in places)
        where = f"{PurePath(places[0][0]).name}:{places[0][1]}: " if places else ""
        error = where + _ERROR.sub("", headline, count=1).strip()
        yield named or next(filter(None, by_line), set()), error[:MAX_ERROR_CHARACTERS]


def _on_line(
    project: MarkedProject, path: str, line: int, dependents: Mapping[str, set[str]]
) -> set[str]:
    """Return the groups that a line holds or names. The compiler's path may start anywhere."""
    files = [file for file in project.files if PurePath(file).name == PurePath(path).name]
    files = [file for file in files if path.endswith(file)] or files
    found = {m.group for m in project.markers if m.line == line and m.file in files}
    for file in files:
        for text in project.files[file].splitlines()[line - 1 : line]:
            for word in re.findall(r"\w+", text.partition(b"//")[0].decode(errors="replace")):
                found |= dependents.get(word, set())
    return found
