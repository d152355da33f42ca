"""For each kind of run, how it goes on from its stored set-up alone."""

from functools import partial

from tuner.stats.sprt import Sprt
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs.logged_play import RunContext
from tuner.study.runs.stored_players import resolve_players
from tuner.study.tournaments.leagues import league_schedule
from tuner.study.tournaments.match_play import MatchOptions, play_match
from tuner.study.tournaments.schedule import Schedule, play_schedule
from tuner.study.tournaments.sweeps import sweep_schedule


def resume_study(run: Run, setup: Setup, context: RunContext) -> None:
    from tuner.study.tuning.loop import tune
    from tuner.study.tuning.outcome.commands import TuneCommand
    from tuner.study.tuning.spec import TuneOptions

    tuned = tuple(run.fingerprint["params"])
    with run.database.reading():  # A stage's command is written anew when its size changes.
        parent = TuneCommand.parse(run.notes("stage")[-1]["command"]).options.get("from")
    start_from, inherited = str(parent) if parent else None, run.fingerprint["from"]
    tune(
        setup,
        TuneOptions(run.name, only=tuned, start_from=start_from, inherited=inherited),
        context,
    )


def resume_match(run: Run, setup: Setup, context: RunContext) -> None:
    from tuner.api.replays import write_game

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
