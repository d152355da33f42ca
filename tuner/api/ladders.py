"""The public function that plays and shows a ladder."""

from collections.abc import Sequence
from typing import Any

from tuner.api.results.ladder import LadderResult
from tuner.api.running import run_context
from tuner.api.stored import load_as
from tuner.core.errors import InputError
from tuner.core.files import DEFAULT_DB
from tuner.store.database import Db
from tuner.study.config.setup import Source, load_setup
from tuner.study.tournaments.ladder_play import LadderOptions, play_ladder


def ladder(
    source: Source,
    *,
    games: int | None = None,
    follow: bool = False,
    anchor: str | None = None,
    retire: str | Sequence[str] = (),
    reinstate: str | Sequence[str] = (),
    name: str | None = None,
    seed: int | None = None,
    db: Db = DEFAULT_DB,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
) -> LadderResult:
    """Rate the saved versions and the study file's [players], playing more games among them.

    Every game is kept. New ones go where they teach most: to a newcomer, and to who is best.
    Stored matches and leagues between these players, under the same rules, count too.

    Args:
        source: A built-in game's name, a study file's path, or a dict of a study file's tables.
        games: How many more games to play. 0 only shows the ladder. Default: 1,000.
        follow: Whether to play until Ctrl+C, in place of `games`, and take in each version as
            it is saved.
        anchor: The player to rate 0, from now on. "mean" goes back to ratings that average 0.
        retire: The players that are to get no more games. They keep their ratings.
        reinstate: Retired players that are to play again.
        name: The name to store the run under. Default: "ladder".
        seed: Decides every game's seed. Default: the study file's, or 1.
        db: The SQLite file that stores the versions and the ladder.
        jobs: How many games are played at once. Default: the usable cores.
        cluster: The address of a Dask scheduler to play on, in place of this machine.
        progress: Whether to show a progress bar. Default: only in a terminal or a notebook.

    Returns:
        The ratings over all games so far, strongest first, and who beats whom.

    Raises:
        InputError: An argument or the study file is wrong, or does not fit the stored run.
        RunError: The games could not be played or stored. Those that finished are kept.
    """
    retired, reinstated = _as_list(retire), _as_list(reinstate)
    named = [*retired, *reinstated] if anchor is None else [*retired, *reinstated, anchor]
    if wrong := [each for each in named if not isinstance(each, str)]:
        raise InputError(f'Give each player by its name, such as "v1", not {wrong[0]!r}.')
    options = LadderOptions(name, games, anchor, retired, reinstated, seed, follow)
    setup = load_setup(source)
    with run_context(db, jobs, cluster, progress) as context:
        name = play_ladder(setup, options, context)
    return load_as(LadderResult, context.database, name)


def _as_list(names: Any) -> list[Any]:
    return list(names) if isinstance(names, list | tuple | set) else [names]
