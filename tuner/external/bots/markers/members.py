"""The members of a table: which numbers they are, and what each is called."""

import re
from collections import Counter, defaultdict

from tuner.core.errors import InputError
from tuner.external.bots.markers.code import CLOSERS, OPENERS, SourceCode
from tuner.external.bots.markers.tokens import SKIPPED

_AFTER_KEY = (":", "=", "to", "=>")


def table_members(code: SourceCode, value: range) -> list[int]:
    """Return the numbers of a table or constructor, in order. Raises InputError for a formula."""
    if any(code[at].text == SKIPPED for at in value):
        raise InputError("This table is too large to tune.")
    members = []
    for at in value:
        if code[at].kind != "number" or code.is_index(at):
            continue
        before = at - 1 - (code[at - 1].text in ("+", "-"))
        while code[before].text == "\\":
            before -= 1
        opens = before < value.start or code[before].text in (*OPENERS, ",", *_AFTER_KEY)
        closes = at == value[-1] or code[at + 1].text in (*CLOSERS, ",", ";", "as", "\\")
        if not (opens and closes):
            raise InputError(
                f"A marker needs one constant or a table, but {code[at].text} on line "
                f"{code[at].line} is part of a formula. Name each number of that line, or skip "
                "it with _, as in `tune NAME 0..1; _`."
            )
        members.append(at)
    return members


def member_names(code: SourceCode, table: str, members: list[int], value: range) -> dict[int, str]:
    """Name each member by the keys that lead to it, or else by its place: `W.soil`, `PST[3]`."""
    keys: dict[int, str] = {}
    for opener in value:
        if code[opener].text in OPENERS and opener in code.partner:
            for at, key in _keys_in(code, opener).items():
                keys[at] = f"{keys.get(at, '')}.{key}"
    sizes = Counter(keys.get(at) for at in members)
    seen: dict[str, int] = defaultdict(int)
    names = {}
    for place, at in enumerate(members):
        if at not in keys:
            names[at] = f"{table}[{place}]"
        elif sizes[keys[at]] == 1:
            names[at] = table + keys[at]
        else:
            names[at] = f"{table}{keys[at]}[{seen[keys[at]]}]"
            seen[keys[at]] += 1
    return names


def is_enum_body(code: SourceCode, opener: int) -> bool:
    """Return whether a bracket holds the rows of an enum."""
    if code[opener].text != "{":
        return False
    head = code.statement(min(opener - 1, code.partner.get(opener - 1, opener)))
    return any(code[at].text == "enum" for at in range(head.start, opener))


def _keys_in(code: SourceCode, opener: int) -> dict[int, str]:
    """Return the key of each token within a pair of brackets, for the items that have one."""
    outer = list(code.outermost(range(opener + 1, code.partner[opener])))
    closer = next((at for at in outer if code[at].text == ";"), code.partner[opener])
    commas = [at for at in outer if code[at].text == "," and at < closer]
    starts = [at + 1 for at in (opener, *commas)]
    keys: dict[int, str] = {}
    label = ""
    for item in filter(None, map(range, starts, [*commas, closer])):
        first = code[item.start]
        sign = next((at for at in code.outermost(item) if code[at].text in _AFTER_KEY), None)
        if sign is not None:
            key = _key(code, range(item.start, sign))
        elif (
            first.kind == "word" and code[item.start + 1].text == "(" and is_enum_body(code, opener)
        ):
            key = first.text
        else:
            # As in {"soil", 1.2} and Map.of("soil", 1.2, "water", 1.6).
            if len(item) == 1 and first.kind == "string" and (label or item.start == opener + 1):
                label = _key(code, item)
            key = label
        if key:
            keys |= dict.fromkeys(item, key)
    return keys


def _key(code: SourceCode, span: range) -> str:
    """Return a key as part of a name: `soil` for `"soil"` or `.soil`, `KING` for `[Piece.KING]`."""
    texts = [code[at].text for at in span if code[at + 1].text not in (".", "::")]
    return "_".join(re.findall(r"\w+", " ".join(texts)))
