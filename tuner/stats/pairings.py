"""Choose a ladder's next games: those that most reduce the uncertainty of its ratings.

The aim is a sum of variances: of each rating, and of the gaps between the leader and the players
that may be better. A newcomer's variance is the largest, so it gets the games until it catches up.
No game crosses a gulf, which is a gap so surely wide that more games would change no decision.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tuner.stats.elo import ELO_PER_LOGIT
from tuner.stats.ratings import Array, Numbers, PairTable, Results, fit, gap_variances, pair_matrix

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
GULF, WIDEST_MEASURED = 300 / ELO_PER_LOGIT, 600 / ELO_PER_LOGIT
"""A gap that is surely wider than the first is a gulf. Where its width matters, or nothing else is
left to play, it must be surely wider than the second."""
GULF_EVIDENCE = 4.0
"""The log-likelihood ratio from which a gap is surely wider. Luck gives it once in 400 times."""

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
    anchor: int | None = None,
) -> dict[Pair, int]:
    """Share `blocks` among the pairs of `playing`, less those that are `barred` or cross a gulf.

    Each part goes to the pair that then lowers the aim most. A pair lists its lower number first.
    """
    if not blocks or len(playing) < 2:
        return {}
    fitted, members = fit(players, results, is_sparse=True), np.array(sorted(playing))
    logits, table = fitted.logits, fitted.table
    is_allowed = np.zeros((players, players), bool)
    is_allowed[np.ix_(members, members)] = True
    for pair in barred:
        is_allowed[pair] = False
    for width in (GULF, WIDEST_MEASURED):
        is_near = _on_one_side(logits, table, members, width, anchor)
        first, second = np.nonzero(np.triu(is_allowed & is_near, 1))
        if len(first):
            covariance = _planning_covariance(logits, table, games_per_block)
            aim = _aim(logits, covariance, members, is_near)
            worth = games_per_block * _information(
                logits[first] - logits[second], gap_variances(covariance)[first, second]
            )
            return _share_out(blocks, first, second, worth, covariance, aim)
    return {}


def _share_out(
    blocks: int, first: Numbers, second: Numbers, worth: Array, covariance: Array, aim: Array
) -> dict[Pair, int]:
    """Hand out the blocks part by part. `worth` is what one block tells about each pair's gap."""
    chosen: Counter[Pair] = Counter()
    part = math.ceil(blocks / MAX_CHOICES)
    while left := blocks - chosen.total():
        count = min(part, left)
        damping = 1 / (count * worth) + gap_variances(covariance)[first, second]
        gains = gap_variances(covariance @ aim @ covariance)[first, second] / damping
        # Rounded, so that a tie is broken in the same way on every machine.
        best = int(np.round(gains / gains.max(), 6).argmax())
        chosen[int(first[best]), int(second[best])] += count
        shift = covariance[first[best]] - covariance[second[best]]
        covariance = covariance - np.outer(shift, shift) / damping[best]
    return dict(chosen)


def _on_one_side(
    logits: Array, table: PairTable, members: Numbers, width: float, anchor: int | None
) -> NDArray[np.bool_]:
    """Return, for each two players, whether no gulf of this width lies between them.

    A player without games stands with the leader. Every interval is measured from the anchor, so
    the gaps between it and the leader matter.
    """
    has_played = np.isin(np.arange(len(logits)), [table.first, table.second])
    ranking = sorted(members[has_played[members]], key=lambda player: -logits[player])
    gulfs_above = np.zeros(len(logits), int)
    for upper, lower in pairwise(ranking):
        is_anchor_below = anchor is not None and logits[anchor] <= logits[lower]
        if _is_gulf(logits, table, upper, lower, WIDEST_MEASURED if is_anchor_below else width):
            gulfs_above += has_played & (logits <= logits[lower])
    return np.equal.outer(gulfs_above, gulfs_above)


def _is_gulf(logits: Array, table: PairTable, upper: int, lower: int, width: float) -> bool:
    """Return whether the games rule out that two neighbours in the ranking are only `width` apart.

    The gap could narrow by a move of either one, or of all who are below it. A block counts as one
    game, since its games may share their luck.
    """

    def log_likelihood(strengths: Array) -> float:
        gaps = strengths[table.first] - strengths[table.second]
        return float(table.blocks @ (table.means * gaps - np.logaddexp(0, gaps)))

    excess = logits[upper] - logits[lower] - width
    if excess <= 0:
        return False
    numbers = np.arange(len(logits))
    risers = (numbers == lower, numbers != upper, logits <= logits[lower])
    narrowed = max(log_likelihood(logits + excess * rises) for rises in risers)
    return log_likelihood(logits) - narrowed >= GULF_EVIDENCE


def _planning_covariance(logits: Array, table: PairTable, games_per_block: int) -> Array:
    """Return the ratings' covariance if every game were an independent win or loss."""
    gaps = logits[table.first] - logits[table.second]
    weights = table.blocks * games_per_block * _information(gaps, np.zeros(len(gaps)))
    precision = pair_matrix(len(logits), table.first, table.second, weights)
    return np.linalg.inv(precision + NEWCOMER_PRECISION * np.eye(len(logits))).astype(float)


def _information(gaps: Array, variances: Array) -> Array:
    """Return what one game tells about each gap, p(1 - p), averaged over the gap's uncertainty."""
    flattening = 1 / np.sqrt(1 + math.pi * variances / 8)
    return flattening / (2 * np.cosh(flattening * gaps / 2)) ** 2


def _aim(logits: Array, covariance: Array, members: Numbers, is_near: NDArray[np.bool_]) -> Array:
    """Return the matrix A for which the trace of A times the covariance is to be made small."""
    aim = np.zeros_like(covariance)
    among_members = np.ix_(members, members)
    closeness = _closeness(logits[members]) * is_near[among_members]
    leads = (np.diag(closeness.sum(axis=1)) - closeness) / len(members)  # Each over the rest.
    # The least certain ratings count most, so that a newcomer is served before the rest improve.
    urgency = np.diag(leads @ covariance[among_members] @ leads) ** 2
    aim[among_members] = (leads * urgency / urgency.mean()) @ leads
    leader = members[np.round(logits[members], 6).argmax()]
    rivals = members[members != leader]
    gaps, variances = logits[leader] - logits[rivals], gap_variances(covariance)[leader, rivals]
    doubts = np.exp(-(gaps**2) / variances / 2)
    weights = BEST_WEIGHT * len(members) * doubts / max(1, doubts.sum())
    return aim + pair_matrix(len(logits), np.full_like(rivals, leader), rivals, weights)


def _closeness(logits: Array) -> Array:
    """Return how much the gap between each two players counts, from 0 to 1.

    A wide step between them, such as that below an unbeaten player, is slow to measure, so at full
    weight it would take all games.
    """
    order = np.sort(logits)
    links = 1 / np.cosh(np.diff(order) / 2)  # The square root of 4p(1 - p), between neighbours.
    weakest = np.ones((len(order), len(order)))
    for place in range(len(links)):
        weakest[place, place + 1 :] = np.minimum.accumulate(links[place:])
    ranks = np.searchsorted(order, logits)
    return np.minimum(weakest, weakest.T)[np.ix_(ranks, ranks)]
