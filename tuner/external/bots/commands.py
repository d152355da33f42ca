"""Bots that are commands: making one from its table, and starting it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tuner.core.errors import InputError
from tuner.core.params import Param, Value
from tuner.core.players import Bot, Player
from tuner.external.bots import build, folders, toolchain
from tuner.external.bots.build_output import excerpt, read_output
from tuner.external.bots.command_checks import (
    check_files_are_used,
    check_options_differ,
    check_params_used,
    check_sources_are_built,
    checked_env,
    checked_file_name,
    used_names,
)
from tuner.external.bots.one_build import rewriting
from tuner.external.bots.recipes import recipe_text
from tuner.external.bots.sources import SourceKey, read_sources
from tuner.external.bots.spec import CommandSpec, Pairs
from tuner.external.process.templates import Words, require_program, require_scripts, split_command
from tuner.external.process.tree import Launch
from tuner.project.checkout import Checkout, frozen_copy
from tuner.project.digests import hash_bytes
from tuner.project.needs import Needs
from tuner.project.references import file_key, hash_files, named_programs
from tuner.project.selection import take_manifest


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
    limits: tuple[tuple[str, Any], ...] = ()
    """A chess engine's own limits, in place of the game's."""

    def needs_build(self, names: Iterable[str]) -> bool:
        """Return whether new values for these parameters cost a run of the build command."""
        return bool(self.spec.build) and not set(self.spec.build_params).isdisjoint(names)

    def build_seconds(self, player: Player) -> float:
        """Build a player if need be, and return how long its build took. Raises BuildFailed."""
        if not self.spec.build:
            return 0.0
        root = build.built(self.spec, player.values, player.name)
        return float((root / build.TIME_FILE).read_text())

    @property
    def copy(self) -> Checkout | None:
        return self.spec.frozen

    def files(self) -> list[Path]:
        home = self.spec.frozen.home if self.spec.frozen else self.spec.folder
        return [home / key for key, _ in self.spec.files]

    def names_in_id(self) -> Mapping[str, str]:
        return self.spec.sources.project.names_by_place() if self.spec.sources else {}

    def identity(self) -> dict[str, Any]:
        options = {"options": dict(self.options)} if self.options else {}
        limits = {"limits": dict(self.limits)} if self.limits else {}
        return {**dict(self.templates), **options, **limits, "files": dict(self.spec.files)}


def make_command(
    name: str,
    *,
    run: str,
    folder: Path,
    frozen: Checkout | None = None,
    params: tuple[Param, ...] = (),
    env: Mapping[str, str] = {},
    source: SourceKey | None = None,
    build: str | None = None,
    build_once: bool = True,
    params_file: str | None = None,
    options: Mapping[str, Value] | None = None,
    limits: Mapping[str, Any] = {},
    markers_in_source_only: bool = False,
    first_marker_syntax: bool = False,
) -> Command:
    """Check a study file's description of a bot, and return the bot. Raises InputError.

    `folder` is the study's folder in `frozen`. Without that, the bot plays in the user's own.
    `params_file` is for a bot that reads a file of that fixed name in its working folder.
    `options` makes it a chess engine, which gets as UCI options all parameters that no marker,
    placeholder or file carries. The last two are as for `read_sources`.
    """
    folder = folder.absolute()
    run_words, settings = split_command(run, f"The run command of {name}")
    build_words, build_settings = (
        split_command(build, f"The build command of {name}") if build is not None else ((), {})
    )
    is_live = frozen is None
    if is_live and (source or build or params_file):
        commands = (run_words, build_words) if build else (run_words,)
        frozen = _copy_of_live_files(folder, commands, source, build, first_marker_syntax)
        folder = frozen.folder
    sources = None
    if source is not None:
        sources = read_sources(
            folder, source, build, markers_in_source_only, frozen, first_marker_syntax
        )
    by_name = {param.name: param for param in sources.project.params} if sources else {}
    marked_names = tuple(by_name)
    by_name |= {param.name: param for param in params}

    in_run = used_names(name, "run", [*run_words, *settings.values(), *env.values()], by_name)
    in_build = used_names(name, "build", [*build_words, *build_settings.values()], by_name)
    uses_dir = "dir" in (in_run | in_build) - by_name.keys()
    spec = CommandSpec(
        folder,
        frozen,
        run_words,
        checked_env(name, {**env, **settings}),
        build_words,
        tuple(build_settings.items()),
        sources,
        build_params=tuple(
            key
            for key in by_name
            if key in marked_names or key in in_build or "params_file" in in_build
        ),
        fixed_file=checked_file_name(name, params_file),
    )
    spec = replace(spec, in_place=is_live and not (spec.needs_copy or uses_dir))
    if build:
        recipes = recipe_text(spec.base, (*build_words, *build_settings.values()))
        spec = replace(spec, build_variables=toolchain.variables_named_in(recipes))
        check_sources_are_built(name, spec, recipes)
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
        replace(spec, files=_program_files(spec, uses_dir)),
        tuple((key, text) for key, text in templates.items() if text is not None),
        tuple((options or {}).items()),
        tuple(as_options),
        build_once,
        tuple(limits.items()),
    )


def plain_command(text: str, folder: Path, frozen: Checkout | None = None) -> Command:
    """Return the bot of `exec:COMMAND`. Braces in it are plain text."""
    words, settings = split_command(text, "The command after exec:")
    spec = CommandSpec(folder.absolute(), frozen, words, tuple(settings.items()), literal=True)
    return Command(f"exec:{text}", (), replace(spec, files=_program_files(spec)), (("run", text),))


def launch(player: Player) -> Launch:
    """Return how to start this player, and build it if need be. Raises BuildFailed."""
    if not isinstance(player.bot, Command):
        raise InputError(
            f"{player.name} is not a command. Give it a `run` command in the study file, "
            "or write exec:COMMAND."
        )
    spec, values = player.bot.spec, player.values
    copy = folders.copy_for(spec, values, player.name) if spec.frozen else None
    command = build.filled(spec, spec.run, spec.env, values, copy)
    if spec.sources and spec.read_at_start:
        read = rewriting.environment(spec.sources.project, spec.read_at_start, values)
        command = command._replace(env={**command.env, **read})
    if copy and spec.in_place:
        return command._replace(cwd=copy.home)
    return command._replace(needs_cwd=spec.needs_copy)


def build_output(player: Player) -> str | None:
    """Return what a player's build printed, in brief. None if it has no build."""
    if not (isinstance(player.bot, Command) and player.bot.spec.build and player.bot.spec.frozen):
        return None
    logs = build.built(player.bot.spec, player.values, player.name) / build.OUTPUT
    with suppress(FileNotFoundError):
        return excerpt(read_output(logs))
    return None


def check_program(player: Player) -> None:
    """Raise InputError if a program that this player needs is missing, or its build fails."""
    try:
        started = launch(player)
        require_program(started.argv[0], started.cwd, player.name, started.env)
    except OSError as error:
        raise InputError(f"Cannot prepare {player.name}: {error}.") from None
    require_scripts(started.argv, started.cwd, player.name)


def _copy_of_live_files(
    folder: Path,
    commands: tuple[Words, ...],
    source: SourceKey | None,
    build: str | None,
    first_syntax: bool,
) -> Checkout:
    """Copy a project that is not stored, since its candidates still need files of their own."""
    paths: tuple[str, ...] = ()
    if source is not None:
        sources = read_sources(folder, source, build, first_syntax=first_syntax)
        paths = tuple(str(sources.home / file) for file in sources.project.files)
    return frozen_copy(take_manifest(Needs(folder, commands, paths, builds=bool(build))))


def _program_files(spec: CommandSpec, uses_dir: bool = False) -> Pairs:
    """Hash the bot's program files, less the marked values. Stored ids rest on this choice."""
    frozen, sources = spec.frozen, spec.sources
    paths: list[Path] = []
    for words in (spec.run, spec.build):
        paths += named_programs([*map(frozen.resolve, words)] if frozen else words, spec.folder)
    hashes = hash_files([*paths, spec.main] if spec.main else paths, spec.folder)
    if sources:
        marked = {marker.file for marker in sources.project.markers}
        for file, content in sources.project.without_values().items():
            if file in marked or uses_dir or not sources.is_main_alone:
                hashes[file_key(sources.home / file, spec.folder)] = hash_bytes(content)
    return tuple((frozen.original(key) if frozen else key, text) for key, text in hashes.items())
