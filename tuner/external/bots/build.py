"""Make a candidate's copy of the project, with its values in the sources, and build it there."""

import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from tuner.core.errors import InputError
from tuner.core.matchups import BotFailure
from tuner.core.params import Values, format_value, values_json
from tuner.external.bots import cargo, cmake
from tuner.external.bots.build_output import excerpt, read_output
from tuner.external.bots.one_build import rewriting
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
from tuner.external.process.tree import Launch, ProcessTree
from tuner.project import cache, rules
from tuner.project.checkout import Checkout, checkout

BUILD_SECONDS = 600.0
OUTPUT = "tuner-build"
"""The folder in a copy's root for {program}, the build's two streams and its time."""
TIME_FILE = f"{OUTPUT}/seconds"
MAX_FAILED_BUILDS = 1000
LONG_AGO = 10**9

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
        """Return the failure of the seat that this bot was to take."""
        return BotFailure(seat, f"its build {self.reason}", self.command, self.output)


failed_builds: dict[object, Failure] = {}
"""This run's failed builds, so that each is tried only once. Never kept on disk."""


def built(spec: CommandSpec, values: Values, name: str, *, unplayed: bool = False) -> Path:
    """Return the root of the cached copy that is built with these values. Raises BuildFailed.

    With `unplayed` it is a second such copy, which is only there to be copied.
    """
    built_values = [(key, format_value(values[key])) for key in spec.build_params]
    key = ascii((spec.code_key, spec.read_at_start, built_values, unplayed))

    def make(root: Path) -> None:
        if failure := failed_builds.get(key):
            root.rmdir()
            raise BuildFailed(name, *failure)
        started, paused, killed = time.perf_counter(), pauses(), memory_kills()
        failure = _copy_and_build(spec, values, name, root.resolve())
        stop_if_build_was_starved(name, failure, killed)
        if failure and paused == pauses():  # After a pause, its game is played again.
            if len(failed_builds) >= MAX_FAILED_BUILDS:
                failed_builds.clear()
            failed_builds[key] = (*failure[:2], excerpt(failure[2]))
        if failure:
            raise BuildFailed(name, *failure)
        (root / TIME_FILE).write_text(str(time.perf_counter() - started))
        Checkout(root.resolve()).settle()

    owner = spec.base.manifest.build_digest
    return cache.get_or_create(key, make, owner=owner, is_build=True).resolve()


def source_edits(spec: CommandSpec, values: Values) -> dict[str, bytes | None]:
    """Return the new contents of the sources that these values change, by their stored paths."""
    if spec.sources is None:
        return {}
    project = spec.sources.project
    if spec.read_at_start:
        contents = rewriting.rewrite(project, spec.read_at_start, values).files
    else:
        contents = project.with_values(values)
    return {
        spec.stored_path(spec.sources.home / file): content
        for file, content in contents.items()
        if content != project.files[file]
    }


def filled(
    spec: CommandSpec, words: Words, env: Pairs, values: Values, copy: Checkout | None
) -> Launch:
    """Return a run or build command as it starts in this copy, with its placeholders filled."""
    folder, settings = copy.folder if copy else spec.folder, dict(env)
    texts = {"dir": str(folder)}
    if copy:
        texts["program"] = str(copy.root / OUTPUT / "program")
        if spec.main:
            texts["source"] = str(copy.place(os.path.relpath(spec.main, spec.folder)))
            if words[0] == "{source}" and not os.access(texts["source"], os.X_OK):
                Path(texts["source"]).chmod(0o700)
        words, settings = copy.command(words, settings)
    if spec.literal:
        return Launch(words, settings, folder)
    texts |= {key: format_value(value) for key, value in values.items()}
    texts |= {f"{key}:d": str(int(on)) for key, on in values.items() if isinstance(on, bool)}
    if "params_file" in placeholders([*words, *settings.values()]):
        content = values_json(values)
        made = cache.get_or_create(content, lambda new: (new / "params.json").write_text(content))
        texts["params_file"] = str(made / "params.json")
    settings = {key: fill(text, texts) for key, text in settings.items()}
    return Launch(tuple(fill(word, texts) for word in words), settings, folder)


def _copy_and_build(spec: CommandSpec, values: Values, name: str, root: Path) -> Failure | None:
    edits = dict.fromkeys(_old_programs(spec)) | source_edits(spec, values)
    if not cargo.is_crate(spec):
        copy = checkout(spec.base.manifest, root, edits, real_pins=True)
        return _build(spec, values, name, copy)
    with cargo.lasting_copy(spec, edits) as copy:
        if not (failure := _build(spec, values, name, copy)):
            cargo.copy_out(copy, root)
            shutil.rmtree(copy.root / OUTPUT)
        return failure


def _old_programs(spec: CommandSpec) -> Iterator[str]:
    """Yield the stored programs that the build must make again, so that none plays in its stead."""
    sources = spec.sources.project.files if spec.sources else ()
    classes = {f"{Path(file).stem}.class" for file in sources}
    yield from (path for path in spec.base.manifest.files if rules.name_of(path) in classes)
    if "program" in placeholders(spec.run):
        return
    for word in spec.run_paths:
        path = spec.stored_path(spec.folder / spec.base.resolve(word))
        is_inside = path in spec.base.manifest.files and not path.startswith("../")
        if is_inside and _is_program(spec.base.place(path)):
            yield path


def _is_program(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix == ".jar" or rules.is_native(file.read(4))


def _age_compiled_files(copy: Checkout) -> None:
    """Make what the user has compiled older than any source, so that `make` compiles it again.

    It may come from other flags, or need a marked header that the Makefile does not list.
    """
    for path, file in copy.manifest.files.items():
        is_library = rules.suffix_of(path) in (".a", *rules.BINARY_SUFFIXES)
        with suppress(FileNotFoundError):  # It was left out.
            if is_library or (file.executable and _is_program(copy.place(path))):
                os.utime(copy.place(path), (LONG_AGO, LONG_AGO))


def _build(spec: CommandSpec, values: Values, name: str, copy: Checkout) -> Failure | None:
    """Run the build in a copy, and keep its output there."""
    output = copy.root / OUTPUT
    output.mkdir(exist_ok=True)
    _age_compiled_files(copy)
    command = filled(spec, spec.build, spec.build_env, values, copy)
    require_program(command.argv[0], command.cwd, f"The build of {name}", command.env)
    require_scripts(command.argv, command.cwd, f"The build of {name}")
    command = command._replace(env={**_safe_settings(), **command.env})
    try:
        for configure in cmake.move_settings(copy, spec):
            run_program(command._replace(argv=configure), BUILD_SECONDS)
        start = partial(ProcessTree, spare_daemons=True)
        finished = run_program(command, BUILD_SECONDS, start=start, logs=output)
    except OSError as error:
        return describe_start_error(command, error), command.command_line, ""
    if finished.status is None:
        reason = f"did not end in {BUILD_SECONDS:g} s"
    elif finished.status:
        reason = describe_exit(finished.status)
    elif "program" in placeholders(spec.run) and not any(output.glob("program*")):
        reason = "wrote no {program}"
    else:
        return None
    return reason, command.command_line, read_output(output)


def _safe_settings() -> Mapping[str, str]:
    """Return the variables that keep a build from writing outside its copy."""
    settings = {"GIT_OPTIONAL_LOCKS": "0"}  # `go build` runs `git status`, which writes the index.
    if "CARGO_TARGET_DIR" in os.environ:  # There, candidates would overwrite each other.
        settings["CARGO_TARGET_DIR"] = "target"
    return settings
