"""The names of a table's members in a study file: `WEIGHTS.soil`, and never `WEIGHTS[0]`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from tuner.core.errors import InputError
from tuner.external.bots.markers import MarkedProject
from tuner.study.config.schema import StudyFile

_NAME = re.compile(r"[^\W\d][\w.]*(?:\[\d+\])?")


def with_member_names(file: StudyFile, project: MarkedProject) -> StudyFile:
    """Return the file with the names that the project's markers have. Raises InputError.

    A member with a key is refused by its place, which an edit changes in silence. Only a stored
    run that knows its members by their places goes on with those, also if the file now has keys.
    """
    places = {
        marker.label + marker.by_key: marker.label + marker.by_place
        for marker in project.markers
        if marker.by_key != marker.by_place
    }
    if not places:
        return file
    if not project.first_syntax:
        declared = {param.name for param in project.params}
        keys = {place: key for key, place in places.items() if place not in declared}
        for text in (*file.params, *file.search.constraints, *file.search.opponents):
            if old := next((name for name in _NAME.findall(text) if name in keys), None):
                raise InputError(f"{old} is known by its name. Write {keys[old]} in its place.")
        return file
    constraints = tuple(
        _NAME.sub(lambda name: places.get(name[0], name[0]), text)
        for text in file.search.constraints
    )
    search = file.search.model_copy(update={"constraints": constraints})
    return file.model_copy(
        update={"params": dict(_by_place(file.params, places)), "search": search}
    )


def _by_place(table: Mapping[str, Any], places: Mapping[str, str]) -> Iterator[tuple[str, Any]]:
    """Yield the entries of [params] by place. TOML reads an unquoted `W.soil` as nested tables."""
    for key, entry in table.items():
        inner = {f"{key}.{k}": v for k, v in entry.items()} if isinstance(entry, Mapping) else {}
        if any(f"{name}.".startswith(f"{start}.") for start in inner for name in places):
            yield from _by_place(inner, places)
        else:
            yield places.get(key, key), entry
