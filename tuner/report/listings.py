"""Tabulate what a database holds: its runs and its versions."""

from collections.abc import Collection, Sequence

from tuner.report.document import Table
from tuner.report.wording import to_minute, verdict_text
from tuner.study.analysis.run_list import RunSummary
from tuner.study.runs.saved_versions import SavedVersion


def stored_runs(runs: Sequence[RunSummary], playing: Collection[str] = ()) -> Table:
    """Return a row for each run. `playing` names those that are known to be playing."""

    def state(run: RunSummary) -> str:
        if run.name in playing:
            return "playing"
        return "finished" if run.finished and not run.verdict else verdict_text(run.verdict)

    rows = [[r.name, r.kind, r.game, f"{r.games:,}", state(r), to_minute(r.created)] for r in runs]
    return Table(["Name", "Kind", "Game", ">Games", "State", "Started (UTC)"], rows)


def saved_versions(versions: Sequence[SavedVersion]) -> Table:
    rows = [[v.name, v.source, f"{v.files:,}", to_minute(v.created), v.note] for v in versions]
    return Table(["Version", "Source", ">Files", "Saved (UTC)", "Note"], rows)
