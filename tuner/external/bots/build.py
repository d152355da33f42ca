"""Turn a command's spec and values into a startable program: write its files and build it."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.matches import BotFailure
from tuner.core.params import Values, format_value, values_json
from tuner.external.bots import workspaces
from tuner.external.bots.build_output import excerpt, read_output
from tuner.external.bots.neighbours import link, neighbours
from tuner.external.bots.one_build import rewriting
from tuner.external.bots.project_copy import layout_of
from tuner.external.bots.spec import CommandSpec, Pairs
from tuner.external.process.pauses import pauses
from tuner.external.process.run import describe_exit, describe_start_error, run_program
from tuner.external.process.shortages import memory_kills, stop_if_build_was_starved
from tuner.external.process.templates import (
    Words,
    fill,
    placeholders,
    require_program,
    require_scripts,
)
from tuner.external.process.tree import Launch
from tuner.project import cache

BUILD_SECONDS = 600.0
TIME_FILE = "build_seconds"
"""The file in a build's folder that holds the seconds it took."""
MAX_FAILED_BUILDS = 1000
OUTPUT_SUFFIXES = frozenset({".class", ".o", ".hi", ".pyc"})
"""Files that are never linked: a compiler may write them, and would write through the link."""

Failure = tuple[str, str, str]
"""A failed build's reason, command line and output."""


class BuildFailed(InputError):
    """A bot's build command failed. Holds the reason, the command line and its output."""

    def __init__(self, name: str, reason: str, command: str, output: str) -> None:
        super().__init__(name, reason, command, output)
        self.name, self.reason, self.command = name, reason, command
        self.whole_output, self.output = output, excerpt(output)

    def __str__(self) -> str:
        head = f"The build of {self.name} failed: it {self.reason}.\nCommand: {self.command}"
        return f"{head}\n{self.output}".rstrip()

    def at_seat(self, seat: int) -> BotFailure:
        """The failure of the seat that this bot was to take."""
        return BotFailure(seat, f"its build {self.reason}", self.command, self.output)


_failed_builds: dict[object, Failure] = {}
"""This run's failed builds, so that each is tried only once. Never kept on disk."""
_linked: set[Path] = set()
"""The candidates' folders whose links this run has brought up to date."""


def launch(spec: CommandSpec, values: Values, name: str) -> Launch:
    """Return how to start the bot with these values, building it first if need be."""
    if spec.literal:
        return Launch(spec.run, dict(spec.env), spec.folder)
    texts, folder, copy = _value_texts(spec, values), spec.folder, None
    if spec.build or spec.sources:
        built = _built_folder(spec, texts, values, name)
        texts = _paths(spec, built) | texts
        if spec.runs_in_copy:
            folder, copy = layout_of(spec).place(spec.folder, built), built
    if spec.fixed_file:
        folder = _working_folder(spec, folder / spec.fixed_file, values)
    command = _filled(spec, spec.run, spec.env, texts, copy)._replace(cwd=folder)
    if spec.sources and spec.read_at_start:
        read = rewriting.environment(spec.sources.project, spec.read_at_start, values)
        return command._replace(env={**command.env, **read})
    return command


def build_seconds(spec: CommandSpec, values: Values, name: str) -> float:
    """How long this candidate took to build, whenever that was."""
    return float(
        (_built_folder(spec, _value_texts(spec, values), values, name) / TIME_FILE).read_text()
    )


def reset_builds() -> None:
    """Forget failed builds and links, as the user may have fixed what no cache key covers."""
    _failed_builds.clear()
    _linked.clear()
    layout_of.cache_clear()


def _value_texts(spec: CommandSpec, values: Values) -> dict[str, str]:
    """The text for each parameter's placeholder, and for {params_file} if it is used."""
    texts = {key: format_value(value) for key, value in values.items()}
    texts |= {f"{key}:d": str(int(on)) for key, on in values.items() if isinstance(on, bool)}
    settings = (text for _, text in spec.env + spec.build_env)
    if "params_file" in placeholders([*spec.run, *spec.build, *settings]):
        texts["params_file"] = str(_params_folder(values) / "params.json")
    return texts


def _filled(
    spec: CommandSpec, words: Words, env: Pairs, texts: Mapping[str, str], copy: Path | None
) -> Launch:
    """A run or build command with `texts` in its placeholders, to start in a copy or at home."""

    def filled(word: str) -> str:
        return fill(layout_of(spec).moved(word, copy) if copy else word, texts)

    folder = layout_of(spec).place(spec.folder, copy) if copy else spec.folder
    return Launch(tuple(map(filled, words)), {key: filled(text) for key, text in env}, folder)


def _params_folder(values: Values) -> Path:
    content = values_json(values)
    return cache.get_or_create(content, lambda folder: (folder / "params.json").write_text(content))


def _working_folder(spec: CommandSpec, file: Path, values: Values) -> Path:
    """Return a folder with this candidate's parameter file, and links to the files beside it."""
    named = {Path(word).parts[0] for word in spec.run if Path(word).parts}
    content = values_json(values)
    key = (file, spec.run, spec.files, content)
    folder = cache.get_or_create(key, lambda folder: (folder / file.name).write_text(content))
    if (real := folder.resolve()) not in _linked:
        link(neighbours(file, named), folder)
        _linked.add(real)
    return folder


def _paths(spec: CommandSpec, folder: Path) -> dict[str, str]:
    """The texts for {program}, {source} and {dir} in a build's folder."""
    paths = {"program": folder / "program"}
    if spec.builds_in_copy:
        own = {"dir": spec.folder, "source": spec.main}
        paths |= {key: layout_of(spec).place(path, folder) for key, path in own.items() if path}
    elif spec.main:
        paths["source"] = folder / "source" / spec.main.name
    return {key: str(path) for key, path in paths.items()}


def _built_folder(spec: CommandSpec, texts: dict[str, str], values: Values, name: str) -> Path:
    """Return the cached folder with this candidate's source and program, built if missing."""
    built_values = tuple((key, texts[key]) for key in spec.build_params)
    key = (spec.code_key, spec.read_at_start, built_values)

    def make(folder: Path) -> None:
        if failure := _failed_builds.get(key):
            folder.rmdir()
            raise BuildFailed(name, *failure)
        started = time.perf_counter()
        paused, killed = pauses(), memory_kills()
        failure = _write_and_build(spec, texts, values, name, folder)
        stop_if_build_was_starved(name, failure, killed)
        if failure and paused != pauses():  # Not remembered: its game is played again.
            raise BuildFailed(name, *failure)
        if failure:
            if len(_failed_builds) >= MAX_FAILED_BUILDS:
                _failed_builds.clear()
            _failed_builds[key] = (*failure[:2], excerpt(failure[2]))
            raise BuildFailed(name, *failure)
        (folder / TIME_FILE).write_text(str(time.perf_counter() - started))

    folder = cache.get_or_create(key, make)
    if spec.main and not spec.builds_in_copy and (real := folder.resolve()) not in _linked:
        _link_source(spec, spec.main, folder)
        _linked.add(real)
    return folder


def _write_and_build(
    spec: CommandSpec, texts: dict[str, str], values: Values, name: str, folder: Path
) -> Failure | None:
    contents = {}
    if spec.sources and spec.read_at_start:
        contents = rewriting.rewrite(spec.sources.project, spec.read_at_start, values).files
    elif spec.sources:
        contents = spec.sources.project.with_values(values)
    if workspaces.is_crate(spec):
        with workspaces.workspace(spec) as shared:
            layout_of(spec).write_sources(shared, contents)
            if not (failure := _build(spec, texts, name, shared, folder)):
                workspaces.copy_out(shared, folder)
            return failure
    if spec.builds_in_copy:
        layout_of(spec).create(folder)
        layout_of(spec).write_sources(folder, contents)
    elif spec.main:
        path = Path(_paths(spec, folder)["source"])
        path.parent.mkdir()
        path.write_bytes(contents[spec.main.name])
        path.chmod(0o700)
        _link_source(spec, spec.main, folder)
    return _build(spec, texts, name, folder, folder) if spec.build else None


def _link_source(spec: CommandSpec, main: Path, folder: Path) -> None:
    """Link the files beside a single source to its copy, which may include or read them."""
    others = neighbours(main, {Path(key).name for key, _ in spec.files})
    wanted = (p for p in others if p.suffix not in OUTPUT_SUFFIXES and p.name != main.stem)
    link(wanted, folder / "source")


def _build(
    spec: CommandSpec, texts: dict[str, str], name: str, folder: Path, logs: Path
) -> Failure | None:
    """Run the build in a candidate's folder, and keep its output in `logs`."""
    texts, copy = _paths(spec, folder) | texts, folder if spec.builds_in_copy else None
    command = _filled(spec, spec.build, spec.build_env, texts, copy)
    if copy and "CARGO_TARGET_DIR" in os.environ:  # There, candidates would overwrite each other.
        command = command._replace(env={"CARGO_TARGET_DIR": "target", **command.env})
    require_program(command.argv[0], command.cwd, f"The build of {name}", command.env)
    require_scripts(command.argv, command.cwd, f"The build of {name}")
    try:
        finished = run_program(command, BUILD_SECONDS, spare_daemons=True, logs=logs)
    except OSError as error:
        return describe_start_error(command, error), command.command_line, ""
    if finished.status is None:
        reason = f"did not end in {BUILD_SECONDS:g} s"
    elif finished.status:
        reason = describe_exit(finished.status)
    elif "program" in placeholders(spec.run) and not any(folder.glob("program*")):
        reason = "wrote no {program}"
    else:
        return None
    return reason, command.command_line, read_output(logs)
