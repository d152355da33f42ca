"""The Game class of Platinum Rift: its strategies and rules, and how to play or record it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from tuner.core.game import Verification
from tuner.core.matchups import GameResult, Matchup
from tuner.core.players import Player
from tuner.core.recording import Recording
from tuner.games import hosting
from tuner.games.builtin import BuiltinGame
from tuner.games.rift import bot, state
from tuner.games.rift.batch import play_matchups
from tuner.games.rift.loop import compile_strategy, compiled_loop
from tuner.games.rift.recording import record_matchup
from tuner.games.rift.strategies.greedy import greedy
from tuner.games.rift.strategies.grmel import grmel
from tuner.games.rift.strategies.recar import recar


class Rift(BuiltinGame):
    """The game. A score is the zones that a player owns, plus its bonus for outlasting others."""

    name = "rift"
    summary = "CodinGame, 2014: buy and move PODs to own the most zones of a hex map."
    version = 1
    allowed_seats = (2, 3, 4)
    Rules = state.Rules
    strategies = (grmel, recar, greedy)
    pool = ("grmel", "recar", "greedy")
    hosts_programs = True

    def prepare(self, players: Sequence[Player]) -> None:
        hosting.check_programs(players)
        for player in players:
            if not hosting.is_program(player):
                compile_strategy(player.bot)
        compiled_loop()

    def play(self, matchups: Sequence[Matchup]) -> list[GameResult]:
        return play_matchups(self.numbers, matchups)

    def record(self, matchup: Matchup) -> Recording:
        return record_matchup(self.numbers, matchup)

    def verify(self, path: Path) -> Verification:
        from tuner.games.rift.verification import verify

        return verify(path)

    def run_as_bot(self, player: Player, incoming: TextIO, outgoing: TextIO) -> None:
        bot.run_as_bot(self.numbers, player, incoming, outgoing)
