"""Tune game bots by self-play, and confirm the gain on fresh games.

`__all__` is the public API. It is imported on first use, which keeps the command line quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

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

_MODULES = (
    "core.errors",
    "external.outcome",
    "api.starting",
    "api.results.tournaments",
    "api.results.study",
    "api.stored",
    "api.comparison",
    "api.running",
    "api.game_lists",
    "api.versions",
    "api.resuming",
    "api.ladders",
    "api.marking",
    "api.replaying",
)
"""Searched in this order. The last imports the searches, which is slow."""


def __getattr__(name: str) -> Any:
    if name in __all__:
        for path in _MODULES:
            module = importlib.import_module(f"{__name__}.{path}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
