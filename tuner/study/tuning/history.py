"""Convert between the search's pairings and the contests in the log."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from tuner.core.tally import Tally
from tuner.search.interface import Pairing
from tuner.store.log import Log, LoggedContest


def subject_of(pairing: Pairing) -> dict[str, Any]:
    """Return a pairing as the JSON that its contest stores. `pairing_of` reads it back."""
    second = None if pairing.second is None else dict(pairing.second)
    return {"first": dict(pairing.first), "second": second, "memo": dict(pairing.memo)}


def pairing_of(entry: LoggedContest) -> Pairing:
    return Pairing(blocks=entry.blocks, **entry.subject)


def search_tallies(log: Log, entries: Sequence[LoggedContest]) -> list[Tally]:
    """Return these contests' tallies for the sampler.

    A probe with which the referee keeps failing loses every game, so that the search avoids it.
    """
    return list(map(_with_blame, entries, log.tallies(entries)))


def _with_blame(entry: LoggedContest, tally: Tally) -> Tally:
    if entry.blamed is None or len(entry.blamed) != 1:
        return tally
    scores = (0.0, 1.0) if entry.blamed == (0,) else (1.0, 0.0)
    return Tally(tally.games_per_block, Counter({scores: entry.blocks}))


def search_history(log: Log) -> list[tuple[Pairing, Tally]]:
    """Every pairing that has a result so far."""
    entries = [entry for entry in log.entries() if entry.purpose == "search"]
    played = zip(entries, search_tallies(log, entries), strict=True)
    return [(pairing_of(entry), tally) for entry, tally in played if tally.games]
