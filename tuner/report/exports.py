"""Write a study's values or trials as text for other programs.

Each format quotes the values, so that no shell or spreadsheet runs them.
"""

import csv
import io
import json
import logging
import re
import shlex
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from tuner.core.errors import InputError, unknown
from tuner.core.params import Values, format_value, values_json
from tuner.core.wording import name_list
from tuner.study.analysis import details
from tuner.study.config.spsa_lists import as_list
from tuner.study.tuning.outcome.studies import Study

log = logging.getLogger(__name__)

SPSA_LISTS = ("openbench", "fishtest")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
VARIABLE_PREFIX = "PARAM_"
RESERVED_VARIABLES = re.compile(
    r"""(CD|F|MAN|MAIL|CLASS|PYTHON|GO|C)?PATH | (PYTHON|JAVA_|CARGO_)?HOME | (OLD)?PWD | IFS
    | (BASH_)?ENV | SHELL(OPTS)? | SHLVL | USER(NAME)? | LOGNAME | HOST(NAME)? | E?[UG]ID | PPID
    | GROUPS | LANG(UAGE)? | LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME) | TZ | TERM
    | TMPDIR | TMOUT | DISPLAY | EDITOR | VISUAL | PAGER | MAIL | LINES | COLUMNS | PS[0-4]
    | PROMPT(_COMMAND)? | S?RANDOM | SECONDS | LINENO | OPT(ARG|IND) | FUNCNAME | PIPESTATUS
    | HIST(FILE|SIZE|FILESIZE|CMD) | BASH(PID|OPTS|_VERSION)? | VIRTUAL_ENV | XDG_\w+ | TUNER_\w+
    | (DY)?LD_(PRELOAD|LIBRARY_PATH|INSERT_LIBRARIES) | _* | \d.*""",
    re.VERBOSE,
)
"""The names that shells and common programs read or set, and those that a shell refuses."""


def export_text(study: Study, format: str) -> str:
    if format == "csv":
        header, rows = trial_table(study)
        return csv_text([map(csv_cell, header), *(map(csv_cell, row) for row in rows)])
    if format in SPSA_LISTS:
        return as_list(study.space, study.params, typed=format == "openbench")
    if format not in WRITERS:
        raise unknown("format", format, [*WRITERS, *SPSA_LISTS, "csv"])
    if format == "env":
        _warn_of_renamed(study.params)
    return WRITERS[format](study.params)


def trial_table(study: Study) -> tuple[list[str], list[list[object]]]:
    """Return the header, and a row for each trial.

    A column named like a parameter gets `trial:`.
    """
    trials = details.trials(study)
    names = [param.name for param in study.space]
    extras = list(dict.fromkeys(key for trial in trials for key in trial.attributes))
    headings = [f"trial:{key}" if key in names else key for key in ("number", "elo", *extras)]
    rows: list[list[object]] = [
        [t.number, t.elo, *map(t.params.get, names), *map(t.attributes.get, extras)] for t in trials
    ]
    return [*headings[:2], *names, *headings[2:]], rows


def _as_toml(values: Values) -> str:
    def literal(value: object) -> str:
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    return "".join(
        f"{name if re.fullmatch(r'[A-Za-z0-9_-]+', name) else literal(name)} = {literal(value)}\n"
        for name, value in values.items()
    )


def _as_env(values: Values) -> str:
    names = _variables(values).items()
    return "".join(f"{key}={shlex.quote(format_value(values[n]))}\n" for key, n in names)


def _variables(names: Collection[str]) -> dict[str, str]:
    """Return the parameters' names by their environment variables.

    A name that plain capitals would garble past telling is first spelt in Latin letters, and a
    reserved one gets a prefix. Names that still meet raise an InputError.
    """
    from anyascii import anyascii

    uses, owners = Counter(map(_capitals, names)), dict[str, str]()
    for name in names:
        variable = _capitals(name)
        if uses[variable] > 1 or not re.search("[A-Z]", variable):
            variable = _capitals(anyascii(name))
        if RESERVED_VARIABLES.fullmatch(variable):
            variable = VARIABLE_PREFIX + variable
        if owners.setdefault(variable, name) != name:
            raise InputError(
                f"{owners[variable]} and {name} would both be the variable {variable}. "
                "Use another format."
            )
    return owners


def _capitals(name: str) -> str:
    return re.sub("[^A-Z0-9]", "_", name.upper().removesuffix("]"))


def _warn_of_renamed(values: Values) -> None:
    names = _variables(values).items()
    if renamed := [f"{name} is {key}" for key, name in names if key != _capitals(name)]:
        log.warning(f"To be a variable that is safe to set, {name_list(renamed)}.")


def _as_args(values: Values) -> str:
    words = [word for name, value in values.items() for word in (f"--{name}", format_value(value))]
    return shlex.join(words) + "\n"


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Write rows whose texts have been through `csv_cell`."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def csv_cell(value: object) -> object:
    """Put a quote before text that looks like a formula, which a spreadsheet would run."""
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS):
        return f"'{value}"
    return format_value(value) if isinstance(value, bool) else value


WRITERS: dict[str, Callable[[Values], str]] = {
    "json": values_json,
    "toml": _as_toml,
    "env": _as_env,
    "args": _as_args,
}
