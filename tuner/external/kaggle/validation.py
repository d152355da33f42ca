"""Spare kaggle-environments the work that it repeats on its schemas, with the same answers.

At every action, the package copies the state's schema several times, and checks the schema itself.
It never changes, and in a light game that is most of the time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from tuner.external.kaggle.environment import package

_STATE_SCHEMA = "_Environment__state_schema"
_sound_schemas: set[str] = set()


@contextmanager
def schemas_checked_once() -> Iterator[None]:
    """Within the block, the package builds and checks each schema only once."""
    utils = package().utils
    jsonschema = utils.jsonschema

    def validate(instance: Any, schema: Any) -> None:
        validator = jsonschema.validators.validator_for(schema)
        if (text := repr(schema)) not in _sound_schemas:
            validator.check_schema(schema)
            _sound_schemas.add(text)
        if error := jsonschema.exceptions.best_match(validator(schema).iter_errors(instance)):
            raise error

    environment = package().core.Environment
    if usual := vars(environment).get(_STATE_SCHEMA):
        once = cached_property(usual.fget)
        once.__set_name__(environment, _STATE_SCHEMA)
        setattr(environment, _STATE_SCHEMA, once)
    utils.jsonschema = SimpleNamespace(**vars(jsonschema) | {"validate": validate})
    try:
        yield
    finally:
        utils.jsonschema = jsonschema
        if usual:
            setattr(environment, _STATE_SCHEMA, usual)
