"""The public function that finds a bot's constants: mark."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tuner.api.results.base import ShownResult
from tuner.core.params import format_value
from tuner.core.wording import counted
from tuner.report.document import Summary, Table
from tuner.study.analysis.check.report import TIME_LIMIT
from tuner.study.analysis.marking.proposing import Proposal, propose_markers
from tuner.study.config.setup import Source, load_setup
from tuner.study.runs.budget import parse_duration


@dataclass(frozen=True)
class MarkResult(Proposal, ShownResult):
    """The markers that `mark` proposes, and the numbers that it leaves out.

    Attributes:
        proposed: Each new parameter's `name`, `value`, `range`, `file`, `line` and `kind`.
        rejected: Each other number's `value`, `file` and `line`, and `why` it is left out.
        games: How many games weeded the proposals.
        diff: The new comments, as a unified diff.
        is_writable: Whether games have tried the proposals enough for `write` to add them.
        written: Whether any file was changed.
        limit: The most parameters in all, with those that the bot has already.
        options: A UCI engine's `spin` options, each with its `name`, `value` and `range`.
        warnings: What the games left open.
    """

    def _summary(self) -> Summary:
        rows = [
            [
                one.name,
                format_value(one.value),
                _span(one.range),
                one.kind,
                f"{one.file}:{one.line}",
            ]
            for one in self.proposed
        ]
        count = counted(len(self.proposed), "parameter")
        if not self.proposed:
            finding = "Found nothing more to mark."
        elif self.written:
            finding = f"Wrote markers for {count}."
        elif not self.is_writable:
            finding = f"Proposes {count}, which need more games. No file was changed."
        else:
            finding = f"Proposes {count}. No file was changed: --write adds the comments."
        return Summary(
            "Markers",
            f"at most {counted(self.limit, 'parameter')}, after {counted(self.games, 'game')}",
            [finding],
            Table(("Proposed", ">Value", "Range", "Kind", "Place"), rows),
            self.warnings,
        )

    def _extra_tables(self) -> Sequence[Table]:
        counts = Counter(one.why for one in self.rejected)
        first = {one.why: one for one in reversed(self.rejected)}
        reasons = [
            [f"{count:,}", why, f"{first[why].value} in {first[why].file}:{first[why].line}"]
            for why, count in counts.most_common()
        ]
        options = [[one.name, str(one.value), _span(one.range)] for one in self.options]
        return (
            Table((">Left out", "Since", "The first (--json lists all)"), reasons),
            Table(("UCI option to list under [params]", ">Value", "Range"), options),
        )


def mark(
    source: Source,
    *,
    write: bool = False,
    limit: int | None = None,
    time: str | None = None,
    jobs: int | None = None,
    progress: Callable[[str], object] | None = None,
) -> MarkResult:
    """Find the constants worth tuning in a bot's sources, and propose markers for them.

    Args:
        source: A study file's path, or a dict of its tables. Its [bot] needs a `source`.
        write: Whether to add the markers, which are comments, to all their files or to none.
            It adds none if the time ran out before the bot had played with them.
        limit: The most parameters in all. Default: as many as the study's `games` can use.
        time: How long games may weed the proposals, such as "10m". Default: three minutes.
        jobs: How many games to play at once. Default: the usable cores.
        progress: A function such as `print`, which gets a line now and then.

    Returns:
        The proposals, the numbers left out with their reasons, and the diff.

    Raises:
        InputError: An argument or the study file is wrong, or a file cannot be written.
        RunError: The bot cannot play as it is.
    """
    seconds = TIME_LIMIT if time is None else parse_duration(time)
    proposal = propose_markers(
        load_setup(source),
        write=write,
        limit=limit,
        seconds=seconds,
        jobs=jobs,
        progress=progress or (lambda line: None),
    )
    return MarkResult(**vars(proposal))


def _span(ends: Sequence[float]) -> str:
    return " to ".join(map(format_value, ends))
