"""What the results of a sweep, a league and a ladder have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tuner.store.database import Database
from tuner.store.runs import Run
from tuner.study.runs.records import Request, Stage


class TournamentStage(Stage):
    """A budget of a sweep, a league or a ladder."""

    games: int
    """Its command's `--games`: each pair's games over all stages, or a ladder's further ones."""


@dataclass(frozen=True)
class Tournament:
    """The result of a stored sweep, league or ladder, finished or not."""

    name: str
    source: str
    game: str
    seed: int
    limit: str | None
    """The limit at which it plays, if the game or [cheap] names one."""
    games: int
    """Those that the run has played itself."""
    finished: bool
    command: str
    versions: dict[str, str] = field(repr=False)
    warnings: tuple[str, ...]
    _request: Request = field(repr=False, compare=False)
    _database: Database = field(repr=False, compare=False)


def common_fields(run: Run, request: Request, arguments: Sequence[str] = ()) -> dict[str, Any]:
    """Return a `Tournament`'s fields, but for its games and warnings."""
    stage = TournamentStage.latest(run)
    return {
        "name": run.name,
        "source": request.source,
        "game": request.game,
        "seed": request.seed,
        "limit": request.limit or None,
        "finished": run.is_finished(),
        "command": request.command(run.name, stage.games, stage, arguments),
        "versions": stage.versions,
        "_request": request,
        "_database": run.database,
    }
