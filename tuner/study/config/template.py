"""What `tuner init` writes: a study file for the folder's bot, or else an example that runs."""

import json
import logging
import re
from pathlib import Path

from tuner.core.errors import InputError, unknown
from tuner.core.wording import name_list
from tuner.external.process.templates import split_command
from tuner.project.rules import is_common_folder, suffix_of

log = logging.getLogger(__name__)

TEMPLATES = {
    "referee": "a referee that starts the bots",
    "brutaltester-old": "a CodinGame referee that speaks in ### lines",
    "chess": "a UCI chess engine",
    "kaggle": "an agent for a kaggle-environments game",
}
"""What each kind of `tuner init` is for. Its files are in templates/KIND/, with a study.toml."""
DEFAULT_KIND = "referee"
STUDY_FILE = "study.toml"
REFEREE_KINDS = ("referee", "brutaltester-old")
HEADING = """\
# A study of this folder's bot, for tuner:
#
#   tuner mark study.toml     finds the constants, and with --write marks them
#   tuner check study.toml    tries the set-up, and estimates the time
#   tuner tune study.toml     searches, then confirms the gain on fresh games
#
# Commands run without a shell, and the bot's in a copy of this folder.
"""
SEARCH_TABLE = """\
[search]
games = 20000  # The whole budget.
"""
SPSA_BOT = """\
[bot]
run = "./engine"  # Put in your engine, built so that it offers these parameters as UCI options.
# options = { Hash = 16 }  # UCI options that stay fixed.
"""
SPSA_PARAMS = """\
[params]  # tuner needs no c_end or r_end. It keeps them for `export --format openbench|fishtest`.
"""


def write_template(
    folder: Path, kind: str | None = None, spsa: Path | None = None, referee: str | None = None
) -> list[Path]:
    """Write a study file and any example programs, or nothing if one of them exists.

    `spsa` is an OpenBench or fishtest list, which becomes the [params] of a chess study.
    Returns the files, the study file first.
    """
    if spsa and kind not in (None, "chess"):
        raise InputError(f"--spsa writes a chess study, so it does not go with --kind {kind}.")
    if kind is None:
        kind = "chess" if spsa else DEFAULT_KIND
    if kind not in TEMPLATES:
        raise unknown("kind", kind, TEMPLATES)
    if referee is not None and kind not in REFEREE_KINDS:
        raise InputError(f"A {kind} study takes no --referee, since tuner plays its games.")
    referee_words = () if referee is None else split_command(referee, "--referee")[0]
    files = filter(Path.is_file, (Path(__file__).parent / "templates" / kind).iterdir())
    examples = {path.name: path.read_text() for path in sorted(files)}
    study = examples.pop(STUDY_FILE)
    head, game = study.partition("\n[bot]\n")[0].split("\n[game", 1)
    bot = None if (folder / STUDY_FILE).exists() else _bot_table(folder, kind, referee_words)
    if bot or spsa:
        tables = [f"{HEADING if bot else head}\n[game{game}", bot or SPSA_BOT, SEARCH_TABLE]
        if spsa:
            from tuner.study.config.spsa_lists import params_from_list

            tables.insert(2, SPSA_PARAMS + params_from_list(spsa))
        study, examples = "\n".join(tables), {}
    if referee is not None:
        study = re.sub(r"(?m)^referee = .*", lambda _: f"referee = {_toml(referee)}", study)
        examples.pop("example_referee.py", None)
    elif bot and kind in REFEREE_KINDS:
        study = study.replace('\nreferee = "python3 example_referee.py', '\n# referee = "./referee')
    written = _write_new(folder, {STUDY_FILE: study} | examples)
    if bot and referee is None and kind in REFEREE_KINDS:
        log.warning(f"Put your referee's command under [game] in {written[0]}.")
    return written


def _bot_table(folder: Path, kind: str, referee_words: tuple[str, ...]) -> str | None:
    """Return the [bot] table for the program in a folder, if there is one, and say which it is."""
    from tuner.study.config.layouts import find_bots

    if not folder.is_dir() or is_common_folder(folder.resolve()):
        return None
    named = [word for word in referee_words if (folder / word[:200]).is_file()]
    bots = find_bots(folder, named)
    if kind == "kaggle":
        bots = [bot for bot in bots if bot.file.endswith(".py")]
    if not bots:
        return None
    bot = bots[0]
    keys = {"source": bot.source, "build": bot.build, "run": bot.run}
    if kind == "kaggle":
        keys = {"source": bot.file}
    lines = [f"{key} = {_toml(value)}" for key, value in keys.items() if value]
    notice = f"The bot is taken from {bot.file}:" + "".join(f"\n  {line}" for line in lines)
    depth = bot.file.count("/")
    rivals = [other for other in bots[1:] if other.file.count("/") == depth]
    if rivals := [other for other in rivals if suffix_of(other.file) == suffix_of(bot.file)]:
        names = name_list([f"{other.name} ({other.file})" for other in rivals])
        notice += f"\nIf it is another program, edit [bot]. The folder also holds {names}."
    log.warning(notice)
    return "\n".join(["[bot]", *lines, ""])


def _toml(value: object) -> str:
    """Write a text or a list of texts, which TOML quotes as JSON does."""
    return json.dumps(value, ensure_ascii=False)


def _write_new(folder: Path, contents: dict[str, str]) -> list[Path]:
    """Write all of these files, or none if one exists."""
    written: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            with (folder / name).open("xb") as file:
                written.append(folder / name)
                file.write(content.encode(errors="surrogateescape"))
    except OSError as error:
        for path in written:
            path.unlink()
        if isinstance(error, FileExistsError):
            raise InputError(
                f"{error.filename} exists, and is left as it is. Move it, or use another folder."
            ) from None
        raise InputError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    return written
