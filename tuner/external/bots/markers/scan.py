"""Find the markers of one file, and refuse what is nearly one with its file and line."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

from tuner.core.errors import InputError
from tuner.core.params import SWITCH, Param
from tuner.core.wording import name_list
from tuner.external.bots.markers import comments
from tuner.external.bots.markers.code import ASSIGNS, OPENERS, SourceCode
from tuner.external.bots.markers.coverage import (
    code_before,
    covered_numbers,
    plain_constant,
)
from tuner.external.bots.markers.declarations import Declaration
from tuner.external.bots.markers.literals import Literal
from tuner.external.bots.markers.marker import Marker
from tuner.external.bots.markers.parameters import number_param, number_type, type_words
from tuner.external.bots.markers.tokens import Token, read_tokens
from tuner.project.rules import language_of

log = logging.getLogger(__name__)

MAX_STATEMENT_CHARACTERS = 200_000
"""How far a file is read beyond the last place that says `tune`."""

_SWITCHES = {"true": True, "false": False, "True": True, "False": False}
_TUNE = re.compile(r"(?i)tune(?<![a-z_]tune)r?(?![a-z_])")
_BEFORE_SIGN = frozenset({*ASSIGNS, *OPENERS, ",", ":", "+=", "-=", "*=", "/=", "=>", "return"})
"""The tokens after which a minus sign needs no brackets."""
_TIGHTER_THAN_SIGN = frozenset({"**", ".", "^"})


@lru_cache(maxsize=256)
def find_markers(path: str, content: bytes) -> tuple[Marker, ...]:
    """Return a file's markers in order. Decoding is lossless, so any encoding is kept."""
    text = content.decode(errors="surrogateescape")
    last = max((match.end() for match in _TUNE.finditer(text)), default=0)
    return _Scan(path, text[: last + MAX_STATEMENT_CHARACTERS]).markers() if last else ()


class _Scan:
    """One file's tokens, and the markers made from them."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.tokens = read_tokens(text, language_of(path))
        self.code = SourceCode(self.tokens, language_of(path))
        self.lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", text)
        self.line_starts = [0, *accumulate(map(len, self.lines))]
        self.line_bytes = [0, *accumulate(len(_encoded(line)) for line in self.lines)]

    def markers(self) -> tuple[Marker, ...]:
        groups = []
        for token in self.tokens:
            if _TUNE.search(token.text):
                try:
                    groups.append(self._read(token))
                except InputError as error:
                    raise self._fault(token.line, str(error)) from None
        # A row's or a number's own marker wins over that of the table round it.
        by_place: dict[int, Marker] = {}
        for group in sorted(filter(None, groups), key=len):
            if all(marker.start in by_place for marker in group):
                raise self._fault(group[0].line, "This value has two markers. Remove one.")
            by_place = {marker.start: marker for marker in group} | by_place
        by_name: dict[str, Marker] = {}
        for _, marker in sorted(by_place.items()):
            if by_name.setdefault(name := marker.param.name, marker) is not marker:
                hint = "Give one another name: `tune NAME 0..1`."
                raise self._fault(marker.line, f"{name} is marked twice. {hint}")
        return tuple(by_name.values())

    def _read(self, token: Token) -> list[Marker]:
        """Return the markers that a token with the word `tune` makes."""
        if token.kind != "comment":
            self._check_outside_comments(token)
            return []
        text = comments.marker_text(_printable(token.text))
        before, plain = code_before(self.code, token), plain_constant(self.code, token)
        value = "".join(self.code[at].text for at in plain[1]) if plain else ""
        if plain and text is not None and value in _SWITCHES:
            about = text if comments.is_prose(text) else ""
            param = Param(plain[0].name, _SWITCHES[value], choices=SWITCH, help=about)
            return [self._marker(param, plain[1], form="switch")]
        if text is None or comments.is_prose(text):
            if before and re.match(r"//\*\s*tune\b", token.text):
                raise InputError("Put a space between the division's / and the marker's /*.")
            is_inline = self.code[before.stop].line == token.line
            after_code = bool(before) or is_inline
            if comments.is_near_miss(token.text, after_code=after_code, after_constant=bool(plain)):
                raise InputError(
                    "To tune this, start its comment as in `tune 0..1`, after the constant. "
                    "If it is not meant to be tuned, reword the comment."
                )
            if after_code and text and text.isidentifier() and text.isupper():
                self._warn(token.line, f"`tune {text}` has no range, so it marks nothing.")
            return []
        if not text and not before:
            return []
        if plain and self.code[plain[1][-1]].kind != "number":
            return [self._choice(*plain, text)]
        return list(self._numbers(token, comments.parse_request(text)))

    def _check_outside_comments(self, token: Token) -> None:
        """Refuse a marker in another language's comment, and warn of one in a long string."""
        like_marker = re.compile(r"(?://|#|--)[ \t]*tune:?[ \t]+(?:\w+ )?[-+\d.]*(?:\d\.\.|\+-\d)")
        if token.kind == "word" and like_marker.search(self.lines[token.line - 1]):
            at = self.code.after(token.start)
            if self.code[at - 1].text in ("/", "#", "--"):
                raise InputError("This marker is not in a comment of the file's language.")
        if (
            token.kind == "string"
            and "\n" in token.text
            and (hit := like_marker.search(token.text))
        ):
            line = token.line + token.text.count("\n", 0, hit.start())
            self._warn(line, "This marker is inside a string, so it marks nothing.")

    def _choice(self, found: Declaration, value: range, text: str) -> Marker:
        """Return the marker of a constant that is a text or a name."""
        request = comments.parse_request(text) if "|" in text else None
        if not request or not request.choices:
            raise InputError(f"{found.name} is no number, so list its choices: tune first|second")
        written = "".join(self.code[at].text for at in value)
        is_text = written[0] in "\"'"
        default = written[1:-1] if is_text else written
        param = Param(found.name, default, choices=request.choices, help=request.help)
        return self._marker(param, value, is_text, is_text, form="text" if is_text else "word")

    def _numbers(self, comment: Token, request: comments.Request) -> Iterator[Marker]:
        code = self.code
        covered = covered_numbers(code, comment, request.name)
        words, stuck = type_words(code, covered), []
        for at, name in covered.names.items():
            literal = Literal.parse(code[at].text)
            kind = number_type(code, at, covered, words, request)
            first = at - self._has_sign(at)
            value = -literal.value if code[first].text == "-" else literal.value
            param = number_param(name, value, kind, request)
            if request.reach and param.low == param.high:
                stuck.append(name)
            yield self._marker(
                param,
                range(first, at + 1),
                tail=len(literal.suffix),
                form="float" if kind.is_float else "int",
                suffix=literal.suffix,
                number_type=kind,
                brackets=self._brackets(first, at),
            )
        if stuck:
            names = name_list(stuck)
            self._warn(comment.line, f"The range leaves {names} only one value. Widen it.")

    def _has_sign(self, at: int) -> bool:
        """Return whether the token before a number is its sign, unlike in `a - 3` or `-3 ** x`."""
        code = self.code
        is_next_to = not self.text[code[at - 1].end : code[at].start].strip(" \t")
        is_unary = code[at - 1].text in ("+", "-") and not code.is_operand(at - 2)
        return is_unary and is_next_to and code[at + 1].text not in _TIGHTER_THAN_SIGN

    def _brackets(self, first: int, at: int) -> str:
        before = self.code[first - 1]
        if self.code[first].text == "-":  # Without its sign, `return-3` would be one word.
            is_joined = before.kind == "word" and before.end == self.code[first].start
            return "unless negative" if is_joined else "never"
        is_free = before.text in _BEFORE_SIGN and self.code[at + 1].text not in _TIGHTER_THAN_SIGN
        return "never" if is_free else "if negative"

    def _marker(
        self, param: Param, value: range, lead: int = 0, tail: int = 0, **details: Any
    ) -> Marker:
        """Make a marker of these tokens, less `lead` and `tail` characters at their ends."""
        first, last = self.code[value[0]], self.code[value[-1]]
        start, end = first.start + lead, last.end - tail
        return Marker(
            param,
            self.path,
            first.line,
            self.code.language,
            self._byte(start, first.line),
            self._byte(end, last.line),
            self.text[start:end],
            **details,
        )

    def _byte(self, offset: int, line: int) -> int:
        """Convert a character's offset to a byte's. `line` starts at or before the character."""
        ahead = self.text[self.line_starts[line - 1] : offset]
        return self.line_bytes[line - 1] + len(_encoded(ahead))

    def _fault(self, line: int, message: str) -> InputError:
        shown = _printable(self.lines[line - 1].lstrip("\ufeff").strip()[:200])
        return InputError(f"{self.path}, line {line}: {message}\n    {shown}")

    def _warn(self, line: int, message: str) -> None:
        log.warning(f"{self.path}, line {line}: {message}")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _printable(text: str) -> str:
    """Replace the bytes that were not UTF-8, so that the text can be shown."""
    return _encoded(text).decode(errors="replace")
