"""Which numbers a marker covers, by where it stands, and what each is called."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.core.wording import counted
from tuner.external.bots.markers.code import ASSIGNS, OPENERS, SourceCode
from tuner.external.bots.markers.declarations import (
    Declaration,
    find_declaration,
    paired_declaration,
    plain_value,
)
from tuner.external.bots.markers.members import is_enum_body, member_names, table_members
from tuner.external.bots.markers.tokens import Token

NEEDS_CONSTANT = (
    "A marker needs one constant or a table: NAME = 0.35. For a number anywhere else, "
    "give a name: `tune NAME 0..1`."
)


class Covered(NamedTuple):
    """The numbers that one marker covers."""

    names: dict[int, str]
    """Each number's token, and its parameter's name."""
    declaration: Declaration | None = None
    """What they are the value of. None for a number in a formula."""
    is_table: bool = False
    table: str = ""
    """The name that its members' names start with."""
    by_place: Mapping[int, str] = {}
    """What a table's members are called if their keys are ignored: `WEIGHTS[0]`."""


def code_before(code: SourceCode, comment: Token) -> range:
    """Return the tokens in front of a comment, on its line."""
    return range(code.line(comment.line).start, code.after(comment.start))


def plain_constant(code: SourceCode, comment: Token) -> tuple[Declaration, range] | None:
    """Return the constant with a plain value that a comment follows, and the value's tokens."""
    found = find_declaration(code, code_before(code, comment))
    value = found and plain_value(code, found)
    return (found, value) if found and value else None


def line_numbers(code: SourceCode, line: range) -> list[int]:
    """Return the numbers among these tokens that a list of markers stands for: all but indices."""
    numbers = [at for at in line if code[at].kind == "number"]
    return [at for at in numbers if not code.is_index(at)] or numbers


def covered_in_turn(
    code: SourceCode, comment: Token, names: Sequence[str | None]
) -> list[Covered | None]:
    """Give each number of a line to one marker of a list, or to none for `_`. Raises InputError."""
    line = code_before(code, comment)
    numbers = line_numbers(code, line)
    with_indices = [at for at in line if code[at].kind == "number"]
    if len(names) == len(with_indices):
        numbers = with_indices
    if len(names) != len(numbers):
        raise _miscounted(code, numbers, names)
    return [
        None if name == "_" else _one_number(code, at, name)
        for at, name in zip(numbers, names, strict=True)
    ]


def covered_numbers(code: SourceCode, comment: Token, name: str | None) -> Covered:
    """Return the numbers that a marker with or without a name covers. Raises InputError."""
    line = code_before(code, comment)
    if (at := _adjacent_number(code, comment)) is not None:
        return _one_number(code, at, name)
    if not line:
        raise InputError("A marker goes after its constant, on the same line.")
    if (plain := plain_constant(code, comment)) and code[plain[1][-1]].kind == "number":
        return Covered({plain[1][-1]: name or plain[0].name}, plain[0])
    if name is None:
        return _table(code, line, None)
    values = [at for at in line if code[at].kind == "number" and not code.is_index(at)]
    try:
        table: Covered | None = _table(code, line, name)
    except InputError:
        table = _unnamed_table(code, line, name) if len(values) != 1 else None
    if table and len(values) != 1:
        return table
    if table and values[0] in table.names:
        return Covered({values[0]: name}, table.declaration, is_table=True)
    if len(numbers := line_numbers(code, line)) != 1:
        raise _miscounted(code, numbers, [name])
    return Covered({numbers[0]: name})


def covered_table(code: SourceCode, comment: Token, name: str | None) -> Covered | None:
    """Return the table of several numbers that a marker stands at, if there is one."""
    line = code_before(code, comment)
    if not line or plain_constant(code, comment):
        return None
    try:
        table: Covered | None = _table(code, line, name)
    except InputError:
        table = _unnamed_table(code, line, name or "")
        if table and not name:
            raise InputError("This table needs a name: `tune NAME scale 0.5..2`.") from None
    return table if table and len(table.names) > 1 else None


def _miscounted(code: SourceCode, numbers: list[int], names: Sequence[str | None]) -> InputError:
    if not numbers:
        return InputError("This line has no number to tune. If this is a remark, reword it.")
    shown = ", ".join(code[at].text for at in numbers[:12])
    example = "; ".join([names[0] or "NAME", *["_"] * len(numbers[1:12])])
    return InputError(
        f"This line has {counted(len(numbers), 'number')} ({shown}), but "
        f"{counted(len(names), 'marker')}. Give each a marker, in order, or skip it with _, "
        f"as in `tune {example}`."
    )


def _adjacent_number(code: SourceCode, comment: Token) -> int | None:
    """Return the number right after, or else right before, a marker in the middle of a line."""
    at = code.after(comment.start)
    if code[at].line != comment.line:
        return None
    if code[at].text in ("+", "-") and not code.is_operand(at - 1):
        at += 1
    elif code[at].text == "(" and code[at + 1].text == "-" and code[at + 3].text == ")":
        at += 2  # As a negative value is written into a formula.
    if code[at].kind == "number":
        return at
    if code[at - 1].kind == "number":
        return at - 1
    if code[at - 1].text == ")" and code[at - 3].text == "-" and code[at - 4].text == "(":
        return at - 2 if code[at - 2].kind == "number" else None
    if code[at - 1].text in (";", ",", *OPENERS) and code[at].text in ("}", "\\"):
        return None
    raise InputError("A marker inside a line goes right before its number.")


def _one_number(code: SourceCode, at: int, name: str | None) -> Covered:
    """Cover one number. Its marker needs no name if the number is a constant's whole value."""
    first = at
    while code[first - 1].line == code[at].line and code[first - 1].text not in (
        ",",
        ";",
        "(",
        "{",
    ):
        first -= 1
    is_last = code[at + 1].text in (",", ";", ")", "}") or code[at + 1].line != code[at].line
    found = None if code.first_syntax else paired_declaration(code, at)
    if is_last and not found:
        found = find_declaration(code, range(first, at + 1))
    if found and plain_value(code, found):
        return Covered({at: name or found.name}, found)
    if name is None:
        raise InputError(f"{code[at].text} needs a name, as in `tune NAME 0..1`.")
    opener = code.parent[at]
    if opener is not None and _is_list(code, opener) and not code.first_syntax:
        table = _table_round(code, code[at].line)
        if table and at in table.names:
            return Covered({at: name}, table.declaration, is_table=True)
    return Covered({at: name})


@lru_cache(maxsize=1)  # Each number of a row asks for it.
def _table_round(code: SourceCode, line: int) -> Covered | None:
    """Return the table that a line is part of, whose declaration gives its numbers their type."""
    try:
        return _table(code, code.line(line), None)
    except InputError:
        return None


def _table(code: SourceCode, line: range, name: str | None) -> Covered:
    """Cover the table that starts or ends on a line, or else that line's part of a table."""
    span = marked = code.whole_lines(line)
    while not (found := _table_declaration(code, span)):
        opener = code.parent[span.start]
        is_row = opener is not None and code[span[-1]].text != ";"
        if opener is None or not (is_row or is_enum_body(code, opener)):
            raise InputError(NEEDS_CONSTANT)
        span = code.whole_lines(range(opener, opener + 1))
    members = table_members(code, found.value)
    inside = [at for at in members if at in marked]
    if not inside:
        raise InputError(f"{found.name} holds no number to tune here.")
    is_list = any(code[at].text in ("[", "{") for at in found.value)
    if len(members) == 1 and not is_list:
        return Covered({inside[0]: name or found.name}, found, is_table=True)
    table = name or found.name.replace("[", "_").replace("]", "")
    return _members(code, found, table, inside if name else members, marked)


def _unnamed_table(code: SourceCode, line: range, name: str) -> Covered | None:
    """Cover the only list that starts or ends on a line, such as the argument of a call."""
    openers = {min(at, code.partner[at]) for at in line if at in code.partner}
    tables: list[Covered] = []
    for opener in sorted(at for at in openers if _is_list(code, at)):
        value = range(opener, code.partner[opener] + 1)
        if any(table.declaration and opener in table.declaration.value for table in tables):
            continue
        first = opener
        while code[first - 1].line == code[opener].line and code[first - 1].text not in "(,;{=":
            first -= 1
        with suppress(InputError):
            if members := table_members(code, value):
                found = Declaration(name, range(first, opener), value, False, True)
                tables.append(_members(code, found, name, members, value))
    return tables[0] if len(tables) == 1 else None


def _is_list(code: SourceCode, opener: int) -> bool:
    """Return whether a bracket holds values, rather than statements, arguments or an index."""
    if code[opener].text == "{":
        is_cast = code[opener - 2].text + code[opener - 1].text == "])"  # C's (int[]){1, 2}.
        return not code.is_block(opener) or (is_cast and code[opener + 1].kind == "number")
    is_tuple = code.language in ("python", "rust")
    return not code.is_operand(opener - 1) and (code[opener].text == "[" or is_tuple)


def _members(
    code: SourceCode, found: Declaration, table: str, members: list[int], marked: range
) -> Covered:
    """Name a table's members, and cover those that are among the `marked` tokens."""
    names = member_names(code, table, members, found.value)
    by_place = {at: f"{table}[{place}]" for place, at in enumerate(members) if at in marked}
    return Covered({at: names[at] for at in by_place}, found, True, table, by_place)


def _table_declaration(code: SourceCode, span: range) -> Declaration | None:
    """Return the declaration in a span. A bare call, such as the row `S(1, 2),`, is none."""
    found = find_declaration(code, span)
    if not found:
        return None
    if is_enum_body(code, found.value.start):  # Its fields and methods follow its rows.
        ends = (at for at in code.outermost(found.value[1:]) if code[at].text == ";")
        return found._replace(value=range(found.value.start, next(ends, found.value.stop)))
    is_assigned = code[found.value.start - 1].text in (*ASSIGNS, ":")
    is_body = any(
        code[at].text == ";" and code[code.parent[at] or 0].text != "[" for at in found.value
    )
    is_call = not is_assigned and (not found.is_new or found.is_inferred)
    return None if is_body or (is_call and code[span.start].text != "#") else found
