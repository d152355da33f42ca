"""Readable names for numbers that have none."""

import re

from tuner.external.bots.candidates import twins
from tuner.external.bots.candidates.outline import Outline
from tuner.external.bots.candidates.vocabulary import split_name, words_of

MAX_NAME_WORDS = 4


def label_of(file: Outline, at: int) -> str:
    """Return words for a number without a name: what it acts on, and where."""
    code, function = file.code, file.function_at[at]
    near = twins.operand(file, at)
    if not near or words_of(near) <= {"score", "value", "val", "eval", "total", "result"}:
        near = twins.condition(file, at) or near
    target = file.target(at)
    owner = code[target].text if target is not None else function.name if function else file.stem
    parts = [*split_name(owner), *split_name(near)]
    return "_".join(list(dict.fromkeys(parts))[-MAX_NAME_WORDS:]) or "number"


def in_capitals(name: str) -> str:
    """Return a name as a marker has it: `kingSafety[2]` becomes `KING_SAFETY_2`."""
    return (
        re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|\W+", "_", name).upper().strip("_")
    )
