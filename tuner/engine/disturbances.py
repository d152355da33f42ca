"""Play a game again, or stop the run, when the machine may have decided its outcome."""

from collections.abc import Sequence

from tuner.core.game import Game
from tuner.core.matchups import (
    MAX_SEED,
    BotFailure,
    GameResult,
    Matchup,
    RefereeFailure,
    describe_failure,
)
from tuner.external.bots.commands import Command
from tuner.external.bots.programs import play_with_reports
from tuner.external.process import shortages
from tuner.external.process.pauses import pauses

EXTRA_TRIES = 2
"""How often a game is played again for one cause."""

_Played = GameResult | RefereeFailure


def play_undisturbed(game: Game, matchups: Sequence[Matchup]) -> Sequence[_Played]:
    """Play the matchups, and give outcomes in which no pause or shortage had a part.

    Raises MachineFailure for a shortage that lasts.
    """
    try:
        outcomes = _play_through_events(game, matchups)
        if shortages.blames_bots() or not any(map(_failures, outcomes)):
            return outcomes
        shortages.require_room()
        return [_settle(game, *pair) for pair in zip(matchups, outcomes, strict=True)]
    except (OSError, MemoryError) as error:
        shortages.stop_if_shortage(error)
        raise


def _play_through_events(game: Game, matchups: Sequence[Matchup]) -> Sequence[_Played]:
    """Play until the machine neither pauses nor kills a process for lack of memory meanwhile.

    Good outcomes are played again too: a referee may report a late or dead bot as a plain loser.
    """
    if not _runs_users_code(game, matchups):
        return game.play(matchups)
    pauses_left = kills_left = EXTRA_TRIES
    while True:
        paused, killed = pauses(), shortages.memory_kills()
        outcomes = play_with_reports(game.play, matchups)
        if killed != shortages.memory_kills() and not shortages.blames_bots():
            if not kills_left:
                names = ", ".join(player.name for player in matchups[0].players)
                evidence = (
                    f"The system killed a process in each of {EXTRA_TRIES + 1} tries ({names})."
                )
                raise shortages.machine_failure(shortages.MEMORY, evidence, is_certain=False)
            kills_left -= 1
        elif paused != pauses() and pauses_left:
            pauses_left -= 1
        else:
            return outcomes


def _runs_users_code(game: Game, matchups: Sequence[Matchup]) -> bool:
    """Return whether users' code plays. Compiled strategies keep no clock and start no process."""
    bots = (player.bot for matchup in matchups for player in matchup.players)
    return game.workers == "processes" or any(isinstance(bot, Command) for bot in bots)


def _settle(game: Game, matchup: Matchup, outcome: _Played) -> _Played:
    """Decide whether a failure that speaks of a shortage is the program's own.

    It is if it keeps coming back, while default values or another seed play without it in between.
    """
    defaults = matchup._replace(players=tuple(player.bot.player() for player in matchup.players))
    controls = [matchup._replace(seed=matchup.seed % MAX_SEED + 1)]
    if defaults != matchup:
        controls.insert(0, defaults)
    for replay in range(EXTRA_TRIES + 1):
        if not (complaint := _complaint(matchup, outcome)):
            break
        if replay and all(
            _complaint(control, *_play_through_events(game, [control])) for control in controls
        ):
            raise shortages.machine_failure(*complaint, is_certain=False)
        if replay < EXTRA_TRIES:
            (outcome,) = _play_through_events(game, [matchup])
    return outcome


def _failures(outcome: _Played) -> Sequence[BotFailure | RefereeFailure]:
    return (outcome,) if isinstance(outcome, RefereeFailure) else outcome.failures


def _complaint(matchup: Matchup, outcome: _Played) -> tuple[str, str] | None:
    """Return the shortage that one of a game's failures speaks of, and that failure as text."""
    for failure in _failures(outcome):
        if shortage := shortages.shortage_named_in(f"{failure.reason}\n{failure.detail}"):
            who = (
                f"{matchup.players[failure.seat].name}: " if isinstance(failure, BotFailure) else ""
            )
            return shortage, who + describe_failure(failure)
    return None
