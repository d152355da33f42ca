"""The records of what plays: a player, a run's set-up, and a saved version."""

from typing import Any, Self

from tuner.core.params import Value
from tuner.store.runs import Run
from tuner.study.config.schema import BotTable, SearchTable, parse_table
from tuner.study.runs import upgrade
from tuner.study.runs.records import Record


class PlayerRecord(Record):
    """A player, as `load_player` makes it again."""

    name: str
    id: str
    """Its `Player.id` when it was recorded."""
    bot: str
    values: dict[str, Value]
    recipe: dict[str, Any]
    """What `remake_bot` takes."""
    snapshot: str | None
    """The digest of its frozen files. A built-in strategy has none, and nor has `files = []`."""
    used_files: str = ""
    """A hash of the files that it uses, of which `id` may miss some. Empty if that is not known."""
    has_first_marker_syntax: bool = True
    """Whether it was recorded in format 1 or 2, so that its markers keep their first meaning."""

    @property
    def full_recipe(self) -> dict[str, Any]:
        """Its recipe, with the syntax that its markers have."""
        if self.has_first_marker_syntax and "table" in self.recipe:
            return self.recipe | {"table": upgrade.with_first_marker_syntax(self.recipe["table"])}
        return self.recipe

    def uses_other_files_than(self, other: "PlayerRecord") -> bool:
        return bool(self.used_files and other.used_files and self.used_files != other.used_files)

    @property
    def table(self) -> BotTable | None:
        """Its table in the study file, if it is a program."""
        recipe = self.full_recipe
        return parse_table(BotTable, recipe["table"]) if "table" in recipe else None


class SetupRecord(Record):
    """A run's set-up as it was when the run began."""

    name: str
    tables: dict[str, Any]
    """The study file's tables, as they were written."""
    snapshots: dict[str, str]
    """The digest of each player's files, by its place in the study file or its PLAYER text."""
    bot: PlayerRecord
    players: dict[str, PlayerRecord]
    """The run's players, by name."""

    @classmethod
    def of(cls, run: Run) -> Self:
        """Read a stored run's set-up."""
        return cls.model_validate(upgrade.setup(run))

    @property
    def bot_table(self) -> BotTable:
        """The study file's [bot]."""
        return parse_table(BotTable, self.tables.get("bot", {}))

    @property
    def search_table(self) -> SearchTable:
        """The study file's [search]."""
        return parse_table(SearchTable, self.tables.get("search", {}))


class Location(Record):
    """Where the study file of a run or a version lay."""

    folder: str
    """Its folder, as an absolute path."""
    from_database: str | None
    """The same folder, as a path from the database's."""
    landmarks: tuple[str, ...]
    """Files by which the folder is known again: the study file, and the referee's."""

    @classmethod
    def of(cls, run: Run) -> Self:
        """Read the location of a stored run or version."""
        return cls.model_validate(upgrade.location(run))


class ContestRecord(Record):
    """What tells the contest of one study file from another's."""

    file: str
    """The study file's name."""
    referee: str | None
    programs: tuple[str, ...]
    """The hashes of the referee's programs, sorted."""


class VersionRecord(Record):
    """A saved version. `SavedVersion` explains the fields that users see."""

    id: str
    source: str
    game: str
    note: str
    files: int
    bytes: int
    git: dict[str, str | bool | None] | None = None
    contest: ContestRecord
    player: PlayerRecord

    @classmethod
    def of(cls, run: Run) -> Self:
        """Read a stored version."""
        return cls.model_validate(upgrade.request(run))
