"""The errors that users see. A message names the cause and the mend."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_NAMES_LISTED = 12


class TunerError(Exception):
    """Anything that the command line reports without a traceback."""


class InputError(TunerError, ValueError):
    """The request is wrong. Exit status 2."""


class RunError(TunerError, RuntimeError):
    """The run failed, and keeps the games that it finished. Exit status 1."""


def unknown(kind: str, name: str, known: Iterable[str], where: str = "") -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = list(known)
    message = f"Unknown {kind} {name!r}{f' {where}' if where else ''}."
    by_folded_name = {candidate.casefold(): candidate for candidate in names}
    if nearest := get_close_matches(name.casefold(), by_folded_name, n=1):
        return InputError(f"{message} Did you mean {by_folded_name[nearest[0]]!r}?")
    if not names:
        return InputError(f"{message} There are none.")
    more = ", ..." if len(names) > MAX_NAMES_LISTED else "."
    return InputError(f"{message} Choose from {', '.join(names[:MAX_NAMES_LISTED])}{more}")
