"""Runs a search on simulated results. With no engine and no database, it is quick."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from tuner.core.params import Values
from tuner.core.tally import Tally
from tuner.search.interface import MAX_PENDING, Pairing, Round, Search
from tuner.stats.elo import score_of

History = list[tuple[Pairing, Tally]]


def pairs_tally(rng: np.random.Generator, lead: float, blocks: int) -> Tally:
    """Draw blocks of two independent games, in which the first player leads by so many Elo."""
    win = score_of(lead)
    counts = rng.multinomial(blocks, [(1 - win) ** 2, 2 * win * (1 - win), win**2]).tolist()
    return Tally(2, Counter({(k / 2, 1 - k / 2): n for k, n in enumerate(counts) if n}))


def play_stage(
    search: Search, blocks: int, elo: Callable[[Values], float], reference: float, seed: int
) -> History:
    """Play one stage. `reference` is the Elo of the defaults, or of the opponents."""

    def lead(pairing: Pairing) -> float:
        return elo(pairing.first) - (elo(pairing.second) if pairing.second else reference)

    return play_leads(search, blocks, lead, seed)


def play_leads(search: Search, blocks: int, lead: Callable[[Pairing], float], seed: int) -> History:
    """Play one stage with overlapping rounds, as a study does. `lead` gives a pairing's Elo."""
    rng, history = np.random.default_rng(seed), History()
    search.extend(blocks)
    pending: list[Round] = []
    while True:
        while len(pending) <= MAX_PENDING and (pairings := search.ask(pending)):
            pending.append(pairings)
        if not pending:
            return history
        pairings = pending.pop(0)
        tallies = [pairs_tally(rng, lead(pairing), pairing.blocks) for pairing in pairings]
        search.tell(pairings, tallies)
        history += zip(pairings, tallies, strict=True)
