"""A source file's functions, tables and named numbers. Places are tokens' indices."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.external.bots.candidates.switched_off import switched_off
from tuner.external.bots.candidates.vocabulary import KEYWORDS, words_of
from tuner.external.bots.markers.code import ASSIGNS, CLOSERS, OPENERS, SourceCode
from tuner.external.bots.markers.declarations import (
    find_declaration,
    paired_declaration,
    plain_value,
)
from tuner.external.bots.markers.literals import Literal
from tuner.external.bots.markers.tokens import read_tokens
from tuner.project.rules import language_of

MAX_HEAD_TOKENS = 30
"""How far a name may stand before its function's body, or before its value."""
_CONTROL = frozenset({"if", "else", "for", "while", "switch", "match"})
_AFTER_KEYS = frozenset({"(", ":", "=", "]", ".", "::"})
"""What follows a word that is a key, a type or a qualifier, and so no value."""
_IN_TABLES = frozenset({*OPENERS, *CLOSERS, ",", ":", "-", "+", "=", ".", "::", "\\"})


class Function(NamedTuple):
    """A function's name, the place of that name, and the place after its body."""

    name: str
    start: int
    stop: int


Use = tuple["Outline", int]
"""A file, and the token at which it names something."""


class Outline:
    """One file's tokens, and what stands round each of them."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.text = path, content.decode(errors="surrogateescape")
        self.folder, self.stem = str(PurePath(path).parent), PurePath(path).stem
        self.code = SourceCode(read_tokens(self.text, language_of(path)), language_of(path))
        self.places: dict[str, list[int]] = defaultdict(list)
        """Where each name stands, as a word or as a whole string."""
        for at, token in enumerate(self.code.tokens):
            if token.kind in ("word", "string"):
                self.places[token.text.strip("\"'")].append(at)
        self.line_words = cache(self._line_words)
        self._is_data = cache(self._holds_data)
        is_indented = self.code.language == "python"
        self.functions = list(self._indented_functions() if is_indented else self._functions())
        self.function_at: list[Function | None] = [None] * len(self.code.tokens)
        """For each token, the innermost function round it."""
        for function in self.functions:
            size = function.stop - function.start
            self.function_at[function.start : function.stop] = [function] * size
        self.switched_off = switched_off(self.code, self.text)
        """The tokens that can never run, as under `#if 0`."""

    def value(self, at: int) -> int | float | None:
        """Return a number with its sign, or None if no marker can stand for it."""
        try:
            literal = Literal.parse(self.code[at].text)
            size = float(literal.value) if literal.has_float_suffix else literal.value
        except InputError:
            return None
        return -size if self.code[self.first(at)].text == "-" else size

    def first(self, at: int) -> int:
        """Return a number's sign, or else the number itself."""
        return at - (self.code[at - 1].text in ("+", "-") and not self.code.is_operand(at - 2))

    def brackets_round(self, at: int) -> Iterator[int]:
        """Yield the opening brackets round a token from the inside out, up to the next brace."""
        while (opener := self.code.parent[at]) is not None and self.code[opener].text != "{":
            yield (at := opener)

    def name_of(self, at: int) -> str | None:
        """Return the constant, field or key whose whole value a number is."""
        code, first, last = self.code, self.first(at), at
        if paired := paired_declaration(code, at):
            return paired.name if plain_value(code, paired) else None
        if code[first - 1].text == "(" and code[at + 1].text == ")":
            first, last = first - 1, at + 1
        if code[last + 1].text not in (",", ";", *CLOSERS) and code[last + 1].line == code[at].line:
            return None
        if code[first - 2].text == "define" and code[first - 1].kind == "word":
            return code[first - 1].text
        if code[first - 1].text == ":" and code[first - 3].text in ("{", ","):
            key = code[first - 2].text.strip("\"'")
            return key if key.isidentifier() else None
        if code[first - 1].text not in ASSIGNS or code[first - 2].text == "]":
            return None
        head = self._head(first - 1)
        if code[head - 1].text == "," and not any(self.brackets_round(at)):
            earlier = (code[place].text for place in range(code.line(code[at].line).start, head))
            if set(ASSIGNS).isdisjoint(earlier) and not self._starts_line(head):
                return None  # In `a, b = 1, *rest`, the 1 is not b's.
        found = find_declaration(code, range(head, last + 1))
        return found.name if found and plain_value(code, found) else None

    def table_round(self, at: int) -> int | None:
        """Return the outermost bracket round a number that holds nothing but plain values."""
        table = None
        if paired_declaration(self.code, at):
            return None
        while (opener := self.code.parent[at]) is not None and self._is_data(opener):
            table = at = opener
        return table

    def table_name(self, table: int) -> str | None:
        """Return the name that a table is assigned to."""
        code = self.code
        for at in range(table - 1, max(table - MAX_HEAD_TOKENS, 0), -1):
            if code[at].text in ASSIGNS:
                found = find_declaration(code, range(self._head(at), code.partner[table] + 1))
                return found and found.name.partition("[")[0]
            if code[at].text in (";", ",", "{", "}", "(", ")") or self._starts_line(at):
                break
        return None

    def use_at(self, at: int) -> range:
        """Return the whole operand that a name or key stands for: `self.w[i]`, or `P["key"]`."""
        code, first, last = self.code, at, at
        if code[at].kind == "string" and code[at - 1].text == "[" and code.is_operand(at - 2):
            first, last = at - 2, at + 1
        while code[first - 1].text in (".", "->", "::") and code[first - 2].kind == "word":
            first -= 2
        while code[last + 1].text == "[":
            last = code.partner.get(last + 1, last + 1)
        return range(first, last + 1)

    def target(self, at: int) -> int | None:
        """Return the variable that a number's line assigns to, or adds to."""
        code = self.code
        for sign in reversed(range(code.line(code[at].line).start, at)):
            if code[sign].text == ";":
                break
            if code[sign].text in (*ASSIGNS, "+=", "-=", "*=") and code[sign - 1].kind == "word":
                return sign - 1
        return None

    def _starts_line(self, at: int) -> bool:
        return self.code[at - 1].line != self.code[at].line

    def _head(self, sign: int) -> int:
        """Return where the declaration with this `=` starts."""
        code, at = self.code, sign
        while not self._starts_line(at) and code[at - 1].text not in (",", ";", "(", "{"):
            at = min(at - 1, code.partner.get(at - 1, at))
        return at

    def _line_words(self, line: int) -> frozenset[str]:
        tokens = map(self.code.__getitem__, self.code.line(line))
        return frozenset().union(*(words_of(t.text) for t in tokens if t.kind == "word"))

    def _holds_data(self, opener: int) -> bool:
        code, numbers, names = self.code, 0, 0
        if opener not in code.partner or (code[opener].text == "[" and code.is_index(opener + 1)):
            return False
        for at in range(opener + 1, code.partner[opener]):
            token = code[at]
            if token.kind == "symbol" and token.text not in _IN_TABLES:
                return False
            if token.text in ("+", "-") and code.is_operand(at - 1):
                return False
            numbers += token.kind == "number"
            names += token.kind == "word" and code[at + 1].text not in _AFTER_KEYS
        is_call = code[opener].text == "(" and code.is_operand(opener - 1)
        return numbers > max(1, names) and not (is_call and names)

    def _functions(self) -> Iterator[Function]:
        code = self.code
        for opener, token in enumerate(code.tokens):
            is_body = token.text == "{" and opener in code.partner
            if is_body and (name := self._function_name(opener)) is not None:
                yield Function(code[name].text, name, code.partner[opener] + 1)

    def _function_name(self, body: int) -> int | None:
        """Return the name before the parameters that come before a brace."""
        code, at = self.code, body - 1
        for _ in range(MAX_HEAD_TOKENS):
            if at < 0 or code[at].text in (";", "{", "}", "(", *ASSIGNS):
                break
            start = min(at, code.partner.get(at, at))
            if code[at].text == ")" and code[start - 1].kind == "word":
                is_call = code[start - 2].text in (".", "!", "&&", "||", "in", "range", "new")
                line = code.line(code[start].line)
                is_statement = code[line.start + (code[line.start].text == "}")].text in _CONTROL
                is_name = code[start - 1].text not in KEYWORDS and not (is_call or is_statement)
                return start - 1 if is_name else None
            at = start - 1
        return None

    def _indented_functions(self) -> Iterator[Function]:
        code, lines = self.code, re.split(r"\r\n?|\n", self.text)
        opened: list[tuple[int, int]] = []
        found = []
        for at, token in enumerate(code.tokens):
            if self._starts_line(at) and code.parent[at] is None:
                indent = len(lines[token.line - 1]) - len(lines[token.line - 1].lstrip())
                while opened and opened[-1][0] >= indent:
                    found.append((opened.pop()[1], at))
                if token.text == "def":
                    opened.append((indent, at + 1))
        found += [(name, len(code.tokens)) for _, name in opened]
        return (Function(code[name].text, name, stop) for name, stop in sorted(found))
