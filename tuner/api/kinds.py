"""The one table of the kinds of stored run: how each is read, shown, resumed and replayed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from tuner.api.recordings import write_game
from tuner.api.results.ladder import LadderResult
from tuner.api.results.study import StudyResult
from tuner.api.results.tournaments import LeagueResult, MatchResult, SweepResult
from tuner.api.results.version import Version
from tuner.core.errors import InputError
from tuner.core.players import Player
from tuner.store.log import LoggedContest
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs import upgrade
from tuner.study.runs.context import RunContext
from tuner.study.runs.game_list import GameFilter, GameReader
from tuner.study.runs.saved_versions import read_version
from tuner.study.tournaments.ladder_play import ladder_players, resume_ladder
from tuner.study.tournaments.ladder_records import renamed_contests
from tuner.study.tournaments.ladders import read_ladder
from tuner.study.tournaments.leagues import read_league, resume_league
from tuner.study.tournaments.match_play import resume_match
from tuner.study.tournaments.matches import read_match
from tuner.study.tournaments.requests import named_players
from tuner.study.tournaments.sweeps import read_sweep, resume_sweep, sweep_players
from tuner.study.tuning.outcome.studies import read_study


def resume_study(run: Run, setup: Setup, context: RunContext) -> None:
    from tuner.study.tuning import study_play  # The samplers are slow to import.

    study_play.resume_study(run, setup, context)


def _study_players(run: Run, setup: Setup, contest: LoggedContest) -> Sequence[Player]:
    from tuner.study.analysis.shares_play import PURPOSE, mixture_players
    from tuner.study.tuning.players import study_players

    return (mixture_players if contest.purpose == PURPOSE else study_players)(run, setup, contest)


class Kind(NamedTuple):
    """One kind of stored run. Its functions get the run's `stored_setup`."""

    read: Callable[[Run], Any]
    result_type: type
    resume: Callable[[Run, Setup, RunContext], None] | None = None
    """Plays what an unfinished run lacks. None for a kind that has no games."""
    players: Callable[[Run, Setup, LoggedContest], Sequence[Player]] = named_players
    """Makes the players of one of its contests again."""
    contests: Callable[[Run], Sequence[LoggedContest]] = upgrade.contests
    measures_first: bool = True
    """Whether a contest is played to measure its first player, and not all of them alike."""


KINDS = {
    "study": Kind(read_study, StudyResult, resume_study, _study_players),
    "match": Kind(read_match, MatchResult, partial(resume_match, write_game=write_game)),
    "sweep": Kind(read_sweep, SweepResult, resume_sweep, sweep_players),
    "league": Kind(read_league, LeagueResult, resume_league, measures_first=False),
    "ladder": Kind(
        read_ladder,
        LadderResult,
        resume_ladder,
        ladder_players,
        renamed_contests,
        measures_first=False,
    ),
    "version": Kind(read_version, Version),
}


def game_reader(run: Run, wanted: GameFilter) -> GameReader:
    """Return a reader of those games of a run that pass the filter."""
    kind = KINDS[run.kind]
    if kind.resume is None:
        raise InputError(
            f"{run.name!r} is a {run.kind}. Its games are in the matches and the ladder that it "
            "played in: give one of those, and choose it with --player."
        )
    return GameReader(run, wanted, kind.contests(run), kind.measures_first)
