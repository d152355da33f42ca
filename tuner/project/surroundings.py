"""What lies around the study's folder: its work tree, its workspace and installed software."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tuner.core.git import GitError, git
from tuner.project import rules
from tuner.project.walk import entries_of

WORKSPACE_MARKS = {"Cargo.toml": b"[workspace", "package.json": b'"workspaces"', "go.work": b""}
PACKAGE_FILES = ("Cargo.toml", "go.mod", "package.json")
TOOLS = re.compile(
    r"(python|pypy|node|ruby|perl|php|lua|luajit|sh|bash|zsh|java|kotlin|scala|dotnet|mono|julia"
    r"|Rscript|deno|bun|uv|uvx|poetry|pipenv|pixi|conda|env|cargo|rustc|go|npm|npx|yarn|pnpm|make"
    r"|cmake|ninja|gcc|g\+\+|cc|clang|clang\+\+|pip|wine|docker|git)[\d.]*"
)
"""Programs that run or build a bot, and are never the bot itself."""
_SYSTEM_PROGRAMS = ("/usr/bin", "/bin", "/usr/sbin", "/sbin")
_LOADS_NEIGHBOURS = (b"$ORIGIN", b"@loader_path", b"@rpath", b"@executable_path")


def folders_above(folder: Path) -> list[Path]:
    """Return the folders above, the nearest first, that could belong to a project."""
    return [parent for parent in folder.parents if not rules.is_common_folder(parent)]


def tracked_files(folder: Path) -> list[str]:
    """List what git tracks in the work tree around a folder, by paths from that folder."""
    near = [] if rules.is_common_folder(folder) else [folder, *folders_above(folder)]
    if top := next((up for up in near if os.path.lexists(up / ".git")), None):
        with suppress(GitError):
            names = os.fsdecode(git(top, "ls-files", "-z", "--recurse-submodules")).split("\0")
            inside, above = f"{folder}/", os.path.relpath(top, folder)
            paths = (f"{top}/{name}" for name in names if name)
            return [
                path.removeprefix(inside)
                if path.startswith(inside)
                else above + path[len(str(top)) :]
                for path in paths
            ]
    return []


def workspace_of(folder: Path) -> Path:
    """Return the Cargo, Go or npm workspace or package around a folder, or else the folder."""
    found, is_package = folder, any((folder / name).is_file() for name in PACKAGE_FILES)
    for parent in folders_above(folder):
        if not is_package and any((parent / name).is_file() for name in PACKAGE_FILES):
            found, is_package = parent, True
        for name, mark in WORKSPACE_MARKS.items():
            with suppress(OSError):
                if mark in (parent / name).read_bytes():
                    return parent
    return found


def program_on_path(word: str, search_path: str | None) -> Path | None:
    """Return the file that a command's first word starts, unless that is a system's or a tool."""
    found = None if TOOLS.fullmatch(rules.name_of(word)) else shutil.which(word, path=search_path)
    if found and found.startswith("/") and str(Path(found).parent) not in _SYSTEM_PROGRAMS:
        return Path(found)
    return None


def stands_alone(program: Path) -> bool:
    """Return whether an installed program is compiled, and loads nothing from beside it."""
    with suppress(OSError):
        content = program.read_bytes()
        return rules.is_native(content) and not any(text in content for text in _LOADS_NEIGHBOURS)
    return False


def editable_folders(prefixes: Iterable[Path]) -> Iterator[Path]:
    """Yield the folders from which these Pythons import after `pip install -e`."""
    for prefix in prefixes:
        for pattern in ("*.pth", "__editable__*.py"):
            for note in sorted(prefix.glob(f"lib/python*/site-packages/{pattern}")):
                with suppress(OSError):
                    text = note.read_text(errors="replace")
                    yield from map(Path, re.findall(r"^/.*", text, re.MULTILINE))
                    for mapping in re.findall(r"^MAPPING\b.*", text, re.MULTILINE):
                        yield from (Path(path).parent for path in re.findall("'(/[^']*)'", mapping))


def packages_in(node_modules: str) -> Iterator[os.DirEntry[str]]:
    """Yield the entries of `node_modules`, and of its scopes in place of those."""
    for entry in entries_of(node_modules):
        if entry.name.startswith("@"):
            yield from entries_of(entry.path)
        else:
            yield entry
