"""Choose a ladder's next games: those that most reduce the uncertainty of its ratings.

The aim is a sum of variances: of each rating, and of the gaps between the leader and the players
that may be better. A newcomer's variance is the largest, so it gets the games until it catches up.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np

from tuner.stats.elo import ELO_PER_LOGIT
from tuner.stats.ratings import Array, Results, fit, gap_variances, pair_matrix

NEWCOMER_PRECISION = (ELO_PER_LOGIT / 400) ** 2
"""For planning alone, a player without games is taken to be within about 400 Elo of the mean."""
BEST_WEIGHT = 0.5
"""How much an open question of who is best counts, relative to all ratings together."""
MAX_CHOICES = 128
"""A round is handed out in at most so many equal parts."""
FIRST_ROUND, LATER_ROUND = 64, 256
"""In games: the first round, and the size that later rounds reach even on a small budget."""
MIN_ROUNDS = 8
"""No round of a large budget takes more than one part in so many."""

Pair = tuple[int, int]


def round_blocks(budget: int, planned: int, games_per_block: int) -> int:
    """Return the next round's number of blocks, when `planned` of `budget` blocks have gone before.

    Rounds start small, to place a newcomer early, and double, to keep many workers busy.
    """
    first, later = (math.ceil(games / games_per_block) for games in (FIRST_ROUND, LATER_ROUND))
    return min(budget - planned, max(first, planned), max(later, budget // MIN_ROUNDS))


def choose_pairs(
    players: int,
    results: Results,
    playing: Sequence[int],
    blocks: int,
    games_per_block: int,
    barred: Collection[Pair] = (),
) -> dict[Pair, int]:
    """Share `blocks` among the pairs of `playing`, less those that are `barred`.

    Each part goes to the pair that then lowers the aim most. A pair lists its lower number first.
    """
    pairs = [pair for pair in combinations(sorted(playing), 2) if pair not in barred]
    if not pairs:
        return {}
    logits = fit(players, results, is_sparse=True).logits
    covariance = _planning_covariance(logits, results)
    aim = _aim(logits, covariance, playing)
    first, second = np.array(pairs).T
    worth = games_per_block * _information(
        logits[first] - logits[second], gap_variances(covariance)[first, second]
    )

    chosen: Counter[Pair] = Counter()
    part = math.ceil(blocks / MAX_CHOICES)
    while left := blocks - chosen.total():
        count = min(part, left)
        damping = 1 / (count * worth) + gap_variances(covariance)[first, second]
        gains = gap_variances(covariance @ aim @ covariance)[first, second] / damping
        # Rounded, so that a tie is broken in the same way on every machine.
        best = int(np.round(gains / gains.max(), 6).argmax())
        chosen[pairs[best]] += count
        shift = covariance[first[best]] - covariance[second[best]]
        covariance = covariance - np.outer(shift, shift) / damping[best]
    return dict(chosen)


def _planning_covariance(logits: Array, results: Results) -> Array:
    """Return the ratings' covariance if every game were an independent win or loss."""
    first, second = np.array(sorted(results), dtype=int).reshape(-1, 2).T
    games = np.array([results[pair].games for pair in sorted(results)])
    weights = games * _information(logits[first] - logits[second], np.zeros(len(games)))
    precision = pair_matrix(len(logits), first, second, weights)
    return np.linalg.inv(precision + NEWCOMER_PRECISION * np.eye(len(logits))).astype(float)


def _information(gaps: Array, variances: Array) -> Array:
    """Return what one game tells about each gap, p(1 - p), averaged over the gap's uncertainty."""
    flattening = 1 / np.sqrt(1 + math.pi * variances / 8)
    return flattening / (2 * np.cosh(flattening * gaps / 2)) ** 2


def _aim(logits: Array, covariance: Array, playing: Sequence[int]) -> Array:
    """Return the matrix A for which the trace of A times the covariance is to be made small."""
    members = np.array(sorted(playing))
    aim = np.zeros_like(covariance)
    own, closeness = np.ix_(members, members), _closeness(logits[members])
    leads = (np.diag(closeness.sum(axis=1)) - closeness) / len(members)  # Each over the rest.
    # The least certain ratings count most, so that a newcomer is served before the rest improve.
    urgency = np.diag(leads @ covariance[own] @ leads) ** 2
    aim[own] = (leads * urgency / urgency.mean()) @ leads
    leader = members[np.round(logits[members], 6).argmax()]
    rivals = members[members != leader]
    gaps, variances = logits[leader] - logits[rivals], gap_variances(covariance)[leader, rivals]
    doubts = np.exp(-(gaps**2) / variances / 2)
    weights = BEST_WEIGHT * len(members) * doubts / max(1, doubts.sum())
    return aim + pair_matrix(len(logits), np.full_like(rivals, leader), rivals, weights)


def _closeness(logits: Array) -> Array:
    """Return how much the gap between each two players counts: 1, unless a gulf lies between them.

    No number of games measures a gulf, such as that below an unbeaten player, so at full weight it
    would take them all.
    """
    order = np.sort(logits)
    links = 1 / np.cosh(np.diff(order) / 2)  # The square root of 4p(1 - p), between neighbours.
    weakest = np.ones((len(order), len(order)))
    for place in range(len(links)):
        weakest[place, place + 1 :] = np.minimum.accumulate(links[place:])
    ranks = np.searchsorted(order, logits)
    return np.minimum(weakest, weakest.T)[np.ix_(ranks, ranks)]
