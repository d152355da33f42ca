"""Stages: a study's first budget, and each extension of it, with a confirmation of its own."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from tuner.core.errors import InputError
from tuner.store.runs import Run
from tuner.study.runs import budget
from tuner.study.runs.lifecycle import versions
from tuner.study.tuning.spec import StudySpec

log = logging.getLogger(__name__)

DEFAULT_GAMES = 20_000


@dataclass(frozen=True)
class Stage:
    """One stage's budget. It is stored as a note, so a new field needs a default."""

    number: int
    budget: int
    """The games of the whole study at the end of this stage."""
    search_blocks: int
    confirm_blocks: int
    pool_blocks: int
    seconds: float | None
    """The `--time` from which the budget was worked out."""
    command: str
    versions: dict[str, str]


def read_stages(run: Run) -> list[Stage]:
    return [Stage(**note) for note in run.notes("stage")]


def asked_seconds(spec: StudySpec, stages: Sequence[Stage]) -> float | None:
    """Return `--time` in seconds, or None if it is absent or a stored stage already covers it."""
    if spec.options.time is None:
        return None
    if spec.options.games is not None:
        raise InputError("Give --games or --time, not both.")
    seconds = budget.parse_duration(spec.options.time)
    return None if any(seconds <= (stage.seconds or 0) for stage in stages) else seconds


def games_in(seconds: float, rate: float, spec: StudySpec) -> int:
    """The budget that fits a time, to two significant figures."""
    games = min(int(float(f"{seconds * rate * budget.TIME_MARGIN:.2g}")), budget.MAX_GAMES)
    games -= games % spec.sizes.search
    if games < spec.sizes.min_games:
        raise InputError(
            f"--time {spec.options.time} is too short: at {rate:.3g} games a second it allows "
            f"{games} games, and this study needs {spec.sizes.min_games}."
        )
    log.warning(f"At {rate:,.1f} games a second, {spec.options.time} allows {games:,} games.")
    return games


def asked_games(spec: StudySpec) -> int | None:
    """Return the budget that the options or the file ask for, if any. None with `--time`."""
    if spec.options.time is not None:
        return None
    return spec.setup.search.games if spec.options.games is None else spec.options.games


def next_stage(
    spec: StudySpec, name: str, stages: Sequence[Stage], games: int | None, seconds: float | None
) -> Stage | None:
    """The stage that takes the study to a budget of `games`, if it is not there yet."""
    sizes = spec.sizes
    spent = stages[-1].budget if stages else 0
    if games is None:
        total = spent or DEFAULT_GAMES - DEFAULT_GAMES % sizes.search
    else:
        min_blocks = sizes.min_games // sizes.search
        total = budget.whole_blocks(games, sizes.search, min_blocks=min_blocks) * sizes.search
    confirm = spec.setup.search.confirm if spec.options.confirm is None else spec.options.confirm
    if total <= spent:
        _explain_unchanged(spec, name, stages[-1], total)
        return None
    search_blocks, confirm_blocks, pool_blocks = sizes.split(total - spent, confirm)
    command = spec.command(name, total, confirm_blocks * sizes.confirm)
    return Stage(
        len(stages), total, search_blocks, confirm_blocks, pool_blocks, seconds, command, versions()
    )


def _explain_unchanged(spec: StudySpec, name: str, last: Stage, total: int) -> None:
    """Tell the user if a smaller budget or another `--confirm` is being ignored."""
    if total < last.budget:
        log.warning(f"{name!r} keeps its budget of {last.budget:,} games: budgets only grow.")
    planned = last.confirm_blocks * spec.sizes.confirm
    if spec.options.confirm and abs(spec.options.confirm - planned) >= spec.sizes.confirm:
        log.warning(
            f"{name!r} keeps its confirmation of {planned:,} games. "
            "Another one takes a new stage: raise --games."
        )
