"""Work out a project's `[bot]` table from its files. Nothing is built or run for that."""

from collections.abc import Collection
from pathlib import Path

from tuner.study.config.layouts.build_tools import cargo_bots, cmake_bots, go_bots, make_bots
from tuner.study.config.layouts.folder import FoundBot, ProjectFolder
from tuner.study.config.layouts.main_files import compiled_bots, java_bots, script_bots

__all__ = ["FoundBot", "find_bots"]

_FINDERS = (cargo_bots, go_bots, make_bots, cmake_bots, java_bots, compiled_bots, script_bots)
"""Of two programs at one depth, that of the earlier finder is more likely the bot."""
_USUAL_NAMES = frozenset({"main", "bot", "mybot", "player", "agent", "engine", "uci", "solution"})


def find_bots(folder: Path, not_bots: Collection[str] = ()) -> list[FoundBot]:
    """Return the programs in a folder, the likeliest bot first. `not_bots` are paths to ignore."""
    project = ProjectFolder(folder, not_bots)
    usual = _USUAL_NAMES | {project.root.name.lower()}
    ranked = [
        ((bot.file.count("/"), rank, bot.name.lower() not in usual), bot)
        for rank, finder in enumerate(_FINDERS)
        for bot in finder(project)
    ]
    return [bot for _, bot in sorted(ranked, key=lambda entry: entry[0])]
