"""Which equal numbers of a file are one number written several times."""

from collections.abc import Hashable, Iterator, Sequence

from tuner.external.bots.candidates.outline import Outline
from tuner.external.bots.candidates.vocabulary import KEYWORDS, SIDES, split_name
from tuner.external.bots.markers.code import CLOSERS, OPENERS

NEAR_LINES = 2
"""How far apart a test and the assignment that repeats its number may be."""
_PRODUCTS = ("*", "/", "*=", "/=")
_OPERATORS = (*_PRODUCTS, "<", ">", "<=", ">=", "+=", "-=", "=", "+", "-")


def groups(file: Outline, numbers: Sequence[int]) -> list[list[int]]:
    """Split numbers into groups of twins. Being equal is never enough."""
    group_of = {at: [at] for at in numbers}
    latest: dict[Hashable, int] = {}
    for at in numbers:
        for likeness, reach in _likenesses(file, at):
            other = latest.get(key := (file.value(at), likeness))
            latest[key] = at
            if other is None or group_of[other] is group_of[at]:
                continue
            if reach is None or file.code[at].line - file.code[other].line <= reach:
                joined = sorted(group_of[other] + group_of[at])
                group_of |= dict.fromkeys(joined, joined)
    return [group for at, group in group_of.items() if at == group[0]]


def operand(file: Outline, at: int) -> str:
    """Return the name of what a number multiplies, or else is compared with or added to."""
    code, first = file.code, file.first(at)
    sides = [(code[first - 1].text, first - 2, -1), (code[at + 1].text, at + 2, 1)]
    for sign, start, direction in sorted(sides, key=lambda side: side[0] not in _PRODUCTS):
        if sign in _OPERATORS and (name := _name_from(file, start, direction)):
            return name
    return ""


def condition(file: Outline, at: int) -> str:
    """Return the first names in the `if` on a number's line, or on the line before."""
    code = file.code
    for line in (code[at].line, code[at].line - 1):
        texts = [code[place].text for place in code.line(line) if code[place].kind == "word"]
        if {"if", "elif"}.intersection(texts):
            return "_".join([text for text in texts if text not in KEYWORDS][:2])
    return ""


def _name_from(file: Outline, at: int, direction: int) -> str:
    """Return the last name of the operand that starts or ends here: `hp` of `units[i].hp`."""
    code = file.code
    if direction > 0:
        while code[at].kind == "word" and code[at + 1].text in (".", "->", "::"):
            at += 2
        if code[at].text == "(" or code[at].text in KEYWORDS:
            at += code[at].text != "("
    elif code[at].text in CLOSERS:
        at = code.partner.get(at, at)
        if code[at - 1].kind == "word" and code[at - 1].text not in KEYWORDS:
            at -= 1
    inside = range(at, code.partner.get(at, at) + 1) if code[at].text in OPENERS else [at]
    names = [
        code[place].text
        for place in inside
        if code[place].kind == "word" and code[place + 1].text not in (".", "->", "::")
    ]
    return "_".join([name for name in names if name not in KEYWORDS][:2])


def _likenesses(file: Outline, at: int) -> Iterator[tuple[Hashable, int | None]]:
    """Yield each thing that a number would share with a twin, and within how many lines."""
    code, function = file.code, file.function_at[at]
    before, after = code[file.first(at) - 1].text, code[at + 1].text
    text, line = code[at].text, code[at].line
    if (before == "*" and code[at - 2].text == text) or (
        after == "*" and code[at + 2].text == text
    ):
        yield "squared", None
    name = _without_sides(operand(file, at))
    if name and (before in _PRODUCTS or after == "*"):
        yield ("factor", function, name), NEAR_LINES
    if name and not {before, after} & {*_PRODUCTS, "+", "-", "+=", "-="}:
        if before == "=":
            yield ("bound", function, name), NEAR_LINES
        elif is_assigned_below(file, at):
            yield ("bound", function, name), 0
    opener = code.parent[at] or 0
    is_whole = before == "(" and after == "-"  # Both numbers of `(100 - share) / 100`.
    if is_whole or (before == "/" and code[at - 2].text == ")"):
        yield ("whole", opener if is_whole else code.partner.get(at - 2)), None
    shape = _shape(file, line)
    if len({part for part in shape if isinstance(part, tuple)}) < 3:
        shape += _shape(
            file, code[code.line(line).start - 1].line
        )  # `score += 10` says too little.
    yield (function, shape, at - code.line(line).start), None


def is_assigned_below(file: Outline, at: int) -> bool:
    """Return whether a number is assigned soon after this place, as in a clamp."""
    code = file.code
    stop = code.line(code[at].line + NEAR_LINES).stop
    return any(
        code[place].text == code[at].text
        and code[file.first(file.use_at(place).start) - 1].text == "="
        for place in range(at + 1, stop)
    )


def _shape(file: Outline, line: int) -> tuple[Hashable, ...]:
    """Return a line's tokens, so that it equals its mirror image for the other side."""
    tokens = map(file.code.__getitem__, file.code.line(line))
    return tuple(
        _without_sides(token.text) if token.kind == "word" else token.text.replace("-", "+")
        for token in tokens
    )


def _without_sides(name: str) -> tuple[str, ...]:
    return tuple(word for word in split_name(name) if word not in SIDES) or ("",) * bool(name)
