"""Halite II, as the layers above see it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from tuner.core.game import Verification
from tuner.core.matches import Match, Result
from tuner.core.players import Player
from tuner.core.recording import Recording
from tuner.games import hosting
from tuner.games.builtin import BuiltinGame
from tuner.games.compiled.strategy import Strategy
from tuner.games.halite2 import film, speaking, verification
from tuner.games.halite2 import rules as rulebook
from tuner.games.halite2.hosted import play_by_turns
from tuner.games.halite2.presets import PSYHO_TUNED
from tuner.games.halite2.strategies.baselines import rusher, settler
from tuner.games.halite2.strategies.psyho.strategy import psyho
from tuner.games.halite2.table import Table, compiled


class Halite2(BuiltinGame):
    """A result's scores are the ships that each player spawned. Survival ranks above them."""

    name = "halite2"
    summary = "Two Sigma, 2017: dock at planets to build ships, and outlast the other fleets."
    version = 1
    allowed_seats = (2, 4)
    Rules = rulebook.Rules
    strategies = (psyho, settler, rusher)
    pool = ("settler", "rusher")
    presets = (PSYHO_TUNED,)
    hosts_programs = True

    def prepare(self, players: Sequence[Player]) -> None:
        hosting.check_programs(players)
        for player in players:
            if isinstance(player.bot, Strategy):
                compiled(player.bot)
        table = Table()  # One turn without players compiles the rules.
        table.open(1, 2)
        table.seat([None, None])
        table.play(1)

    def play(self, matches: Sequence[Match]) -> list[Result]:
        table, rules = Table(), self.numbers
        results = []
        for match in matches:
            if hosting.has_programs(match):
                results.append(play_by_turns(table, match, rules))
            else:
                table.open(match.seed, len(match.players), rules.max_turns)
                table.seat(match.players)
                table.play()
                results.append(table.result())
        return results

    def record(self, match: Match) -> Recording:
        table = Table()
        frames = film.Film(table.state)
        result = play_by_turns(table, match, self.numbers, frames.keep_frame)
        return frames.recording(match.seed, [player.name for player in match.players], result)

    def read_replay(self, path: Path) -> Recording:
        return film.film_replay(path)

    def verify(self, path: Path) -> Verification:
        return verification.verify(path)

    def run_as_bot(self, player: Player, incoming: TextIO, outgoing: TextIO) -> None:
        speaking.run_as_bot(player, incoming, outgoing)
