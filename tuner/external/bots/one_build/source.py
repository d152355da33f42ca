"""A source file as tokens to edit, and the constants that take their value from marked ones.

No edit adds or removes a line, so that a compiler's errors point at the user's own lines.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from tuner.core.params import Param, Value
from tuner.external.bots.markers import Marker
from tuner.external.bots.markers.code import SourceCode
from tuner.external.bots.markers.tokens import read_tokens
from tuner.project.digests import hash_bytes
from tuner.project.rules import language_of

VARIABLE = "TUNER_VALUES"
"""The environment variable that holds the values, with spaces between them."""
UNSET = f"{VARIABLE} did not reach this build. Set build_once = false under [bot]."


class Slot(NamedTuple):
    """A marked value that is read at start. A text, name or switch is read as a choice's index."""

    place: int
    """Its place in VARIABLE."""
    marker: Marker
    param: Param

    @property
    def is_float(self) -> bool:
        return self.marker.form == "float"

    @property
    def is_number(self) -> bool:
        return self.marker.number_type is not None

    @property
    def literal(self) -> str:
        """Return a literal with the type that a true build has for the largest of its values."""
        if not self.is_number:
            return "0"
        values = self.param.choices or map(self.param.coerce, (self.param.low, self.param.high))
        return self.marker.as_source(max(values, key=lambda value: abs(float(value))))

    @property
    def choices(self) -> list[Value]:
        return list(dict.fromkeys([*self.param.choices, self.param.default]))


class EditedFile:
    """One file, with its slots and the edits made so far."""

    def __init__(self, path: str, content: bytes, slots: Sequence[Slot]) -> None:
        self.path, self._content, self._slots = path, content, slots
        self.text = content.decode(errors="surrogateescape")
        self.tag = f"tuner_{hash_bytes(path.encode(errors='replace'))[:8]}"
        """Starts each name that is added to this file."""
        self.replaced: dict[int, str] = {}
        """The new text of tokens, by their index."""
        self.before: dict[int, str] = defaultdict(str)
        self.after: dict[int, str] = defaultdict(str)
        self.top = self.bottom = ""

    @cached_property
    def code(self) -> SourceCode:
        language = language_of(self.path)
        return SourceCode(read_tokens(self.text, language), language)

    @cached_property
    def slots(self) -> dict[range, Slot]:
        """Map the tokens of each slot to that slot."""
        starts = [token.start for token in self.code.tokens] if self._slots else []

        def token_at(byte: int) -> int:
            offset = len(self._content[:byte].decode(errors="surrogateescape"))
            return bisect_right(starts, offset) - 1

        return {
            range(token_at(slot.marker.start), token_at(slot.marker.end - 1) + 1): slot
            for slot in self._slots
        }

    def uses(self, name: str) -> list[int]:
        """Return the tokens that spell a name, other than as a field."""
        return self._words.get(name, []) if name in self.text else []

    @cached_property
    def _words(self) -> dict[str, list[int]]:
        words = defaultdict(list)
        for at, token in enumerate(self.code.tokens):
            is_field = self.code[at - 1].text in (".", "->") and self.code.language != "java"
            if token.kind == "word" and not is_field:
                words[token.text].append(at)
        return words

    def texts(self, span: Iterable[int]) -> list[str]:
        return [self.code[at].text for at in span]

    def head_of(self, opener: int | None) -> list[str]:
        """Return the tokens in front of a block, such as `struct Bot`. The file itself has none."""
        return self.texts(_head(self.code, opener)) if opener else []

    def replace(self, span: range, text: str) -> None:
        self.replaced |= dict.fromkeys(span, "") | {span[0]: text}

    def load_slots(self, load: Callable[[Slot], str], choose: Callable[..., str]) -> None:
        """Put each slot's `load` in its place. `choose(test, this, other)` writes a condition."""
        for span, slot in self.slots.items():
            text = load(slot)
            if not slot.is_number:
                quote = self.code[span[0]].text[0] if slot.marker.form == "text" else ""
                *others, chosen = (quote + slot.marker.as_source(c) + quote for c in slot.choices)
                for index, other in enumerate(others):
                    chosen = choose(f"{text} == {index}", other, chosen)
                text = chosen
            self.replace(span, f"({text})")

    def on_one_line(self, span: range) -> str:
        """Return these tokens as they are replaced, without comments and line ends."""
        code = self.code
        return "".join(
            (" " if code[at - 1].end < code[at].start else "")
            + self.replaced.get(at, code[at].text)
            for at in span
        )

    def edited(self) -> bytes:
        places = sorted({*self.replaced, *self.before, *self.after})
        pieces, done = [self.top], int(bool(self.top) and self.text.startswith("\ufeff"))
        for at in places:
            token = self.code[at]
            new = self.replaced.get(at, token.text)
            lost_lines = "\n" * (token.text.count("\n") - new.count("\n"))
            pieces += [self.text[done : token.start], self.before[at], new, lost_lines]
            pieces.append(self.after[at])
            done = token.end
        return "".join([*pieces, self.text[done:], self.bottom]).encode(errors="surrogateescape")


@dataclass(frozen=True)
class Constant:
    """A definition that the compiler would evaluate: a variable, a macro or a function."""

    source: EditedFile
    name: str
    kind: Literal["variable", "macro", "function"]
    statement: range
    head: range
    """The tokens before its value."""
    value: range
    scope: range | None = None
    """The block that it is local to."""

    def words(self) -> set[str]:
        """Return the names in its value."""
        code, marked = self.source.code, {at for span in self.source.slots for at in span}
        return {code[at].text for at in self.value if code[at].kind == "word" and at not in marked}


Finder = Callable[[EditedFile, int], Iterable[Constant]]
"""Gives the constants whose value holds a token."""


@dataclass
class Dependents:
    """The constants that are marked, or derived from marked ones, by name and in any file."""

    groups: dict[Constant, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each, the groups of parameters that it depends on."""
    needs: dict[Constant, list[Constant]] = field(default_factory=lambda: defaultdict(list))
    """For each, the others that its value names."""

    @classmethod
    def find(cls, sources: Sequence[EditedFile], finder: Finder) -> "Dependents":
        found = cls()
        for source in sources:
            for span, slot in source.slots.items():
                for constant in finder(source, span[-1]):
                    found.groups[constant].add(slot.marker.group)
        waiting = list(found.groups)
        while waiting:
            used = waiting.pop()
            for user in _users(used, sources, finder):
                if used not in found.needs[user]:
                    found.needs[user].append(used)
                if not found.groups[used] <= found.groups[user]:
                    found.groups[user] |= found.groups[used]
                    waiting.append(user)
        return found

    def by_name(self) -> Mapping[str, set[str]]:
        named: dict[str, set[str]] = defaultdict(set)
        for constant, groups in self.groups.items():
            named[constant.name] |= groups
        return named

    def levels(self) -> dict[Constant, int]:
        """Give each constant a number above those of all the constants that it needs."""
        levels: dict[Constant, int] = {}

        def level(constant: Constant) -> int:
            if constant not in levels:
                levels[constant] = 0  # Two constants of one name may seem to need each other.
                levels[constant] = 1 + max(map(level, self.needs[constant]), default=-1)
            return levels[constant]

        return {constant: level(constant) for constant in self.groups}


def _users(used: Constant, sources: Sequence[EditedFile], finder: Finder) -> Iterator[Constant]:
    for source in [used.source] if used.scope else sources:
        for at in source.uses(used.name):
            if not used.scope or at in used.scope:
                yield from (user for user in finder(source, at) if user != used)


def statements_round(code: SourceCode, at: int) -> Iterator[tuple[range, range | None]]:
    """Yield a token's statement, then the head of each block round it, with that block."""
    statement = code.statement(at)
    yield statement, None
    while opener := code.parent[statement.start]:
        statement = _head(code, opener)
        yield statement, range(opener, code.partner.get(opener, opener) + 1)


def _head(code: SourceCode, opener: int) -> range:
    return code.statement(min(opener - 1, code.partner.get(opener - 1, opener)))


def one_line(template: str) -> str:
    return re.sub(r"\s*\n\s*", " ", template)
