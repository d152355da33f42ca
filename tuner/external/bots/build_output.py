"""What is shown of a failed build's output."""

import re
from pathlib import Path

MAX_READ_BYTES = 1 << 20
"""How much is read from the start of each output stream, and from its end."""
MAX_SHOWN = 4000
LEAD_IN = 500
"""The characters before the first error, which say what was being compiled."""
ENDING = 800

_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_ERROR = re.compile(
    r"\b[Ee]rror(?:\[\w+\]| [A-Z]+\d+)?:|\[(?:ERROR|error)\]|^CMake Error|^e: |undefined reference",
    re.MULTILINE,
)


def read_output(logs: Path) -> str:
    """Return the two streams that a build left in this folder, without colours."""
    parts = []
    for path in (logs / "stdout.txt", logs / "stderr.txt"):
        with path.open("rb") as file:
            parts.append(file.read(MAX_READ_BYTES))
            file.seek(max(file.tell(), path.stat().st_size - MAX_READ_BYTES))
            parts.append(file.read())
    return _COLOUR.sub("", b"".join(parts).decode(errors="replace"))


def excerpt(output: str) -> str:
    """Shorten a long output to its first error and its end, as later errors follow from that."""
    error = _ERROR.search(output)
    start = output.rfind("\n", 0, max(0, error.start() - LEAD_IN)) + 1 if error else 0
    if error and error.start() - start > 2 * LEAD_IN:
        start = error.start() - LEAD_IN
    if len(output) - start <= MAX_SHOWN:
        return output[-MAX_SHOWN:]
    gap = "\n[...]\n"
    return output[start : start + MAX_SHOWN - ENDING - len(gap)] + gap + output[-ENDING:]
