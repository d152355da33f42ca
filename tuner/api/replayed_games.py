"""Play one game of a stored run again, and keep its logs or its page."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tuner.api.replays import PAGE, write_game
from tuner.api.results.base import Result
from tuner.core import matches
from tuner.core.errors import InputError, RunError
from tuner.core.files import DEFAULT_DB, LOGS_MARK, file_stem, unused_folder
from tuner.core.game import Game, Recorder, ReplayWriter
from tuner.core.wording import name_list
from tuner.engine.worker_options import prepared
from tuner.report import game_tables
from tuner.report.document import Summary
from tuner.report.files import PAGE_SUFFIXES, PathLike, check_output, write_output
from tuner.store.database import Database, Db
from tuner.study.analysis.past_games import past_game
from tuner.study.runs.game_list import StoredGame
from tuner.study.runs.lifecycle import stored_run


@dataclass(frozen=True)
class Replay(Result):
    """A stored game, played again by `replay`. Its lists go by seat.

    Attributes:
        name: The run's name.
        id: The game's id.
        seed: The game's seed.
        seats: The players' names.
        ranks: How it ended this time. 0 is the best, and equal ranks tie.
        scores: The scores this time.
        failures: A line for each player that failed this time.
        stored_ranks: How it ended in the run.
        stored_scores: The scores in the run.
        same: Whether the ranks and the scores are the stored ones.
        record: The game's own text of this replay, such as PGN, if it has one.
        stored_record: That text of the game in the run.
        path: The folder or the page that was written.
        files: The files in that folder.
        warnings: Why this may not be the game that the run played.
    """

    name: str
    id: int
    seed: int
    seats: tuple[str, ...]
    ranks: tuple[int, ...]
    scores: tuple[float, ...]
    failures: tuple[str, ...]
    stored_ranks: tuple[int, ...]
    stored_scores: tuple[float, ...]
    same: bool
    record: str | None
    stored_record: str | None
    path: str
    files: tuple[str, ...]
    warnings: tuple[str, ...]

    def _summary(self) -> Summary:
        finding = [*self.failures, *["The result is the stored one."] * self.same]
        finding += [f"Files: {name_list(self.files)}."] if self.files else []
        table = game_tables.seat_table(
            self.seats, (self.ranks, self.scores), (self.stored_ranks, self.stored_scores)
        )
        title = f"Game {self.id} of {self.name}"
        return Summary(title, f"seed {self.seed}.", finding, table, self.warnings)


def replay(name: str, game: int, path: PathLike | None = None, *, db: Db = DEFAULT_DB) -> Replay:
    """Play a stored game again, with the run's frozen code, and keep what it leaves.

    That is a referee's `{game_dir}` and both its output streams, a built-in game's replay page,
    or what a function game prints.

    Args:
        name: The run's name, as `tuner show` lists it.
        game: The game's id, as `results` lists it.
        path: A folder; if it holds files already, the game gets a new folder inside it. Or a page
            that ends in .html, for a game that has one. Default: NAME-GAME, or NAME-GAME.html.
        db: The SQLite file.

    Returns:
        How the game ended this time and in the run, and the files that were written.

    Raises:
        InputError: There is no such run or game, a player cannot be made, or `path` is unusable.
        RunError: The referee gave no result. Its output is kept all the same.
    """
    if isinstance(game, bool) or not hasattr(game, "__index__"):
        raise InputError(f"A game's id is a whole number, as `results` lists it, not {game!r}.")
    with stored_run(Database(db), name) as run:
        stored, played, match, warnings = past_game(run, int(game))
    stem = f"{file_stem(name)}-{game}"
    is_page_alone = isinstance(played, Recorder) and not isinstance(played, ReplayWriter)
    if path is None and is_page_alone:
        path = f"{stem}.html"
    with prepared(played, match.players):
        pass
    if path is not None and os.fspath(path).lower().endswith(PAGE_SUFFIXES):
        target = check_output(path, PAGE_SUFFIXES, [db])
        outcome = _write_page(played, match, target)
    else:
        target = _folder(path, stem)
        outcome = _play(played, match, target)
        write_output(target / LOGS_MARK, b"")
    if isinstance(outcome, matches.RefereeFailure):
        detail = f"Its output is in {target}." if target.is_dir() else outcome.detail
        raise RunError(f"Game {game} gave no result this time. {outcome.reason}\n{detail}")
    if target.is_dir() and stored.record not in (None, outcome.record):
        write_output(target / f"stored-{played.record_name}", (stored.record or "").encode())
    return _compared(name, stored, outcome, target, warnings)


def _folder(path: PathLike | None, stem: str) -> Path:
    """Make an empty folder for a game's files, so that none of the user's is ever replaced."""
    try:
        if path is None:
            return unused_folder(Path(stem).absolute())
        folder = Path(os.path.expanduser(path)).absolute()
        if folder.exists() and not folder.is_dir():
            raise InputError(f"Cannot write into {os.fspath(path)!r}: it is not a folder.")
        folder.mkdir(parents=True, exist_ok=True)
        return unused_folder(folder / stem) if any(folder.iterdir()) else folder
    except OSError as error:
        where = stem if path is None else os.fspath(path)
        raise InputError(f"Cannot write {where!r}: {error.strerror}. Choose another -o.") from None


def _write_page(
    game: Game, match: matches.Match, target: Path
) -> matches.Result | matches.RefereeFailure:
    with tempfile.TemporaryDirectory(prefix="tuner-game-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        outcome = _play(game, match, folder)
        if (folder / PAGE).is_file():
            write_output(target, (folder / PAGE).read_bytes())
        elif isinstance(outcome, matches.Result):
            raise InputError("This game draws no page. Give -o a folder, which takes its output.")
        return outcome


def _play(
    game: Game, match: matches.Match, folder: Path
) -> matches.Result | matches.RefereeFailure:
    try:
        with prepared(game, match.players) as processes:
            if processes:
                return processes.outcome(write_game, game, match, folder)
            return write_game(game, match, folder)
    except BaseException:
        game.abort()
        raise


def _compared(
    name: str, stored: StoredGame, result: matches.Result, target: Path, warnings: list[str]
) -> Replay:
    """Set the new result beside the stored one."""
    ranks = result.ranks
    if result.failures:
        ranks = matches.failed_last(ranks, {failure.seat for failure in result.failures})
    same = (tuple(ranks), tuple(result.scores)) == (stored.ranks, stored.scores)
    if not same:
        advice = "`tuner match --keep-lost N` keeps lost games as they are played."
        warnings.append(
            "The result differs from the stored one, so this is another game. A bot on a clock, "
            "or with luck that the seed does not decide, does not repeat its games. "
            + (f"The stored game's own files are in {stored.kept}." if stored.kept else advice)
        )
    files = (own for own in target.rglob("*") if own.is_file() and own.name != LOGS_MARK)
    return Replay(
        name=name,
        id=stored.id,
        seed=stored.seed,
        seats=stored.seats,
        ranks=tuple(ranks),
        scores=tuple(result.scores),
        failures=tuple(f"{stored.seats[own.seat]}: {own.reason}" for own in result.failures),
        stored_ranks=stored.ranks,
        stored_scores=stored.scores,
        same=same,
        record=result.record or None,
        stored_record=stored.record,
        path=str(target),
        files=tuple(sorted(str(own.relative_to(target)) for own in files)),
        warnings=tuple(warnings),
    )
