"""Recognise `NAME = value` in its many spellings."""

import re
from itertools import pairwise
from typing import NamedTuple

from tuner.external.bots.markers.code import ASSIGNS, CLOSERS, SourceCode

_TYPE_FIRST = frozenset({"c", "cpp", "java", "csharp", "go"})
"""The languages in which a colon never comes between a name and its type."""
_DECLARING = frozenset({"const", "let", "var", "val", "static", "local", "define"})
_NOT_TYPES = _DECLARING | {"auto", "constexpr", "inline", "final", "mut", "pub", "private", "#"}
_NOT_DECLARING = frozenset({"return", "else", "new", "case", "if", "throw", "yield"})
_BARE = frozenset({"python", "go", "lua"})
_PAIRING = _BARE | {"rust", "javascript", "typescript"}
"""The languages that assign several values at once. The `_BARE` ones need no brackets for it."""
MAX_PAIRING_TOKENS = 100
_GO_TYPE = re.compile(r"float(?:32|64)|u?int(?:8|16|32|64)")


class Declaration(NamedTuple):
    """A name that is given a value: by `=`, `#define`, a constructor or as a key."""

    name: str
    head: range
    """The tokens before the value: the name, its type and its keywords."""
    value: range
    is_new: bool
    """Whether it makes the name, rather than assigning to one that exists."""
    is_inferred: bool
    """Whether the name takes its type from the value, as with `auto` and `#define`."""


def find_declaration(code: SourceCode, span: range) -> Declaration | None:
    """Return the one declaration that these tokens end with, or None."""
    while span and code[span[-1]].text in (";", ","):
        span = span[:-1]
    if len(span) < 3:
        return None
    if [code[at].text for at in span[:2]] == ["#", "define"]:
        return Declaration(code[span[2]].text, span[:3], span[3:], True, True) if span[3:] else None
    outer = list(code.outermost(span))
    signs = [at for at in outer if code[at].text in ASSIGNS]
    if signs:
        value = range(signs[0] + 1, span.stop)
        return _assignment(code, range(span.start, signs[0]), value) if len(signs) == 1 else None
    key = code[span[0]].text.strip("\"'")
    if code[span[1]].text == ":" and key.isidentifier():
        return Declaration(key, span[:2], span[2:], False, False)
    if code[outer[-1]].text in ("(", "{") and code.partner.get(outer[-1]) == span[-1]:
        return _assignment(code, range(span.start, outer[-1]), range(outer[-1], span.stop))
    return None


def paired_declaration(code: SourceCode, at: int) -> Declaration | None:
    """Return the name that one number gets in `a, b = 1, 2` or `let (a, b) = (1, 2)`."""
    if code[at + 1].text != "," and "," not in (code[at - 1].text, code[at - 2].text):
        return None
    line = code.line(code[at].line)
    if code.language not in _PAIRING or len(line) > MAX_PAIRING_TOKENS:
        return None
    signs = [place for place in line if code[place].text in ASSIGNS]
    if len(signs) != 1 or not line.start < signs[0] < at:
        return None
    head, tail = range(line.start, signs[0]), range(signs[0] + 1, line.stop)
    names, values = _items(code, head), _items(code, tail)
    is_bare = code[head[-1]].text not in CLOSERS
    if len(names) != len(values) or len(names) < 2 or (is_bare and code.language not in _BARE):
        return None
    for name, value in zip(names, values, strict=True):
        words = [code[place].text for place in name if code[place].text != "mut"]
        if at in value and (named := re.fullmatch(r"(?:\w+ \. )*(\w+)(?: \w+)?", " ".join(words))):
            is_typed = bool(_GO_TYPE.fullmatch(code[head[-1]].text))
            typed_by = range(head[-1], head.stop) if is_typed else name
            return Declaration(named[1], typed_by, value, True, not is_typed)
    return None


def _items(code: SourceCode, span: range) -> list[range]:
    """Split one side of an assignment at its commas, without keywords and outer brackets."""
    if span and code[span.start].text in _DECLARING:
        span = span[1:]
    if span and code[span[-1]].text == ";":
        span = span[:-1]
    if span and code[span.start].text in ("(", "[") and code.partner.get(span.start) == span[-1]:
        span = span[1:-1]
    commas = [at for at in code.outermost(span) if code[at].text == ","]
    return [
        range(start + 1, stop) for start, stop in pairwise([span.start - 1, *commas, span.stop])
    ]


def plain_value(code: SourceCode, found: Declaration) -> range | None:
    """Return the tokens of a value that is one number, string or name, such as `Mode::UCB`."""
    value = found.value
    is_assigned = code[value.start - 1].text in (*ASSIGNS, ":")
    if code[value.start].text == "(" or (code[value.start].text == "{" and not is_assigned):
        value = value[1:-1] if code.partner.get(value.start) == value.stop - 1 else value
    if not value or len(value) > 20:
        return None
    first, last = code[value[0]], code[value[-1]]
    if last.kind == "number" and (len(value) == 1 or (len(value) == 2 and first.text in "+-")):
        return value
    text = "".join(code[at].text for at in value)
    is_name = re.fullmatch(r"[^\W\d][\w.:]*", text) and len(text) == last.end - first.start
    return value if is_name or re.fullmatch(r"""(["'])[^"'\\]*\1""", text) else None


def _assignment(code: SourceCode, head: range, value: range) -> Declaration | None:
    """Return the declaration with these tokens on either side of its `=` or opening bracket."""
    outer = list(code.outermost(head))
    for at in outer[:]:  # Leave out what comes before it on the line.
        is_label = code[at].text == ":" and code.language in _TYPE_FIRST
        if code[at].text in (";", "{", "}") or is_label:
            outer = outer[outer.index(at) + 1 :]
    texts = [code[at].text for at in outer]
    if not outer or not value or "," in re.sub("<.*>", "", "".join(texts)):
        return None
    head = range(outer[0], head.stop)
    place = texts.index(":") - 1 if ":" in texts else len(texts) - 1
    while place > 0 and texts[place] == "[":
        place -= 1
    if code.language == "go" or (len(texts) > 1 and _GO_TYPE.fullmatch(texts[-1])):
        first = int(texts[0] in _DECLARING)
        place = first if texts[first + 1 : first + 2] not in (["."], []) else place
    if place < 0 or not texts[place].isidentifier():
        return None
    name, others = texts[place], texts[:place] + texts[place + 1 :]
    is_typed = place > 0 and (texts[place - 1].isidentifier() or texts[place - 1] in (">", "["))
    is_typed = is_typed or (place > 1 and texts[place - 1] in ("*", "&"))
    is_short = code[head.stop].text == ":="
    is_new = (is_typed and not _NOT_DECLARING.intersection(texts)) or is_short or ":" in texts
    if code.language in ("python", "go") and place == 0 and "[" not in texts:
        is_new = is_new or code.language == "python" or code[code.parent[head[0]] or 0].text == "("
    if not is_new and texts[place + 1 : place + 2] == ["["] and code[head.stop - 1].text == "]":
        index = "".join(code[at].text for at in range(outer[place + 1], head.stop))
        name += (
            index if re.fullmatch(r"\[\d+\]", index) else "_" + "_".join(re.findall(r"\w+", index))
        )
    return Declaration(name, head, value, is_new, is_new and _NOT_TYPES.issuperset(others))
