"""Why a number must not be tuned: by its name, by its value, or by the code round it."""

import math
from collections.abc import Sequence

from tuner.external.bots.candidates import vocabulary as words
from tuner.external.bots.candidates.outline import Outline
from tuner.external.bots.candidates.twins import operand
from tuner.external.bots.candidates.vocabulary import words_of
from tuner.external.bots.markers.code import OPENERS
from tuner.external.bots.markers.members import is_enum_body

TIME = "it belongs to a time limit"
EFFORT = "it sets how long the bot thinks"
SIZE = "it is a size or an index"
BITS = "it is a mask, a shift or a modulus"
CODE = "it is a code, or is tested for equality"
PROTOCOL = "it belongs to the protocol or to a message"
RULES = "it seems to belong to the rules"
EXTREME = "it stands for a win, for infinity or for next to nothing"
MATHEMATICS = "it is part of a mathematical formula"
UNUSED = "nothing reads it"
DEAD = "it is in code that takes no part in a game"
VARIABLE = "it is the starting value of a variable"
NO_SIGN = "nothing shows that it is a weight or a threshold"

LARGEST, SMALLEST = 9_000, 1e-6
_MATHEMATICAL = (math.pi, math.tau, math.pi / 2, math.e, 180 / math.pi)
_CHANGES = frozenset({"=", "+=", "-=", "*=", "/=", "|=", "&=", "^=", "%=", "++", "--"})
_PLAIN_DEPTH = frozenset({"max", "maximum", "search", "default", "n", "num", "minimax", "limit"})


def to_name(name: str) -> str | None:
    """Return what a constant's name has against tuning it."""
    found = words_of(name)
    if found & words.TIME:
        return TIME
    if found & {"depth", "ply", "step", "lookahead"} and len(words.split_name(name)) <= 1 + len(
        found & _PLAIN_DEPTH
    ):
        return EFFORT
    if found & {"inf", "infinity", "infinite", "mate", "checkmate", "none"}:
        return EXTREME
    if found & words.PHYSICS:
        return RULES
    if found & words.WEIGHT and not found & {"offset", "index", "mask", "size", "flag"}:
        return None
    is_maximum = found & {"max", "maximum"} and found & words.BOUNDED
    if is_maximum or ("radius" in found and found & words.BODIES):
        return RULES
    groups = (
        (words.EFFORT, EFFORT),
        (words.SIZE, SIZE),
        (words.PROTOCOL, PROTOCOL),
        (words.RULES, RULES),
    )
    return next((why for group, why in groups if found & group), None)


def to_value(written: str, value: float, name: frozenset[str] = frozenset()) -> str | None:
    """Return what a number's size or spelling has against tuning it. A name may excuse its size."""
    if written[:2].lower() in ("0x", "0b", "0o") or (written[0] == "0" and written[1:2].isdigit()):
        return BITS
    is_large = abs(value) >= LARGEST and not name & {"weight", "factor", "threshold"}
    if is_large or 0 < abs(value) <= SMALLEST:
        return EXTREME
    if any(math.isclose(abs(value), known, rel_tol=1e-3) for known in _MATHEMATICAL):
        return MATHEMATICS
    return None


def to_table(values: Sequence[float], name: frozenset[str]) -> str | None:
    """Object to a table of directions, of flags, or of places such as a mirrored board's."""
    distinct = set(values)
    if distinct <= {-1, 0, 1}:
        return RULES
    if name & words.WEIGHT:
        return None
    is_symmetric = distinct == {-value for value in distinct}
    is_run = len(distinct) > 2 and max(distinct) - min(distinct) == len(distinct) - 1
    is_map = name & {"mirror", "flip", "dir", "direction", "dx", "dy", "castle", "castling"}
    return RULES if is_symmetric or is_run or is_map else None


def to_use(file: Outline, first: int, last: int) -> str | None:
    """Return what the code round a number, or round a use of its name, has against tuning it."""
    code = file.code
    before, after = code[first - 1].text, code[last + 1].text
    if file.line_words(code[first].line) & words.TIME:
        return TIME
    if (function := file.function_at[first]) and words_of(function.name) & words.PHYSICS:
        return RULES
    if {before, after} & {"==", "!=", "case", "=>"} or (before, code[first - 2].text) == (
        "=",
        "==",
    ):
        return CODE
    for opener in file.brackets_round(first):
        if code[opener].text == "[" and code.is_index(opener + 1) and not _is_list(file, opener):
            return SIZE
    is_shift = any(
        code[at].text == code[at + 1].text and code[at].text in ("<", ">")
        for at in (first - 2, last + 1)
    )
    if is_shift or {before, after} & {"&", "|", "^", "%", "~", "&=", "|=", "^=", "%="}:
        return BITS
    if code[first - 1].text == "*" and code[first - 2].text == "]" and code.language == "python":
        return SIZE if _is_list(file, code.partner.get(first - 2, 0)) else None
    return None


def to_literal(file: Outline, at: int) -> str | None:
    """Return what the code round a number without a name has against tuning it."""
    code, value = file.code, file.value(at) or 0
    line = file.line_words(code[at].line)
    is_move = weighs_a_term(file, at) and not line & words.DEBUGGING  # Worked out as it is printed.
    if is_message(file, at) and not is_move:
        return PROTOCOL
    if why := to_use(file, file.first(at), at):
        return why
    callers = [words_of(code[opener - 1].text) for opener in file.brackets_round(at)]
    is_loop = ".." in (code[at - 1].text, code[at + 1].text) or _is_in_loop_head(file, at)
    if is_loop or code.is_index(at) or any(caller & words.ALLOCATING for caller in callers):
        return SIZE
    function = file.function_at[at]
    context = line | words_of(function.name if function else "")
    if "pi" in words_of(operand(file, at)) or (context & {"pi", "angle"} and value in (180, 360)):
        return MATHEMATICS
    is_factor = {code[at - 1].text, code[at + 1].text} & {"*", "*="}
    if is_factor and 0.5 < value < 1 and line & words.MOTION and "if" not in line:
        return RULES  # Friction.
    is_power = code[at - 1].text == "**" or (callers and callers[0] & {"pow", "powi", "powf"})
    return MATHEMATICS if is_power and value in (0.5, 2, 3) else None


def is_enumerated(file: Outline, at: int) -> bool:
    """Return whether a constant is in an enum, or among three lines that count up."""
    code, value = file.code, file.value(at)
    if (opener := code.parent[at]) is not None and is_enum_body(code, opener):
        return code[file.first(at) - 1].text == "="
    if not isinstance(value, int):
        return False
    counts = "".join(
        "x" if _holds(file, code[at].line + step, value + step) else " " for step in range(-2, 3)
    )
    return "xxx" in counts and not words_of(file.name_of(at) or "") & words.WEIGHT


def _holds(file: Outline, line: int, value: int) -> bool:
    numbers = [at for at in file.code.line(line) if file.code[at].kind == "number"]
    return len(numbers) == 1 and file.value(numbers[0]) == value


def is_message(file: Outline, at: int) -> bool:
    """Return whether a token's line reads input, prints or asserts."""
    found = file.line_words(file.code[at].line)
    return bool(found & words.PROTOCOL) or "assert" in found


def weighs_a_term(file: Outline, at: int) -> bool:
    """Return whether a number weighs something of tactics in a sum: `x - 3 * speed`."""
    code = file.code
    is_first = code[at - 1].text in ("+", "-") and code.is_operand(at - 2)
    is_last = code[at - 1].text == "*" and code[file.use_at(at - 2).start - 1].text in ("+", "-")
    return (is_first or is_last) and bool(words_of(operand(file, at)) & words.TACTICS)


def is_changed(file: Outline, at: int) -> bool:
    """Return whether a use of a name gives it a new value."""
    code = file.code
    is_argument = code[code.parent[at] or 0].text == "(" and code[at - 1].text in (*OPENERS, ",")
    is_stepped = code[file.use_at(at).start - 1].text in ("++", "--")
    return is_stepped or (code[at + 1].text in _CHANGES and not is_argument)


def _is_in_loop_head(file: Outline, at: int) -> bool:
    code = file.code
    start = code.line(code[at].line).start
    return code[start].text == "for" and at < code.partner.get(start + 1, at + 1)


def _is_list(file: Outline, opener: int) -> bool:
    """Return whether a square bracket makes a list, rather than indexing one."""
    code = file.code
    is_type = code.language in ("go", "rust") and code[opener - 1].text != "="
    return not code.is_operand(opener - 1) and not is_type
