"""Play one game of a stored run again, and keep its logs or its page."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tuner.api.kinds import KINDS, game_reader
from tuner.api.recordings import PAGE, write_game
from tuner.api.results.base import ShownResult
from tuner.core.errors import InputError, RunError
from tuner.core.files import DEFAULT_DB, LOGS_MARK, file_stem, unused_folder
from tuner.core.game import Game, Recorder, ReplayWriter
from tuner.core.matchups import FINGERPRINT, GameResult, Matchup, RefereeFailure, failed_last
from tuner.core.players import Player
from tuner.core.wording import name_list
from tuner.engine.worker_options import prepared
from tuner.external.process.tree import temporary_folder
from tuner.report import game_tables
from tuner.report.document import Summary
from tuner.report.files import PAGE_SUFFIXES, PathLike, check_output, write_output
from tuner.store.database import Database, Db
from tuner.study.config.cheap import cheap_setup
from tuner.study.config.setup import Setup
from tuner.study.runs import fingerprint
from tuner.study.runs.confirmation import LONGER
from tuner.study.runs.frozen import stored_setup
from tuner.study.runs.game_list import GameFilter, StoredGame
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.records import Request

COARSE_SCORE = 10
"""Where no score is larger than this, many different games end in the same scores."""

_Play = Callable[[Path], GameResult | RefereeFailure]
"""Plays one certain game, and leaves its files in the given folder."""


@dataclass(frozen=True)
class Replay(ShownResult):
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
        same: Whether this is the stored game. None if it ended alike, but may be another.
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
    same: bool | None
    record: str | None
    stored_record: str | None
    path: str
    files: tuple[str, ...]
    warnings: tuple[str, ...]

    def _summary(self) -> Summary:
        finding = list(self.failures)
        if self.same:
            finding.append("The result is the stored one.")
        if self.files:
            finding.append(f"Files: {name_list(self.files)}.")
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
        stored, contest, seating = game_reader(run, GameFilter()).find(int(game))
        setup = stored_setup(run)
        players = KINDS[run.kind].players(run, setup, contest)
        cheap = cheap_setup(setup) if contest.purpose == "search" else None
        warnings = _set_up_changes(Request.of(run), setup, cheap, players)
    longer = setup.game.longer() if contest.purpose == LONGER else None
    played = longer or (cheap or setup).game
    matchup = Matchup(stored.seed, tuple(players[sitter] for sitter in seating))
    stem = f"{file_stem(name)}-{game}"
    is_page_alone = isinstance(played, Recorder) and not isinstance(played, ReplayWriter)
    if path is None and is_page_alone:
        path = f"{stem}.html"
    with _ready_to_play(played, matchup) as play:
        if path is not None and os.fspath(path).lower().endswith(PAGE_SUFFIXES):
            target = check_output(path, PAGE_SUFFIXES, [db])
            outcome = _write_page(play, target)
        else:
            target = _folder(path, stem)
            outcome = play(target)
            write_output(target / LOGS_MARK, b"")
    if isinstance(outcome, RefereeFailure):
        detail = f"Its output is in {target}." if target.is_dir() else outcome.detail
        raise RunError(f"Game {game} gave no result this time. {outcome.reason}\n{detail}")
    outcome = outcome._replace(
        ranks=failed_last(outcome.ranks, {failure.seat for failure in outcome.failures})
    )
    same, reason = _is_same(stored, outcome, played, matchup, target)
    if target.is_dir() and stored.record not in (None, outcome.record):
        write_output(target / f"stored-{played.record_name}", (stored.record or "").encode())
    if reason:
        advice = "`tuner match --keep-lost N` keeps lost games as they are played."
        kept = f"The stored game's own files are in {stored.kept}."
        warnings.append(f"{reason} {kept if stored.kept else advice}")
    return Replay(
        name=name,
        id=stored.id,
        seed=stored.seed,
        seats=stored.seats,
        ranks=tuple(outcome.ranks),
        scores=tuple(outcome.scores),
        failures=tuple(f"{stored.seats[f.seat]}: {f.reason}" for f in outcome.failures),
        stored_ranks=stored.ranks,
        stored_scores=stored.scores,
        same=same,
        record=outcome.record or None,
        stored_record=stored.record,
        path=str(target),
        files=tuple(_files(target)),
        warnings=tuple(warnings),
    )


def _set_up_changes(
    request: Request, setup: Setup, cheap: Setup | None, players: Sequence[Player]
) -> list[str]:
    """Warn where the game, or a player that was stored without its code, has changed."""
    then, now = request.fingerprint, {"game": fingerprint.of_game(setup.game)}
    if cheap:
        now |= fingerprint.of_cheap(cheap)
    if "bot" in then:
        now["bot"] = fingerprint.of_player(setup.bot)
    if "players" in then:
        seated = [player for player in players if player.name in then["players"]]
        now["players"] = then["players"] | {p.name: fingerprint.of_player(p) for p in seated}
    found = fingerprint.changes({key: then[key] for key in now}, now)
    return [f"The set-up has changed since the run: {'; '.join(found)}."] if found else []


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


def _write_page(play: _Play, target: Path) -> GameResult | RefereeFailure:
    with temporary_folder() as folder:
        outcome = play(folder)
        if (folder / PAGE).is_file():
            write_output(target, (folder / PAGE).read_bytes())
        elif isinstance(outcome, GameResult):
            raise InputError("This game draws no page. Give -o a folder, which takes its output.")
        return outcome


@contextmanager
def _ready_to_play(game: Game, matchup: Matchup) -> Iterator[_Play]:
    """Prepare the game and its players, and yield the function that plays the matchup."""
    try:
        with prepared(game, matchup.players) as processes:
            if processes:
                yield partial(processes.outcome, write_game, game, matchup)
            else:
                yield partial(write_game, game, matchup)
    except BaseException:
        game.abort()
        raise


def _is_same(
    stored: StoredGame, result: GameResult, game: Game, matchup: Matchup, target: Path
) -> tuple[bool | None, str | None]:
    """Return whether a replay is the stored game, and else why it is not or may not be."""
    tags = dict(result.tags)
    stored_mark, mark = stored.tags.get(FINGERPRINT), tags.get(FINGERPRINT)
    luck = "A bot on a clock, or luck that the seed does not decide, keeps games from repeating."
    cause = luck if game.seeded else "The referee takes no seed."
    if (tuple(result.ranks), tuple(result.scores)) != (stored.ranks, stored.scores):
        return False, f"The result differs from the stored one, so this is another game. {cause}"
    if stored_mark and mark:
        if stored_mark == mark:
            return True, None
        return False, f"The fingerprint differs, so this is another game that ended alike. {cause}"
    if not game.seeded:
        sign = "It was not played from the stored seed."
    elif other_tags := [name for name, text in stored.tags.items() if tags.get(name) != text]:
        sign = f"It differs in {name_list(other_tags)}."
    elif _is_coarse(result.scores) and (logs := _unrepeated_logs(game, matchup, target)):
        sign = f"Played once more, it differed in {name_list(logs)}."
    else:
        return True, None
    return None, f"This may be another game that ended alike. {sign} {cause}"


def _is_coarse(scores: Sequence[float]) -> bool:
    return all(abs(score) <= COARSE_SCORE and 2 * score % 1 == 0 for score in scores)


def _unrepeated_logs(game: Game, matchup: Matchup, folder: Path) -> list[str]:
    """Play the game once more, and return the logs in `folder` that come out differently."""

    def log(top: Path, name: str) -> bytes | None:
        path = top / name
        return path.read_bytes().replace(os.fsencode(top), b"") if path.is_file() else None

    # A viewer's page and its data may hold ids and times that are no part of the game.
    pages = {path.name for suffix in ("html", "json") for path in folder.glob(f"*.{suffix}")}
    logs = [name for name in _files(folder) if name not in pages and log(folder, name)]
    if not logs:
        return []
    with temporary_folder() as scratch:
        with _ready_to_play(game, matchup) as play:
            play(scratch)
        return [name for name in logs if log(folder, name) != log(scratch, name)]


def _files(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != LOGS_MARK)
    return sorted(str(path.relative_to(folder)) for path in paths)
