"""Print lines, notices, JSON and tables.

Users' text is never read as markup, nor sent to the terminal as control codes.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from tuner.api.json_data import to_json_data
from tuner.core.errors import InputError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
PIPE_WIDTH = 400
GAP = "   "
MIN_COLUMN = 2
"""A column is never narrowed further, since some letters take two places."""


def print_lines(*lines: str) -> None:
    for line in lines:
        print(_printable(line))


def print_notice(kind: str, message: str) -> None:
    """Print a warning, note or error on standard error, where it cannot spoil JSON."""
    print(f"{kind}: {_printable(message)}", file=sys.stderr)


@contextmanager
def resumable() -> Iterator[None]:
    """Mark a command that goes on where it stopped, and say so when it is interrupted."""
    try:
        yield
    except KeyboardInterrupt:
        print_notice("Interrupted", "the finished games are kept. The same command resumes.")
        raise


def print_exactly(text: str, encoding: str | None = None) -> None:
    """Print text that a program will read, so with no stand-ins for letters.

    `encoding` is the one that its format prescribes. Default: that of standard output.
    """
    encoding = encoding or sys.stdout.encoding
    try:
        content = text.encode(encoding, "surrogateescape")
    except UnicodeEncodeError as error:
        raise InputError(
            f"Standard output has the encoding {encoding}, which lacks "
            f"{text[error.start : error.end]!r}. Set PYTHONIOENCODING=utf-8."
        ) from None
    sys.stdout.flush()
    sys.stdout.buffer.write(content)
    if sys.stdout.isatty() and text and not text.endswith("\n"):  # Or the prompt would join it.
        print()


def print_json(content: object) -> None:
    print(json.dumps(to_json_data(content), indent=2, allow_nan=False))


def print_json_or_lines(as_json: bool, content: object, *lines: str) -> None:
    if as_json:
        print_json(content)
    else:
        print_lines(*lines)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. A heading that starts with > aligns its column to the right.

    rich measures and wraps the text. Its own tables would take most of a millisecond for each row.
    """
    from rich.cells import cell_len
    from rich.console import Console
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else PIPE_WIDTH)
    titles = [heading.removeprefix(">") for heading in header]
    table = [[_printable(str(cell)).expandtabs() for cell in row] for row in (titles, *rows)]
    columns = ("\n".join(cells) for cells in zip_longest(*table, fillvalue=""))
    wanted = [max(map(cell_len, column.split("\n"))) for column in columns]
    widths = _narrowed(wanted, console.width - len(GAP) * (len(header) - 1))

    def aligned(cell: str, heading: str, width: int) -> Iterator[str]:
        lines = [cell]
        if "\n" in cell or cell_len(cell) > width:
            lines = [line.plain.rstrip() for line in Text(cell).wrap(console, width)]
        for line in lines:
            room = " " * (width - cell_len(line))
            yield room + line if heading.startswith(">") else line + room

    def row_text(row: Sequence[str]) -> str:
        lines = []
        for parts in zip_longest(*map(aligned, row, header, widths), fillvalue=""):
            filled = (part or " " * width for part, width in zip(parts, widths, strict=False))
            lines.append(GAP.join(filled).rstrip())
        return "\n".join(lines)

    with console.capture() as head:
        console.print(Text(row_text(table[0]), "bold"), soft_wrap=True, end="")
    rule = ("-" if console.options.ascii_only else "\u2500") * (
        sum(widths) + len(GAP) * (len(widths) - 1)
    )
    print(head.get(), rule, *map(row_text, table[1:]), sep="\n", end="\n\n")


def _narrowed(widths: Sequence[int], room: int) -> list[int]:
    """Return the columns' widths, of which the widest are cut until all fit the room."""
    widest = min(max(widths), room)
    while widest > MIN_COLUMN and sum(min(width, widest) for width in widths) > room:
        widest -= 1
    return [min(width, max(widest, MIN_COLUMN)) for width in widths]


def _printable(text: str) -> str:
    """Replace control codes, and escape the letters that standard output cannot encode."""
    text = _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
