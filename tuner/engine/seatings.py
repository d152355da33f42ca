"""Who sits where in the games of a block, and what each player scores there."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import permutations

Seating = tuple[int, ...]
"""For each seat, the index of its player in the contest's list."""
Seatings = tuple[Seating, ...]
Ranks = tuple[int, ...]

MAX_PERMUTED_SEATS = 4
"""The largest table at which different players are seated in every order."""


def balanced(players: Sequence[int], seat_counts: Iterable[int]) -> Seatings:
    """Distinct seatings that give each player each seat equally often, for each table size."""
    seatings: list[Seating] = []
    for seats in seat_counts:
        for shift in range(len(players)):
            row = sorted(players[(seat + shift) % len(players)] for seat in range(seats))
            seatings += [tuple(row[turn:] + row[:turn]) for turn in range(seats)]
    return tuple(dict.fromkeys(seatings))


def mixed(names: Sequence[str], seats: int) -> Seatings:
    """Seatings of all these players at one table, the same in whatever order they are named.

    Rotations alone would fix who follows whom. Up to MAX_PERMUTED_SEATS, every order is played.
    Above, the rows of a Williams square give each player each seat, and each player before it,
    equally often.
    """
    if len(set(names[1:])) == 1:  # One player among equals: rotations are all its orders.
        return balanced(range(len(names)), [seats])
    players = sorted(range(len(names)), key=names.__getitem__)
    orders = list(permutations(range(seats))) if seats <= MAX_PERMUTED_SEATS else _williams(seats)
    shifts = range(len(players) if seats % len(players) else 1)
    seatings = (
        tuple(players[(place + shift) % len(players)] for place in order)
        for shift in shifts
        for order in orders
    )
    return tuple(dict.fromkeys(seatings))


def _williams(size: int) -> list[tuple[int, ...]]:
    """Orders in which each number directly follows each other one equally often."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]
    rows = [tuple((number + turn) % size for number in first) for turn in range(size)]
    return rows + [row[::-1] for row in rows if size % 2]


def duels(players: Iterable[int], rivals: Iterable[int], seat_counts: Sequence[int]) -> Seatings:
    """Return the seatings for each of the players against each of the rivals, two at a time."""
    pairs = [(player, rival) for rival in rivals for player in players]
    return tuple(seating for pair in pairs for seating in balanced(pair, seat_counts))


@lru_cache(maxsize=65536)
def game_score(seating: Seating, ranks: Ranks, player: int) -> float:
    """Return the share of other players' seats that a player outranked, a tie counting half."""
    player_ranks = [
        rank for rank, occupant in zip(ranks, seating, strict=True) if occupant == player
    ]
    others = [rank for rank, occupant in zip(ranks, seating, strict=True) if occupant != player]
    return sum(seat_score(rank, others) for rank in player_ranks) / len(player_ranks)


def seat_score(rank: int, others: Sequence[int]) -> float:
    """Return the share of the `others` ranks that this rank beats, a tie counting half."""
    return sum((rank < other) + (rank == other) / 2 for other in others) / len(others)


@lru_cache(maxsize=4096)
def block_scores(seatings: Seatings, ranks: tuple[Ranks, ...]) -> tuple[float, ...]:
    """Return each player's mean score over the games of a block in which it sat."""
    scores: list[list[float]] = [[] for _ in range(1 + max(map(max, seatings)))]
    for seating, game_ranks in zip(seatings, ranks, strict=True):
        for player in set(seating):
            scores[player].append(game_score(seating, game_ranks, player))
    # Rounded, so that equal scores are equal whatever the order of their sum.
    return tuple(round(sum(player_scores) / len(player_scores), 12) for player_scores in scores)
