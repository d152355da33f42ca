"""Find the markers of one file, and refuse what is nearly one with its file and line."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from typing import Any

from tuner.core.errors import InputError
from tuner.core.params import Param
from tuner.core.wording import name_list
from tuner.external.bots.markers import comments
from tuner.external.bots.markers.c_types import C_FAMILY, NO_TYPES, DeclaredTypes
from tuner.external.bots.markers.code import ASSIGNS, OPENERS, SourceCode
from tuner.external.bots.markers.comments import Request
from tuner.external.bots.markers.coverage import (
    Covered,
    code_before,
    covered_in_turn,
    covered_numbers,
    covered_table,
    line_numbers,
    plain_constant,
)
from tuner.external.bots.markers.declarations import Declaration
from tuner.external.bots.markers.literals import Literal
from tuner.external.bots.markers.marker import Marker
from tuner.external.bots.markers.parameters import type_words
from tuner.external.bots.markers.tokens import Token, read_tokens
from tuner.external.bots.markers.twins import Place, shared_param
from tuner.project.rules import language_of

log = logging.getLogger(__name__)

MAX_STATEMENT_CHARACTERS = 200_000
"""How far a file is read beyond the last place that says `tune`."""
MAX_FAULTS = 50

_SWITCHES = {"true": True, "false": False, "True": True, "False": False}
_TUNE = re.compile(r"(?i)tune(?<![a-z_]tune)r?(?![a-z_])")
_BEFORE_SIGN = frozenset({*ASSIGNS, *OPENERS, ",", ":", "+=", "-=", "*=", "/=", "=>", "return"})
"""The tokens after which a minus sign needs no brackets."""
_TIGHTER_THAN_SIGN = frozenset({"**", ".", "^"})


@lru_cache(maxsize=256)
def find_markers(
    path: str, content: bytes, first_syntax: bool = False, types: DeclaredTypes = NO_TYPES
) -> tuple[Marker, ...]:
    """Return a file's markers in order. Raises one InputError that names all the faulty ones.

    Decoding is lossless, so any encoding is kept. `first_syntax` is as for `SourceCode`.
    """
    text = content.decode(errors="surrogateescape")
    last = max((match.end() for match in _TUNE.finditer(text)), default=0)
    if not last:
        return ()
    return _Scan(path, text[: last + MAX_STATEMENT_CHARACTERS], first_syntax, types).markers()


class _Scan:
    """One file's tokens, and the markers made from them."""

    def __init__(self, path: str, text: str, first_syntax: bool, types: DeclaredTypes) -> None:
        self.path, self.text, self.types = path, text, types
        self.tokens = read_tokens(text, language_of(path))
        self.code = SourceCode(self.tokens, language_of(path), first_syntax)
        self.lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", text)
        self.line_starts = [0, *accumulate(map(len, self.lines))]
        self.line_bytes = [0, *accumulate(len(_encoded(line)) for line in self.lines)]
        self.faults: dict[int, str] = {}
        """The first fault of each line."""

    def markers(self) -> tuple[Marker, ...]:
        by_name = defaultdict(list)
        for place in self._places():
            by_name[place.name].append(place)
        markers: list[Marker] = []
        stuck = defaultdict(list)
        for name, places in by_name.items():
            try:
                param, typed = shared_param(self.code, places)
                markers += (self._marker(param, place) for place in typed)
            except InputError as error:
                self.faults.setdefault(places[-1].line, str(error))
                continue
            if places[0].request.reach and param.low == param.high:
                stuck[places[0].line].append(name)
        if self.faults:
            raise InputError("\n".join(self._fault_texts()))
        for line, names in stuck.items():
            self._warn(line, f"The range leaves {name_list(names)} only one value. Widen it.")
        return tuple(sorted(markers, key=lambda marker: marker.start))

    def _places(self) -> list[Place]:
        """Return each marked value in order. A row's or a number's marker wins over its table's."""
        groups = []
        for token in self.tokens:
            if _TUNE.search(token.text):
                try:
                    groups.append(self._read(token))
                except InputError as error:
                    self.faults.setdefault(token.line, str(error))
        by_token: dict[int, Place] = {}
        for group in sorted(filter(None, groups), key=len):
            if all(place.tokens[-1] in by_token for place in group):
                self.faults.setdefault(group[0].line, "This value has two markers. Remove one.")
            for place in group:
                by_token.setdefault(place.tokens[-1], place)
        return [by_token[at] for at in sorted(by_token)]

    def _read(self, token: Token) -> list[Place]:
        """Return the values that a token with the word `tune` marks."""
        code = self.code
        if token.kind != "comment":
            self._check_outside_comments(token)
            return []
        comment = _printable(token.text)
        if not code.first_syntax:
            comment = comments.plain_typing(comment)
        text = comments.marker_text(comment)
        before, plain = code_before(code, token), plain_constant(code, token)
        after_code = bool(before) or code[before.stop].line == token.line
        names_number = line_numbers(code, before) and comments.starts_with_name(text or "")
        if plain and code[plain[1][-1]].kind != "number" and names_number and not code.first_syntax:
            plain = None  # As in `if (gain > 3) best = move; // tune MARGIN`.
        value = "".join(code[at].text for at in plain[1]) if plain else ""
        if plain and text is not None and value in _SWITCHES:
            is_name = text.isidentifier() and text.isupper() and not code.first_syntax
            about = "" if is_name or comments.starts_with_range(text) else text
            name = text if is_name else plain[0].name
            return [Place(name, plain[1], _SWITCHES[value], token.line, Request(help=about))]
        is_marker = comments.starts_with_range
        if after_code and not code.first_syntax:
            is_marker = comments.is_marker
        if text is None or not is_marker(text):
            if not code.first_syntax:
                self._check_remark(comment, after_code, bool(plain))
                if line_numbers(code, before) and (word := comments.leading_name(text or "")):
                    raise InputError(
                        f"To tune {word}, follow it with a range, or with a colon and its help. "
                        "If it is not meant to be tuned, reword the comment."
                    )
            return []
        if not text and not after_code:
            return []
        if plain and code[plain[1][-1]].kind != "number":
            return [self._choice(*plain, text, token.line)]
        if code.first_syntax:
            requests = [comments.parse_request(text)] if text else []
        else:
            requests = comments.parse_requests(text)
        return [
            place
            for request, covered in self._covered(token, requests)
            for place in self._numbers(request, covered, token.line)
        ]

    def _check_remark(self, comment: str, after_code: bool, after_constant: bool) -> None:
        """Refuse a comment that is no marker, but was probably meant as one."""
        if after_code and re.match(r"//\*\s*tune\b", comment):
            raise InputError("Put a space between the division's / and the marker's /*.")
        if comments.is_near_miss(comment, after_code=after_code, after_constant=after_constant):
            raise InputError(
                "To tune this, start its comment as in `tune 0..1`, after the constant. "
                "If it is not meant to be tuned, reword the comment."
            )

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

    def _choice(self, found: Declaration, value: range, text: str, line: int) -> Place:
        """Return the place of a constant that is a text or a name."""
        request = comments.parse_request(text) if "|" in text else None
        if not request or not request.choices:
            raise InputError(f"{found.name} is no number, so list its choices: tune first|second")
        written = "".join(self.code[at].text for at in value)
        return Place(found.name, value, written.strip("\"'"), line, request)

    def _covered(self, comment: Token, requests: list[Request]) -> list[tuple[Request, Covered]]:
        """Return each marker of a comment, with the numbers that it covers."""
        code = self.code
        if len(requests) == 1 and requests[0].is_scale:
            name = requests[0].name
            if table := covered_table(code, comment, name):
                return [(requests[0], table)]
            if name:
                raise InputError("A scale needs a table of several numbers.")
        for index, request in enumerate(requests):
            if request.is_scale:  # For one number, the word is a name like any other.
                if not request.has_range:
                    return []
                requests[index] = replace(request, name=request.name or "scale", is_scale=False)
        names = [request.name for request in requests]
        if len(names) == 1 and (names != ["_"] or code.first_syntax):
            return [(requests[0], covered_numbers(code, comment, names[0]))]
        in_turn = covered_in_turn(code, comment, names) if names else []
        return [(request, one) for request, one in zip(requests, in_turn, strict=True) if one]

    def _numbers(self, request: Request, covered: Covered, line: int) -> Iterator[Place]:
        code, words = self.code, type_words(self.code, covered)
        for at, name in covered.names.items():
            first = at - self._has_sign(at)
            size = Literal.parse(code[at].text).value
            if request.is_scale:
                name = covered.table
            elif code.first_syntax:
                name = covered.by_place.get(at, name)
            value = -size if code[first].text == "-" else size
            is_c = code.language in C_FAMILY and not code.first_syntax
            constant = None if covered.is_table else covered.declaration
            stores = self.types.stores_of(code, at, constant and constant.name) if is_c else []
            yield Place(name, range(first, at + 1), value, line, request, covered, words, stores)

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

    def _marker(self, param: Param, place: Place) -> Marker:
        """Make the marker of a place. Its bytes leave out quotation marks and a number's suffix."""
        at = place.tokens[-1]
        first, last = self.code[place.tokens[0]], self.code[at]
        start, end = first.start, last.end
        details: dict[str, Any] = {"by_key": param.name, "by_place": param.name}
        if place.kind and place.covered:
            suffix = Literal.parse(last.text).suffix
            end -= len(suffix)
            details |= {"form": "float" if place.kind.is_float else "int", "suffix": suffix}
            details |= {"number_type": place.kind, "brackets": self._brackets(place.tokens[0], at)}
            if place.request.is_scale:
                details["unscaled"] = place.value
            elif at in place.covered.by_place:
                details["table"] = place.covered.table
                details["by_key"] = place.covered.names[at]
                details["by_place"] = place.covered.by_place[at]
        elif first.kind == "string":
            start, end = start + 1, end - 1
            details["form"] = "text"
        else:
            details["form"] = "switch" if isinstance(place.value, bool) else "word"
        return Marker(
            param,
            self.path,
            first.line,
            self.code.language,
            self._byte(start, first.line),
            self._byte(end, last.line),
            self.text[start:end],
            request=place.request,
            **details,
        )

    def _byte(self, offset: int, line: int) -> int:
        """Convert a character's offset to a byte's. `line` starts at or before the character."""
        ahead = self.text[self.line_starts[line - 1] : offset]
        return self.line_bytes[line - 1] + len(_encoded(ahead))

    def _fault_texts(self) -> Iterator[str]:
        for line, message in sorted(self.faults.items())[:MAX_FAULTS]:
            shown = _printable(self.lines[line - 1].lstrip("\ufeff").strip()[:200])
            yield f"{self.path}, line {line}: {message}\n    {shown}"
        if len(self.faults) > MAX_FAULTS:
            yield f"{self.path} has {len(self.faults) - MAX_FAULTS:,} more faulty markers."

    def _warn(self, line: int, message: str) -> None:
        log.warning(f"{self.path}, line {line}: {message}")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _printable(text: str) -> str:
    """Replace the bytes that were not UTF-8, so that the text can be shown."""
    return _encoded(text).decode(errors="replace")
