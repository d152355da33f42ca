"""The Game class of Greed: its strategies, rules and presets, and how to play or record it."""

from collections.abc import Mapping, Sequence

from tuner.core.matchups import GameResult, Matchup
from tuner.core.players import Player
from tuner.core.recording import Recording
from tuner.games.builtin import BuiltinGame
from tuner.games.greed import constants
from tuner.games.greed.batch import compile_strategy, play_matchups
from tuner.games.greed.loop import compiled_loop
from tuner.games.greed.presets import GRAVITY_FIELD, GRAVITY_TUNED
from tuner.games.greed.recording import record_matchup
from tuner.games.greed.state import check_rules, new_world
from tuner.games.greed.strategies.bump import bump
from tuner.games.greed.strategies.charges import charges
from tuner.games.greed.strategies.claim import claim
from tuner.games.greed.strategies.gravity import gravity
from tuner.games.greed.strategies.nearest import nearest
from tuner.games.greed.strategies.stalker import stalker
from tuner.games.greed.strategies.starter import starter
from tuner.games.greed.strategies.thief import thief
from tuner.games.greed.strategies.zones import zones


class Greed(BuiltinGame):
    """The game. Scores are the gold that each side collected; only the bases decide the ranks."""

    name = "greed"
    summary = "CodeCombat, 2014: collect coins, buy an army and destroy the other base."
    version = 1
    allowed_seats = (2,)
    Rules = constants.Rules
    strategies = (gravity, starter, nearest, claim, bump, zones, thief, charges, stalker)
    pool = tuple(strategy.name for strategy in strategies[1:])
    presets = (GRAVITY_TUNED, GRAVITY_FIELD)

    def __init__(
        self, seats: tuple[int, ...] = (), rules: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(seats, rules)
        check_rules(self.numbers)

    def prepare(self, players: Sequence[Player]) -> None:
        for player in players:
            compile_strategy(player.bot)
        compiled_loop()

    def play(self, matchups: Sequence[Matchup]) -> list[GameResult]:
        return play_matchups(new_world(self.numbers), matchups)

    def record(self, matchup: Matchup) -> Recording:
        return record_matchup(new_world(self.numbers), matchup)
