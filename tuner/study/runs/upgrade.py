"""Turn the rows of earlier releases into today's records, as they are read.

No other module outside `store` knows of formats. Stored rows are never rewritten, and a resumed run
adds today's rows to its old ones, so each row is known by its shape.
"""

import os
import shlex
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError
from tuner.core.files import DEFAULT_DB
from tuner.core.tally import Tally
from tuner.games import REGISTRY
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run
from tuner.study.config.toml_text import read_toml
from tuner.study.runs import estimates
from tuner.study.runs.confirmation import at_face_value
from tuner.study.runs.gains import stage_gains
from tuner.study.runs.repeats import distinct_tally

Json = dict[str, Any]


def request(run: Run) -> Json:
    """Return a run's request. Formats 1 and 2 kept most of it in the fingerprint alone."""
    stored, fingerprint = run.description, run.fingerprint
    if "seed" in stored or run.kind == "version":
        return stored | {"fingerprint": fingerprint}
    question = fingerprint.get("question", {})
    if run.kind == "study":
        opponents, sampler = fingerprint["opponents"]["names"], fingerprint["sampler"]
        asked = {"inherited": fingerprint["from"], "opponents": opponents, "sampler": sampler}
    elif run.kind == "sweep":
        asked = {"axes": question["values"], "left_out": question.get("left_out", [])}
    elif run.kind == "ladder":
        asked = {"study": question, "seats": fingerprint["game"]["players"]}
    else:
        asked = question
    if _is_format_1(run):
        fingerprint = fingerprint | {"game": _without_tuner(fingerprint["game"])}
    return stored | asked | {"seed": fingerprint["seed"], "fingerprint": fingerprint}


def notes(run: Run, topic: str) -> list[Json]:
    """Return a run's notes on a topic, in order."""
    stored: list[Json] = run.notes(topic)
    if topic == "stage":
        return [_stage(run, stored, number) for number in range(len(stored))]
    if topic == "conclusion" and run.kind == "study":
        return [_study_conclusion(run, *numbered) for numbered in enumerate(stored)]
    if topic == "builds" and not stored and _is_format_1(run) and Log(run).entries(0):
        return [{"once": False, "costly": False}]  # Its search goes on as it began.
    return stored


def setup(run: Run) -> Json:
    """Return a run's set-up. Format 1 stored no code, and of its tables only the bot's source."""
    stored = run.description
    if not _is_format_1(run):
        frozen: Json = stored["frozen"]
        if "code" in frozen:
            return frozen | {"snapshots": {k: v["snapshot"] for k, v in frozen["code"].items()}}
        return frozen
    source = run.fingerprint["bot"]["source"] if stored.get("marked_source") else None
    bot = stored.get("bot", "bot")
    player = {"name": "bot", "id": "", "bot": bot, "values": stored.get("defaults", {})}
    return {
        "name": Path(stored["source"]).stem,
        "tables": {"bot": _unfrozen({"source": source})} if source else {},
        "snapshots": {},
        "bot": player | {"recipe": {"todays": bot}, "snapshot": None},
        "players": {},
    }


def tables(run: Run, folder: Path) -> Json:
    """Return the study file's tables with which a run goes on. Format 1 needs the file itself."""
    if not _is_format_1(run):
        return _with_chess_edition(run, dict(run.description["frozen"]["tables"]))
    source = run.description["source"]
    if source in REGISTRY:
        return {"game": {"name": source}}
    try:
        return repeated_tables(run, read_toml(folder / Path(source).name))
    except InputError as error:
        raise InputError(
            f"{run.name!r} was stored without its set-up, so it needs {source}. {error}"
        ) from None


def repeated_tables(run: Run, today: Json) -> Json:
    """Return today's tables as a run reads them when its command is repeated."""
    if not _is_format_1(run):
        return _with_chess_edition(run, today)
    players = {name: _unfrozen(table) for name, table in today.get("players", {}).items()}
    return today | {"bot": _unfrozen(today.get("bot", {})), "players": players}


def _with_chess_edition(run: Run, tables: Json) -> Json:
    """Return the tables with the rules of chess under which format 2 played, if the run did.

    It took any time without a unit for seconds.
    """
    stored, chess = run.fingerprint["game"].get("chess"), tables.get("game", {}).get("chess")
    if stored is None or chess is None or "edition" in stored:
        return tables
    times = {key: str(chess[key]) for key in chess.keys() & {"movetime", "margin"}}
    seconds = {key: f"{text}s" for key, text in times.items() if text.replace(".", "").isdigit()}
    return tables | {"game": tables["game"] | {"chess": {"edition": 1, **chess, **seconds}}}


def with_marker_syntax(run: Run, tables: Json) -> Json:
    """Return a run's tables, in which the markers of a run of format 1 or 2 keep their meaning."""
    if "location" in run.description:
        return tables
    players = {name: with_first_marker_syntax(t) for name, t in tables.get("players", {}).items()}
    return tables | {"bot": with_first_marker_syntax(tables.get("bot", {})), "players": players}


def with_first_marker_syntax(table: Json) -> Json:
    return table | {"first_marker_syntax": True} if table.get("source") else table


def location(run: Run) -> Json:
    """Return where a study file lay. Formats 1 and 2 kept no path from the database."""
    stored = run.description
    if "location" in stored:
        return dict(stored["location"])
    source = Path(stored["source"]).expanduser()
    if run.kind == "version":
        folder = Path(stored["contest"]["folder"])
    elif not _is_format_1(run):
        folder = Path(stored["frozen"]["folder"])
    else:
        written, marked = run.fingerprint.get("bot", {}).get("source"), stored.get("marked_source")
        folder = (marked and _start_of(Path(marked), Path(written))) or source.resolve().parent
        if not (folder / source.name).exists():
            folder = source.resolve().parent
    guess = _guess_from_database(run, folder, Path() if source.is_absolute() else source.parent)
    return {"folder": str(folder), "from_database": guess, "landmarks": [source.name]}


def _guess_from_database(run: Run, folder: Path, typed: Path) -> str | None:
    """Return the path from the database to a folder, if the command was given beside the database.

    Had it been, a folder that is still there would have a database in that place too.
    """
    database, started_in = run.database.path, _start_of(folder, typed)
    if database is None or started_in is None:
        return None
    place = Path(DEFAULT_DB if database.match(DEFAULT_DB) else database.name)
    if folder.is_dir() and not (started_in / place).exists():
        return None
    return os.path.relpath(folder, started_in / place.parent)


def _start_of(whole: Path, end: Path) -> Path | None:
    """Return the folder from which the relative path `end` leads to `whole`, if that is clear."""
    start = Path(*whole.parts[: len(whole.parts) - len(end.parts)])
    return start if start.is_absolute() and start / end == whole else None


def _unfrozen(table: Json) -> Json:
    """Return a player's table as format 1 read it: in the user's folder, with one marked file."""
    if "run" not in table and "source" not in table:
        return table
    return table | {"files": [], "markers_in_source_only": True}


def contests(run: Run) -> list[LoggedContest]:
    """Return a run's contests. In format 2, only a match's conclusion said that it was one game."""
    logged, conclusions = Log(run).entries(), run.notes("conclusion")
    if conclusions and conclusions[-1].get("copies"):
        return [contest._replace(is_one_game=True) for contest in logged]
    return logged


def _is_format_1(run: Run) -> bool:
    return "frozen" not in run.description


def _without_tuner(game: Json) -> Json:
    """Drop tuner's own files, which format 1 counted for a function game that lay in a clone."""
    if "function" not in game:
        return game
    marks = [path for path in game["files"] if f"/{path}".endswith("/tuner/__init__.py")]
    packages = tuple(path.removesuffix("__init__.py") for path in marks)
    files = {
        path: digest for path, digest in game["files"].items() if not path.startswith(packages)
    }
    return game | {"files": files}


def _stage(run: Run, stages: list[Json], number: int) -> Json:
    """Return a stage with its options as data. Formats 1 and 2 kept them as a shell command."""
    stage = stages[number]
    if "command" not in stage:
        return stage
    _, _, source, *words = shlex.split(stage["command"])
    if run.kind == "ladder":  # It shows what it showed, until it plays another stage.
        stage = stage | {"is_live": False}
    if run.kind != "study":
        return stage | {"source": source, "games": int(words[words.index("--games") + 1])}
    flags = dict(zip(words[::2], words[1::2], strict=True))
    stage = stage | {
        "source": source,
        "confirm_games": int(flags["--confirm"]),
        "only": flags["--only"].split(",") if "--only" in flags else [],
        "start_from": flags.get("--from"),
    }
    if stage["seconds"] is None or stage.get("duration") is not None:
        return stage
    # Format 1 turned `--time` into games, and then played those however long they took.
    if not run.is_concluded(number):
        return stage | {"seconds": None}
    used = stage["seconds"] - max((s["seconds"] or 0 for s in stages[:number]), default=0)
    return stage | {"duration": used, "elapsed": used}


def _study_conclusion(run: Run, stage: int, conclusion: Json) -> Json:
    """Add the figures on which a verdict rests. Format 1 kept only the values and the verdict."""
    if "confirmation" in conclusion:
        return conclusion
    log, has_values = Log(run), bool(conclusion["params"])
    contest = log.confirmation(stage)
    if not has_values:
        tally = Tally(len(contest.seatings))
    else:
        tally = distinct_tally(log, contest) if contest.is_one_game else log.tally(contest)
    confirmation = at_face_value(tally, estimates.ALPHA / 2**stage, len(contest.names) > 2)
    gains = stage_gains(log, stage, has_values)
    return conclusion | gains._asdict() | {"confirmation": confirmation}
