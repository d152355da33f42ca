"""Each player's own figures, such as its simulations a turn: their means, with intervals."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from tuner.store.bot_stats import all_stats, has_stats
from tuner.store.log import Log, LoggedContest
from tuner.study.runs import estimates
from tuner.study.runs.repeats import DistinctGames


@dataclass(frozen=True)
class Stat:
    """The mean of one figure over a player's games. With a single seed, it has no interval."""

    mean: float
    low: float | None
    high: float | None
    games: int


Stats = dict[str, Stat]


@dataclass(frozen=True)
class PlayerStats:
    """A player, with the figures that its bot reports of itself."""

    name: str
    stats: Stats = field(hash=False)


class StatTotals:
    """Adds up figures by seed, since the games of one seed are not independent."""

    def __init__(self) -> None:
        self._values: dict[int, dict[str, dict[int, list[float]]]] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(list))
        )
        """By player, figure and seed: the value in each game."""

    def add(self, seed: int, players: Sequence[int], seats: Sequence[Mapping[str, float]]) -> None:
        """Take one game, with the player in each seat. A player with several gets their mean."""
        found: dict[tuple[int, str], list[float]] = defaultdict(list)
        for player, figures in zip(players, seats, strict=False):
            for name, value in figures.items():
                found[player, name].append(value)
        for (player, name), values in found.items():
            self._values[player][name][seed].append(sum(values) / len(values))

    def of(self, player: int) -> Stats:
        figures = sorted(self._values.get(player, {}).items())
        return {name: _estimate(list(by_seed.values())) for name, by_seed in figures}


def contest_stats(
    log: Log, contests: Iterable[tuple[tuple[int, ...], LoggedContest]]
) -> StatTotals:
    """Add up contests, each with the numbers of its players. A repeated game counts once."""
    totals, database = StatTotals(), log.run.database
    by_id = {entry.id: (players, entry) for players, entry in contests if entry.blamed is None}
    if not has_stats(database, by_id):
        return totals
    games = DistinctGames[tuple[int, ...]]()
    for players, entry in by_id.values():
        games.pair(players, entry.seatings).read(log, entry)
    distinct = games.distinct_seeds()
    for contest, seed, block in all_stats(database, by_id):
        players, entry = by_id[contest]
        if players not in distinct or seed in distinct[players]:
            for seating, seats in zip(entry.seatings, block, strict=True):
                totals.add(seed, [players[sitter] for sitter in seating], seats)
    return totals


def _estimate(by_seed: Sequence[Sequence[float]]) -> Stat:
    """Return the mean, with Student's interval from the cluster-robust standard error."""
    from scipy.special import stdtrit

    seeds, games = len(by_seed), sum(map(len, by_seed))
    mean = math.fsum(map(sum, by_seed)) / games
    if seeds < 2:
        return Stat(mean, None, None, games)
    squares = math.fsum((sum(values) - mean * len(values)) ** 2 for values in by_seed)
    error = math.sqrt(squares * seeds / (seeds - 1)) / games
    margin = float(stdtrit(seeds - 1, 1 - estimates.ALPHA / 2)) * error
    return Stat(mean, mean - margin, mean + margin, games)
