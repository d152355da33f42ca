"""Find the markers that a stored run's values belong to, in a source that may have been edited."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tuner.core.errors import InputError
from tuner.core.param_names import array_of
from tuner.core.params import Param, Value, Values, format_value
from tuner.external.bots.markers.marker import Marker
from tuner.external.bots.markers.project import MarkedProject, file_labels
from tuner.external.bots.markers.uses import Uses
from tuner.project.digests import hash_bytes

_LEAVE_OUT = "Undo that edit, or leave it out with --only."
_FORCE = "If its unit is the same, give --force. If not, leave it out with --only."


@dataclass(frozen=True)
class TunedCode:
    """What is known of the source as it was when a run's values were found."""

    defaults: Values = field(default_factory=dict)
    """All the parameters that the bot had."""
    project: MarkedProject | None = None
    """None if its files were not frozen."""
    written: Sequence[Values] = ()
    """The values that exports have put into the source, from this run or from others."""
    file_hashes: Collection[str] = ()
    """The hashes of its files without their marked values."""

    def written_for(self, name: str) -> list[Value]:
        return [values[name] for values in self.written if name in values]


def current_names(today: MarkedProject, names: Iterable[str], tuned: TunedCode) -> dict[str, str]:
    """Map stored names to today's: `GREED` may have become `eval.GREED`, and `W[0]` `W.soil`."""
    then = _by_name(tuned.project)
    meanings: dict[str, dict[str, None]] = defaultdict(dict)
    exact = {}
    for marker in today.markers:
        for name in (marker.by_key,) if tuned.project else (marker.by_place, marker.by_key):
            exact[marker.label + name] = marker.param.name
            for label in ("", *(f"{label}." for label in file_labels(marker.file))):
                meanings[label + name][marker.param.name] = None
    found = {}
    for name in names:
        spelling = then[name][0].label + then[name][0].by_key if name in then else name
        options = [exact[spelling]] if spelling in exact else list(meanings.get(spelling, ()))
        if len(options) > 1:
            raise InputError(
                f"{name} could now be {' or '.join(options)}. "
                "Give the new one another name: `tune NAME 0..1`."
            )
        if options:
            found[name] = options[0]
    return found


def carried_values(today: MarkedProject, values: Values, tuned: TunedCode) -> dict[str, Value]:
    """Return stored values under today's names. The scale of a table that has changed is lost."""
    if not today.markers:
        return dict(values)
    now, then = _by_name(today), _by_name(tuned.project)
    names = current_names(today, [name for name in values if name in then or not then], tuned)
    carried = {}
    for name, value in values.items():
        if name in then and name in names and _unscaled(then[name]) != _unscaled(now[names[name]]):
            carried[f"{name} as it was"] = value
        else:
            carried[names.get(name, name)] = value
    return carried


def checked_project(
    today: MarkedProject, values: Values, names: Mapping[str, str], tuned: TunedCode, force: bool
) -> MarkedProject:
    """Return today's project, with each scale multiplying its table as it was tuned.

    Raises InputError if an edit since then puts a value's place in doubt, or without `force`
    its unit.
    """
    now, then = _by_name(today), _by_name(tuned.project)
    faults = _moved_members(now, then, values, names, tuned)
    markers = dict(now)
    is_edited = tuned.project and tuned.project.without_values() != today.without_values()
    uses = (Uses(tuned.project), Uses(today)) if tuned.project and is_edited else None
    for name, value in values.items():
        if name not in names:
            continue
        found, old = now[names[name]], then.get(name)
        place, doubt = f"{found[0].file}, line {found[0].line}", None
        try:
            if _unscaled(found) or _unscaled(old or []):
                old = old or _if_unedited(today, found, tuned)
                markers[names[name]] = _scaling_as_tuned(found, old, value)
                doubt = _table_edit(found, old, [value, *tuned.written_for(name)])
            elif value != found[0].param.default:
                before = old[0].param.default if old else tuned.defaults.get(name)
                _check_range(found[0], old[0] if old else None, before, value)
                doubt = _value_edit(found[0].param, before, tuned.written_for(name))
                if uses and old and found[0].param.default == before == 0:
                    doubt = uses[1].change_since(uses[0], old[0], found[0])
        except InputError as error:
            faults.append(f"{place}: {error} {_LEAVE_OUT}")
        if doubt and not force:
            faults.append(f"{place}: {doubt}, so it may have been rescaled. {_FORCE}")
    if faults:
        raise InputError("\n".join([*faults[:20], "So nothing is written."]))
    return replace(today, markers=tuple(marker for one in markers.values() for marker in one))


def _by_name(project: MarkedProject | None) -> dict[str, list[Marker]]:
    markers = defaultdict(list)
    for marker in project.markers if project else ():
        markers[marker.param.name].append(marker)
    return dict(markers)


def _unscaled(markers: list[Marker]) -> list[float]:
    return [marker.unscaled for marker in markers if marker.unscaled is not None]


def _moved_members(
    now: Mapping[str, list[Marker]],
    then: Mapping[str, list[Marker]],
    values: Values,
    names: Mapping[str, str],
    tuned: TunedCode,
) -> list[str]:
    """Describe the tables and lines whose numbers are known by their places, and have moved."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys([*tuned.defaults, *values]):
        old = then[name][0] if name in then else None
        spelling = old.label + old.by_key if old else name
        if "[" in spelling:
            groups[array_of(spelling)].append(name)
        elif old and old.number_type and not old.table and old.unscaled is None:
            groups[f"line {old.line} of {old.file}"].append(name)
    faults = []
    for group, members in groups.items():
        if not any(name in values and name in names for name in members):
            continue
        found = [names[name] for name in members if name in names]
        tables = {array_of(name) for name in found if "[" in name}
        if not tuned.project:  # Members that have keys were matched by their places too.
            tables |= {now[name][0].group for name in found if now[name][0].table}
        rest = [
            name
            for name, (marker, *_) in now.items()
            if array_of(name) in tables or (not tuned.project and marker.group in tables)
        ]
        if tables and not group.startswith("line ") and not len(members) == len(found) == len(rest):
            faults.append(
                f"{group} had {len(members)} marked numbers when it was tuned, and has "
                f"{len(rest)} now or others. {_LEAVE_OUT}"
            )
            continue
        first = [then[n][0].param.default if n in then else tuned.defaults.get(n) for n in members]
        best = [values.get(name, value) for name, value in zip(members, first, strict=True)]
        present = [now[name][0].param.default for name in found]
        if present not in (first, best) and _sizes(present) in (_sizes(first), _sizes(best)):
            faults.append(f"The numbers of {group} have changed places or signs. {_LEAVE_OUT}")
    return faults


def _sizes(values: Sequence[Value | None]) -> list[float]:
    return sorted(abs(value) for value in values if isinstance(value, int | float))


def _check_range(marker: Marker, old: Marker | None, before: Value | None, value: Value) -> None:
    """Refuse a value that an edited marker rules out."""
    param = marker.param
    if old:
        may_be_new = old.request.range != marker.request.range
    else:
        may_be_new = before is not None and param.default != before
    if may_be_new and not _holds(param, value):
        raise InputError(
            f"The marker of {param.name} now allows {param.describe_range()}, "
            f"but the study's value is {format_value(value)}."
        )


def _value_edit(param: Param, before: Value | None, written: Sequence[Value]) -> str | None:
    """Describe a number that neither the study began with, nor an export wrote."""
    if before is None or isinstance(before, bool | str) or param.default in (before, *written):
        return None
    return (
        f"{param.name} was {format_value(before)} in the study and has been edited to "
        f"{format_value(param.default)}"
    )


def _table_edit(markers: list[Marker], old: list[Marker], scales: Sequence[Value]) -> str | None:
    """Describe a table that is neither as it was tuned, nor multiplied by one of these scales."""
    present = _unscaled(markers)
    if any(present == [marker.value_for(scale) for marker in old] for scale in (1, *scales)):
        return None
    return f"The table {markers[0].param.name} has been edited"


def _holds(param: Param, value: Value) -> bool:
    if param.choices or isinstance(value, str):
        return value in param.choices
    return param.low <= value <= param.high


def _if_unedited(today: MarkedProject, markers: list[Marker], tuned: TunedCode) -> list[Marker]:
    """Return today's markers of a scale if their file is as it was in a run that froze nothing."""
    if hash_bytes(today.without_values()[markers[0].file]) not in tuned.file_hashes:
        raise InputError(f"The table {markers[0].param.name} may have been scaled already.")
    return markers


def _scaling_as_tuned(markers: list[Marker], old: list[Marker], value: Value) -> list[Marker]:
    """Let a scale's markers multiply the numbers that were tuned, so that none is scaled twice."""
    param, present, first = markers[0].param, _unscaled(markers), _unscaled(old)
    if len(present) != len(first):
        raise InputError(f"The numbers that {param.name} stands for have been edited.")
    rebased = [replace(marker, unscaled=size) for marker, size in zip(markers, first, strict=True)]
    is_written = present == [marker.value_for(value) for marker in rebased]
    scale = float(value) if is_written else float(value) + 1  # Any other value asks for writing.
    return [replace(marker, param=Param(param.name, scale, scale, scale)) for marker in rebased]
