"""Which numbers a marker covers, by where it stands, and what each is called."""

from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.external.bots.markers.code import ASSIGNS, OPENERS, SourceCode
from tuner.external.bots.markers.declarations import (
    Declaration,
    find_declaration,
    plain_value,
    table_members,
)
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


def code_before(code: SourceCode, comment: Token) -> range:
    """Return the tokens in front of a comment, on its line."""
    return range(code.line(comment.line).start, code.after(comment.start))


def plain_constant(code: SourceCode, comment: Token) -> tuple[Declaration, range] | None:
    """Return the constant with a plain value that a comment follows, and the value's tokens."""
    found = find_declaration(code, code_before(code, comment))
    value = found and plain_value(code, found)
    return (found, value) if found and value else None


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
    numbers = [at for at in line if code[at].kind == "number"]
    values = [at for at in numbers if not code.is_index(at)]
    try:
        table = _table(code, line, name)
    except InputError:
        table = None
    if table and len(values) != 1:
        return table
    if table and values[0] in table.names:
        return table._replace(names={values[0]: name})
    if len(values or numbers) != 1:
        raise InputError(
            f"This line has {len(values or numbers)} numbers, and {name} can name only one. Put "
            f"`/* tune {name} 0..1 */` before the number, or give the number a line of its own."
        )
    return Covered({(values or numbers)[0]: name})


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
    found = find_declaration(code, range(first, at + 1)) if is_last else None
    if found and plain_value(code, found):
        return Covered({at: name or found.name}, found)
    if name is None:
        raise InputError("This number needs a name: /* tune NAME 0..1 */")
    return Covered({at: name})


def _table(code: SourceCode, line: range, name: str | None) -> Covered:
    """Cover the table that starts or ends on a line, or else that line's part of a table."""
    span = marked = code.whole_lines(line)
    while not (found := _table_declaration(code, span)):
        opener = code.parent[span.start]
        if opener is None or code[span[-1]].text == ";" or span != code.whole_lines(span):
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
    counted = enumerate(inside if name else members)
    names = {at: f"{table}[{index}]" for index, at in counted if at in marked}
    return Covered(names, found, is_table=True)


def _table_declaration(code: SourceCode, span: range) -> Declaration | None:
    """Return the declaration in a span. A bare call, such as the row `S(1, 2),`, is none."""
    found = find_declaration(code, span)
    if not found:
        return None
    is_assigned = code[found.value.start - 1].text in (*ASSIGNS, ":")
    is_body = any(
        code[at].text == ";" and code[code.parent[at] or 0].text != "[" for at in found.value
    )
    is_call = not is_assigned and (not found.is_new or found.is_inferred)
    return None if is_body or (is_call and code[span.start].text != "#") else found
