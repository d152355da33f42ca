"""Bots that are commands: making one from its table, and starting it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError
from tuner.core.params import Param, Value
from tuner.core.players import Bot, Player
from tuner.external.bots import build
from tuner.external.bots.command_checks import (
    check_files_are_used,
    check_options_differ,
    check_params_used,
    checked_env,
    checked_file_name,
    used_names,
)
from tuner.external.bots.sources import SourceKey, read_sources
from tuner.external.bots.spec import CommandSpec
from tuner.external.process.templates import (
    Words,
    require_program,
    require_scripts,
    split_command,
)
from tuner.external.process.tree import Launch
from tuner.project import rules
from tuner.project.digests import hash_bytes
from tuner.project.references import file_key, hash_files, named_programs
from tuner.project.walk import stamps_in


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
    markers_in_source_only: bool = False,
) -> Command:
    """Check a study file's description of a bot, and return the bot. Raises InputError.

    `params_file` is for a bot that reads a file of that fixed name in its working folder.
    `options` makes it a chess engine, which gets as UCI options all parameters that no marker,
    placeholder or file carries. `markers_in_source_only` is as for `read_sources`.
    """
    folder = folder.absolute()
    run_words, settings = split_command(run, f"The run command of {name}")
    build_words, build_settings = (
        split_command(build, f"The build command of {name}") if build is not None else ((), {})
    )
    sources = (
        None if source is None else read_sources(folder, source, build, markers_in_source_only)
    )
    by_name = {param.name: param for param in sources.project.params} if sources else {}
    marked_names = tuple(by_name)
    by_name |= {param.name: param for param in params}

    in_run = used_names(name, "run", [*run_words, *settings.values(), *env.values()], by_name)
    in_build = used_names(name, "build", [*build_words, *build_settings.values()], by_name)
    uses_dir = "dir" in (in_run | in_build) - by_name.keys()
    if uses_dir and sources is None:
        raise InputError(f'{name} uses {{dir}} but has no source. Add a line: source = "src"')
    is_project = sources is not None and (sources.main is None or uses_dir)
    spec = CommandSpec(
        folder,
        run_words,
        checked_env(name, {**env, **settings}),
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
        fixed_file=checked_file_name(name, params_file),
        stamp=_code_stamp(folder, sources.main if sources else None) if build or source else "",
    )
    check_files_are_used(name, spec, in_run, in_build)
    used = in_run | in_build
    is_all_carried = options is None or "params_file" in used or params_file is not None
    as_options = [] if is_all_carried else [k for k in by_name if k not in {*used, *marked_names}]
    check_params_used(name, spec, by_name, used | set(as_options))
    check_options_differ(name, [*(options or ()), *as_options])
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


def _code_stamp(folder: Path, main: Path | None) -> str:
    """Hash the sizes and times of the folder's code: a build may read files no command names."""
    stamps = sorted(item for item in stamps_in(folder).items() if rules.is_source(item[0]))
    return hash_bytes(ascii([item for item in stamps if folder / item[0] != main]).encode())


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
