"""Stages: a study's first budget, and each extension of it, with a confirmation of its own."""

import logging
from collections.abc import Sequence

from tuner.core.errors import InputError
from tuner.store.log import Log
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs import budget, detectable
from tuner.study.runs.confirmation import stage_alpha
from tuner.study.runs.study_records import FinishRequest, StudyStage
from tuner.study.tuning.running_stage import MAX_RESERVE
from tuner.study.tuning.spec import StudySpec

log = logging.getLogger(__name__)

DEFAULT_GAMES = 20_000


def unfinished_stage(run: Run) -> StudyStage | None:
    """Return the first stage that has no verdict, if any."""
    return next((s for s in StudyStage.all(run) if not run.is_concluded(s.number)), None)


def is_searching(run: Run, stage: StudyStage) -> bool:
    """Return whether an unfinished stage has yet to end its search."""
    return not (stage.search_ended or Log(run).entries(purpose="confirm", stage=stage.number))


def has_open_size(run: Run, stage: StudyStage) -> bool:
    """Return whether a stage's games are not yet known, so that no other can follow it."""
    return stage.duration is not None or FinishRequest.last(run) is not None


def asked_seconds(spec: StudySpec) -> float | None:
    """Return `--time` in seconds, if it is given."""
    if spec.options.time is None:
        return None
    if spec.options.games is not None:
        raise InputError("Give --games or --time, not both.")
    return budget.parse_duration(spec.options.time)


def is_covered(stages: Sequence[StudyStage], seconds: float) -> bool:
    """Return whether a stored stage was given this `--time` or more."""
    return any(seconds <= (stage.seconds or 0) for stage in stages)


def limit_running_stage(run: Run, seconds: float) -> None:
    """Apply `--time` to a stage that is still searching.

    A longer time than before moves its limit. Any other is the most that it may take from now.
    """
    stage = unfinished_stage(run)
    if stage is None or not is_searching(run, stage):
        return
    if stage.duration is None:
        duration = seconds
    elif stage.seconds is not None and seconds > stage.seconds:
        duration = stage.duration + seconds - stage.seconds
    else:
        duration = min(stage.duration, stage.elapsed + seconds)
    stage.changed(seconds=max(seconds, stage.seconds or 0), duration=duration).store(
        run, stage.number
    )
    StudyStage.delete(run, stage.number + 1)


def timed_stage(
    spec: StudySpec,
    stages: Sequence[StudyStage],
    seconds: float,
    rates: tuple[float, float],
    building: float,
) -> StudyStage:
    """Return the stage that takes the study to `seconds` in all, sized by measured rates.

    Those are of the search's games and of the real ones. `building` is the time for builds.
    """
    used, sizes = sum(stage.elapsed for stage in stages), spec.sizes
    spent = stages[-1].budget if stages else 0
    rate, real_rate = rates
    slowdown = rate / real_rate * (budget.LONGER_SLOWDOWN if has_longer(spec.setup) else 1)
    searchable = (seconds - used - building) * rate
    confirm = searchable * budget.confirm_time_share(slowdown) / slowdown
    if asked := spec.options.confirm or spec.setup.search.confirm:
        confirm = min(asked, searchable * MAX_RESERVE / slowdown)
    games = max(0, min(int(searchable - confirm * (slowdown - 1)), budget.MAX_GAMES - spent))
    games -= games % sizes.search
    more, speed = " more" if used else "", f"{rate:,.1f} games a second"
    if spec.cheap:
        speed += f" in the search and {real_rate:,.2f} in the confirmation"
        if 0 <= confirm < (least := budget.MIN_CONFIRM_BLOCKS * sizes.confirm) and not asked:
            raise InputError(
                f"--time {spec.options.time} is too short: at {speed}, it allows "
                f"{int(confirm)} real games, and a verdict needs {least}."
            )
    if games < sizes.min_games:
        builds = f"after {building:,.0f} s of builds, " if building >= 1 else ""
        raise InputError(
            f"--time {spec.options.time} is too short: {builds}at {rate:.3g} games a second "
            f"it allows {games}{more} games, and this study needs {sizes.min_games}."
        )
    log.warning(
        f"At {speed}, {spec.options.time} allows about {float(f'{games:.2g}'):,.0f}{more} games."
    )
    stage = _new_stage(spec, stages, spent + games, min(confirm / games, budget.CONFIRM_SHARE))
    return stage.changed(seconds=seconds, duration=seconds - used, slowdown=slowdown)


def confirming_stage(spec: StudySpec, last: StudyStage, games: int) -> StudyStage:
    """Return the stage that adds so many games to the last confirmation, and does not search."""
    block = spec.sizes.confirm
    blocks = budget.whole_blocks(games, block, min_blocks=budget.MIN_CONFIRM_BLOCKS)
    if last.budget + blocks * block > budget.MAX_GAMES:
        raise InputError(f"--games {games} takes the study past {budget.MAX_GAMES:,} games.")
    return StudyStage(
        source=last.source,
        budget=last.budget + blocks * block,
        number=last.number + 1,
        search_blocks=0,
        confirm_blocks=blocks,
        pool_blocks=0,
        confirm_games=blocks * block,
        confirm=blocks * block,
        search_ended=True,
        planned_budget=last.planned_budget,
        searches=False,
        has_longer=has_longer(spec.setup),
    )


def has_longer(setup: Setup) -> bool:
    """Return whether a part of the confirmation is to play a longer limit.

    Nobody uses an engine at a limit that makes tuning affordable, unless [cheap.game] says so.
    """
    return not setup.file.cheap.game.model_fields_set and setup.game.longer() is not None


def announce(spec: StudySpec, stage: StudyStage) -> None:
    """Tell the user what gain a new stage can show, and if it has too many parameters."""
    game, block = spec.setup.game, spec.sizes.confirm
    planned = (stage.confirm_blocks - stage.longer_blocks) * block
    games, tries = detectable.distinct_games(game, planned, block, stage.budget)
    if games < planned:
        log.warning(f"The book allows only {games:,} different games. More openings show more.")
    variance, alpha = detectable.game_variance(game.seats), stage_alpha(stage.number) / tries
    gain = detectable.detectable_gain(games, variance, bool(spec.opponents), alpha)
    log.warning(detectable.describe_detectable(gain, games))
    if advice := detectable.too_many_parameters(len(spec.space), stage.budget):
        log.warning(advice)


def next_stage(spec: StudySpec, name: str, stages: Sequence[StudyStage]) -> StudyStage | None:
    """Return the stage that takes the study to the budget asked for, if it is not there yet."""
    sizes = spec.sizes
    games = spec.setup.search.games if spec.options.games is None else spec.options.games
    spent = stages[-1].budget if stages else 0
    if games is None:
        total = spent or DEFAULT_GAMES - DEFAULT_GAMES % sizes.search
    else:
        min_blocks = sizes.min_games // sizes.search
        total = budget.whole_blocks(games, sizes.search, min_blocks=min_blocks) * sizes.search
    if total <= spent:
        _explain_unchanged(spec, name, stages[-1], total)
        return None
    if stages and total == stages[-1].planned_budget:
        log.warning(
            f"`tuner finish` ended {name!r} at {spent:,} of these {total:,} games. "
            "To search on, give another number of --games."
        )
        return None
    return _new_stage(spec, stages, total)


def _new_stage(
    spec: StudySpec, stages: Sequence[StudyStage], total: int, share: float = budget.CONFIRM_SHARE
) -> StudyStage:
    games = total - (stages[-1].budget if stages else 0)
    confirm = _confirm_games(spec, games)
    search_blocks, confirm_blocks, pool_blocks = spec.sizes.split(games, confirm, share)
    return StudyStage(
        source=spec.setup.source,
        budget=total,
        number=len(stages),
        search_blocks=search_blocks,
        confirm_blocks=confirm_blocks,
        pool_blocks=pool_blocks,
        confirm_games=confirm_blocks * spec.sizes.confirm,
        only=tuple(spec.options.only),
        start_from=spec.options.start_from,
        confirm=confirm,
        has_longer=has_longer(spec.setup),
    )


def _confirm_games(spec: StudySpec, games: int) -> int | None:
    """Return `--confirm`, or else the file's, unless an option's budget has no room for that."""
    options, confirm, sizes = spec.options, spec.setup.search.confirm, spec.sizes
    if options.confirm is not None or confirm is None:
        return options.confirm
    is_files_budget = options.games is None and options.time is None
    room = games - budget.MIN_SEARCH_BLOCKS * sizes.search
    rounded = (confirm + sizes.confirm // 2) // sizes.confirm * sizes.confirm
    if is_files_budget or games < sizes.min_games or rounded <= room:
        return confirm
    log.warning(
        f"The study file's confirm = {confirm:,} does not fit into {games:,} games, so the "
        f"confirmation gets {budget.CONFIRM_SHARE:.0%} of them."
    )
    return None


def _explain_unchanged(spec: StudySpec, name: str, last: StudyStage, total: int) -> None:
    """Tell the user if a smaller budget or another `--confirm` is being ignored."""
    if total < last.budget:
        log.warning(f"{name!r} keeps its budget of {last.budget:,} games: budgets only grow.")
    planned = last.confirm_games
    if spec.options.confirm and abs(spec.options.confirm - planned) >= spec.sizes.confirm:
        log.warning(
            f"{name!r} keeps its confirmation of {planned:,} games. "
            "`tuner confirm` adds games to it."
        )
