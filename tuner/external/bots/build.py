"""Turn a command's spec and values into a startable program: write its files and build it."""

import json
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.params import Values, format_value
from tuner.external.bots import cache
from tuner.external.bots.markers import MarkedProject
from tuner.external.process.run import describe_exit, describe_start_error, run_program
from tuner.external.process.templates import Words, fill, placeholders, require_program
from tuner.external.process.tree import Launch
from tuner.external.program_files import CODE_SUFFIXES, require_scripts

log = logging.getLogger(__name__)

BUILD_SECONDS = 600.0
MAX_BUILD_OUTPUT = 4000
TIME_FILE = "build_seconds"
"""The file in a build's folder that holds the seconds it took."""
MAX_LINKS = 2000
"""How many of the user's files are linked into a candidate's folder."""
MAX_FAILED_BUILDS = 1000
OUTPUT_SUFFIXES = frozenset({".class", ".o", ".hi", ".pyc"})
"""Files that are never linked: a compiler may write them, and would write through the link."""

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class CommandSpec:
    """How to build and run a bot, with the placeholders not yet filled in."""

    folder: Path
    run: Words
    env: Pairs = ()
    build: Words = ()
    build_env: Pairs = ()
    source_path: Path | None = None
    source: MarkedProject | None = field(default=None, hash=False)
    """The marked source, read once, so that an edit during a run changes no candidate."""
    build_params: tuple[str, ...] = ()
    """The parameters that the source or the build depend on."""
    fixed_file: str | None = None
    """The name under which the bot reads its values, in its working folder."""
    files: Pairs = ()
    """The user's program files, and their hashes."""
    stamp: str = ""
    """A hash of the other code in the folder, so that an edit there forces new builds."""
    literal: bool = False
    """Whether braces in the command are plain text, as after `exec:`."""


class BuildFailed(InputError):
    """A bot's build command failed. Holds the reason, the command line and its output."""

    def __init__(self, name: str, reason: str, command: str, output: str) -> None:
        super().__init__(name, reason, command, output)
        self.name, self.reason, self.command, self.output = name, reason, command, output

    def __str__(self) -> str:
        head = f"The build of {self.name} failed: it {self.reason}.\nCommand: {self.command}"
        return f"{head}\n{self.output}".rstrip()


_failed_builds: dict[object, tuple[str, str, str]] = {}
"""This run's failed builds, so that each is tried only once. Never kept on disk."""
_linked: set[Path] = set()
"""The candidates' folders whose links this run has brought up to date."""


def launch(spec: CommandSpec, values: Values, name: str) -> Launch:
    """Return how to start the bot with these values, building it first if need be."""
    if spec.literal:
        return Launch(spec.run, dict(spec.env), spec.folder)
    texts = _value_texts(spec, values)
    if spec.build or spec.source:
        texts |= _paths(spec, _built_folder(spec, texts, values, name))
    folder = _working_folder(spec, spec.fixed_file, values) if spec.fixed_file else spec.folder
    return _filled(spec.run, spec.env, texts, folder)


def build_seconds(spec: CommandSpec, values: Values, name: str) -> float:
    """How long this candidate took to build, whenever that was."""
    return float(
        (_built_folder(spec, _value_texts(spec, values), values, name) / TIME_FILE).read_text()
    )


def reset_builds() -> None:
    """Forget failed builds and links, as the user may have fixed what no cache key covers."""
    _failed_builds.clear()
    _linked.clear()


def _value_texts(spec: CommandSpec, values: Values) -> dict[str, str]:
    """The text for each parameter's placeholder, and for {params_file} if it is used."""
    texts = {key: format_value(value) for key, value in values.items()}
    texts |= {f"{key}:d": str(int(on)) for key, on in values.items() if isinstance(on, bool)}
    settings = (text for _, text in spec.env + spec.build_env)
    if "params_file" in placeholders([*spec.run, *spec.build, *settings]):
        texts["params_file"] = str(_params_folder(values) / "params.json")
    return texts


def _filled(words: Words, env: Pairs, texts: dict[str, str], folder: Path) -> Launch:
    """A run or build command, with its placeholders replaced by `texts`."""
    argv = tuple(fill(word, texts) for word in words)
    return Launch(argv, {key: fill(text, texts) for key, text in env}, folder)


def _as_json(values: Values) -> str:
    return json.dumps(dict(values), indent=2) + "\n"


def _params_folder(values: Values) -> Path:
    content = _as_json(values)
    return cache.get_or_create(content, lambda folder: (folder / "params.json").write_text(content))


def _working_folder(spec: CommandSpec, file_name: str, values: Values) -> Path:
    """Return a folder with this candidate's parameter file and links to the study's files."""
    named = {Path(word).parts[0] for word in spec.run if Path(word).parts}
    content = _as_json(values)
    key = (spec.folder, spec.run, spec.files, file_name, content)
    folder = cache.get_or_create(key, lambda folder: (folder / file_name).write_text(content))
    if (real := folder.resolve()) not in _linked:
        _link(_neighbours(spec.folder / file_name, named), folder)
        _linked.add(real)
    return folder


def _paths(spec: CommandSpec, folder: Path) -> dict[str, str]:
    """The texts for {program} and {source} in a build's folder."""
    paths = {"program": str(folder / "program")}
    if spec.source_path:
        # As many of the source's own folders as its includes climb out of with `../`.
        climbed = max(Path(file).parts.count("..") for file in _copied_files(spec))
        paths["source"] = str(folder.joinpath("source", *spec.source_path.parts[-1 - climbed :]))
    return paths


def _copied_files(spec: CommandSpec) -> list[str]:
    """The files that a candidate has copies of: its includes too, if one of them is marked."""
    assert spec.source is not None and spec.source_path is not None
    main = spec.source_path.name
    return list(spec.source.files) if any(m.file != main for m in spec.source.markers) else [main]


def _built_folder(spec: CommandSpec, texts: dict[str, str], values: Values, name: str) -> Path:
    """Return the cached folder with this candidate's source and program, built if missing."""
    built_values = tuple((key, texts[key]) for key in spec.build_params)
    key = (spec.folder, spec.source_path, spec.files, spec.build, spec.build_env)
    key_with_values = (*key, spec.stamp, built_values)

    def make(folder: Path) -> None:
        if failure := _failed_builds.get(key_with_values):
            folder.rmdir()
            raise BuildFailed(name, *failure)
        started = time.perf_counter()
        _write_source(spec, values, folder)
        if spec.build and (failure := _build(spec, texts | _paths(spec, folder), name)):
            if len(_failed_builds) >= MAX_FAILED_BUILDS:
                _failed_builds.clear()
            _failed_builds[key_with_values] = failure
            raise BuildFailed(name, *failure)
        (folder / TIME_FILE).write_text(str(time.perf_counter() - started))

    folder = cache.get_or_create(key_with_values, make)
    if spec.source_path and (real := folder.resolve()) not in _linked:
        _link_source(spec, folder)
        _linked.add(real)
    return folder


def _write_source(spec: CommandSpec, values: Values, folder: Path) -> None:
    if spec.source is None or spec.source_path is None:
        return
    home = Path(_paths(spec, folder)["source"]).parent
    contents = spec.source.with_values(values)
    for file in _copied_files(spec):
        (home / file).parent.mkdir(parents=True, exist_ok=True)
        (home / file).write_bytes(contents[file])
        (home / file).chmod(0o700)
    _link_source(spec, folder)


def _link_source(spec: CommandSpec, folder: Path) -> None:
    """Link the files beside the user's source to its copy, which may include or read them."""
    assert spec.source_path is not None
    home, stem = Path(_paths(spec, folder)["source"]).parent, spec.source_path.stem
    needed = {Path(key).name for key, _ in spec.files}
    for inner, file in {Path(file).parent: file for file in _copied_files(spec)}.items():
        others = _neighbours(spec.source_path.parent / file, needed)
        _link(
            (p for p in others if p.suffix not in OUTPUT_SUFFIXES and p.name != stem), home / inner
        )


def _link(paths: Iterable[Path], folder: Path) -> None:
    """Add the links that a folder lacks: a cached one may be older than some of the files."""
    for path in paths:
        with suppress(FileExistsError):
            (folder / path.name).symlink_to(path)


def _neighbours(path: Path, needed: set[str]) -> list[Path]:
    """Up to MAX_LINKS entries beside a file: the `needed` first, then frozen ones and code."""
    others = [
        other
        for other in path.parent.iterdir()
        if other.name in needed or not other.name.startswith((".", "__pycache__"))
        if other.name != path.name
    ]
    if len(others) > MAX_LINKS:
        _warn_of_crowd(path.parent)
        others.sort(key=lambda p: (p.name not in needed, *_crowd_rank(p)))
    return others[:MAX_LINKS]


def _crowd_rank(path: Path) -> tuple[bool, bool, bool, str]:
    is_folder = path.is_dir()
    return (
        path.is_symlink() and not is_folder,
        path.suffix not in CODE_SUFFIXES,
        not is_folder,
        path.name,
    )


@lru_cache(maxsize=64)
def _warn_of_crowd(folder: Path) -> None:
    log.warning(
        f"The bot's folder {folder.name} has over {MAX_LINKS:,} entries, and each candidate sees "
        "only that many. Move the files that it does not read, such as replays, to a subfolder."
    )


def _build(spec: CommandSpec, texts: dict[str, str], name: str) -> tuple[str, str, str] | None:
    """Run the build. Return None, or the reason, command line and output of its failure."""
    command = _filled(spec.build, spec.build_env, texts, spec.folder)
    require_program(command.argv[0], command.cwd, f"The build of {name}", command.env)
    require_scripts(command.argv, command.cwd, f"The build of {name}")
    try:
        finished = run_program(command, BUILD_SECONDS, spare_daemons=True)
    except OSError as error:
        return describe_start_error(command, error), command.command_line, ""
    if finished.status is None:
        reason = f"did not end in {BUILD_SECONDS:g} s"
    elif finished.status:
        reason = describe_exit(finished.status)
    elif not any(Path(texts["program"]).parent.glob("program*")):
        reason = "wrote no {program}"
    else:
        return None
    output = finished.stdout[-MAX_BUILD_OUTPUT:].decode(errors="replace") + finished.stderr_tail
    return reason, command.command_line, output[-MAX_BUILD_OUTPUT:]
