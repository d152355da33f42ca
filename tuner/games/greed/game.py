"""Greed, as the layers above see it."""

from collections.abc import Mapping, Sequence
from typing import Any

from tuner.core.matches import Match, Result
from tuner.core.players import Player
from tuner.games.builtin import BuiltinGame
from tuner.games.greed import rules as rulebook
from tuner.games.greed.batch import compile_strategy, play_matches
from tuner.games.greed.loop import compiled_loop
from tuner.games.greed.state import check_rules, new_world
from tuner.games.greed.strategies.gravity import gravity


class Greed(BuiltinGame):
    """A result's scores are the gold that each side collected. Only the bases decide its ranks."""

    name = "greed"
    summary = "CodeCombat, 2014: collect coins, buy an army and destroy the other base."
    version = 1
    allowed_seats = (2,)
    Rules = rulebook.Rules
    strategies = (gravity,)

    def __init__(
        self, seats: tuple[int, ...] = (), rules: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(seats, rules)
        check_rules(self._numbers())

    def prepare(self, players: Sequence[Player]) -> None:
        for player in players:
            compile_strategy(player.bot)
        compiled_loop()

    def play(self, matches: Sequence[Match]) -> list[Result]:
        return play_matches(new_world(self._numbers()), matches)

    def _numbers(self) -> rulebook.Rules:
        values: dict[str, Any] = self.rules
        return rulebook.Rules(**values)
