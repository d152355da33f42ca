"""Build the search space from a study file's [params] table and `--only`."""

import logging
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from tuner.core.constraints import Constraint
from tuner.core.errors import InputError, unknown
from tuner.core.param_names import select_names
from tuner.core.params import SWITCH, Param, Value, find_param, format_value, to_number
from tuner.core.wording import name_list
from tuner.study.config.constraints import check_holds, parse_constraints, restricted
from tuner.study.config.schema import ParamTable, parse_table

log = logging.getLogger(__name__)

MAX_PARAMS = 1000
MAX_CHOICES = 100
UNLIMITED = (-1e300, 1e300)
"""The limits of a parameter that may take any number."""


@dataclass(frozen=True)
class ParamSet:
    """A bot's parameters, with what the study file says about them."""

    params: tuple[Param, ...]
    tuned: tuple[str, ...] = ()
    """The names that [params] lists with a table."""
    fixed: tuple[str, ...] = ()
    """The names that [params] lists with a bare value, which becomes their default."""
    constraints: tuple[Constraint, ...] = ()

    def constrained(self, texts: Sequence[str]) -> "ParamSet":
        """Return this set with the constraints of [search]. The defaults must meet them."""
        constraints = parse_constraints(texts, self.params)
        defaults = {param.name: param.default for param in self.params}
        if not all(constraint.holds(defaults) for constraint in constraints):
            from tuner.search.unit_space import UnitSpace

            # Constraints that no values meet are the deeper fault, so they are named first.
            free = [param for param in self.params if param.name not in self.fixed]
            UnitSpace(free, restricted(constraints, free, defaults)).legal(defaults)
        check_holds(constraints, defaults, "The defaults", "They play too, so change one of them.")
        return replace(self, constraints=constraints)

    def space(self, only: Sequence[str], seats: Sequence[int]) -> tuple[Param, ...]:
        """Return the parameters to tune, in the order of their declaration."""
        asked = {name for wanted in only for name in self._selected(wanted)} or set(self.tuned)
        free = [param for param in self.params if param.name not in self.fixed]
        names = asked or {p.name for p in free if p.usual} or {p.name for p in free}
        space = []
        for param in self.params:
            matters = any(param.min_seats <= count <= param.max_seats for count in seats)
            if param.name in names and matters:
                space.append(param)
            elif param.name in asked:
                log.warning(f"{param.name} has no effect with this many players: not tuned.")
        if not any(len(param.choices) > 1 or param.low < param.high for param in space):
            raise InputError("There is nothing to tune. Give a parameter a range under [params].")
        if len(space) > MAX_PARAMS:
            raise InputError(
                f"There are {len(space):,} parameters to tune. The limit is {MAX_PARAMS:,}: "
                "choose some with --only, or under [params]."
            )
        return tuple(space)

    def _selected(self, wanted: str) -> list[str]:
        """Return the names that one word of `--only` stands for.

        A group leaves out its fixed members.
        """
        names = [param.name for param in self.params]
        if wanted in names:
            return [wanted]
        if not (found := select_names(names, wanted)):
            raise unknown("parameter", wanted, names)
        return [name for name in found if name not in self.fixed] or found


def merge_params(
    declared: tuple[Param, ...],
    table: Mapping[str, Any],
    *,
    owner: str,
    closed: bool,
    uci: bool = False,
) -> ParamSet:
    """Apply a [params] table to the parameters that the bot `owner` declares.

    A compiled strategy's declarations are `closed`: no more names, and no wider limits.
    With `uci`, names may be those of a chess engine's options, such as "Skill Level".
    """
    if len(table) > MAX_PARAMS:
        raise InputError(f"[params] lists {len(table):,} parameters. The limit is {MAX_PARAMS:,}.")
    params = {param.name: param for param in declared}
    table = _by_parameter(table, list(params))
    for name, entry in table.items():
        known = find_param(declared, name, f"of {owner}") if closed else params.get(name)
        if known is None:
            _check_name(name, uci)
            params[name] = _new_param(name, entry)
        else:
            params[name] = _changed_param(known, entry, closed)
    tuned = tuple(name for name, entry in table.items() if isinstance(entry, Mapping))
    if not closed:
        _warn_of_defaults_outside([params[name] for name in tuned or params.keys() - table.keys()])
    return ParamSet(tuple(params.values()), tuned, tuple(n for n in table if n not in tuned))


def _warn_of_defaults_outside(params: list[Param]) -> None:
    """Warn of each value that lies outside its range, where the search can never return to it."""
    outside = [p for p in params if not p.choices and not p.low <= float(p.default) <= p.high]
    if texts := sorted(f"{p.name} = {p.default} ({p.describe_range()})" for p in outside):
        log.warning(
            f"Outside the range that is searched: {name_list(texts)}. "
            "Widen the range, unless the search is meant to leave that value."
        )


def _by_parameter(table: Mapping[str, Any], declared: list[str]) -> dict[str, Any]:
    """Give each member of a table or pattern its entry. The more specific entry's keys win."""
    known, files = set(declared), {name.rpartition(".")[0] for name in declared}
    waiting, groups = list(table.items()), []
    while waiting:
        key, entry = waiting.pop(0)
        is_file = key not in known and any(f"{file}.".startswith(f"{key}.") for file in files)
        inner = entry if is_file and isinstance(entry, Mapping) else {}
        if any(name not in ParamTable.model_fields or f"{key}.{name}" in known for name in inner):
            # TOML reads an unquoted eval.GREED as a table eval with a key GREED.
            waiting += [(f"{key}.{name}", value) for name, value in inner.items()]
            continue
        names = [key] if key in known else select_names(declared, key)
        if not names and re.search(r"[*?]", key):
            raise unknown("parameter", key, declared, "under [params]")
        groups.append((names or [key], entry))
    entries: dict[str, Any] = {}
    for names, entry in sorted(groups, key=lambda group: -len(group[0])):
        for name in names:
            both = isinstance(entry, Mapping) and isinstance(entries.get(name), Mapping)
            entries[name] = {**entries[name], **entry} if both else entry
    return entries


def _changed_param(known: Param, entry: object, closed: bool) -> Param:
    """Apply a [params] entry to a parameter that the bot declares."""
    loose = known if closed or known.choices else replace(known, limits=UNLIMITED)
    stepless = replace(loose, step=None)
    if not isinstance(entry, Mapping):
        return replace(loose, default=stepless.coerce(entry))
    table = _parse(known.name, entry)
    wrong = {"low", "high", "step", "log"} if known.choices else {"choices"}
    if misplaced := sorted(wrong & table.model_fields_set):
        right = "choices" if known.choices else "low and high"
        raise InputError(f"{known.name} takes {right}, not {misplaced[0]}.")
    changes = table.model_dump(exclude_none=True)
    for key in changes.keys() & {"default", "low", "high"}:
        changes[key] = stepless.coerce(changes[key])
    if table.step is not None:
        changes["step"] = _number(f"{known.name}.step", table.step)
    if table.choices:
        changes["choices"] = tuple(map(known.coerce, table.choices))
    if closed or known.choices:
        return replace(known, limits=None if known.choices else known.legal, **changes)
    changed = replace(loose, **changes)
    ends = (changed.low, changed.high, float(changed.default), *known.legal)
    return replace(changed, limits=(min(ends), max(ends)))


def _check_name(name: str, uci: bool) -> None:
    if uci:
        if not (name.isprintable() and re.fullmatch(r"[^\s,=]([^,=]*[^\s,=])?", name)):
            raise InputError(f"{name!r} cannot name a parameter: no comma, = or outer space.")
    elif not re.fullmatch(r"[^\W\d][\w.-]*(?:\[\d+\])?", name):
        raise InputError(f"{name!r} cannot name a parameter: use letters, digits and underscores.")


def _new_param(name: str, entry: object) -> Param:
    """Build a parameter from its [params] entry alone."""
    if not isinstance(entry, Mapping):
        return _fixed_param(name, _scalar(name, entry))
    table = _parse(name, entry)
    about = table.help or ""
    if table.default is None:
        raise InputError(f"{name} needs a default: the value that your bot uses today.")
    if table.choices:
        choices = tuple(_scalar(name, choice) for choice in table.choices)
        default = Param(name, choices[0], choices=choices).coerce(table.default)
        return Param(name, default, choices=choices, help=about)
    switch = str(table.default).lower()
    if table.low is None and table.high is None and switch in ("true", "false"):
        return Param(name, switch == "true", choices=SWITCH, help=about)
    if table.low is None or table.high is None:
        raise InputError(f"{name} needs low and high, or a list of choices.")
    numbers = {key: _number(f"{name}.{key}", entry[key]) for key in ("default", "low", "high")}
    step = None if table.step is None else _number(f"{name}.step", table.step)
    kind = int if all(isinstance(n, int) for n in (*numbers.values(), step or 0)) else float
    default, low, high = map(kind, numbers.values())
    spsa = table.model_dump(include={"c_end", "r_end"})
    return Param(name, default, low, high, log=bool(table.log), help=about, step=step, **spsa)


def _fixed_param(name: str, value: Value) -> Param:
    """Build a parameter that holds one value and is not tuned."""
    if isinstance(value, str):
        with suppress(InputError):
            number = _number(name, value)
            value = number if format_value(number) == value else value  # "1.10" stays text.
    if isinstance(value, bool | str):
        return Param(name, value, choices=SWITCH if isinstance(value, bool) else (value,))
    return Param(name, value, value, value, limits=UNLIMITED)


def _parse(name: str, entry: Mapping[str, Any]) -> ParamTable:
    table = parse_table(ParamTable, entry, "params", name)
    if table.choices is not None:
        if (table.low, table.high, table.step) != (None, None, None):
            raise InputError(f"{name} takes either choices, or low and high, but not both.")
        if not 1 <= len(table.choices) <= MAX_CHOICES:
            raise InputError(f"{name} takes from 1 to {MAX_CHOICES} choices.")
        if any(table.choices.count(choice) > 1 for choice in table.choices):
            raise InputError(f"{name} lists the same choice twice.")
    return table


def _scalar(name: str, value: object) -> Value:
    if not isinstance(value, Value) or (isinstance(value, float) and not math.isfinite(value)):
        raise InputError(f"{name} takes a finite number, text, true or false, not {value!r}.")
    return value


def _number(name: str, raw: object) -> int | float:
    """Parse a number. It is an integer only if written without a point or an exponent."""
    number = to_number(raw, name)
    return int(number) if re.fullmatch(r"[-+]?[\d_]+", str(raw).strip()) else number
