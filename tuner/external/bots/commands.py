"""Bots that are commands: what they declare, checked before anything runs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError, unknown
from tuner.core.params import SWITCH, Param, Value
from tuner.core.players import Bot, Player
from tuner.external.bots import build, file_kinds
from tuner.external.bots.markers.tokens import TYPED, language_of
from tuner.external.bots.project_copy import run_paths
from tuner.external.bots.sources import SourceKey, read_sources
from tuner.external.bots.spec import CommandSpec
from tuner.external.process.templates import (
    Words,
    is_file,
    placeholders,
    require_program,
    split_command,
)
from tuner.external.process.tree import Launch
from tuner.external.program_files import (
    code_stamp,
    file_key,
    hash_bytes,
    hash_files,
    named_programs,
    require_scripts,
)

RESERVED = ("params_file", "source", "program")
"""The placeholders that are not parameters. Nor is {dir}, unless a parameter has that name."""


@dataclass(frozen=True)
class Command(Bot):
    """A bot that runs as a user's program. Made by `make_command` or `plain_command`."""

    spec: CommandSpec = field(repr=False)
    templates: tuple[tuple[str, str], ...]
    """The templates as the user wrote them, by their key in the study file."""
    options: tuple[tuple[str, Value], ...] = ()
    """A chess engine's fixed UCI options."""
    option_params: tuple[str, ...] = ()
    """The parameters that reach a chess engine as UCI options."""
    build_once: bool = True
    """Whether a search may play one build that reads the marked values at start."""

    def needs_build(self, names: Iterable[str]) -> bool:
        """Whether new values for these parameters cost a run of the build command."""
        return bool(self.spec.build) and not set(self.spec.build_params).isdisjoint(names)

    def build_seconds(self, player: Player) -> float:
        return build.build_seconds(self.spec, player.values, player.name)

    def files(self) -> list[Path]:
        return [self.spec.folder / key for key, _ in self.spec.files]

    def identity(self) -> dict[str, Any]:
        options = {"options": dict(self.options)} if self.options else {}
        return {**dict(self.templates), **options, "files": dict(self.spec.files)}


def make_command(
    name: str,
    *,
    run: str,
    folder: Path,
    params: tuple[Param, ...] = (),
    env: Mapping[str, str] = {},
    source: SourceKey | None = None,
    build: str | None = None,
    build_once: bool = True,
    params_file: str | None = None,
    options: Mapping[str, Value] | None = None,
    main_only: bool = False,
) -> Command:
    """Check a study file's description of a bot, and return the bot. Raises InputError.

    `params_file` is for a bot that reads a file of that fixed name in its working folder.
    `options` makes it a chess engine, which gets as UCI options all parameters that no marker,
    placeholder or file carries. `main_only` is as for `read_sources`.
    """
    folder = folder.absolute()
    run_words, settings = split_command(run, f"The run command of {name}")
    build_words, build_settings = (
        split_command(build, f"The build command of {name}") if build is not None else ((), {})
    )
    sources = None if source is None else read_sources(folder, source, build, main_only=main_only)
    by_name = {param.name: param for param in sources.project.params} if sources else {}
    marked_names = tuple(by_name)
    by_name |= {param.name: param for param in params}

    in_run = _used_names(name, "run", [*run_words, *settings.values(), *env.values()], by_name)
    in_build = _used_names(name, "build", [*build_words, *build_settings.values()], by_name)
    uses_dir = "dir" in (in_run | in_build) - by_name.keys()
    if uses_dir and sources is None:
        raise InputError(f'{name} uses {{dir}} but has no source. Add a line: source = "src"')
    is_project = sources is not None and (sources.main is None or uses_dir)
    spec = CommandSpec(
        folder,
        run_words,
        _checked_env(name, {**env, **settings}),
        build_words,
        tuple(build_settings.items()),
        sources,
        builds_in_copy=is_project or (sources is not None and not sources.is_main_alone),
        runs_in_copy=is_project,
        build_params=tuple(
            key
            for key in by_name
            if key in marked_names or key in in_build or "params_file" in in_build
        ),
        fixed_file=_checked_file_name(name, params_file),
        stamp=code_stamp(folder, sources.main if sources else None) if build or source else "",
    )
    _check_files_are_used(name, spec, in_run, in_build)
    used = in_run | in_build
    is_all_carried = options is None or "params_file" in used or params_file is not None
    as_options = [] if is_all_carried else [k for k in by_name if k not in {*used, *marked_names}]
    _check_params_used(name, spec, by_name, used | set(as_options))
    _check_options_differ(name, [*(options or ()), *as_options])
    listed = source if source is None or isinstance(source, str) else ", ".join(source)
    templates = {"run": run, "build": build, "source": listed, "params_file": params_file}
    templates |= {f"env.{key}": value for key, value in sorted(env.items())}
    return Command(
        name,
        tuple(by_name.values()),
        replace(spec, files=_program_files(spec)),
        tuple((key, text) for key, text in templates.items() if text is not None),
        tuple((options or {}).items()),
        tuple(as_options),
        build_once,
    )


def plain_command(text: str, folder: Path) -> Command:
    """The bot of `exec:COMMAND`. Braces in it are plain text."""
    words, settings = split_command(text, "The command after exec:")
    spec = CommandSpec(folder.absolute(), words, tuple(settings.items()), literal=True)
    return Command(f"exec:{text}", (), replace(spec, files=_program_files(spec)), (("run", text),))


def launch(player: Player) -> Launch:
    """How to start this player, built if need be. Raises BuildFailed, an InputError."""
    if not isinstance(player.bot, Command):
        raise InputError(
            f"{player.name} is not a command. Give it a `run` command in the study file, "
            "or write exec:COMMAND."
        )
    return build.launch(player.bot.spec, player.values, player.name)


def check_program(player: Player) -> None:
    """Raise InputError if a program that this player needs is missing, or its build fails."""
    try:
        started = launch(player)
        require_program(started.argv[0], started.cwd, player.name, started.env)
    except OSError as error:
        raise InputError(f"Cannot prepare {player.name}: {error}.") from None
    require_scripts(started.argv, started.cwd, player.name)


def _used_names(name: str, key: str, words: list[str], params: Mapping[str, Param]) -> set[str]:
    """The parameters and reserved names in these words' placeholders. Refuses any other."""
    used = set()
    for placeholder in placeholders(words):
        target, _, form = placeholder.partition(":")
        if target not in params and target not in (*RESERVED, "dir"):
            error = unknown(
                "placeholder", target, [*params, *RESERVED, "dir"], f"in {name}'s {key}"
            )
            raise InputError(
                f"{error} Declare {target} under [params], "
                f"or write {{{{{placeholder}}}}} for plain braces."
            )
        if form and (form != "d" or target not in params or params[target].choices != SWITCH):
            raise InputError(
                f"{{{placeholder}}} in {name}'s {key}: the only format is :d, "
                "which writes a switch as 1 or 0."
            )
        used.add(target)
    return used


def _checked_env(name: str, env: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
    for key, value in env.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) or "\0" in value:
            raise InputError(
                f"{name} cannot set the variable {key!r}: "
                "use letters, digits and underscores in its name, and text as its value."
            )
    return tuple(env.items())


def _checked_file_name(name: str, file_name: str | None) -> str | None:
    if file_name is not None and (file_name in ("", ".", "..") or re.search("[/\0]", file_name)):
        raise InputError(f'The params_file of {name} takes a plain name, such as "params.json".')
    return file_name


def _check_files_are_used(
    name: str, spec: CommandSpec, in_run: set[str], in_build: set[str]
) -> None:
    """Refuse a {source} or {program} that nothing provides, or a build that is not run."""
    if "source" in in_run | in_build and spec.sources is None:
        raise InputError(f'{name} uses {{source}} but names none. Add a line: source = "bot.cpp"')
    if "source" in in_run | in_build and spec.main is None:
        raise InputError(
            f"{name} uses {{source}}, which stands for a single file. Name the file itself: "
            "with several sources, the commands run in the candidate's copy of the project."
        )
    if "program" in in_run and not spec.build:
        raise InputError(
            f"{name} runs {{program}}, which nothing builds. "
            'Add a line such as: build = "g++ -O2 {source} -o {program}"'
        )
    if spec.build and not spec.runs_in_copy and "program" not in in_run & in_build:
        raise InputError(
            f"The build command of {name} must write {{program}}, and its run command must use "
            "it. With a fixed name, candidates would overwrite each other. Or name the "
            'project, as in source = ["src"]: each candidate is then built in a copy of it.'
        )


def _check_params_used(
    name: str, spec: CommandSpec, params: Mapping[str, Param], used: set[str]
) -> None:
    """Refuse a parameter whose value would never reach the bot, or not fit its constant."""
    markers = {m.param.name: m for m in spec.sources.project.markers} if spec.sources else {}
    for key, param in params.items():
        if key in RESERVED:
            raise InputError(f"{key} is a reserved placeholder. Rename that parameter of {name}.")
        if any("\0" in str(choice) for choice in param.choices):
            raise InputError(f"A choice of {key} holds a NUL character. Remove it.")
        if key in markers:
            fractions = (0.5,) if param.kind == "float" and param.low < param.high else ()
            for value in param.choices or (param.default, *fractions):
                markers[key].as_source(value)
        if key in used or "params_file" in used or spec.fixed_file:
            continue
        if key not in markers:
            near = [other for other in markers if other.casefold() == key.casefold()]
            raise InputError(
                f"The parameter {key} never reaches {name}. Put {{{key}}} into its run command "
                "or env table, pass {params_file}, or mark the constant in its source."
                + (f" The marked constant is spelled {near[0]}." if near else "")
            )
        if "source" not in used and not spec.runs_in_copy:
            raise InputError(
                f"The parameter {key} never reaches {name}: each candidate has its own copy of "
                "the source, so write {source} in place of the file's name in build or run."
            )
        if markers[key].language in TYPED and not spec.build and _runs_old_build(spec):
            raise InputError(
                f"The parameter {key} never reaches {name}: its run command starts a program that "
                'is compiled already. Add the command that compiles it, such as build = "make".'
            )


def _runs_old_build(spec: CommandSpec) -> bool:
    """Whether the run command starts compiled code of the project, and names no source."""
    words = list(run_paths(spec))
    if "source" in placeholders(words) or any(language_of(word) in TYPED for word in words):
        return False
    program = spec.folder / words[0]
    if "/" in spec.run[0] and program.is_relative_to(spec.folder) and is_file(program):
        with program.open("rb") as file:
            return file_kinds.is_native(file.read(4))
    return program.name == "java"


def _check_options_differ(name: str, options: Iterable[str]) -> None:
    seen = set()
    for option in options:
        if option.casefold() in seen:
            raise InputError(
                f"{name} sets the option {option!r} twice. Keep it under options or under [params]."
            )
        seen.add(option.casefold())


def _program_files(spec: CommandSpec) -> tuple[tuple[str, str], ...]:
    """Hash the bot's program files. Marked values are left out, as tuning changes them."""
    commands: tuple[Words, ...] = (spec.run, spec.build)
    paths = [path for words in commands for path in named_programs(words, spec.folder)]
    if spec.sources is None:
        return tuple(hash_files(paths, spec.folder).items())
    home, project = spec.sources.home, spec.sources.project
    hashes = hash_files([*paths, *([spec.main] if spec.main else ())], spec.folder)
    blanked = project.without_values()
    for file in blanked if spec.builds_in_copy else {marker.file for marker in project.markers}:
        hashes[file_key(home / file, spec.folder)] = hash_bytes(blanked[file])
    return tuple(hashes.items())
