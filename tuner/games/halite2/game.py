"""The Halite II game class: what the rest of tuner calls to play, record and verify matchups."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from tuner.core.game import Verification
from tuner.core.matchups import GameResult, Matchup
from tuner.core.players import Player
from tuner.core.recording import Recording
from tuner.games import hosting
from tuner.games.builtin import BuiltinGame
from tuner.games.compiled.strategy import Strategy
from tuner.games.halite2 import bot, recording, verification
from tuner.games.halite2 import rules as rulebook
from tuner.games.halite2.batch import Simulator, strategy_kernel
from tuner.games.halite2.presets import PSYHO_BALANCED, PSYHO_TUNED
from tuner.games.halite2.strategies.baselines import rusher, settler
from tuner.games.halite2.strategies.psyho.strategy import psyho
from tuner.games.halite2.turns import play_by_turns


class Halite2(BuiltinGame):
    """Halite II as a built-in game.

    A result's scores are the ships that each player spawned. Survival ranks above them.
    """

    name = "halite2"
    summary = "Two Sigma, 2017: dock at planets to build ships, and outlast the other fleets."
    version = 1
    allowed_seats = (2, 4)
    Rules = rulebook.Rules
    strategies = (psyho, settler, rusher)
    pool = ("settler", "rusher")
    presets = (PSYHO_TUNED, PSYHO_BALANCED)
    hosts_programs = True

    def prepare(self, players: Sequence[Player]) -> None:
        hosting.check_programs(players)
        for player in players:
            if isinstance(player.bot, Strategy):
                strategy_kernel(player.bot)
        simulator = Simulator()  # One turn without players compiles the rules.
        simulator.new_game(1, 2)
        simulator.play(1)

    def play(self, matchups: Sequence[Matchup]) -> list[GameResult]:
        simulator, rules = Simulator(), self.numbers
        results = []
        for matchup in matchups:
            if hosting.has_programs(matchup):
                results.append(play_by_turns(simulator, matchup, rules))
            else:
                simulator.start_matchup(matchup, rules.max_turns)
                simulator.play()
                results.append(simulator.result())
        return results

    def record(self, matchup: Matchup) -> Recording:
        return recording.record_matchup(matchup, self.numbers)

    def read_replay(self, path: Path) -> Recording:
        return recording.recording_of_replay(path)

    def verify(self, path: Path) -> Verification:
        return verification.verify(path)

    def run_as_bot(self, player: Player, incoming: TextIO, outgoing: TextIO) -> None:
        bot.run_as_bot(player, incoming, outgoing)
