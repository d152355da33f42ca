"""The optional kaggle-environments package: its import, and what an environment accepts."""

import hashlib
import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from importlib import import_module
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError, unknown
from tuner.external.functions.loader import prints_to_stderr

SEED_KEYS = ("seed", "randomSeed")
"""The keys of a configuration under which environments take their seed."""
TEAMS = {"word_art": (0, 0, 1, 1), "word_association": (0, 0, 1, 1)}
"""Each seat's team. Only OpenSpiel's games can be asked for that."""
INSTALL = (
    "pip install --no-deps kaggle-environments && pip install jsonschema requests\n"
    "That is enough for most games. For all of them (1.3 GB): pip install kaggle-environments"
)


@cache
def package() -> Any:
    """Import kaggle_environments, quietly and once in each process."""
    if find_spec("kaggle_environments") is None:
        raise InputError(f"A Kaggle game needs kaggle-environments. Install it with:\n{INSTALL}")
    try:
        with _quietly():
            import kaggle_environments
    except ImportError as error:
        raise InputError(
            f"kaggle-environments cannot be imported: {error}. Install it with:\n{INSTALL}"
        ) from None
    return kaggle_environments


def built_in_agents(name: str) -> Mapping[str, Any]:
    """Return an environment's own agents, without starting it."""
    kaggle = package()
    if name not in kaggle.environments:
        with _quietly():
            kaggle.core._resolve_lazy(name)
    return kaggle.environments[name].get("agents") or {}


def teams_of(name: str, env: Any) -> tuple[int, ...] | None:
    """Return each seat's team, numbered from 0, if a new environment has fixed teams."""
    if not name.startswith("open_spiel"):
        return TEAMS.get(name)
    with _quietly():
        env.step([{"submission": -1}] * len(env.state))  # This first step only sets the game up.
    team_of = getattr(env.os_state, "team_of", lambda seat: None)
    teams = [team_of(seat) for seat in range(len(env.state))]
    distinct = list(dict.fromkeys(teams))
    return tuple(map(distinct.index, teams)) if 1 < len(distinct) < len(teams) else None


def installed_rules(name: str) -> str:
    """Return the package's version, with a hash of the code that referees this environment."""
    if (spec := find_spec("kaggle_environments")) is None:
        return "none"
    root, digest = Path(spec.origin or "").parent, hashlib.sha256()
    folder = root / "envs" / _folder_name(name)
    for path in sorted([*root.glob("*.py"), *folder.glob("*.py"), *folder.glob("*.json")]):
        digest.update(path.read_bytes())
    release = next((found.version for found in distributions(name="kaggle-environments")), "dev")
    return f"{release}+{digest.hexdigest()[:8]}"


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
    is_known = name in (known := [*kaggle.environments, *kaggle.core._lazy_environments])
    folder = _folder_name(name)
    module = kaggle.utils.envs_path / folder / f"{folder}.py"
    try:
        with _quietly():
            if not is_known and folder.isidentifier() and os.path.isfile(module):
                # The package leaves out a game whose import fails. This raises the cause.
                import_module(f"kaggle_environments.envs.{folder}.{folder}")
            if is_known:
                return kaggle.make(name, dict(rules))
    except ImportError as error:
        raise InputError(
            f"Kaggle's {name} cannot be loaded: {error}. "
            "Install what it lacks, or everything: pip install kaggle-environments"
        ) from None
    except Exception as error:
        raise InputError(f"Kaggle's {name} does not start: {error!r}") from None
    raise unknown("Kaggle environment", name, sorted(known))


def _folder_name(name: str) -> str:
    return "open_spiel_env" if name.startswith("open_spiel") else name


@contextmanager
def _quietly() -> Iterator[None]:
    """Drop the package's notices, such as one for each game that lacks a dependency."""
    with prints_to_stderr(), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        yield
