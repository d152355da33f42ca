"""Print lines, notices, JSON and tables.

Users' text is never read as markup, nor sent to the terminal as control codes.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from tuner.api.json_data import to_json_data
from tuner.core.errors import InputError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
PIPE_WIDTH = 400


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


def print_json(content: object) -> None:
    print(json.dumps(to_json_data(content), indent=2, allow_nan=False))


def print_json_or_lines(as_json: bool, content: object, *lines: str) -> None:
    if as_json:
        print_json(content)
    else:
        print_lines(*lines)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. A heading that starts with > aligns its column to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in header:
        title = Text(_printable(heading.removeprefix(">")))
        table.add_column(
            title, justify="right" if heading.startswith(">") else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_printable(str(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else PIPE_WIDTH)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), end="\n\n")


def _printable(text: str) -> str:
    """Replace control codes, and escape the letters that standard output cannot encode."""
    text = _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
