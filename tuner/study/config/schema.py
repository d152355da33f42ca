"""The tables and keys of a study file."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tuner.core.errors import InputError, unknown
from tuner.core.params import Value, format_value

Model = TypeVar("Model", bound="Table")


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _switch_as_text(value: object) -> object:
    """Turn a boolean into text, so that validation refuses it as a number."""
    return str(value).lower() if isinstance(value, bool) else value


def _as_text(value: object) -> object:
    return format_value(value) if isinstance(value, Value) else value


def _paths(value: object) -> object:
    entries = value if isinstance(value, list | tuple) else [value]
    if value is not None and not all(isinstance(e, str) and e and "\0" not in e for e in entries):
        raise ValueError("give a file, a folder or a pattern in quotation marks, or a list of them")
    return value


def _single_value(value: object) -> object:
    if not isinstance(value, Value):
        raise ValueError("give one value here, and a range under [params]")
    return value


Integer = Annotated[int, BeforeValidator(_switch_as_text)]
"""An integer that refuses true and false, which pydantic would take for 1 and 0."""


class Table(BaseModel):
    """A TOML table that refuses unknown keys, infinity and NaN."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class GameTable(Table):
    """[game]: a built-in game, a referee command, a Python function, chess or Kaggle."""

    name: str | None = None
    rules: dict[str, Any] = {}
    referee: str | None = None
    result: str = "scores"
    timeout: Annotated[float, BeforeValidator(_switch_as_text), Field(gt=0, le=1e6)] = 120
    turn_timeout: Annotated[float, BeforeValidator(_switch_as_text), Field(gt=0, le=1e6)] = 10
    negative_is_failure: bool = True
    lower_is_better: bool = False
    bot_file: str | None = None
    warm: bool = True
    function: str | None = None
    chess: dict[str, Any] | None = None
    kaggle: str | None = None
    players: Annotated[tuple[Integer, ...], BeforeValidator(_as_list)] = ()

    @property
    def seats(self) -> tuple[int, ...]:
        """Return the numbers of seats that `players` lists, each once and in rising order."""
        return tuple(sorted(set(self.players)))


class BotTable(Table):
    """[bot], or one of [players]: a built-in strategy or a program."""

    strategy: str | None = None
    run: str | None = None
    env: dict[str, Annotated[str, BeforeValidator(_as_text)]] = {}
    source: Annotated[str | tuple[str, ...] | None, BeforeValidator(_paths)] = None
    build: str | None = None
    build_once: bool = True
    markers_in_source_only: bool = False
    """Whether to pass over the markers in the files that a single `source` includes."""
    first_marker_syntax: bool = False
    """Whether its markers mean what they meant in the runs that formats 1 and 2 stored."""
    params_file: str | None = None
    files: Annotated[tuple[str, ...] | None, BeforeValidator(_as_list)] = None
    options: dict[str, Annotated[Any, AfterValidator(_single_value)]] = {}
    limits: dict[str, Any] = {}
    """A chess engine's own tc, movetime, nodes or depth."""


class ParamTable(Table):
    """One tuned parameter under [params]."""

    default: Any = None
    low: Any = None
    high: Any = None
    step: Any = None
    log: bool | None = None
    choices: list[Any] | None = None
    help: str | None = None
    c_end: Annotated[float, Field(gt=0)] | None = None
    r_end: Annotated[float, Field(gt=0)] | None = None


class SearchTable(Table):
    """[search]: the opponents, the constraints, and defaults for the options of `tuner tune`."""

    games: Integer | None = None
    confirm: Integer | None = None
    sampler: str | None = None
    seed: Integer | None = None
    opponents: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    constraints: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()


class CheapTable(Table):
    """[cheap]: keys that replace those of [game] and [bot], in a search's games only."""

    game: GameTable = GameTable()
    bot: BotTable = BotTable()


class StudyFile(Table):
    """A whole study file."""

    game: GameTable
    bot: BotTable = BotTable()
    params: dict[str, Any] = {}
    players: dict[str, BotTable] = {}
    search: SearchTable = SearchTable()
    cheap: CheapTable = CheapTable()


_TABLES: dict[str, type[Table]] = {
    "game": GameTable,
    "bot": BotTable,
    "players": BotTable,
    "search": SearchTable,
    "cheap.game": GameTable,
    "cheap.bot": BotTable,
}


def parse_table(model: type[Model], content: Mapping[str, Any], *within: str) -> Model:
    """Check a table, and name its first fault: an unknown key before a missing one."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    *tables, key = (*within, *(part for part in fault["loc"] if isinstance(part, str)))
    where = f"in [{'.'.join(tables)}]" if tables else "at the top of the study file"
    if fault["type"] == "extra_forbidden":
        raise _unknown_key(key, tables, model, where)
    if fault["type"] == "missing":
        raise InputError(f"The [{key}] table is missing. `tuner init` writes a file to start from.")
    if fault["type"] in ("model_type", "dict_type"):
        raise InputError(f"{key} {where} must be a table, not {fault['input']!r}.")
    comma = isinstance(fault["input"], str) and "," in fault["input"]
    hint = " Write numbers without commas, and decimals with a point." if comma else ""
    raise InputError(f"{key} = {fault['input']!r} {where}: {fault['msg']}.{hint}")


def _unknown_key(key: str, tables: list[str], model: type[Table], where: str) -> InputError:
    """Return the error for an unknown key, naming the table that takes it if there is one."""
    homes = [name for name, table in _TABLES.items() if key in table.model_fields]
    if tables[:1] == ["cheap"]:
        homes = [name for name in homes if name.startswith("cheap.")]
        model = _TABLES.get(".".join(tables[:2]), CheapTable)
    elif tables:
        model = _TABLES.get(tables[0], model)
    if homes:
        return InputError(f"Unknown key {key!r} {where}. It belongs under [{homes[0]}].")
    return unknown("key", key, model.model_fields, where)
