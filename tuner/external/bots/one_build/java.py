"""Let Java read its marked values at start, into final fields that the JIT takes for constants."""

from collections.abc import Iterator, Sequence

from tuner.external.bots.markers.declarations import find_declaration
from tuner.external.bots.one_build.source import (
    UNSET,
    VARIABLE,
    Constant,
    Dependents,
    Slot,
    Source,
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


def rewrite(sources: Sequence[Source]) -> Dependents:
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
        if opener is not None and "class" in source.head_of(opener):
            _move_constants_first(source, opener)
    return dependents


def _read_slots(source: Source) -> None:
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


def _narrow_type(source: Source, head: range) -> str | None:
    return next((word for word in source.texts(head) if word in _NARROW), None)


def _constants_round(source: Source, at: int) -> Iterator[Constant]:
    """The constant variable whose value holds a token: final, and one number, switch or text."""
    statement = source.code.statement(at)
    found = find_declaration(source.code, statement)
    if found and at in found.value:
        words = source.texts(found.head)
        if "final" in words and words[-1] == found.name and words[-2] in _SCALARS:
            yield Constant(source, found.name, "variable", statement, found.head, found.value)


def _move_constants_first(source: Source, opener: int) -> None:
    """A constant has its value before any initialiser runs. A field has it only after its own."""
    code, known = source.code, set(_SCALARS)
    for at in code.outermost(range(opener + 1, code.partner.get(opener, opener))):
        for constant in _constants_round(source, at + 1) if code[at].text == "=" else ():
            is_call = any(
                code[own].kind == "word" and code[own + 1].text in ("(", "[")
                for own in constant.value
            )
            qualified = {
                code[own].text
                for own in constant.value
                if "." in (code[own - 1].text, code[own + 1].text) and code[own].text[0].isupper()
            }
            is_static = "static" in source.texts(constant.head)
            if is_static and not is_call and constant.words() <= known | qualified:
                known.add(constant.name)
                source.after[opener] += f" {source.on_one_line(constant.statement)}"
                source.replace(constant.statement, "")
