"""The tables and keys of a study file."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tuner.core.errors import InputError, unknown
from tuner.core.params import Value, format_value

Model = TypeVar("Model", bound="Table")


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _not_a_switch(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


def _as_text(value: object) -> object:
    return format_value(value) if isinstance(value, Value) else value


Whole = Annotated[int, BeforeValidator(_not_a_switch)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class GameTable(Table):
    name: str | None = None
    rules: dict[str, Any] = {}
    referee: str | None = None
    result: str = "scores"
    timeout: Annotated[float, BeforeValidator(_not_a_switch), Field(gt=0, le=1e6)] = 120
    negative_is_failure: bool = True
    bot_file: str | None = None
    function: str | None = None
    players: Annotated[tuple[Whole, ...], BeforeValidator(_as_list)] = ()


class BotTable(Table):
    strategy: str | None = None
    run: str | None = None
    env: dict[str, Annotated[str, BeforeValidator(_as_text)]] = {}
    source: str | None = None
    build: str | None = None
    params_file: str | None = None


class ParamTable(Table):
    default: Any = None
    low: Any = None
    high: Any = None
    log: bool | None = None
    choices: list[Any] | None = None
    help: str | None = None


class SearchTable(Table):
    games: Whole | None = None
    confirm: Whole | None = None
    sampler: str | None = None
    seed: Whole | None = None
    opponents: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()


class StudyFile(Table):
    game: GameTable
    bot: BotTable = BotTable()
    params: dict[str, Any] = {}
    players: dict[str, BotTable] = {}
    search: SearchTable = SearchTable()


_TABLES: dict[str, type[Table]] = {
    "game": GameTable,
    "bot": BotTable,
    "players": BotTable,
    "search": SearchTable,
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
        raise _unknown_key(key, _TABLES.get(tables[0], model) if tables else model, where)
    if fault["type"] == "missing":
        raise InputError(f"The [{key}] table is missing. `tuner init` writes a file to start from.")
    if fault["type"] in ("model_type", "dict_type"):
        raise InputError(f"{key} {where} must be a table, not {fault['input']!r}.")
    comma = isinstance(fault["input"], str) and "," in fault["input"]
    hint = " Write numbers without commas, and decimals with a point." if comma else ""
    raise InputError(f"{key} = {fault['input']!r} {where}: {fault['msg']}.{hint}")


def _unknown_key(key: str, model: type[Table], where: str) -> InputError:
    homes = [name for name, table in _TABLES.items() if key in table.model_fields]
    if homes:
        return InputError(f"Unknown key {key!r} {where}. It belongs under [{homes[0]}].")
    return unknown("key", key, model.model_fields, where)
