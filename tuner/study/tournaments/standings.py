"""Rate players from the tallies of their pairs, for leagues and ladders."""

from collections.abc import Mapping, Sequence

from tuner.core.tally import Tally
from tuner.core.wording import counted
from tuner.stats.ratings import Fit, Rating, Results
from tuner.stats.sample import Sample
from tuner.study.runs import estimates

Tallies = Mapping[tuple[int, int], Tally]
"""The distinct blocks of each pair, by its players' numbers."""


def samples_of(tallies: Tallies) -> Results:
    """Return the sample of each pair that has games. Pairs with equal results share one."""
    samples, known = {}, dict[object, Sample]()
    for pair, tally in tallies.items():
        if blocks := frozenset(tally.blocks.items()):
            if blocks not in known:
                known[blocks] = estimates.sample_of(tally)
            samples[pair] = known[blocks]
    return samples


def ratings_allowing_for_drops(
    fitted: Fit, tallies: Tallies, anchor: int | None = None
) -> list[Rating]:
    """Return a fit's ratings, given the tallies that it was fitted to.

    An interval allows for any result in its player's dropped blocks, and in the anchor's.
    """
    dropped = [pair for pair, tally in tallies.items() if tally.dropped and tally.blocks]

    def rated(winner: int | None, loser: int | None) -> list[Rating]:
        changed = {
            pair: estimates.extremes(tallies[pair])[winner == pair[0] or loser == pair[1]]
            for pair in dropped
            if winner in pair or loser in pair
        }
        return fitted.with_results(samples_of(changed)).ratings(anchor)

    ratings = fitted.ratings(anchor)
    affected = {member for pair in dropped for member in pair}
    for player in set(range(len(ratings))) - {anchor} if anchor in affected else affected:
        worst, best = rated(anchor, player)[player], rated(player, anchor)[player]
        ratings[player] = Rating(ratings[player].elo, worst.elo_low, best.elo_high)
    return ratings


def tallies_by_player(players: int, tallies: Tallies) -> list[Tally]:
    """Return all blocks and failures of each player, with it as the tally's only player."""
    size = next((tally.games_per_block for tally in tallies.values()), 1)
    totals = [Tally(size) for _ in range(players)]
    for pair, tally in tallies.items():
        for side, player in enumerate(pair):
            for scores, count in tally.blocks.items():
                totals[player].blocks[(scores[side],)] += count
            totals[player].repeated += tally.repeated
            if side in tally.failures:
                totals[player].failures[0] += tally.failures[side]
    return totals


def perfect_score_warnings(names: Sequence[str], by_player: Sequence[Tally]) -> list[str]:
    """Return a sentence for each player that won, or lost, every game."""
    lines = []
    for name, tally in zip(names, by_player, strict=True):
        games = counted(tally.games, "game")
        if set(tally.blocks) == {(1,)}:
            lines.append(
                f"{name} has a perfect score in {games}, so its lead has no upper bound: "
                "trust the lower end of its interval, not its rating."
            )
        elif set(tally.blocks) == {(0,)}:
            lines.append(f"{name} scored nothing in {games}, so it may be any distance behind.")
    return lines
