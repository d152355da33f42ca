"""Convert results to the plain dicts and lists that `--json` prints."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any


def to_json_data(value: Any, without: tuple[str, ...] = ()) -> Any:
    """Convert dataclasses to dicts of their public fields, less `without`, and tuples to lists."""
    if isinstance(value, (str, int, float)):  # Most values are, and the other tests are slow.
        return value
    if is_dataclass(value):
        names = [f.name for f in fields(value) if not f.name.startswith("_")]
        return {name: to_json_data(getattr(value, name)) for name in names if name not in without}
    if isinstance(value, Mapping):
        return {key: to_json_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json_data(item) for item in value]
    return value
