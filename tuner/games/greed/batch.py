"""From matches to the compiled loop, and back to results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tuner.core.errors import InputError
from tuner.core.matches import BotFailure, Match, Result
from tuner.core.players import Bot
from tuner.games.compiled.strategy import kernel_of, values_table
from tuner.games.greed.loop import FIXTURE, STRATEGY_SIGNATURE, compiled_loop
from tuner.games.greed.state import MAX_PARAMS, MAX_TURNS, World

NO_SEAT = -1

# By which bases have fallen.
ENDINGS = {
    (False, False): ((0, 0), (("ending", "clock"),)),
    (False, True): ((0, 1), (("ending", "base"),)),
    (True, False): ((1, 0), (("ending", "base"),)),
    (True, True): ((0, 0), (("ending", "base"),)),
}


def compile_strategy(bot: Bot) -> Any:
    """A bot's kernel, ready for the loop."""
    if len(bot.params) > MAX_PARAMS:
        raise InputError(f"{bot.name} has {len(bot.params)} parameters: the most is {MAX_PARAMS}.")
    return kernel_of(bot, "greed", STRATEGY_SIGNATURE)


def play_matches(world: World, matches: Sequence[Match]) -> list[Result]:
    """Matches between the same two strategies go to the loop together, whatever their values."""
    groups: dict[tuple[int, int], list[int]] = defaultdict(list)
    for index, (_, (first, second)) in enumerate(matches):
        groups[id(first.bot), id(second.bot)].append(index)
    results: dict[int, Result] = {}
    for indices in groups.values():
        group = _Group(world, [matches[index] for index in indices])
        group.play(MAX_TURNS)
        results.update(zip(indices, group.results(), strict=True))
    return [results[index] for index in range(len(matches))]


def play_by_turns(world: World, match: Match) -> Iterator[Result | None]:
    """Pause after each turn, for a look at the world. The last item is the result."""
    group = _Group(world, [match])
    group.play(0)
    while not group.fixtures["is_over"][0]:
        yield None
        group.play(1)
    yield group.results()[0]


class _Group:
    """Matches that seat the same strategies."""

    def __init__(self, world: World, matches: Sequence[Match]) -> None:
        self.world = world
        self.kernels = [compile_strategy(player.bot) for player in matches[0].players]
        self.failures: dict[int, BotFailure] = {}
        self.values, rows = values_table(matches, MAX_PARAMS)
        self.fixtures = np.zeros(len(matches), FIXTURE)
        self.fixtures["seed"] = [match.seed for match in matches]
        self.fixtures["players"] = rows

    def play(self, turns: int) -> None:
        """A strategy that raises forfeits that game, and the rest go on."""
        loop, start = compiled_loop(), 0
        while start < len(self.fixtures):
            self.world["acting"] = NO_SEAT
            try:
                loop(self.world, *self.kernels, self.fixtures[start:], self.values, turns)
                return
            except Exception as error:
                if self.world["acting"] == NO_SEAT:
                    raise
                start += int(np.argmin(self.fixtures["is_over"][start:]))
                self._forfeit(start, error)
                start += 1

    def results(self) -> list[Result]:
        fallen, collected = self.fixtures["fallen"].tolist(), self.fixtures["collected"].tolist()
        results = []
        for (first, second), scores in zip(fallen, collected, strict=True):
            ranks, tags = ENDINGS[first, second]
            results.append(Result(ranks, tuple(scores), (), tags))
        for index, failure in self.failures.items():
            ending = (("ending", "failure"),)
            results[index] = results[index]._replace(failures=(failure,), tags=ending)
        return results

    def _forfeit(self, index: int, error: Exception) -> None:
        seat, fixture = int(self.world["acting"]), self.fixtures[index]
        fixture["is_over"] = fixture["fallen"][seat] = True
        fixture["collected"] = self.world["sides"]["collected"]
        reason = f"{type(error).__name__}: {error}"
        self.failures[index] = BotFailure(seat, reason, detail=f"On turn {self.world['turn']}.")
