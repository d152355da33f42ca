"""A file's code as tokens: its brackets, lines and statements. Places are tokens' indices."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from tuner.external.bots.markers.tokens import Token

OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
ASSIGNS = ("=", ":=")
_KEYWORDS = frozenset(
    {"return", "case", "else", "in", "if", "elif", "while", "and", "or", "not", "yield", "then"}
)
_CONTINUING = frozenset({*ASSIGNS, "+", "-", "*", "/", "+=", "-=", "*=", "&&", "||", "\\", "?"})
_NOTHING = Token("symbol", "", 0, 0, 0)


class SourceCode:
    """The tokens of a file, without its comments."""

    def __init__(self, tokens: list[Token], language: str, first_syntax: bool = False) -> None:
        self.language = language
        self.first_syntax = first_syntax
        """Whether its markers mean what they meant when a database of format 1 or 2 stored it."""
        self.tokens = [token for token in tokens if token.kind != "comment"]
        self.partner: dict[int, int] = {}
        """For each bracket, the one that matches it."""
        self.parent: list[int | None] = []
        """For each token, the opening bracket round it."""
        opened: list[int] = []
        for at, token in enumerate(self.tokens):
            if token.text in CLOSERS and opened:
                self.partner[at] = opened.pop()
                self.partner[self.partner[at]] = at
            self.parent.append(opened[-1] if opened else None)
            if token.text in OPENERS:
                opened.append(at)

    def __getitem__(self, at: int) -> Token:
        """Return a token, or an empty one beyond either end of the file."""
        return self.tokens[at] if 0 <= at < len(self.tokens) else _NOTHING

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        """Map each name that this file gives to a plain type to that type's words."""
        found = {}
        for at, token in enumerate(self.tokens):
            if token.text in ("typedef", "using", "type"):
                line = self.tokens[at + 1 : self.line(token.line).stop]
                words = [part.text for part in line if part.text not in ("=", ";", "std", "::")]
                if len(words) > 1 and all(word.isidentifier() for word in words):
                    name = words.pop(-1 if token.text == "typedef" else 0)
                    found[name] = words
        return found

    def places_of(self, name: str) -> list[int]:
        """Return the tokens at which a name stands."""
        return self._places.get(name, [])

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for at, token in enumerate(self.tokens):
            if token.kind == "word":
                found[token.text].append(at)
        return found

    def after(self, offset: int) -> int:
        """Return the first token that starts at or after a character."""
        return bisect_left(self.tokens, offset, key=lambda token: token.start)

    def line(self, number: int) -> range:
        first = bisect_left(self.tokens, number, key=lambda token: token.line)
        return range(first, bisect_right(self.tokens, number, key=lambda token: token.line))

    def outermost(self, span: range) -> Iterator[int]:
        """Yield the tokens of a span. Of a pair of brackets, only the opening one is yielded."""
        at = span.start
        while at < span.stop:
            yield at
            closer = self.partner.get(at, at)
            at = (closer if at < closer < span.stop else at) + 1

    def is_operand(self, at: int) -> bool:
        """Return whether a minus after this token subtracts, and a bracket after it indexes."""
        token = self[at]
        if token.kind == "word":
            return token.text not in _KEYWORDS and self[at - 1].text != "define"
        return token.kind != "symbol" or token.text in (*CLOSERS, "++", "--")

    def is_index(self, at: int) -> bool:
        """Return whether a number is an index, a size or a key, and so no value of a table."""
        opener, after = self.parent[at], at + 1
        if opener is not None and self[opener].text == "[" and opener in self.partner:
            following = self[self.partner[opener] + 1]
            is_type = self.language == "go"
            is_repeat = self[at - 1].text == ";"
            if is_type or is_repeat or following.text == "=" or self.is_operand(opener - 1):
                return True
        if self[after].text in (":", "=>", "to") and self[at - 1].text in ("{", "(", ","):
            return True
        while self[after].text == "," and self[after + 1].kind == "number" and after < at + 8:
            after += 2
        return self[after].text == ">" and self[at - 1].text in ("<", ",")

    def whole_lines(self, span: range) -> range:
        """Widen a span to whole lines, until its brackets match and no line runs on."""
        while True:
            ends = [span.start, span.stop - 1, *(self.partner.get(at, at) for at in span)]
            first, last = self.line(self[min(ends)].line)[0], self.line(self[max(ends)].line)[-1]
            wider = range(first - self._runs_on(first - 1), last + 1 + self._runs_on(last))
            if wider == span:
                return span
            span = wider

    def statement(self, at: int) -> range:
        """Return the statement round a token. For `if (...) {` and the like, that is the head."""
        inner = at
        while (opener := self.parent[at]) is not None and not self.is_block(opener):
            at = opener
        first = last = at
        while first > 0 and not self._ends_statement(first - 1):
            first = min(first - 1, self.partner.get(first - 1, first))
        while True:
            last = max(last, self.partner.get(last, last))
            if last + 1 >= len(self.tokens) or self._ends_statement(last):
                return range(first, max(last, inner) + 1)  # A bracket may never close.
            last += 1

    def directive(self, at: int) -> range | None:
        """Return the preprocessor directive, such as `#define`, that a token is part of."""
        line = self.line(self[at].line)
        first, last = line[0], line[-1]
        while self[first - 1].text == "\\":
            first = self.line(self[first - 1].line)[0]
        while self[last].text == "\\" and last + 1 < len(self.tokens):
            last = self.line(self[last + 1].line)[-1]
        return range(first, last + 1) if self[first].text == "#" else None

    def _runs_on(self, at: int) -> bool:
        """Return whether the line that ends with this token goes on in the next."""
        token, following = self[at], self[at + 1]
        if not token.text or not following.text:
            return False
        if token.text in _CONTINUING or following.text in ASSIGNS:
            return self[at - 1].text != "." or token.text != "*"  # Not `import java.util.*`.
        return following.text == "{" and (token.kind == "word" or token.text in ("]", ">"))

    def is_block(self, opener: int) -> bool:
        """Return whether a bracket holds statements, rather than the values of a table."""
        if self.language == "go" and self[opener - 1].text in ("const", "var"):
            return True
        if self[opener].text != "{" or self.language == "python":
            return False
        closer = self.partner.get(opener, len(self.tokens))
        if self[closer - 1].text == ";" or self[opener - 1].text in (")", "else"):
            return True
        if self[opener - 1].text in (*ASSIGNS, *OPENERS, ",", "]", ":", "return"):
            return False
        if self.language == "go":
            return self[opener - 1].end != self[opener].start
        inside = self.outermost(range(opener + 1, closer))
        is_list = self[closer + 1].text in (";", ",", ")")
        return not is_list or any(self[at].text == ";" for at in inside)

    def _ends_statement(self, at: int) -> bool:
        """Return whether one statement ends with this token, or before the next."""
        token, following = self[at], self[at + 1]
        if token.text == ";" or following.text in CLOSERS:
            return True
        for bracket in (at, at + 1):
            opener = min(bracket, self.partner.get(bracket, bracket))
            if self[opener].text in OPENERS and self.is_block(opener):
                return True
        if token.line == following.line:
            return False
        if self.language in ("c", "cpp", "rust", "java", "csharp"):
            directive = self.directive(at)
            return at == directive[-1] if directive else following.text == "#"
        return not self._runs_on(at)
