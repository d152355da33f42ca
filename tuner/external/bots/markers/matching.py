"""Find the markers that a stored run's values belong to, in a source that may have been edited."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tuner.core.errors import InputError
from tuner.core.param_names import array_of
from tuner.core.params import Param, Value, Values, format_value
from tuner.external.bots.markers.marker import Marker
from tuner.external.bots.markers.project import MarkedProject, file_labels
from tuner.external.bots.markers.uses import Uses, check_uses
from tuner.project.digests import hash_bytes

_LEAVE_OUT = "Undo that edit, or leave it out with --only."


@dataclass(frozen=True)
class TunedCode:
    """What is known of the source as it was when a run's values were found."""

    defaults: Values = field(default_factory=dict)
    """All the parameters that the bot had."""
    project: MarkedProject | None = None
    """None if its files were not frozen."""
    space: Sequence[Param] = ()
    file_hashes: Collection[str] = ()
    """The hashes of its files without their marked values."""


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
    today: MarkedProject, values: Values, names: Mapping[str, str], tuned: TunedCode
) -> MarkedProject:
    """Return today's project, with each scale multiplying its table as it was tuned.

    Raises InputError if an edit since then puts a value's place or unit in doubt.
    """
    now, then = _by_name(today), _by_name(tuned.project)
    searched = {param.name: param for param in tuned.space}
    faults = _moved_members(now, then, values, names, tuned)
    markers = dict(now)
    is_edited = tuned.project and tuned.project.without_values() != today.without_values()
    uses = (Uses(tuned.project), Uses(today)) if tuned.project and is_edited else None
    for name, value in values.items():
        if name not in names:
            continue
        found, old = now[names[name]], then.get(name)
        try:
            if _unscaled(found) or _unscaled(old or []):
                old = old or _if_unedited(today, found, tuned)
                markers[names[name]] = _scaling_as_tuned(found, old, value, searched.get(name))
            elif value != found[0].param.default:
                before = old[0].param.default if old else tuned.defaults.get(name)
                _check_unit(found[0], old[0] if old else None, before, value, searched.get(name))
                if uses and old and (found[0].param.default != before or before == 0):
                    check_uses(uses[0].numbers(old[0]), uses[1].numbers(found[0]), names[name])
        except InputError as error:
            faults.append(f"{found[0].file}, line {found[0].line}: {error} {_LEAVE_OUT}")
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


def _check_unit(
    marker: Marker, old: Marker | None, before: Value | None, value: Value, searched: Param | None
) -> None:
    """Refuse to replace a constant that is no longer on the scale on which it was tuned."""
    param = marker.param
    has_new_range = old is not None and old.request.range != marker.request.range
    is_edited = before is not None and param.default != before
    if (has_new_range or (is_edited and not old)) and not _holds(param, value):
        raise InputError(
            f"The marker of {param.name} now allows {param.describe_range()}, "
            f"but the study's value is {format_value(value)}."
        )
    ranges = [one for one in (searched, old and old.param) if one]
    is_far = bool(ranges) and not any(_holds(one, param.default) for one in ranges)
    if is_edited and before is not None and not param.choices and (has_new_range or is_far):
        where = "with another range" if has_new_range else "outside the study's range"
        raise InputError(
            f"{param.name} was {format_value(before)} in the study and is "
            f"{format_value(param.default)} now, {where}, so it may have been rescaled."
        )


def _holds(param: Param, value: Value) -> bool:
    if param.choices or isinstance(value, str):
        return value in param.choices
    return param.low <= value <= param.high


def _if_unedited(today: MarkedProject, markers: list[Marker], tuned: TunedCode) -> list[Marker]:
    """Return today's markers of a scale if their file is as it was in a run that froze nothing."""
    if hash_bytes(today.without_values()[markers[0].file]) not in tuned.file_hashes:
        raise InputError(f"The table {markers[0].param.name} may have been scaled already.")
    return markers


def _scaling_as_tuned(
    markers: list[Marker], old: list[Marker], value: Value, searched: Param | None
) -> list[Marker]:
    """Let a scale's markers multiply the numbers that were tuned, so that none is scaled twice."""
    param, present, first = markers[0].param, _unscaled(markers), _unscaled(old)
    changed = InputError(f"The numbers that {param.name} stands for have been edited.")
    if len(present) != len(first):
        raise changed
    rebased = [replace(marker, unscaled=size) for marker, size in zip(markers, first, strict=True)]
    # Each member, as it is rounded, bounds the scale that an earlier export may have written.
    low, high = (searched or old[0].param).low, (searched or old[0].param).high
    for marker, size, number in zip(rebased, first, present, strict=True):
        error = abs(number) * 1e-5 if marker.form == "float" else 0.5
        if size:
            ends = ((number - error) / size, (number + error) / size)
            low, high = max(low, min(ends)), min(high, max(ends))
        elif number:
            raise changed
    if present != first and low > high:
        raise changed
    is_written = present == [marker.value_for(value) for marker in rebased]
    scale = float(value) if is_written else float(value) + 1  # Any other value asks for writing.
    return [replace(marker, param=Param(param.name, scale, scale, scale)) for marker in rebased]
