"""Tune game bots by self-play, and confirm the gain on fresh games.

`__all__` is the public API. It is imported on first use, which keeps the command line quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

from tuner.core.garbage import fewer_collections

if TYPE_CHECKING:
    from tuner.api.comparison import Comparison, compare
    from tuner.api.game_lists import GameList, results
    from tuner.api.ladders import ladder
    from tuner.api.marking import MarkResult, mark
    from tuner.api.replaying import Replay, replay
    from tuner.api.results.importance import Importance
    from tuner.api.results.ladder import LadderResult
    from tuner.api.results.study import StudyResult
    from tuner.api.results.tournaments import LeagueResult, MatchResult, SweepResult
    from tuner.api.results.version import Version
    from tuner.api.resuming import confirm, finish, resume
    from tuner.api.running import league, match, sweep, tune
    from tuner.api.starting import init
    from tuner.api.stored import load
    from tuner.api.versions import Restored, restore, save
    from tuner.core.errors import InputError, RunError, TunerError
    from tuner.external.outcome import Outcome

__all__ = [
    "Comparison",
    "GameList",
    "Importance",
    "InputError",
    "LadderResult",
    "LeagueResult",
    "MarkResult",
    "MatchResult",
    "Outcome",
    "Replay",
    "Restored",
    "RunError",
    "StudyResult",
    "SweepResult",
    "TunerError",
    "Version",
    "compare",
    "confirm",
    "finish",
    "init",
    "ladder",
    "league",
    "load",
    "mark",
    "match",
    "replay",
    "restore",
    "results",
    "resume",
    "save",
    "sweep",
    "tune",
]

_MODULES = {
    "api.comparison": ("Comparison", "compare"),
    "api.game_lists": ("GameList", "results"),
    "api.ladders": ("ladder",),
    "api.marking": ("MarkResult", "mark"),
    "api.replaying": ("Replay", "replay"),
    "api.results.importance": ("Importance",),
    "api.results.ladder": ("LadderResult",),
    "api.results.study": ("StudyResult",),
    "api.results.tournaments": ("LeagueResult", "MatchResult", "SweepResult"),
    "api.results.version": ("Version",),
    "api.resuming": ("confirm", "finish", "resume"),
    "api.running": ("league", "match", "sweep", "tune"),
    "api.starting": ("init",),
    "api.stored": ("load",),
    "api.versions": ("Restored", "restore", "save"),
    "core.errors": ("InputError", "RunError", "TunerError"),
    "external.outcome": ("Outcome",),
}
"""Where each public name is defined, so that using one imports no more than it needs."""


def __getattr__(name: str) -> Any:
    for path, names in _MODULES.items():
        if name in names:
            with fewer_collections():
                return getattr(importlib.import_module(f"{__name__}.{path}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
