"""Let Java read its marked values at start, into final fields that the JIT takes for constants."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tuner.external.bots.markers.declarations import find_declaration
from tuner.external.bots.one_build.source import (
    UNSET,
    VARIABLE,
    Constant,
    Dependents,
    EditedFile,
    Slot,
)

_READER = """
final class {tag} {{
    static final String[] WORDS = read();
    static String[] read() {{
        String text = java.lang.System.getenv("{variable}");
        if (text == null) throw new java.lang.Error("{unset}");
        return text.split(" ");
    }}
    {fields}
}}
"""
_PARSERS = {"float": "Float.parseFloat", "double": "Double.parseDouble"}
_NARROW = ("byte", "short", "char")
_SCALARS = frozenset({*_NARROW, "int", "long", "float", "double", "boolean", "String"})


def rewrite(sources: Sequence[EditedFile]) -> Dependents:
    dependents = Dependents.find(sources, _constants_round)
    for source in sources:
        _read_slots(source)
    for constant in dependents.groups:
        source, value = constant.source, constant.value
        if narrow := _narrow_type(source, constant.head):  # Only a constant narrows by itself.
            first, last = source.on_one_line(value[:1]), value[-1]
            source.replaced[value[0]] = f"({narrow})({first}"
            source.replaced[last] = source.replaced.get(last, source.code[last].text) + ")"
    classes = {(c.source, c.source.code.parent[c.statement.start]) for c in dependents.groups}
    for source, opener in classes:
        if opener is not None and {"class", "interface"} & set(source.head_of(opener)):
            _move_constants_first(source, opener)
    return dependents


def _read_slots(source: EditedFile) -> None:
    if not source.slots:
        return
    casts = {}
    for span, slot in source.slots.items():
        found = find_declaration(source.code, source.code.statement(span[0]))
        is_alone = found and (found.value == span or "{" in source.texts(found.value))
        narrow = found and is_alone and _narrow_type(source, found.head)
        casts[slot.place] = f"({narrow})" if narrow and slot.is_number else ""
    source.load_slots(
        lambda slot: f"{casts[slot.place]}{source.tag}.v{slot.place}", "({} ? {} : {})".format
    )
    fields = "\n    ".join(map(_field, source.slots.values()))
    source.bottom = _READER.format(tag=source.tag, variable=VARIABLE, unset=UNSET, fields=fields)


def _field(slot: Slot) -> str:
    suffix = slot.literal.rstrip(")")[-1].lower()
    if slot.is_float:
        kind = "float" if suffix == "f" else "double"
    else:
        kind = "long" if suffix == "l" else "int"
    parser = _PARSERS.get(kind, "Long.parseLong")
    return f"static final {kind} v{slot.place} = ({kind}) java.lang.{parser}(WORDS[{slot.place}]);"


def _narrow_type(source: EditedFile, head: range) -> str | None:
    return next((word for word in source.texts(head) if word in _NARROW), None)


def _constants_round(source: EditedFile, at: int) -> Iterator[Constant]:
    """Yield the constant variable whose value holds a token."""
    return (found for found in _declared(source, source.code.statement(at)) if at in found.value)


def _declared(source: EditedFile, statement: range) -> list[Constant]:
    """Return a statement's variables, if they are final and each one number, switch or text."""
    code = source.code
    commas = [at for at in code.outermost(statement) if code[at].text == ","]
    parts = [range(a + 1, b) for a, b in pairwise([statement.start - 1, *commas, statement.stop])]
    if not (first := find_declaration(code, parts[0])):
        return []
    words = source.texts(first.head)
    is_final = "final" in words or "interface" in source.head_of(code.parent[statement.start])
    if not (is_final and words[-1] == first.name and _SCALARS.intersection(words[-2:-1])):
        return []
    found = filter(None, (find_declaration(code, part) for part in parts))
    return [
        Constant(source, part.name, "variable", statement, first.head, part.value) for part in found
    ]


def _move_constants_first(source: EditedFile, opener: int) -> None:
    """Move a class's constants to its top, since as fields they are filled in order."""
    code, is_interface = source.code, "interface" in source.head_of(opener)
    members = list(code.outermost(range(opener + 1, code.partner.get(opener, opener))))
    fields = {
        code[at].text
        for at in members
        if code[at + 1].text == "=" or code[at - 1].text in (*_SCALARS, ",")
    }
    known = {*_SCALARS, "true", "false"}
    for statement in dict.fromkeys(
        code.statement(at + 1) for at in members if code[at].text == "="
    ):
        constants = _declared(source, statement)
        if not constants or not (is_interface or "static" in source.texts(constants[0].head)):
            continue
        names = {constant.name for constant in constants}
        if all(_is_constant(constant, known | names, fields) for constant in constants):
            known |= names
            source.after[opener] += f" {source.on_one_line(statement)}"
            source.replace(statement, "")


def _is_constant(constant: Constant, known: set[str], fields: set[str]) -> bool:
    """Return whether a value calls nothing, and names only known or other classes' constants."""
    code, unknown = constant.source.code, constant.words() - known
    return not any(
        code[at + 1].text in ("(", "[")
        or not code[at].text[0].isupper()
        or (code[at].text in fields and code[at - 1].text != ".")
        for at in constant.value
        if code[at].text in unknown
    )
