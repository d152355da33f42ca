"""The project in git: which commit it is at, and its files as another commit has them."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tuner.core.errors import InputError
from tuner.core.git import GitError, git
from tuner.core.wording import name_list
from tuner.project import cache, rules, selection, surroundings
from tuner.project.checkout import Checkout, checkout, frozen_copy
from tuner.project.manifest import File, Manifest, Pin, with_parents
from tuner.project.needs import Needs
from tuner.project.references import named_programs

SECOND = 10**9
LEAVE_NO_TRACE = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={os.devnull}")


class _Blob(NamedTuple):
    """One file of a commit, which may be that of a submodule."""

    repository: Path
    commit: str
    name: str
    """Its path in that repository."""
    hash: str
    size: int


def git_state(manifest: Manifest) -> dict[str, str | bool | None] | None:
    """Return the project's `commit` and `branch`, and whether it is `dirty`. None without a commit.

    It is dirty if a near or used file is edited or untracked, or one in its folder is deleted.
    """
    folder = Path(manifest.origin)
    try:
        top, commit, branch = _lines(
            folder, "rev-parse", "--show-toplevel", "HEAD", "--abbrev-ref", "HEAD"
        )
        changes = _entries(folder, "status", "-z", "--porcelain", "--no-renames", "-uall")
    except GitError:
        return None
    near = [path for path, file in manifest.files.items() if file.role != "far"]
    watched = with_parents([*near, *manifest.links, *manifest.pins])  # A submodule is a folder.
    is_dirty = False
    for change in changes:
        path = os.path.relpath(f"{top}/{change[3:]}", folder)
        is_dirty |= path in watched or ("D" in change[:2] and not path.startswith("../"))
    return {"commit": commit, "branch": None if branch == "HEAD" else branch, "dirty": is_dirty}


def revision_copy(today: Manifest, revision: str, needs_in: Callable[[Path], Needs]) -> Checkout:
    """Return a frozen copy of the project at a branch, tag or commit.

    What git ignores, and what lies outside the work tree, is as in `today`. `needs_in` says what
    the bot needs, given a folder that stands in for the study's.
    """
    folder = Path(today.origin)
    try:
        top, commit = _find_commit(folder, revision)
        blobs = _blobs_to_write(today, top, commit)
        with _tree_of(today, top, blobs) as tree:
            try:
                needs = replace(needs_in(tree.folder), folder=folder, root=str(tree.root))
                manifest = selection.take_manifest(replace(needs, tracked=[*blobs]))
            except InputError as error:
                raise InputError(tree.original(str(error))) from None
            _check_is_of_commit(manifest, needs, blobs, top)
            return frozen_copy(replace(manifest, commit=commit))
    except GitError as error:
        raise InputError(f"git cannot read it: {error}") from None


def _find_commit(folder: Path, revision: str) -> tuple[Path, str]:
    """Return the top of the work tree around a folder, and the commit that a revision names."""
    try:
        (top,) = _lines(folder, "rev-parse", "--show-toplevel")
    except GitError as error:
        raise InputError(
            f"{folder} is in no git work tree ({error}). Without git, `tuner save` keeps versions."
        ) from None
    if revision and not revision.startswith(("-", "^")) and revision.isprintable():
        with suppress(GitError):
            return Path(top), _lines(folder, "rev-parse", "--verify", f"{revision}^{{commit}}")[0]
    names = _lines(folder, "for-each-ref", "--format=%(refname:short)", "--sort=-committerdate")
    raise InputError(
        f"{top} has no branch, tag or commit {revision!r}. "
        + (f"It has {name_list(names)}." if names else "It has no commit yet.")
    )


def _blobs_in(repository: Path, commit: str) -> Iterator[_Blob]:
    """Yield a commit's files, with those of the submodules that are checked out."""
    for entry in _entries(repository, "ls-tree", "-r", "-l", "-z", "--full-tree", commit):
        about, _, name = entry.partition("\t")
        _, kind, digest, size = about.split()
        if kind == "blob":
            yield _Blob(repository, commit, name, digest, int(size))
        elif os.path.lexists(repository / name / ".git"):
            yield from _blobs_in(repository / name, digest)


def _blobs_to_write(today: Manifest, top: Path, commit: str) -> dict[str, _Blob]:
    """Return a commit's files by their paths from the study's folder.

    Beyond its workspace, only those that today's project has too are sure of a place.
    """
    workspace = f"{surroundings.workspace_of(Path(today.origin))}/"
    near, far = {}, {}
    for blob in _blobs_in(top, commit):
        place = f"{blob.repository}/{blob.name}"
        path = os.path.relpath(place, today.origin)
        if place.startswith(workspace) or path in today.files or path in today.pins:
            near[path] = blob
        else:
            far[path] = blob
    room = selection.MAX_BYTES
    for path in sorted(far, key=lambda path: (path.count("../"), far[path].size))[
        : selection.MAX_FILES
    ]:
        if far[path].size <= room:
            near[path] = far[path]
            room -= far[path].size
    return near


@contextmanager
def _tree_of(today: Manifest, top: Path, blobs: dict[str, _Blob]) -> Iterator[Checkout]:
    """Yield a temporary copy that holds a commit's files in place of those that git sees today."""
    folder = Path(today.origin)
    seen = _entries(top, "ls-files", "-z", "--cached", "--recurse-submodules")
    seen += _entries(top, "ls-files", "-z", "--others", "--exclude-standard")
    replaced = {os.path.relpath(top / name, folder) for name in seen} | blobs.keys()
    # A pinned file that is unchanged stays a link, since it may be known by its time.
    same = {path for path in today.pins.keys() & blobs if _is_unchanged(blobs[path])}
    entries: dict[str, File | Pin] = {**today.files, **today.pins}
    newest = max((entries[path].time for path in entries.keys() - replaced), default=SECOND**2)

    cache.cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix="revision-", dir=cache.cache_folder().parent
    ) as scratch:
        tree = checkout(today, Path(scratch, "root"), dict.fromkeys(replaced - same))
        names: dict[tuple[Path, str], list[str]] = {}
        for path in blobs.keys() - same:
            names.setdefault(blobs[path][:2], []).append(blobs[path].name)
        for (repository, commit), listed in sorted(names.items()):
            if not Path(f"{tree.root}{repository}").resolve().is_relative_to(tree.root):
                raise InputError(f"its submodule {repository} lies in a folder that is not stored.")
            _write(repository, commit, listed, f"{tree.root}{repository}/", Path(scratch, "index"))
        for path in blobs.keys() - same:
            # Sources are the newest, so that `make` takes no output for up to date.
            when = newest + SECOND * (1 + rules.is_source(path))
            place = tree.place(path)
            os.utime(place, ns=(when, when), follow_symlinks=False)
            if not place.is_symlink() and os.path.isfile(folder / path):  # It may be private.
                place.chmod(place.stat().st_mode & ((folder / path).stat().st_mode | 0o711))
        yield tree


def _write(repository: Path, commit: str, names: list[str], prefix: str, index: Path) -> None:
    """Write a commit's files under a prefix, through git's filters and an index of our own."""
    git(repository, *LEAVE_NO_TRACE, "read-tree", commit, index=index)
    words = ("checkout-index", "--force", "-z", "--stdin", f"--prefix={prefix}")
    listed = os.fsencode("\0".join(sorted(names)))
    git(repository, *LEAVE_NO_TRACE, *words, stdin=listed, index=index)


def _is_unchanged(blob: _Blob) -> bool:
    with suppress(GitError):
        return _lines(blob.repository, "hash-object", "--", blob.name) == [blob.hash]
    return False


def _check_is_of_commit(
    manifest: Manifest, needs: Needs, blobs: dict[str, _Blob], top: Path
) -> None:
    """Refuse a player that would run today's program under the name of a commit."""
    if not any(path in blobs for path in manifest.used):
        raise InputError(
            "it has none of the files that the bot runs. If a build makes them, give its command "
            "as build under [bot]."
        )
    if needs.builds:
        return
    folder = Path(manifest.origin)
    named = {path for words in needs.commands for path in named_programs(words, folder)}
    programs = [
        path
        for path, file in manifest.files.items()
        if path in manifest.used and path not in blobs
        if Path(os.path.normpath(folder / path)).is_relative_to(top)
        if folder / path in named
        or rules.suffix_of(path) in rules.BINARY_SUFFIXES
        or rules.is_native(manifest.read(file.digest))
    ]
    if programs:
        raise InputError(
            f"git ignores {name_list(programs)}, so today's program would play. Give the command "
            "that makes it as build under [bot]."
        )


def _lines(folder: Path, *words: str) -> list[str]:
    return os.fsdecode(git(folder, *words)).split("\n")[:-1]


def _entries(folder: Path, *words: str) -> list[str]:
    """Return the entries of a command that ends each with a zero byte."""
    return os.fsdecode(git(folder, *words)).split("\0")[:-1]
