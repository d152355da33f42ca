"""A game whose referee speaks in ### lines, and leaves it to tuner to start the bots."""

import os
import shlex
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from tuner.core.matchups import GameResult, Matchup, RefereeFailure
from tuner.core.players import Player
from tuner.external.bots.programs import Programs
from tuner.external.process.bot_process import BotFault, BotProcess
from tuner.external.process.tree import Launch, ProcessTree, Start
from tuner.external.referees.formats import Unreadable, read_output
from tuner.external.referees.game import RefereeGame, forfeit
from tuner.external.referees.hints import startup_hint
from tuner.external.referees.relay import GameTimedOut, Relay, opening_lines, takes_seed_line
from tuner.external.referees.warm.playings import MAX_HEARD_BYTES, Played
from tuner.external.self_reports import with_reports

PROBE_SECONDS = 10.0
"""How long a referee may take to start a game, when it is asked whether it knows ###Seed."""
EXIT_SECONDS = 2.0
"""How long a referee may take after ###End to finish the files of a replay, or free its host."""


class RelayedGame(RefereeGame):
    """Starts the referee and every bot for each matchup, and relays their lines."""

    def __init__(self, command: str, *, turn_timeout: float = 10, **options: Any) -> None:
        """Make a `RefereeGame` in which a bot has `turn_timeout` seconds for each answer."""
        super().__init__(command, **options)
        self.turn_timeout = turn_timeout

    def prepare(self, players: Sequence[Player]) -> None:
        super().prepare(players)
        self.seeded = self._takes_seed_line or self._command.uses("seed")

    @cached_property
    def _takes_seed_line(self) -> bool:
        with ExitStack() as cleanup:
            referee = self._referee([], 1, cleanup, self._game_dir(cleanup))
            return takes_seed_line(referee, self.seats[0], min(self.timeout, PROBE_SECONDS))

    def _run(
        self, bots: list[Launch], matchup: Matchup, kept: Path | None, records: bool, start: Start
    ) -> Played:
        dialogue = bytearray()
        with (kept / "stdout.txt" if kept else Path(os.devnull)).open("wb") as file:

            def log(text: str) -> None:
                file.write(data := text.encode())
                if records and len(dialogue) < MAX_HEARD_BYTES:
                    dialogue.extend(data)

            # No shell command replays a relayed game, so a failure names the bot's own.
            programs = Programs(matchup, lambda commands, seat: commands[seat], kept)
            outcome = self._relay(matchup, programs, kept, start, log)
        if isinstance(outcome, GameResult):
            outcome = with_reports(outcome, programs.reports)
        return Played(outcome, (bytes(dialogue),))

    def _relay(
        self,
        matchup: Matchup,
        programs: Programs,
        kept: Path | None,
        start: Start,
        log: Callable[[str], None],
    ) -> GameResult | RefereeFailure:
        seats = len(matchup.players)
        opening = opening_lines(seats, matchup.seed if self._takes_seed_line else None)
        with ExitStack() as cleanup:
            launch = self._referee([], matchup.seed, cleanup, self._game_dir(cleanup, kept))
            referee = cleanup.enter_context(BotProcess(launch, kept and kept / "stderr.txt", start))
            relay = Relay(
                referee,
                cleanup.enter_context(programs),
                seats,
                timeout=self.timeout,
                turn_timeout=self.turn_timeout,
                log=log,
            )
            try:
                end = relay.play(opening)
                if end is None:
                    return forfeit(programs.failures, seats)
                (parsed,) = read_output(end.encode(), self._result, seats)
            except Unreadable as problem:
                timed_out = isinstance(problem, GameTimedOut)
                if programs.failures and not timed_out:  # It could not go on without that bot.
                    return forfeit(programs.failures, seats)
                stderr = referee.stderr_tail
                reason = f"The referee {problem}. {startup_hint(stderr)}".rstrip()
                return RefereeFailure(reason, self._start(matchup.seed, opening), stderr, timed_out)
            if kept:
                _let_finish(referee)
            elif start is not ProcessTree:
                referee.wait_for_exit(EXIT_SECONDS)
            return GameResult(parsed.ranks, parsed.scores, programs.failures)

    def _start(self, seed: int, opening: str) -> str:
        """Return a shell command that starts this game's referee, without bots."""
        lines = shlex.join(["printf", "%s\\n", *opening.splitlines()])
        return f"{lines} | ({self._replay([], seed)})"


def _let_finish(referee: BotProcess) -> None:
    referee.close_input()
    with suppress(BotFault):
        referee.read_line(EXIT_SECONDS)
