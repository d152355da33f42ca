"""Recognise that the machine lacks disk space, memory, processes or open files."""

import errno
import os
import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tuner.core.errors import RunError
from tuner.core.files import cache_root
from tuner.core.matchups import RefereeFailure

BLAME_VARIABLE = "TUNER_BLAME_BOTS"
"""Set to 1, it makes a program's failure count even where it looks like the machine's."""
PROBE_BYTES = 1 << 16
MAX_QUOTED = 2000

DISK = "The disk or your quota is full. Free some space"
MEMORY = "The machine is short of memory. Free some, or lower --jobs"
PROCESSES = "The machine allows no more processes. End some, raise `ulimit -u`, or lower --jobs"
FILES = "The machine allows no more open files. Raise `ulimit -n`, or lower --jobs"

_BY_ERRNO = {
    errno.ENOSPC: DISK,
    errno.EDQUOT: DISK,
    errno.ENOMEM: MEMORY,
    errno.EAGAIN: PROCESSES,
    errno.EMFILE: FILES,
    errno.ENFILE: FILES,
}
_BY_WORDS = {
    DISK: r"no space left on device|dis[kc] quota exceeded|disk is full",
    MEMORY: r"cannot allocate memory|out of memory|MemoryError|bad_alloc|memory exhausted"
    r"|memory allocation of \d+ bytes failed|insufficient memory"
    r"|ended by signal 9\b|killed signal terminated program|signal: 9, SIGKILL",
    PROCESSES: r"resource temporarily unavailable|can(no|')t fork|can't start new thread"
    r"|unable to create (new )?native thread",
    FILES: r"too many open files",
}
"""What the C library, shells, compilers and common runtimes print."""
_QUOTED_SOURCE = re.compile(r"^ *\d+ +\| .*", re.MULTILINE)
"""A line of the user's code in a compiler's message."""


class MachineFailure(RunError):
    """The machine lacks something. It stops the run, and counts against nobody."""


def machine_failure(shortage: str, evidence: str, *, is_certain: bool = True) -> MachineFailure:
    """Return the error for a shortage. Unless it is certain, it says how to blame the program."""
    lines = [
        f"{shortage}. No bot is blamed and the finished games are kept, so the run can resume.",
        evidence.strip(),
    ]
    if not is_certain:
        lines.append(
            f"If the program itself is at fault, set {BLAME_VARIABLE}=1: such failures then count."
        )
    return MachineFailure("\n".join(filter(None, lines)))


def blames_bots() -> bool:
    return os.environ.get(BLAME_VARIABLE, "") not in ("", "0")


def stop_if_shortage(error: BaseException) -> None:
    """Raise MachineFailure if an error in our own code comes from a shortage."""
    if isinstance(error, MemoryError):
        raise machine_failure(MEMORY, str(error)) from error
    if isinstance(error, OSError) and error.errno in _BY_ERRNO:
        raise machine_failure(_BY_ERRNO[error.errno], str(error)) from error


def setup_failure(error: OSError) -> RefereeFailure:
    """Return the outcome of a game that this error kept from starting. Raises for a shortage."""
    stop_if_shortage(error)
    return RefereeFailure(f"The game could not be set up: {error}.")


def shortage_named_in(text: str) -> str | None:
    """Return the shortage that a failed program's output speaks of, if any.

    That is no proof of it.
    """
    text = _QUOTED_SOURCE.sub("", text)
    named = (
        shortage for shortage, words in _BY_WORDS.items() if re.search(words, text, re.IGNORECASE)
    )
    return next(named, None)


def require_room() -> None:
    """Raise MachineFailure unless a small file fits in each folder where programs write."""
    for folder in (cache_root() or Path(), Path(tempfile.gettempdir()), Path()):
        try:
            with tempfile.TemporaryFile(dir=folder) as file:
                file.write(bytes(PROBE_BYTES))
        except OSError as error:
            error.filename = str(folder.absolute())
            stop_if_shortage(error)


def stop_if_build_was_starved(name: str, failure: Sequence[str] | None, kills_before: int) -> None:
    """Raise MachineFailure if a shortage may have spoilt a build.

    `failure` is its reason, command and output. A build that succeeds is looked at too, since a
    script can overlook a file that was cut short.
    """
    if blames_bots():
        return
    require_room()
    if failure:
        reason, command, output = failure
        killed = MEMORY if memory_kills() != kills_before else None
        if shortage := shortage_named_in(f"{reason}\n{output}") or killed:
            evidence = f"The build of {name} {reason}.\nCommand: {command}\n{output[-MAX_QUOTED:]}"
            raise machine_failure(shortage, evidence, is_certain=False)


def memory_kills() -> int:
    """Return how many processes Linux has killed for lack of memory since it started.

    Elsewhere 0.
    """
    with suppress(OSError, ValueError), open("/proc/vmstat", "rb", 0) as file:  # noqa: PTH123
        return int(file.read().partition(b"\noom_kill ")[2].partition(b"\n")[0])
    return 0
