"""The errors that users see. Each message names the cause and how to fix it."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_NAMES_LISTED = 12


class TunerError(Exception):
    """The base class of the errors that the command line reports without a traceback.

    Args:
        *args: The message, which names the cause and how to fix it.
    """


class InputError(TunerError, ValueError):
    """An argument, a study file or a user's program is wrong. The exit status is 2.

    Args:
        *args: The message, which names the input and how to correct it.
    """


class RunError(TunerError, RuntimeError):
    """A run failed after it started. Its finished games are kept. The exit status is 1.

    Args:
        *args: The message, which says what failed.
    """


def unknown(kind: str, name: str, known: Iterable[str], where: str = "") -> InputError:
    """Return the error for a name that does not exist. It suggests the nearest known name."""
    names = list(known)
    message = f"Unknown {kind} {name!r}{f' {where}' if where else ''}."
    by_folded_name = {candidate.casefold(): candidate for candidate in names}
    if nearest := get_close_matches(name.casefold(), by_folded_name, n=1):
        return InputError(f"{message} Did you mean {by_folded_name[nearest[0]]!r}?")
    if not names:
        return InputError(f"{message} There are none.")
    more = ", ..." if len(names) > MAX_NAMES_LISTED else "."
    return InputError(f"{message} Choose from {', '.join(names[:MAX_NAMES_LISTED])}{more}")
