"""The bots that tuner itself starts for a matchup: starting, asking, failing and closing them."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from pathlib import Path
from typing import Self

from tuner.core.matchups import BotFailure, GameResult, Matchup, RefereeFailure
from tuner.core.players import Player
from tuner.external.bots.build import BuildFailed
from tuner.external.bots.commands import Command, launch
from tuner.external.bots.scripts import shareable_command
from tuner.external.process.bot_process import BotFault, BotProcess
from tuner.external.process.shortages import stop_if_shortage
from tuner.external.process.tree import Launch
from tuner.external.self_reports import SelfReport, with_reports

_hosted_reports: ContextVar[dict[int, list[SelfReport]] | None] = ContextVar("hosted", default=None)
"""By the id of their matchup."""


def is_program(player: Player) -> bool:
    return isinstance(player.bot, Command)


def play_with_reports(
    play: Callable[[Sequence[Matchup]], Sequence[GameResult | RefereeFailure]],
    matchups: Sequence[Matchup],
) -> Sequence[GameResult | RefereeFailure]:
    """Play matchups, and add what their `Programs` have reported, so that no game has to."""
    hosted: dict[int, list[SelfReport]] = {}
    token = _hosted_reports.set(hosted)
    try:
        outcomes = play(matchups)
    finally:
        _hosted_reports.reset(token)
    if not hosted:
        return outcomes
    return [
        with_reports(outcome, hosted.get(id(matchup), ()))
        if isinstance(outcome, GameResult)
        else outcome
        for matchup, outcome in zip(matchups, outcomes, strict=True)
    ]


class Programs:
    """The programs of one matchup, which run for the length of a `with` block.

    A seat fails at most once, and its program is closed at that moment.
    """

    def __init__(
        self,
        matchup: Matchup,
        replay: Callable[[Mapping[int, str], int], str],
        logs: Path | None = None,
    ) -> None:
        """`replay` gives a failure's command, from each program's command and the failed seat.

        The folder `logs` gets each program's standard error, as seat-1.stderr.txt and so on.
        """
        self._logs = logs
        self._replay = replay
        self._players = {
            seat: player for seat, player in enumerate(matchup.players) if is_program(player)
        }
        self._running: dict[int, BotProcess] = {}
        self._launches: dict[int, Launch] = {}
        self._failures: dict[int, BotFailure] = {}
        self._cleanup = ExitStack()
        self.reports = [SelfReport() for _ in matchup.players]
        """What each seat has said of itself on standard error. It is whole once they have ended."""
        if (hosted := _hosted_reports.get()) is not None:
            hosted[id(matchup)] = self.reports

    def __enter__(self) -> Self:
        for seat, player in self._players.items():  # All builds first: no bot waits through one.
            try:
                self._launches[seat] = launch(player)
            except BuildFailed as error:
                self._failures[seat] = error.at_seat(seat)
            except OSError as error:
                stop_if_shortage(error)
                self._failures[seat] = BotFailure(seat, f"could not be prepared: {error}")
        with ExitStack() as started:
            for seat, command in self._launches.items():
                log = self._logs and self._logs / f"seat-{seat + 1}.stderr.txt"
                program = BotProcess(command, log, on_stderr=self.reports[seat].read_bytes)
                self._running[seat] = started.enter_context(program)
            self._cleanup = started.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def __contains__(self, seat: int) -> bool:
        """Return whether a program has this seat, running or not."""
        return seat in self._players

    @property
    def failures(self) -> tuple[BotFailure, ...]:
        return tuple(sorted(self._failures.values()))

    def ask(self, seat: int, text: str, lines: int, seconds: float, when: str) -> list[str] | None:
        """Send the text as it is, and read that many lines. None if the seat has failed.

        `when` ends the reason of a failure, as in "on turn 3".
        """
        if seat not in self._running:
            return None
        program = self._running[seat]
        deadline = time.monotonic() + seconds
        try:
            program.send(text, seconds)
            return [program.read_line(deadline - time.monotonic()) for _ in range(lines)]
        except BotFault as fault:
            # Name the limit, not what was left of it.
            reason = f"timed out: no answer in {seconds:g} s" if fault.timed_out else fault.reason
            self.fail(seat, f"{reason} {when}")
            return None

    def fail(self, seat: int, reason: str) -> None:
        """Count a failure, such as an answer that breaks the protocol."""
        if program := self._running.get(seat):
            commands = {at: shareable_command(started) for at, started in self._launches.items()}
            replay = self._replay(commands, seat)
            self._failures[seat] = BotFailure(seat, reason, replay, program.stderr_tail)
            self.dismiss(seat)

    def dismiss(self, seat: int) -> None:
        """Close a program that is out of the game through no fault."""
        if program := self._running.pop(seat, None):
            program.__exit__()
