"""How strongly the words and operators round a number suggest a weight or a threshold."""

from collections.abc import Sequence
from functools import cache

from tuner.external.bots.candidates import objections
from tuner.external.bots.candidates import vocabulary as words
from tuner.external.bots.candidates.outline import Outline, Use
from tuner.external.bots.candidates.twins import is_assigned_below
from tuner.external.bots.candidates.vocabulary import words_of

ENOUGH = 3
"""The least evidence for a candidate. A word in its line or its function's name gives 1 or 2."""
_UNITS = frozenset({2, 8, 16, 32, 64, 100, 128, 180, 255, 256, 360, 512, 1000, 1024})
"""Whole numbers that, in a formula, more often convert or pack than weigh."""
LEAST_MEASURE = 10
_COMPARISONS = ("<", ">", "<=", ">=")
_ARITHMETIC = ("+", "-", "*", "/", "%", "**")


def for_name(name: frozenset[str], uses: Sequence[Use], file: Outline, at: int) -> float:
    """Return the evidence in a constant's words, and in its best use or its own place."""
    found = [
        _hints(user.line_words(user.code[place].line) - name) / 2
        + _place_hints(user, place)
        + _decides(user, user.use_at(place))
        for user, place in uses
    ]
    if declared := _place_hints(file, at):
        found.append(declared)
    return _hints(name) + max(found, default=0)


def for_literal(file: Outline, at: int, value: float) -> float:
    """Return the evidence for a number in a formula. A decimal point is worth as much as a word."""
    code, role = file.code, role_of(file, file.first(at), at)
    before = code[file.first(at) - 1].text
    is_added = before in ("+=", "-=")
    is_neutral = value == 1 or (value == 0 and role != "WEIGHT")
    is_unit = not is_added and (abs(value) == 2 or (role == "DIVISOR" and abs(value) in _UNITS))
    is_rounding = value == 0.5 and role == "TERM" and not is_added
    if role is None or is_neutral or is_unit or is_rounding:
        return 0
    evidence = _hints(file.line_words(code[at].line)) + _place_hints(file, at)
    evidence += 2 * isinstance(value, float)
    if role == "LIMIT" and _is_measure(value) and _decides(file, range(file.first(at), at + 1)):
        return max(evidence - 0.5, ENOUGH + min(0, _place_hints(file, at)))
    if role == "WEIGHT" and objections.weighs_a_term(file, at) and abs(value) not in _UNITS:
        return max(evidence + 0.5, ENOUGH + min(0, _place_hints(file, at)))
    return evidence + (1 if is_added else 0.5 if role in ("WEIGHT", "DIVISOR") else -0.5)


def role_of(file: Outline, first: int, last: int) -> str | None:
    """Return what a number or a use of its name does in a formula, as a word for a name."""
    code = file.code
    before, after = code[first - 1].text, code[last + 1].text
    if before in ("/", "/="):
        return "DIVISOR"
    if after == "**":
        return "BASE"
    if {before, after} & {"*", "*="}:
        return "WEIGHT"
    is_branch = before == "?" or (before == ":" and code[file.first(first - 2) - 1].text == "?")
    if is_branch or {before, after} & {"+", "-", "+=", "-="}:
        return "TERM"
    is_clamp = code[(code.parent[first] or 0) - 1].text.lower() in ("min", "max", "clamp", "clip")
    return "LIMIT" if is_clamp or {before, after} & {*_COMPARISONS} else None


def _decides(file: Outline, span: range) -> bool:
    """Return whether an operand is one side of a comparison in an `if`, and is no mere clamp."""
    code = file.code
    before, after = code[span.start - 1].text, code[span.stop].text
    is_side = before in _COMPARISONS and after not in _ARITHMETIC
    is_side = is_side or (after in _COMPARISONS and before not in _ARITHMETIC)
    line = code.line(code[span.start].line)
    if not is_side or {"if", "elif", "?"}.isdisjoint(code[at].text for at in line):
        return False
    return not is_assigned_below(file, span[-1])


def _is_measure(value: float) -> bool:
    """Return whether a number is more likely a distance or an amount than a count or a bound."""
    size = abs(value)
    is_bound = size >= 31 and any(near in _UNITS - {1000} for near in (size, size + 1))
    return size >= LEAST_MEASURE and not is_bound


def _hints(found: frozenset[str]) -> int:
    return 2 if found & words.WEIGHT else 1 if found & words.TACTICS else 0


def _place_hints(file: Outline, at: int) -> int:
    """Return the evidence in the names of a token's function and file. It may be negative."""
    function = file.function_at[at]
    in_function = _name_hints(function.name if function else "")
    in_file, in_folder = _name_hints(file.stem), _name_hints(file.folder)
    return (in_function + min(0, in_file) if in_function else in_file) + min(0, in_folder)


@cache
def _name_hints(name: str) -> int:
    found = words_of(name)
    if found & (words.TIME | words.PROTOCOL):
        return -3
    if found & words.DECIDING:
        return 2 if found & (words.WEIGHT | {"evaluate"}) else 1
    return -2 if found & words.MECHANICS else 0


def too_little(evidence: float, file: Outline, at: int) -> str | None:
    """Return the likeliest reason against a number that has too little evidence."""
    if evidence >= ENOUGH:
        return None
    function = file.function_at[at]
    place = words_of(f"{file.stem} {function.name if function else ''}")
    groups = (
        (words.TIME, objections.TIME),
        (words.PROTOCOL, objections.PROTOCOL),
        (words.MECHANICS, objections.RULES),
    )
    return next((why for group, why in groups if place & group), objections.NO_SIGN)
