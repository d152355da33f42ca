"""A project's files, changed so that they read some of their marked values when the bot starts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tuner.core.params import Param, Values, format_value
from tuner.external.bots.markers import MarkedProject
from tuner.external.bots.one_build import c_family, java, rust
from tuner.external.bots.one_build.source import VARIABLE, EditedFile, Slot
from tuner.project.rules import language_of

REWRITERS = {
    "c": c_family.rewrite,
    "cpp": c_family.rewrite,
    "rust": rust.rewrite,
    "java": java.rewrite,
}
"""For each language that can read its values at start, what edits its files."""


class Rewritten(NamedTuple):
    """The changed files, and what is needed to read the compiler's errors in them."""

    files: dict[str, bytes]
    dependents: Mapping[str, set[str]]
    """For each constant's name, the groups of parameters that it now waits for."""


def rewrite(project: MarkedProject, params: Sequence[Param], values: Values) -> Rewritten:
    """Let the project read `params` at start. Its other marked values are compiled in."""
    read = {param.name for param in params}
    compiled = {name: value for name, value in values.items() if name not in read}
    if project.changed_by(compiled):
        project = MarkedProject.parse(project.with_values(compiled), project.first_syntax)
    slots = defaultdict(list)
    for slot in _slots(project, params):
        slots[slot.marker.file].append(slot)
    files = dict(project.files)
    dependents: dict[str, set[str]] = {}
    for rewriter in {REWRITERS[language_of(path)] for path in slots}:
        paths = [path for path in files if REWRITERS.get(language_of(path)) == rewriter]
        sources = [EditedFile(path, files[path], slots.get(path, ())) for path in paths]
        dependents.update(rewriter(sources).by_name())
        files |= {source.path: source.edited() for source in sources}
    return Rewritten(files, dependents)


def environment(project: MarkedProject, params: Sequence[Param], values: Values) -> dict[str, str]:
    """Return the variable from which a rewritten project reads these values."""
    words = []
    for slot in _slots(project, params):
        value = slot.marker.value_for(values[slot.param.name])
        if not slot.is_number:
            value = slot.choices.index(value)
        words.append(format_value(float(value) if slot.is_float else int(value)))
    return {VARIABLE: " ".join(words)}


def _slots(project: MarkedProject, params: Sequence[Param]) -> list[Slot]:
    """Return the slots in the markers' order, so that each file's slots follow each other."""
    by_name = {param.name: param for param in params}
    markers = [marker for marker in project.markers if marker.param.name in by_name]
    return [Slot(place, marker, by_name[marker.param.name]) for place, marker in enumerate(markers)]
