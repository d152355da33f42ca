"""Advice for a referee that gave no result, drawn from what it printed."""

import re

from tuner.external.process.run import Finished
from tuner.external.referees.formats import FORMATS, RELAYED, Unreadable, read_output

USE_RELAY = (
    f'If the referee speaks in ### lines, set result = "{RELAYED}", and leave the bots out of '
    "its command."
)
SEED_OPTIONS = ("-d seed={seed}", "-seed {seed}")
"""The two ways in which CodinGame's referees take a seed."""

_RELAY_LINE = re.compile(rb"^###(?:Input|Output|End|Error) ?\d", re.MULTILINE)
_READ_INPUT = re.compile(r"###Start|NoSuchElementException(?:: No line|\s+at java\S*Scanner)")
_CLOSED_PACKAGE = re.compile(r'module ([\w.]+) does not "opens ([\w.]+)"')
_UNKNOWN_OPTION = re.compile(r"Unrecognized option: (-d|-seed)\b")


def output_hint(finished: Finished, result: str, seats: tuple[int, ...]) -> str:
    """Return advice on output that fits another format or shows a known mistake, if any."""
    if _RELAY_LINE.search(finished.stdout):
        return f"It prints ### lines. {USE_RELAY}"
    if _READ_INPUT.search(finished.stderr_tail):
        return f"It seems to wait for ###Start on its input. {USE_RELAY}"
    for other in FORMATS:
        if other != result and any(_can_read(finished.stdout, other, count) for count in seats):
            return f'Its output fits result = "{other}".'
    return startup_hint(f"{finished.stderr_tail}\n{finished.stdout.decode(errors='replace')}")


def startup_hint(printed: str) -> str:
    """Return advice for a Java referee that could not start for a known reason, or else nothing."""
    if closed := _CLOSED_PACKAGE.search(printed):
        option = f"--add-opens {closed[1]}/{closed[2]}=ALL-UNNAMED"
        return f"It was made for an older Java: put {option} right after java."
    if refused := _UNKNOWN_OPTION.search(printed):
        other = SEED_OPTIONS[refused[1] == "-d"]
        return f"It refuses the option {refused[1]}: give the seed as {other}."
    return ""


def _can_read(output: bytes, result: str, seats: int) -> bool:
    try:
        return bool(read_output(output, result, seats))
    except Unreadable:
        return False
