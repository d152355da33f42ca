"""The result of a study: its values, importance, plots and report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tuner.api.json_data import to_json_data
from tuner.api.output import draw, draw_all, players_frame, to_frame
from tuner.api.results.base import StoredResult
from tuner.api.results.importance import Importance, read_importance
from tuner.engine.worker_options import WorkerOptions
from tuner.report import exports, sections, summaries, tables
from tuner.report.document import Section, Summary, Table
from tuner.report.figures import studies
from tuner.report.figures.tournaments import informative_splits
from tuner.report.next_steps import Step, next_steps
from tuner.report.progress import progress_monitor
from tuner.study.analysis import details
from tuner.study.analysis.exported_values import with_only, write_source
from tuner.study.runs.context import RunContext
from tuner.study.runs.fingerprint import of_space
from tuner.study.runs.splits import Split
from tuner.study.tuning.outcome.studies import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray
    from pandas import DataFrame

    from tuner.external.bots.markers import SourceChange


class StudyResult(Study, StoredResult):
    """What `tune` found: the recommended `params`, the `verdict` and its `confirmation`.

    Its attributes are the keys of `to_dict`. While it is unfinished, `verdict` is None. Unless
    it is "improved", `params` are only what the search found, and the advice is to keep `defaults`.
    """

    _kind = "study"

    def to_dict(self) -> dict[str, Any]:
        ranges = to_json_data(of_space(self.space))
        return {"kind": self._kind, **to_json_data(self, without=("space",)), "space": ranges}

    def to_frame(self) -> "DataFrame":
        """Tabulate the trials as a pandas DataFrame.

        Returns:
            A row for each trial. Its Elo guided the search, and is no confirmed gain.

        Raises:
            InputError: The stored run has been deleted.
        """
        header, rows = exports.trial_table(self)
        return to_frame(rows, header)

    def players_frame(self) -> "DataFrame":
        """Tabulate the bots' own figures in the confirmation as a pandas DataFrame.

        Returns:
            A row for each of `players`: the values found, the defaults, and any opponents.
        """
        return players_frame(self.players)

    def export(self, format: str = "json", *, only: str | Sequence[str] | None = None) -> str:
        """Write the recommended values, or the trials, as text for another program.

        Args:
            format: "json", "toml", "env" or "args" for the values; "csv" for the trials;
                "openbench" or "fishtest" for an SPSA list that starts from the values.
            only: The parameters to write: names, arrays or patterns. Default: all.

        Returns:
            The text, as `tuner export` prints it.

        Raises:
            InputError: The format or a parameter is unknown, `only` breaks a constraint, or the
                stored run has been deleted.
        """
        return exports.export_text(with_only(self, only), format)

    def write(
        self, *, dry_run: bool = False, only: str | Sequence[str] | None = None, force: bool = False
    ) -> "SourceChange":
        """Put the recommended values into the bot's marked source, in all its files or none.

        Args:
            dry_run: Only work out the change, and leave the files as they are.
            only: The parameters to write: names, arrays or patterns. Default: all.
            force: Write even if the verdict is `worse`, or over a constant that was edited since.

        Returns:
            The `changed` parameters, their `files`, the `diff`, and the `unmarked` parameters.

        Raises:
            InputError: The verdict is `worse`, the bot has no source, a file cannot be read or
                written, a marker no longer fits its value, or the stored run has been deleted.
        """
        return write_source(with_only(self, only), dry_run, force)

    def importance(self, *, group: bool = False) -> Importance:
        """Say how much each parameter matters, from the stored games. It plays none.

        Args:
            group: Whether to show each array as one row.

        Returns:
            What is at stake for each parameter, and its `gain` once that has been measured.

        Raises:
            InputError: The stored run has been deleted.
        """
        return read_importance(self, group)

    def measure_importance(
        self,
        games: int | None = None,
        *,
        group: bool = False,
        jobs: int | None = None,
        cluster: str | None = None,
        progress: bool | None = None,
    ) -> Importance:
        """Measure each parameter's share of the gain on fresh games, which are stored.

        The same call resumes them, or plays none if they are over.

        Args:
            games: How many to have in all. Default: those planned, or else a tenth of the study's.
            group: Whether to show each array as one row.
            jobs: How many games are played at once. Default: the usable cores.
            cluster: The address of a Dask scheduler to play on, in place of this machine.
            progress: Whether to show a progress bar. Default: only in a terminal or a notebook.

        Returns:
            What `importance` gives. If no game could be played, its `warnings` say why.

        Raises:
            InputError: An argument is wrong, or the stored run has been deleted.
        """
        from tuner.study.analysis.shares_play import measure_shares

        workers, obstacle = WorkerOptions(jobs, cluster), None
        if games != 0:
            with progress_monitor(progress) as monitor:
                obstacle = measure_shares(self, games, RunContext(self._database, workers, monitor))
        return read_importance(self, group, obstacle)

    @property
    def splits(self) -> tuple[Split, ...]:
        """The confirmation's scores by opponent, seat and tag, read from the database."""
        return details.splits(self)

    def plot_importance(self, ax: "Axes | None" = None) -> "Axes":
        """Draw what `importance` finds: the stored shares of the gain, and what is at stake.

        Args:
            ax: The axes to draw the first panel on. Default: a new pyplot figure with all panels.

        Returns:
            The axes.

        Raises:
            InputError: `ax` is not matplotlib axes, or the stored run has been deleted.
        """
        return self.importance().plot(ax)

    def plot_responses(
        self, *params: str, ax: "Axes | Sequence[Axes] | None" = None
    ) -> "NDArray[Any]":
        """Draw the strength as one parameter moves and the others stay as recommended.

        Args:
            *params: The names of the parameters to draw. Default: all, most important first.
            ax: Axes for each parameter, or one subplot to divide. Default: a new pyplot figure.

        Returns:
            An array of the axes, one for each parameter.

        Raises:
            InputError: A parameter is not tuned, `ax` does not fit, or the run has been deleted.
        """
        return draw_all(studies.responses_plot(self, details.effects(self), params), ax)

    def plot_progress(self, param: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the trials and the confirmations against the games played.

        Args:
            param: A parameter's name, to draw its best value so far instead.
            ax: The axes to draw on. Default: a new pyplot figure.

        Returns:
            The axes.

        Raises:
            InputError: A parameter is not tuned, `ax` does not fit, or the run has been deleted.
        """
        checkpoints = details.checkpoints(self)
        if param is not None:
            return draw(studies.path_plot(self, checkpoints, param), ax)
        return draw(studies.progress_plot(self, checkpoints, details.trials(self)), ax)

    def plot_values(self, ax: "Axes | None" = None) -> "Axes":
        """Draw where the default and the recommended values lie in their ranges.

        Args:
            ax: The axes to draw on. Default: a new pyplot figure.

        Returns:
            The axes.

        Raises:
            InputError: `ax` is not matplotlib axes.
        """
        return draw(studies.values_plot(self), ax)

    def _sections(self) -> list[Section]:
        return sections.of_study(self)

    def _summary(self) -> Summary:
        return summaries.of_study(self)

    def _next_steps(self) -> list[Step]:
        return next_steps(self)

    def _extra_tables(self) -> list[Table]:
        splits = informative_splits(self.splits)
        if self.against:  # The gains say more than the recommended values' own scores.
            splits = informative_splits([split for split in self.splits if split.by == "seat"])
        return [
            tables.split_scores(splits),
            tables.tag_gains(self),
            tables.pool_checks(self),
            tables.study_stats(self),
        ]
