"""Runs a search on simulated results. With no engine and no database, it is quick."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from tuner.core.params import Values
from tuner.core.tally import Tally
from tuner.search.interface import Pairing, Search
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
    rng, history = np.random.default_rng(seed), History()
    search.extend(blocks)
    while pairings := search.ask():
        leads = [elo(p.first) - (elo(p.second) if p.second else reference) for p in pairings]
        tallies = [
            pairs_tally(rng, lead, p.blocks) for lead, p in zip(leads, pairings, strict=True)
        ]
        search.tell(pairings, tallies)
        history += zip(pairings, tallies, strict=True)
    return history
