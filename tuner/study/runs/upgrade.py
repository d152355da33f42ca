"""Turn the rows of earlier releases into today's records, as they are read.

No other module outside `store` knows of formats. Stored rows are never rewritten, and a resumed run
adds today's rows to its old ones, so each row is known by its shape.
"""

import shlex
from typing import Any

from tuner.core.tally import Tally
from tuner.store.log import Log
from tuner.store.runs import Run
from tuner.study.runs.confirmation import at_face_value, stage_alpha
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
        tally = distinct_tally(log, contest) if contest.copies else log.tally(contest)
    confirmation = at_face_value(tally, stage_alpha(stage), len(contest.names) > 2)
    gains = stage_gains(log, stage, has_values)
    return conclusion | gains._asdict() | {"confirmation": confirmation}
