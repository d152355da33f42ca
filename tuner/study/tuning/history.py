"""Convert between the search's pairings and the contests in the log."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from tuner.core.tally import Tally
from tuner.search.interface import Pairing
from tuner.store.log import Log, LoggedContest


def subject_of(pairing: Pairing) -> dict[str, Any]:
    """Return a pairing as the JSON that its contest stores. `pairing_of` reads it back."""
    return {key: value for key, value in asdict(pairing).items() if key != "blocks"}


def pairing_of(entry: LoggedContest) -> Pairing:
    return Pairing(blocks=entry.blocks, **entry.subject)


def search_tally(log: Log, entry: LoggedContest) -> Tally:
    """Return a contest's tally for the sampler.

    A probe with which the referee keeps failing loses every game, so that the search avoids it.
    """
    tally = log.tally(entry)
    if entry.blamed is None or len(entry.blamed) != 1:
        return tally
    scores = (0.0, 1.0) if entry.blamed == (0,) else (1.0, 0.0)
    return Tally(tally.games_per_block, Counter({scores: entry.blocks}))


def search_history(log: Log) -> list[tuple[Pairing, Tally]]:
    """Every pairing that has a result so far."""
    entries = [entry for entry in log.entries() if entry.purpose == "search"]
    played = [(pairing_of(entry), search_tally(log, entry)) for entry in entries]
    return [(pairing, tally) for pairing, tally in played if tally.games]
