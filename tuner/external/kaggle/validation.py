"""A quicker `jsonschema.validate` for kaggle-environments, with the same answers.

The package validates every action. Each such call first checks the schema itself, which never
changes, and in a light game that is most of the time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from tuner.external.kaggle.environment import package

_sound_schemas: set[str] = set()


@contextmanager
def schemas_checked_once() -> Iterator[None]:
    """Within the block, the package checks each schema only the first time that it uses it."""
    utils = package().utils
    jsonschema = utils.jsonschema

    def validate(instance: Any, schema: Any) -> None:
        validator = jsonschema.validators.validator_for(schema)
        if (text := repr(schema)) not in _sound_schemas:
            validator.check_schema(schema)
            _sound_schemas.add(text)
        if error := jsonschema.exceptions.best_match(validator(schema).iter_errors(instance)):
            raise error

    utils.jsonschema = SimpleNamespace(**vars(jsonschema) | {"validate": validate})
    try:
        yield
    finally:
        utils.jsonschema = jsonschema
