"""The one table of the kinds of stored run: how each is read, shown and resumed."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from tuner.api.replays import write_game
from tuner.api.results.ladder import LadderResult
from tuner.api.results.study import StudyResult
from tuner.api.results.tournaments import LeagueResult, MatchResult, SweepResult
from tuner.api.results.version import Version
from tuner.stats.sprt import Sprt
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs.context import RunContext
from tuner.study.runs.saved_versions import read_version
from tuner.study.runs.stored_players import resolve_players
from tuner.study.tournaments.ladder_play import resume_ladder
from tuner.study.tournaments.ladders import read_ladder
from tuner.study.tournaments.leagues import league_schedule, read_league
from tuner.study.tournaments.match_play import MatchOptions, play_match
from tuner.study.tournaments.matches import read_match
from tuner.study.tournaments.schedule import Schedule, play_schedule
from tuner.study.tournaments.sweeps import read_sweep, sweep_schedule
from tuner.study.tuning.outcome.records import read_study


def resume_study(run: Run, setup: Setup, context: RunContext) -> None:
    from tuner.study.tuning import loop  # The samplers are slow to import.

    loop.resume_study(run, setup, context)


def resume_match(run: Run, setup: Setup, context: RunContext) -> None:
    context.database.check_writable()  # Or the match would start afresh, unstored.
    question = run.fingerprint["question"]
    players = resolve_players(setup, question["players"], context.database)
    options = MatchOptions(run.name, sprt=question["sprt"] and Sprt(**question["sprt"]))
    play_match(setup, players, options, context, write_game)


def resume_sweep(run: Run, setup: Setup, context: RunContext) -> None:
    schedule = partial(sweep_schedule, grid=run.fingerprint["question"]["values"])
    play_schedule(setup, schedule, run.name, None, None, context)


def resume_league(run: Run, setup: Setup, context: RunContext) -> None:
    def schedule(own: Setup) -> Schedule:
        return league_schedule(resolve_players(own, [*run.fingerprint["players"]], run.database))

    play_schedule(setup, schedule, run.name, None, None, context)


class Kind(NamedTuple):
    """One kind of stored run."""

    read: Callable[[Run], Any]
    result_type: type
    resume: Callable[[Run, Setup, RunContext], None] | None
    """Plays what an unfinished run lacks, given its `stored_setup`."""


KINDS = {
    "study": Kind(read_study, StudyResult, resume_study),
    "match": Kind(read_match, MatchResult, resume_match),
    "sweep": Kind(read_sweep, SweepResult, resume_sweep),
    "league": Kind(read_league, LeagueResult, resume_league),
    "ladder": Kind(read_ladder, LadderResult, resume_ladder),
    "version": Kind(read_version, Version, None),
}
