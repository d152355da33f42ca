"""The list of commands in `tuner --help`, grouped by job."""

from typing import Any

from typer.core import TyperGroup

JOBS = {
    "Set up": ("init", "mark", "check"),
    "Tune": ("tune", "finish", "confirm", "importance", "export", "sweep"),
    "Compare versions": ("save", "match", "ladder", "league", "restore"),
    "Look at results": ("show", "serve", "report", "compare", "results", "replay", "stats"),
    "Manage runs": ("resume", "delete"),
    "Built-in games": ("games", "watch", "bot", "verify"),
}


class CommandsByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl(
                    [(n.ljust(width), self.commands[n].get_short_help_str(100)) for n in names]
                )
