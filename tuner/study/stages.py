"""Stages: a study's first budget, and each extension of it, with a confirmation of its own."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from tuner.core.errors import InputError
from tuner.store.runs import Run
from tuner.study import budget
from tuner.study.brief import Brief
from tuner.study.runs import versions

log = logging.getLogger(__name__)

DEFAULT_GAMES = 20_000


@dataclass(frozen=True)
class Stage:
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

    def save(self, run: Run) -> None:
        run.add_note("stage", self.number, asdict(self))


def read_stages(run: Run) -> list[Stage]:
    return [Stage(**note) for note in run.notes("stage")]


def asked_seconds(brief: Brief, stages: Sequence[Stage]) -> float | None:
    """The `--time` for which a budget is still to be measured."""
    if brief.request.time is None:
        return None
    if brief.request.games is not None:
        raise InputError("Give --games or --time, not both.")
    seconds = budget.parse_duration(brief.request.time)
    return None if any(seconds <= (stage.seconds or 0) for stage in stages) else seconds


def games_in(seconds: float, rate: float, brief: Brief) -> int:
    """The budget that fits a time, to two significant figures."""
    games = min(int(float(f"{seconds * rate * budget.TIME_MARGIN:.2g}")), budget.MAX_GAMES)
    games -= games % brief.sizes.search
    if games < brief.sizes.least_games:
        raise InputError(
            f"--time {brief.request.time} is too short: at {rate:.3g} games a second it allows "
            f"{games} games, and this study needs {brief.sizes.least_games}."
        )
    log.warning(f"At {rate:,.1f} games a second, {brief.request.time} allows {games:,} games.")
    return games


def asked_games(brief: Brief) -> int | None:
    if brief.request.time is not None:
        return None
    return brief.setup.search.games if brief.request.games is None else brief.request.games


def next_stage(
    brief: Brief, name: str, stages: Sequence[Stage], games: int | None, seconds: float | None
) -> Stage | None:
    """The stage that takes the study to a budget of `games`, if it is not there yet."""
    sizes = brief.sizes
    spent = stages[-1].budget if stages else 0
    if games is None:
        total = spent or DEFAULT_GAMES - DEFAULT_GAMES % sizes.search
    else:
        least = sizes.least_games // sizes.search
        total = budget.whole_blocks(games, sizes.search, least=least) * sizes.search
    confirm = brief.setup.search.confirm if brief.request.confirm is None else brief.request.confirm
    if total <= spent:
        _explain_unchanged(brief, name, stages[-1], total)
        return None
    split = sizes.split(total - spent, confirm)
    command = brief.command(name, total, split.confirm_blocks * sizes.confirm)
    return Stage(
        len(stages), total, **asdict(split), seconds=seconds, command=command, versions=versions()
    )


def _explain_unchanged(brief: Brief, name: str, last: Stage, total: int) -> None:
    if total < last.budget:
        log.warning(f"{name!r} keeps its budget of {last.budget:,} games: budgets only grow.")
    planned = last.confirm_blocks * brief.sizes.confirm
    if brief.request.confirm and abs(brief.request.confirm - planned) >= brief.sizes.confirm:
        log.warning(
            f"{name!r} keeps its confirmation of {planned:,} games. "
            "Another one takes a new stage: raise --games."
        )
