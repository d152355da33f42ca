"""Make the bot that a search plays: one build of it for all values that can be read at start."""

import json
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tuner.core.params import Param
from tuner.core.players import Player
from tuner.external.bots import build
from tuner.external.bots.commands import Command
from tuner.external.bots.one_build import c_family, choosing, rewriting
from tuner.external.process.templates import placeholders
from tuner.project import cache

MAX_NAMED = 8
_LOADED_SUFFIXES = (".jar", ".so", ".wasm")
"""A referee that loads such a file itself gives it no environment of its own."""


class OneBuild(NamedTuple):
    """The player for a search, and what became of its marked values."""

    player: Player
    read_at_start: tuple[str, ...]
    compiled_in: Mapping[str, str]
    """The constants and tables that the compiler needs, each with its error."""

    def notice(self) -> str:
        """Say which constants still cost builds, and why."""
        names = list(self.compiled_in)
        lines = [
            f"\n  {name}: {self.compiled_in[name] or 'the build failed'}"
            for name in names[:MAX_NAMED]
        ]
        more = f"\n  and {len(names) - MAX_NAMED:,} more" if names[MAX_NAMED:] else ""
        rest = " The others need none." if self.read_at_start else ""
        return (
            "These cannot be read when the bot starts, so each new value of theirs costs a "
            f"build.{rest}{''.join(lines)}{more}"
        )


def one_build(player: Player, names: Collection[str]) -> OneBuild:
    """Let a player read these parameters at start, as far as it can. It builds to find out."""
    bot = player.bot
    if not isinstance(bot, Command) or not (params := _readable(bot, names)):
        return OneBuild(player, (), {})
    assert bot.spec.sources is not None
    project = bot.spec.sources.project
    group_of = {marker.param.name: marker.group for marker in project.markers}

    def attempt(groups: Sequence[str]) -> tuple[str, Mapping[str, set[str]]] | None:
        read = [param for param in params if group_of[param.name] in groups]
        try:
            build.built(_reading(bot, read).spec, player.values, player.name)
        except build.BuildFailed as failure:
            return failure.whole_output, rewriting.rewrite(project, read, player.values).dependents
        return None

    def choose(folder: Path) -> None:
        groups = list(dict.fromkeys(group_of[param.name] for param in params))
        (folder / "refused").write_text(json.dumps(choosing.compiled_in(project, groups, attempt)))

    key = ("one build", bot.spec.code_key, params)
    refused = json.loads((cache.get_or_create(key, choose, is_build=True) / "refused").read_text())
    read = [param for param in params if group_of[param.name] not in refused]
    searched = replace(player, bot=_reading(bot, read))
    return OneBuild(searched, tuple(param.name for param in read), refused)


def _readable(bot: Command, names: Collection[str]) -> list[Param]:
    """Return the named parameters that reach the build only as markers, in a known language."""
    spec = bot.spec
    is_loaded = len(spec.run) == 1 and spec.run[0].endswith(_LOADED_SUFFIXES)
    if not (bot.build_once and spec.build and spec.sources) or is_loaded:
        return []
    found = placeholders([*spec.build, *(text for _, text in spec.build_env)])
    in_build = {placeholder.partition(":")[0] for placeholder in found}
    markers = spec.sources.project.markers
    languages = set(rewriting.REWRITERS)
    if sys.platform == "darwin" and c_family.count_units(spec.sources.project.files) > 1:
        languages -= {"c", "cpp"}  # Mach-O orders constructors by priority within one file only.
    marked = {m.param.name for m in markers if m.language in languages}
    wanted = set() if "params_file" in in_build else marked.intersection(names) - in_build
    return [param for param in bot.params if param.name in wanted]


def _reading(bot: Command, params: Sequence[Param]) -> Command:
    read = {param.name for param in params}
    built = tuple(name for name in bot.spec.build_params if name not in read)
    return replace(bot, spec=replace(bot.spec, read_at_start=tuple(params), build_params=built))
