"""Ratings from the tallies of pairs of players, and what to warn of: for leagues and ladders."""

from collections.abc import Mapping, Sequence

from tuner.core.tally import Tally
from tuner.core.wording import counted
from tuner.stats.ratings import Rating, Results, fit
from tuner.study.runs import estimates

Tallies = Mapping[tuple[int, int], Tally]
"""The distinct blocks of each pair, by its players' numbers."""


def samples_of(tallies: Tallies) -> Results:
    return {pair: estimates.sample_of(own) for pair, own in tallies.items() if own.games}


def rate_tallies(
    players: int, tallies: Tallies, anchor: int | None = None, is_sparse: bool = False
) -> list[Rating]:
    """Fit the ratings. An interval allows for any result in its player's dropped blocks, and in
    the anchor's."""
    samples = samples_of(tallies)
    dropped = [pair for pair in samples if tallies[pair].dropped]

    def rated(winner: int | None, loser: int | None) -> list[Rating]:
        changed = {
            pair: estimates.extremes(tallies[pair])[winner == pair[0] or loser == pair[1]]
            for pair in dropped
            if winner in pair or loser in pair
        }
        return fit(players, {**samples, **samples_of(changed)}, is_sparse).ratings(anchor)

    ratings = rated(None, None)
    affected = {member for pair in dropped for member in pair}
    for player in set(range(players)) - {anchor} if anchor in affected else affected:
        worst, best = rated(anchor, player)[player], rated(player, anchor)[player]
        ratings[player] = Rating(ratings[player].elo, worst.elo_low, best.elo_high)
    return ratings


def perfect_score_warnings(names: Sequence[str], tallies: Tallies) -> list[str]:
    """Return a sentence for each player that won, or lost, every game."""
    lines = []
    for player, name in enumerate(names):
        own = [(tally, pair.index(player)) for pair, tally in tallies.items() if player in pair]
        scores = {score for tally, side in own for score in tally.histogram(side)}
        games = counted(sum(tally.games for tally, _ in own), "game")
        if scores == {1}:
            lines.append(
                f"{name} has a perfect score in {games}, so its lead has no upper bound: "
                "trust the lower end of its interval, not its rating."
            )
        elif scores == {0}:
            lines.append(f"{name} scored nothing in {games}, so it may be any distance behind.")
    return lines
