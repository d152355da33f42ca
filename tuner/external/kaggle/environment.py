"""The optional kaggle-environments package: its import, and what an environment accepts."""

import io
from collections.abc import Mapping
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from importlib.util import find_spec
from typing import Any

from tuner.core.errors import InputError, unknown
from tuner.external.functions.loader import prints_to_stderr

SEED_KEYS = ("seed", "randomSeed")
"""The keys of a configuration under which environments take their seed."""
INSTALL = (
    "pip install --no-deps kaggle-environments && pip install jsonschema requests\n"
    "That is enough for most games. For all of them (1.3 GB): pip install kaggle-environments"
)

_notices = io.StringIO()
"""What the import printed, such as a line for each environment that lacks a dependency."""


@cache
def package() -> Any:
    """Import kaggle_environments, quietly and once in each process."""
    if find_spec("kaggle_environments") is None:
        raise InputError(f"A Kaggle game needs kaggle-environments. Install it with:\n{INSTALL}")
    try:
        with prints_to_stderr(), redirect_stdout(_notices), redirect_stderr(_notices):
            import kaggle_environments
    except ImportError as error:
        raise InputError(
            f"kaggle-environments cannot be imported: {error}. Install it with:\n{INSTALL}"
        ) from None
    return kaggle_environments


def checked_environment(name: str, rules: Mapping[str, Any]) -> Any:
    """Make the environment with this configuration. Raises InputError for a fault in either."""
    keys = _make(name, {}).specification.configuration if rules else {}
    for key in rules:
        if key not in keys:
            raise unknown("rule", key, keys, f"of {name}")
        if key in SEED_KEYS:
            raise InputError(f"Remove {key} from [game.rules]: each game gets a seed of its own.")
        if error := package().utils.process_schema(keys[key], rules[key], use_default=False)[0]:
            raise InputError(f"{key} in [game.rules]: {error.splitlines()[0]}.")
    return _make(name, rules)


def _make(name: str, rules: Mapping[str, Any]) -> Any:
    kaggle = package()
    known = [*kaggle.environments, *getattr(kaggle.core, "_lazy_environments", ())]
    try:
        with prints_to_stderr(), redirect_stdout(io.StringIO()):
            return kaggle.make(name, dict(rules))
    except ImportError as error:
        cause = str(error)
    except Exception as error:
        if name in known:
            raise InputError(f"Kaggle's {name} does not start: {error!r}") from None
        cause = _why_not_loaded(name)
        if not cause:
            raise unknown("Kaggle environment", name, known) from None
    raise InputError(
        f"Kaggle's {name} cannot be loaded: {cause}. "
        "Install what it lacks, or everything: pip install kaggle-environments"
    )


def _why_not_loaded(name: str) -> str:
    """The cause that the import gave for leaving this environment out, if it did."""
    folder = "open_spiel_env" if name.startswith("open_spiel") else name
    after = _notices.getvalue().partition(f"Loading environment {folder} failed: ")[2]
    return after.partition("\n")[0]
