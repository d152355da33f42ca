"""Cut a source file into comments, strings, numbers, words and symbols, with Pygments."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, Literal, NamedTuple

from pygments.lexer import RegexLexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Number, String, Text

from tuner.external.bots.markers.literals import LITERAL

TYPED = frozenset({"c", "cpp", "rust", "java", "kotlin", "csharp", "go"})
"""The languages in which 1 and 1.0 cannot stand in for each other."""

Kind = Literal["comment", "string", "number", "word", "symbol"]

_PIECE = re.compile(r"(?P<word>\w+)|[-+*/%&|^<>=!:]=|::|->|=>|\.\.|\*\*|\+\+|--|&&|\|\||\S")
_DATA = re.compile(r",[\da-fxA-FX\s,.+{}\[\]()-]+,")
MAX_TABLE_CHARACTERS = 50_000
"""A longer run of numbers, such as a network's weights, is passed over without being lexed."""
SKIPPED = "\0"
"""The text of the token that stands for such a run."""


class Token(NamedTuple):
    """A piece of source, with its place in characters and the line, from 1, where it starts."""

    kind: Kind
    text: str
    start: int
    end: int
    line: int


class _OtherLexer(RegexLexer):
    """For any other language: the usual comments and strings, none longer than its line."""

    tokens: ClassVar[dict[str, Any]] = {
        "root": [
            (r"/\*.*?\*/|(?://|/\*|--|#(?![ \t]*define\b)).*|^[ \t]*\*[ \t].*", Comment),
            (r""""(?:[^"\\\n]|\\.)*"|(?<!\d)'(?:[^'\\\n]|\\.)*'""", String),
            (r"\d+", Number),
            (r"\w+|\n|[ \t]+|.", Text),
        ]
    }


def read_tokens(text: str, language: str) -> list[Token]:
    """Return the tokens of a text, without its white space."""
    line_starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
    text = _DATA.sub(_without_data, text)
    return [
        Token(kind, text[start:end], start, end, bisect_right(line_starts, start))
        for kind, start, end in _pieces(_for_lexer(text, language), language)
    ]


def _for_lexer(text: str, language: str) -> str:
    """Hide what a highlighter would swallow whole, and keep the text's length."""
    text = text.replace("\r\n", "\n ").replace("\r", "\n").replace("\ufeff", " ")
    if language in ("c", "cpp", "csharp"):  # Else a macro's body counts as a comment.
        text = re.sub(r"(?m)^([ \t]*)#", r"\1~", text)
    if language == "csharp":  # Else a row of a table counts as an attribute.
        text = text.replace("[", "(").replace("]", ")")
    return text + "\n"


def _without_data(run: re.Match[str]) -> str:
    """Blank a long run of numbers but for its brackets."""
    if len(run[0]) <= MAX_TABLE_CHARACTERS:
        return run[0]
    return SKIPPED + run[0][1:].translate(dict.fromkeys(b"0123456789abcdefxABCDEFX,.+-", " "))


def _pieces(text: str, language: str) -> Iterator[tuple[Kind, int, int]]:
    """Yield each token's kind and place.

    The lexers differ in where they cut: `1_000u32`, a string or a nested comment may come in
    parts, and `-3` as one. Here each is one token, and a sign is a token of its own.
    """
    lexer = _OtherLexer() if language == "other" else get_lexer_by_name(language)
    held: tuple[Kind, int, int] | None = None
    done = 0
    for start, category, value in lexer.get_tokens_unprocessed(text):
        end = start + len(value)
        kind = _kind_of(category)
        if kind == "string" and category in String.Doc and value.lstrip()[:1] not in "'\"":
            kind = "comment"
        if kind in ("comment", "string"):
            is_whole = held and kind == "comment" and _is_whole_comment(text, *held[1:])
            if held and held[::2] == (kind, start) and not is_whole:
                start = held[1]
            elif held:
                yield held
            held, done = (kind, start, end), end
            continue
        if held and value:
            yield held
            held = None
        if value.isspace():
            continue
        done = max(done, start)
        while done < end and (piece := _PIECE.search(text, done, end)):
            at = piece.start()
            is_point = text[at] == "." and not re.match(r"[\w)\]]", text[at - 1])
            number = LITERAL.match(text, at) if is_point or kind == "number" else None
            if number and not (text[at - 1] == "." and text[at - 2] != "."):  # Not `pair.0`.
                done = number.end()
                yield "number", at, done
            else:
                done = (_PIECE.match(text, at) or piece).end()
                yield "word" if piece["word"] else "symbol", at, done
    if held:
        yield held


@cache
def _kind_of(category: Any) -> Kind | None:
    if category in Comment:
        return "comment"
    return "string" if category in String else "number" if category in Number else None


def _is_whole_comment(text: str, start: int, end: int) -> bool:
    opened = text.startswith("/*", start)
    return not opened or text.count("/*", start, end) <= text.count("*/", start, end)
