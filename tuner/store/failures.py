"""Make stored failures safe to share and to paste, as they are read."""

import re
from collections.abc import Callable, Iterable, Iterator

from tuner.engine.failures import Failure
from tuner.store.database import Database
from tuner.store.runs import Run

SHORTEST_SECRET = 6
"""A shorter value, such as a count of threads, would be found all over any text."""

_ENV_VALUES = """
    SELECT DISTINCT entry.key, entry.atom FROM (
        SELECT fingerprint AS content FROM tuner_runs WHERE id = coalesce(?1, id)
        UNION ALL SELECT description FROM tuner_runs WHERE id = coalesce(?1, id)
        UNION ALL SELECT content FROM tuner_notes WHERE run = coalesce(?1, run)
    ), json_tree(CASE WHEN instr(content, '"env') AND json_valid(content) THEN content END) entry
    WHERE entry.type = 'text' AND (entry.key GLOB 'env.*' OR entry.path GLOB '*.env')
    ORDER BY length(entry.atom) DESC"""
_REFEREE = "SELECT json_extract(fingerprint, '$.game.referee') FROM tuner_runs WHERE id = ?"
# A word of the shell, NAME=value. In quotes, it ends at the same quotes and a space, or never.
_SETTING = r"""(?P<quote>['"]*)(?P<name>[^\s'"=]+)=(?:(?:.*?[^'"])??(?P=quote)(?: |$)|.*)"""
_HOME = re.compile(r"(?<![\w./])\.(?![\w.])")
_ENV_PROGRAM = re.compile(rf"(?<=&& env )(?:{_SETTING})+", re.DOTALL)


def env_hider(database: Database, run_id: int | None = None) -> Callable[[str], str]:
    """Return a function that writes `$NAME` for each value of `env` in a run, or else in any."""
    secrets = [
        (name.removeprefix("env."), value)
        for name, value in database.rows(_ENV_VALUES, run_id)
        if len(value) >= SHORTEST_SECRET
    ]

    def hide(text: str) -> str:
        for name, value in secrets:
            text = text.replace(value, f"${name}")
        return text

    return hide


def made_safe(failures: Iterable[Failure], run: Run) -> Iterator[Failure]:
    """Yield a run's failures without the values of its bots' `env`, which may be secrets.

    A bot may print them itself, and formats 1 and 2 wrote them into the command. Those formats
    also wrote the user's own folder for {game_dir}, so such a command is left out.
    """
    hide = env_hider(run.database, run.id)
    uses_game_dir = "{game_dir}" in (run.database.value(_REFEREE, run.id) or "").lower()
    for failure in failures:
        reason, detail = hide(failure.reason), hide(failure.detail)
        command = _ENV_PROGRAM.sub(_names_only, failure.command)
        if uses_game_dir and _is_played_at_home(command):
            command = ""
        yield failure._replace(reason=reason, command=command, detail=detail)


def _names_only(settings: re.Match[str]) -> str:
    names = [found["name"] for found in re.finditer(_SETTING, settings[0], re.DOTALL)]
    return "".join(f'{name}="${name}" ' for name in names)


def _is_played_at_home(command: str) -> bool:
    """Return whether the command makes no folder for its game, and has "." as a path."""
    return "$(mktemp -d)" not in command and bool(_HOME.search(command))
