"""Find the code that a constant condition switches off: `#if 0`, `if (false)` and `if False:`."""

from collections.abc import Iterator

from tuner.external.bots.markers.code import SourceCode

_NEVER = (["0"], ["false"], ["False"])
_ALWAYS = (["1"], ["true"])


def switched_off(code: SourceCode, text: str) -> frozenset[int]:
    """Return the tokens that can never run."""
    spans = [*_unused_directives(code), *_unused_blocks(code, text)]
    return frozenset(at for span in spans for at in span)


def _unused_directives(code: SourceCode) -> Iterator[range]:
    """Yield the preprocessor's branches whose condition is 0, or that follow one that is 1."""
    words = ("if", "ifdef", "ifndef", "elif", "else", "endif")
    places = [at for word in words for at in code.places_of(word) if code[at - 1].text == "#"]
    opened: list[tuple[int, bool, bool]] = []  # A branch's start, if it is off, if one was taken.
    for at in sorted(places):
        word, was_taken = code[at].text, False
        if not word.startswith("if") and opened:
            start, is_off, was_taken = opened.pop()
            if is_off:
                yield range(start, at)
        if word != "endif":
            condition = _texts(code, range(at + 1, code.line(code[at].line).stop))
            opened.append((at, was_taken or condition in _NEVER, was_taken or condition in _ALWAYS))


def _unused_blocks(code: SourceCode, text: str) -> Iterator[range]:
    """Yield the body of each `if` whose condition is false as it is written."""
    for at in code.places_of("if"):
        body = code.partner.get(at + 1, at + 1) + 1
        if code[at - 1].text == "#" or _texts(code, range(at + 1, body)) not in _NEVER:
            continue
        if code[body].text == "{":
            yield range(body, code.partner.get(body, body))
        elif code.language == "python" and code[body].text == ":":
            yield range(body, _end_of_indented(code, text, at))
        elif code[body - 1].text == ")" and code[body].kind == "word":
            yield range(body, code.statement(body).stop)


def _end_of_indented(code: SourceCode, text: str, head: int) -> int:
    """Return the next token that starts a line which is indented no further than a block's head."""

    def column(at: int) -> int:
        return code[at].start - text.rfind("\n", 0, code[at].start)

    later = code.outermost(range(head + 1, len(code.tokens)))
    starts = (at for at in later if code[at].line != code[at - 1].line)
    return next((at for at in starts if column(at) <= column(head)), len(code.tokens))


def _texts(code: SourceCode, span: range) -> list[str]:
    return [code[at].text for at in span if code[at].text not in ("(", ")")]
