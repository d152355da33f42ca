"""Convert between the search's pairings and the contests in the log."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from tuner.core.tally import Tally
from tuner.search.interface import Pairing
from tuner.store.log import Log, LoggedContest


def subject_of(pairing: Pairing, scale: int = 1) -> dict[str, Any]:
    """Return a pairing as the JSON that its contest stores. `pairing_of` reads it back.

    The contest has `scale` shorter blocks for each of the pairing's.
    """
    second = None if pairing.second is None else dict(pairing.second)
    subject = {"first": dict(pairing.first), "second": second, "memo": dict(pairing.memo)}
    return subject | ({"scale": scale} if scale > 1 else {})


def pairing_of(entry: LoggedContest) -> Pairing:
    """Return the pairing that a search's contest plays."""
    subject = entry.subject
    blocks = math.ceil(entry.blocks / subject.get("scale", 1))
    return Pairing(subject["first"], subject["second"], blocks, subject["memo"])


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
    """Return every pairing that has a result so far, with its tally."""
    entries = log.entries(purpose="search")
    played = zip(entries, search_tallies(log, entries), strict=True)
    return [(pairing_of(entry), tally) for entry, tally in played if tally.games]
