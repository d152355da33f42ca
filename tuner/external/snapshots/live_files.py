"""Find the user's files that a frozen bot would still reach where they lie, so that it is said."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tuner.core.wording import name_list
from tuner.external.bots import file_kinds
from tuner.external.snapshots.listing import is_output

_ABSOLUTE = re.compile(r"(?<![\w.:/*}>)-])(?<!> )(?:~|\$HOME|\$\{HOME\})?/\w[\w./-]*")
_TO_WRITE = re.compile(r"""["']\s*,\s*["'][wa]""")
_HIDDEN = re.compile(r"""\.(?:(?<=[\s"'=]\.)|(?<=\./\.))\w[\w./-]*""")


def named_in(content: bytes, folder: Path) -> Iterator[str]:
    """Yield what a text names that no copy stands in for: a path from `/`, or a hidden file."""
    if file_kinds.is_native(content):  # Its debugging information is full of paths.
        return
    text = content.decode(errors="replace")
    if f"{folder}/" in text and not _ABSOLUTE.fullmatch(str(folder)):
        yield str(folder)
    lines = "\n".join(line for line in text.splitlines() if "/" in line)
    for found in _ABSOLUTE.finditer(lines):
        path = os.path.normpath(re.sub(r"^[^/]+", str(Path.home()), found[0]))
        is_input = os.path.isfile(path) and not _TO_WRITE.match(lines, found.end())
        is_own = Path(path).is_relative_to(folder) and os.path.isdir(path)
        if (is_input or is_own) and _is_users(Path(path), folder):
            yield path
    for name in set(_HIDDEN.findall(text)):
        is_file = os.path.isfile(folder / name)
        if is_file and _is_users(folder / name, folder):
            yield os.path.normpath(folder / name)


def editable_installs(program: str, folder: Path) -> Iterator[Path]:
    """Yield the folders of the project from which this Python imports after `pip install -e`."""
    path = folder / program if "/" in program else Path(shutil.which(program) or "/")
    for pattern in ("*.pth", "__editable__*.py"):
        for note in path.parent.parent.glob(f"lib/python*/site-packages/{pattern}"):
            with suppress(OSError):
                text = note.read_text(errors="replace")
                for name in re.findall(rf"""{re.escape(str(folder))}(?:/[^'"\n]*|$)""", text, re.M):
                    yield Path(name).parent if Path(name, "__init__.py").exists() else Path(name)


def notice(paths: Iterable[str]) -> str:
    """A sentence on these paths. Empty if there are none."""
    if not (names := sorted(paths)):
        return ""
    return (
        f"The bot reaches {name_list(names)} outside its frozen code, so an edit there changes "
        "every run and version. Let it use paths from its own folder, list hidden files under "
        "files in [bot], and write PYTHONPATH under env for a package from `pip install -e`."
    )


def _is_users(path: Path, folder: Path) -> bool:
    """Whether a path is the user's own work: no installed software, secret or log."""
    real = Path(os.path.realpath(path))
    return not (
        any(file_kinds.is_installed(own, folder) for own in (path, real))
        or file_kinds.is_secret(path.name)
        or is_output(path.name)
    )
