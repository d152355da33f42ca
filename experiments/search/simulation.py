"""Runs a search on simulated results. With no engine and no database, it is quick."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from tuner.core.params import Values
from tuner.core.tally import Tally
from tuner.search.interface import Pairing, Round, Search
from tuner.stats.elo import score_of
from tuner.study.tuning.searching import has_enough_pending

History = list[tuple[Pairing, Tally]]


def pairs_tally(rng: np.random.Generator, lead: float, blocks: int) -> Tally:
    """Draw blocks of two independent games, in which the first player leads by so many Elo."""
    win = score_of(lead)
    counts = rng.multinomial(blocks, [(1 - win) ** 2, 2 * win * (1 - win), win**2]).tolist()
    return Tally(2, Counter({(k / 2, 1 - k / 2): n for k, n in enumerate(counts) if n}))


def has_room(pending: list[Round]) -> bool:
    """Return whether a study would ask for a round while these, in pairs of games, are played."""
    games = 2 * sum(pairing.blocks for own in pending for pairing in own)
    return not has_enough_pending(len(pending), games)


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
        while has_room(pending) and (pairings := search.ask(pending)):
            pending.append(pairings)
        if not pending:
            return history
        pairings = pending.pop(0)
        tallies = [pairs_tally(rng, lead(pairing), pairing.blocks) for pairing in pairings]
        search.tell(pairings, tallies)
        history += zip(pairings, tallies, strict=True)
