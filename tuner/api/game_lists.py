"""List a stored run's games."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any

from tuner.api.json_data import to_json_data
from tuner.api.kinds import game_reader
from tuner.api.output import to_frame
from tuner.api.results.base import ShownResult
from tuner.core.errors import InputError
from tuner.core.files import DEFAULT_DB
from tuner.report import game_tables
from tuner.report.document import Summary
from tuner.store.database import Database, Db
from tuner.study.runs.game_list import GameFilter, StoredGame
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.tag_values import check_conditions, parse_conditions

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class GameList(ShownResult):
    """Games of a stored run, as `results` lists them.

    Attributes:
        name: The run's name.
        total: How many games pass the filters, those past `limit` included.
        games: The games, in the order of their ids. Iterating yields them too. Each has `id`,
            `seed`, `tags`, `result`, `purpose`, `failures`, `record` and `kept`, and by seat
            `seats`, `ranks`, `scores` and `stats`.
    """

    name: str
    total: int
    games: tuple[StoredGame, ...] = field(repr=False)

    def __iter__(self) -> Iterator[StoredGame]:
        return iter(self.games)

    def __len__(self) -> int:
        return len(self.games)

    def to_dict(self) -> dict[str, Any]:
        games = [to_json_data(game._asdict()) for game in self.games]
        return {"name": self.name, "total": self.total, "games": games}

    def to_frame(self) -> "DataFrame":
        """Tabulate the games as a pandas DataFrame.

        Returns:
            A row for each game, with columns for each seat and each tag.
        """
        header, rows = game_tables.flat_table(self.games)
        return to_frame(list(rows), header)

    def to_csv(self) -> str:
        """Write the table of `to_frame` as CSV, in which a spreadsheet finds no formula to run.

        Returns:
            The text, as `tuner results --csv` prints it.
        """
        return game_tables.as_csv(self.games)

    def _summary(self) -> Summary:
        return game_tables.summary(self.name, self.games, self.total)


def results(
    name: str,
    *,
    lost: bool = False,
    player: str | None = None,
    against: str | None = None,
    tag: Mapping[str, object] | str | Sequence[str] | None = None,
    limit: int | None = None,
    db: Db = DEFAULT_DB,
) -> GameList:
    """List the games of a stored run of any kind, finished or not.

    Args:
        name: The run's name, as `tuner show` lists it.
        lost: Only the games in which the measured player was outranked.
        player: The player to measure, whose games alone are listed. Default: the first of each
            pairing. A league or a ladder has no default.
        against: Only the games in which this player is an opponent.
        tag: Only the games with these values of these tags, as in `{"width": 24}`, or that pass
            one or more comparisons, as in `"cells>=60"`.
        limit: The most games to list. Default: all.
        db: The SQLite file.

    Returns:
        The games, each with the id that `replay` takes.

    Raises:
        InputError: There is no such run, or it has no such player or tag.
    """
    if limit is not None and not (isinstance(limit, int) and 0 <= limit < 2**63):
        raise InputError(f"--limit takes a number of games, not {limit!r}.")
    tags = parse_conditions(tag or ())
    with stored_run(Database(db), name) as run:
        reader = game_reader(run, GameFilter(lost, player, against, tags))
        games = tuple(islice(reader, limit))
        total = reader.count() if len(games) == limit else len(games)
        if tags and not total:
            check_conditions(tags, reader.tag_values(), name)
        return GameList(run.name, total, games)
