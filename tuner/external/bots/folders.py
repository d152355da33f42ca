"""The folders in which candidates play, and the check that none reads what another wrote.

Candidates of one build share its folder. A worker looks at that after each batch of games, before
their results count. Once a bot has written anything but logs, each of its candidates gets a copy.
"""

import logging
import os
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from tuner.core.errors import RunError
from tuner.core.params import Values, values_json
from tuner.core.wording import name_list
from tuner.external.bots import build, toolchain
from tuner.external.bots.spec import CommandSpec
from tuner.project import cache
from tuner.project.checkout import Checkout, checkout

log = logging.getLogger(__name__)
Played = TypeVar("Played")

WITH_LOGS = "with-logs"
"""A folder beside a frozen copy, with a link to each of its candidates' copies that has logs."""


@dataclass
class _RunState:
    """What this process has learnt since the run began."""

    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Keeps a later run from a copy that a bot has written to."""
    checked: set[Path] = field(default_factory=set)
    writers: set[Path] = field(default_factory=set)
    """The frozen copies whose bots write files."""


class _Use(NamedTuple):
    """A candidate's use of a copy."""

    frozen: Path
    name: str
    is_private: bool
    """Whether the copy is this candidate's alone, so that it may write there."""
    is_last_resort: bool = False
    """Whether the candidate has a private copy too, so that only an absolute path leads here."""


_state = _RunState()
_used: ContextVar[dict[Path, _Use] | None] = ContextVar("used", default=None)
"""The roots of the copies in which this thread's games have played."""
_opened = lru_cache(maxsize=256)(Checkout)


def start_run() -> None:
    """Forget what earlier runs have learnt, as the user may have mended it since."""
    global _state
    _state = _RunState()
    build.failed_builds.clear()
    toolchain.forget()


def copy_for(spec: CommandSpec, values: Values, name: str) -> Checkout:
    """Return the copy in which a candidate plays, and build it if need be. Raises BuildFailed."""
    frozen = spec.base.root
    if frozen not in _state.writers:
        root, use = _shared_root(spec, values, name), _Use(frozen, name, is_private=False)
        if root in _state.checked or _is_clean(root, use):
            _note(root, use)
            if spec.build and spec.fixed_file:
                root = _private_root(spec, values, name, root)
                _note(root, use)
            return _opened(root)
    built = build.built(spec, values, name, unplayed=True) if spec.build else None
    if built:
        _note(built, _Use(frozen, name, is_private=False, is_last_resort=True))
    root = _private_root(spec, values, name, built)
    _note(root, _Use(frozen, name, is_private=True))
    return _opened(root)


def play_checked(play: Callable[[], Played]) -> Played:
    """Play some games, and play them again if a bot wrote into a folder that others share."""
    while True:
        used: dict[Path, _Use] = {}
        token = _used.set(used)
        try:
            with cache.holding():
                played = play()
                verdicts = [_is_clean(root, use) for root, use in used.items()]
        finally:
            _used.reset(token)
        if all(verdicts):
            return played


def hand_back_logs(frozen: Checkout) -> None:
    """Move the logs that a frozen bot's candidates wrote in their copies to the user's folder."""
    frozen.hand_back_logs()
    for link in (frozen.root.parent / WITH_LOGS).glob("*"):
        with suppress(OSError):
            Checkout(link.readlink()).hand_back_logs()
        link.unlink(missing_ok=True)


def _note(root: Path, use: _Use) -> None:
    if (used := _used.get()) is not None:
        used[root] = use


def _is_clean(root: Path, use: _Use) -> bool:
    """Return whether the games in a copy may count, and note if it has logs."""
    written, has_logs = _opened(root).changes()
    if has_logs and root != use.frozen:
        with suppress(OSError):
            (links := use.frozen.parent / WITH_LOGS).mkdir(exist_ok=True)
            (links / root.name).symlink_to(root)
    if not written or use.is_private:
        _state.checked.add(root)
        return True
    if use.is_last_resort:
        raise RunError(
            f"{use.name} writes {name_list(written)} by a path that is compiled in, so its "
            "candidates would read each other's. Let it write into its working folder."
        )
    if use.frozen not in _state.writers:
        _state.writers.add(use.frozen)
        log.warning(
            f"{use.name} writes {name_list(written)}, so each candidate now plays in a copy of "
            "its own, which is not kept. To keep such files, let it write them into logs/."
        )
    return False


def _shared_root(spec: CommandSpec, values: Values, name: str) -> Path:
    """Return the root of the copy for all candidates that have these values in their files."""
    if spec.build:
        return build.built(spec, values, name)
    if not (spec.fixed_file or (spec.sources and spec.sources.project.changed_by(values))):
        return spec.base.root
    names = values if spec.fixed_file else spec.build_params
    key = (spec.code_key, spec.fixed_file, [(key, values[key]) for key in names])
    return _cached(spec, key, lambda root: _write(spec, values, root, share=spec.base))


def _private_root(spec: CommandSpec, values: Values, name: str, built: Path | None) -> Path:
    """Return the root of a copy for this candidate alone, and for this run."""
    may_write = spec.base.root in _state.writers

    def make(root: Path) -> None:
        if built is None:
            _write(spec, values, root, share=None)
            return
        copy_file = shutil.copy2 if may_write else os.link
        shutil.copytree(built, root, symlinks=True, copy_function=copy_file, dirs_exist_ok=True)
        if spec.fixed_file:
            (file := Checkout(root).place(spec.fixed_file)).unlink(missing_ok=True)
            file.write_text(values_json(values))
        Checkout(root).settle()

    candidate = (name, spec.run, spec.env, spec.fixed_file, values)
    return _cached(spec, (spec.code_key, built, candidate, may_write, _state.token), make)


def _write(spec: CommandSpec, values: Values, root: Path, share: Checkout | None) -> None:
    """Make the copy of a bot that has no build."""
    edits = build.source_edits(spec, values)
    if spec.fixed_file:
        edits[spec.fixed_file] = values_json(values).encode()
    checkout(spec.base.manifest, root, edits, share=share)


def _cached(spec: CommandSpec, key: object, make: Callable[[Path], None]) -> Path:
    return cache.get_or_create(key, make, owner=spec.base.manifest.build_digest).resolve()
