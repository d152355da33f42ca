"""Group matchups by the bots in their seats, as a compiled loop takes one kernel for each seat."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from tuner.core.matchups import GameResult, Matchup


def play_by_lineup(
    matchups: Sequence[Matchup], play: Callable[[list[Matchup]], list[GameResult]]
) -> list[GameResult]:
    """Call `play` on each group that seats the same bots. Results keep the matchups' order."""
    groups: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for index, matchup in enumerate(matchups):
        groups[tuple(id(player.bot) for player in matchup.players)].append(index)
    results: dict[int, GameResult] = {}
    for indices in groups.values():
        results.update(zip(indices, play([matchups[index] for index in indices]), strict=True))
    return [results[index] for index in range(len(matchups))]
