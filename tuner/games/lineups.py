"""Group matches by the bots in their seats, as a compiled loop takes one kernel for each seat."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from tuner.core.matches import Match, Result


def play_by_lineup(
    matches: Sequence[Match], play: Callable[[list[Match]], list[Result]]
) -> list[Result]:
    """Call `play` on each group that seats the same bots. Results are in the order of `matches`."""
    groups: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for index, match in enumerate(matches):
        groups[tuple(id(player.bot) for player in match.players)].append(index)
    results: dict[int, Result] = {}
    for indices in groups.values():
        results.update(zip(indices, play([matches[index] for index in indices]), strict=True))
    return [results[index] for index in range(len(matches))]
