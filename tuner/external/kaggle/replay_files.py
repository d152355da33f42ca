"""The files that a Kaggle game leaves for `tuner replay`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tuner.core.matchups import BotFailure


def write_episode(
    env: Any, names: Sequence[str], failures: Sequence[BotFailure], folder: Path
) -> None:
    """Write the environment's own page and JSON, and what each seat printed."""
    env.info["TeamNames"] = list(names)
    files = {"episode.json": env.render(mode="json")}
    # The page holds its data in a script, unescaped, so users' text must not close that.
    env.info["TeamNames"] = [name.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}") for name in names]
    agents = [{"name": name} for name in env.info["TeamNames"]]
    files["replay.html"] = env.render(mode="html", logs=[], agents=agents)
    for seat in range(len(names)):
        ending = [f"It {f.reason}.\n{f.detail}\n" for f in failures if f.seat == seat]
        files[f"seat-{seat + 1}.log"] = "".join([*_printed(env.logs, seat), *ending])
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", errors="replace")


def _printed(logs: list[list[dict[str, Any]]], seat: int) -> list[str]:
    """Return each step's output.

    Only agents' entries have a duration; the others are the game's.
    """
    moves = [step for step in logs if any("duration" in entry for entry in step)]
    texts = [step[seat].get("stdout", "") + step[seat].get("stderr", "") for step in moves]
    return [f"[step {number}] {text.rstrip()}\n" for number, text in enumerate(texts) if text]
