"""Play a list of matchups in the compiled loop, and return their results."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuner.core.errors import InputError
from tuner.core.matchups import BotFailure, GameResult, Matchup
from tuner.core.players import Bot
from tuner.games.compiled.strategy import kernel_of, values_table
from tuner.games.greed.loop import BATCH_ENTRY, STRATEGY_SIGNATURE, compiled_loop
from tuner.games.greed.state import MAX_PARAMS, MAX_TURNS, World
from tuner.games.lineups import play_by_lineup

NO_SEAT = -1

# The ranks and tags of a result, by which bases have fallen.
ENDINGS = {
    (False, False): ((0, 0), (("ending", "clock"),)),
    (False, True): ((0, 1), (("ending", "base"),)),
    (True, False): ((1, 0), (("ending", "base"),)),
    (True, True): ((0, 0), (("ending", "base"),)),
}


def compile_strategy(bot: Bot) -> Any:
    """Compile a bot's kernel for the loop, or raise InputError."""
    if len(bot.params) > MAX_PARAMS:
        raise InputError(f"{bot.name} has {len(bot.params)} parameters: the most is {MAX_PARAMS}.")
    return kernel_of(bot, "greed", STRATEGY_SIGNATURE)


def play_matchups(world: World, matchups: Sequence[Matchup]) -> list[GameResult]:
    """Play the matchups. Those between the same two strategies share one call of the loop."""
    return play_by_lineup(matchups, lambda group: Batch(world, group).play_to_end())


class Batch:
    """Matchups that seat the same strategies, with the arrays that the loop reads and fills."""

    def __init__(self, world: World, matchups: Sequence[Matchup]) -> None:
        self.world = world
        self.kernels = [compile_strategy(player.bot) for player in matchups[0].players]
        self.failures: dict[int, BotFailure] = {}
        self.values, rows = values_table(matchups, MAX_PARAMS)
        self.entries = np.zeros(len(matchups), BATCH_ENTRY)
        self.entries["seed"] = [matchup.seed for matchup in matchups]
        self.entries["players"] = rows

    def play_to_end(self) -> list[GameResult]:
        self.play(MAX_TURNS)
        return self.results()

    def play(self, turns: int) -> None:
        """Advance each game by up to `turns`. A strategy that raises forfeits only that game."""
        loop, start = compiled_loop(), 0
        while start < len(self.entries):
            self.world["acting"] = NO_SEAT
            try:
                loop(self.world, *self.kernels, self.entries[start:], self.values, turns)
                return
            except Exception as error:
                if self.world["acting"] == NO_SEAT:
                    raise
                start += int(np.argmin(self.entries["is_over"][start:]))
                self._forfeit(start, error)
                start += 1

    def results(self) -> list[GameResult]:
        fallen, collected = self.entries["fallen"].tolist(), self.entries["collected"].tolist()
        results = []
        for (first, second), scores in zip(fallen, collected, strict=True):
            ranks, tags = ENDINGS[first, second]
            results.append(GameResult(ranks, tuple(scores), (), tags))
        for index, failure in self.failures.items():
            ending = (("ending", "failure"),)
            results[index] = results[index]._replace(failures=(failure,), tags=ending)
        return results

    def _forfeit(self, index: int, error: Exception) -> None:
        seat, entry = int(self.world["acting"]), self.entries[index]
        entry["is_over"] = entry["fallen"][seat] = True
        entry["collected"] = self.world["sides"]["collected"]
        reason = f"{type(error).__name__}: {error}"
        self.failures[index] = BotFailure(seat, reason, detail=f"On turn {self.world['turn']}.")
