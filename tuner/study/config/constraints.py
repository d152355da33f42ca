"""Read `constraints` under [search]. They are parsed as Python is, and never evaluated."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from tuner.core.constraints import Constraint
from tuner.core.errors import InputError, unknown
from tuner.core.params import Param, Values, as_written, format_value

MAX_CONSTRAINTS = 1000
MAX_LENGTH = 20_000
MAX_QUOTED = 120
"""How many characters of a constraint a message repeats."""
LARGEST = 1e100
"""The largest weight or bound."""
NUMBER = ""
"""The key of a sum's constant term."""

Sum = dict[str, Fraction]
"""A linear expression: each parameter's weight, and its constant term."""


def parse_constraints(texts: Sequence[str], params: Sequence[Param]) -> tuple[Constraint, ...]:
    """Return the constraints on these parameters. A chain gives one for each comparison."""
    if len(texts) > MAX_CONSTRAINTS:
        raise InputError(f"There are {len(texts):,} constraints. The limit is {MAX_CONSTRAINTS:,}.")
    by_name = {param.name: param for param in params}
    found: list[Constraint] = []
    for text in (" ".join(written.split()) for written in texts):
        try:
            found += _comparisons(text, by_name)
        except InputError as error:
            raise InputError(f"The constraint {_quoted(text)}: {error}") from None
    return tuple(found)


def check_holds(constraints: Sequence[Constraint], values: Values, whose: str, mend: str) -> None:
    """Raise an `InputError` if the values break a constraint. `whose` and `mend` word it."""
    for constraint in constraints:
        if not constraint.holds(values):
            shown = ", ".join(
                f"{name} = {format_value(values[name])}" for name in constraint.names[:10]
            )
            raise InputError(
                f"{whose} break the constraint {_quoted(constraint.text)}: {shown}. {mend}"
            )


def restricted(
    constraints: Sequence[Constraint], space: Sequence[Param], values: Values
) -> tuple[Constraint, ...]:
    """Return the constraints on `space` alone, while other parameters keep these values."""
    free = {param.name for param in space}
    kept = []
    for constraint in constraints:
        held = [(name, weight) for name, weight in constraint.terms if name not in free]
        if terms := tuple(term for term in constraint.terms if term[0] in free):
            taken = sum(as_written(w) * as_written(float(values[name])) for name, w in held)
            bound = _at_most(as_written(constraint.bound) - taken)
            kept.append(Constraint(terms, bound, constraint.strict, constraint.text))
    return tuple(kept)


def _comparisons(text: str, params: Mapping[str, Param]) -> Iterator[Constraint]:
    if len(text) > MAX_LENGTH:
        raise InputError(f"It is over the limit of {MAX_LENGTH:,} characters.")
    if not text.isprintable():
        raise InputError("It holds a character that cannot be printed.")
    try:
        tree = ast.parse(text, mode="eval").body
        if not isinstance(tree, ast.Compare):
            raise InputError("It must be one comparison, such as A < B, or a chain: A < B <= 9.")
        sides = [_sum(side, params) for side in (tree.left, *tree.comparators)]
    except SyntaxError:
        raise InputError(
            "It cannot be read. Write it as in 2 * A + B <= 1, and put a name that is no plain "
            "word in quotes: 'Skill Level' < 9."
        ) from None
    except (RecursionError, MemoryError):
        raise InputError("It is nested too deeply.") from None
    for sign, (left, right) in zip(tree.ops, pairwise(sides), strict=True):
        if not isinstance(sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            raise InputError(
                "Compare with <, <=, > or >=. For an equation, tune one number fewer, and let "
                "the bot work out the last."
            )
        low, high = (left, right) if isinstance(sign, ast.Lt | ast.LtE) else (right, left)
        excess = _added([low, _scaled(high, Fraction(-1))])
        yield _constraint(excess, isinstance(sign, ast.Lt | ast.Gt), text)


def _constraint(excess: Sum, strict: bool, text: str) -> Constraint:
    """Return the constraint that this sum is at most 0, or below it."""
    if max(map(abs, excess.values()), default=0) > LARGEST:
        raise InputError(f"It holds a number above {LARGEST:g}.")
    if any(as_written(float(weight)) != weight for weight in excess.values()):
        # No float holds a third, but one does hold three times that.
        factor = math.lcm(*(weight.denominator for weight in excess.values()))
        excess = _scaled(excess, Fraction(factor)) if factor < LARGEST else excess
    terms = tuple((name, float(w)) for name, w in excess.items() if name != NUMBER and float(w))
    if not terms:
        raise InputError("It limits no parameter.")
    return Constraint(terms, _at_most(-excess.get(NUMBER, Fraction())), strict, text)


def _sum(node: ast.expr, params: Mapping[str, Param]) -> Sum:
    """Return an expression as a sum. It loops over the terms, as there may be a thousand."""
    parts = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        sign = Fraction(1 if isinstance(node.op, ast.Add) else -1)
        parts.append(_scaled(_sum(node.right, params), sign))
        node = node.left
    return _added([_term(node, params), *reversed(parts)])


def _term(node: ast.expr, params: Mapping[str, Param]) -> Sum:
    match node:
        case ast.Constant(value=str(name)):
            return _parameter(name, params)
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            if abs(number) > LARGEST:
                raise InputError(f"It holds a number above {LARGEST:g}.")
            return {NUMBER: as_written(number)}
        case ast.Name() | ast.Attribute() | ast.Subscript():
            return _parameter(ast.unparse(node), params)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign):
            factor = Fraction(-1 if isinstance(sign, ast.USub) else 1)
            return _scaled(_sum(node.operand, params), factor)
        case ast.BinOp(op=ast.Mult() | ast.Div() as operation):
            left, right = _sum(node.left, params), _sum(node.right, params)
            if isinstance(operation, ast.Mult) and left.keys() == {NUMBER}:
                return _scaled(right, left[NUMBER])
            if isinstance(operation, ast.Mult) and right.keys() == {NUMBER}:
                return _scaled(left, right[NUMBER])
            if right == {NUMBER: 0}:
                raise InputError("It divides by 0.")
            if right.keys() == {NUMBER}:
                return _scaled(left, 1 / right[NUMBER])
    raise InputError(
        f"{_quoted(ast.unparse(node))} is not linear. Parameters may be added, subtracted, and "
        "multiplied or divided by a number."
    )


def _parameter(name: str, params: Mapping[str, Param]) -> Sum:
    if name not in params:
        if f"{name}[0]" in params:
            raise InputError(f"{name} is a table. Name its members, such as {name}[0].")
        if dashed := [known for known in params if name in known.split("-")]:
            raise InputError(f"Put a name with a dash in quotes: '{dashed[0]}'.")
        raise unknown("parameter", name, params)
    if params[name].choices:
        raise InputError(f"{name} is a choice, and only numbers with a range can be constrained.")
    return {name: Fraction(1)}


def _scaled(terms: Sum, factor: Fraction) -> Sum:
    return {name: weight * factor for name, weight in terms.items()}


def _added(parts: Sequence[Sum]) -> Sum:
    total: Sum = defaultdict(Fraction)
    for part in parts:
        for name, weight in part.items():
            total[name] += weight
    return dict(total)


def _at_most(bound: Fraction) -> float:
    """Return a bound as a float, rounded down so that it allows nothing more."""
    nearest = float(bound)
    return nearest if as_written(nearest) <= bound else math.nextafter(nearest, -math.inf)


def _quoted(text: str) -> str:
    return repr(text if len(text) <= MAX_QUOTED else f"{text[:MAX_QUOTED]}...")
