"""Convert between the search's pairings and the contests in the log."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from tuner.core.tally import Tally
from tuner.search.interface import Pairing, ReplayTally
from tuner.store.log import Log, LoggedContest
from tuner.study.tuning.field_shares import Part


class LoggedPairing(NamedTuple):
    """A pairing and the contests that play it: one, or one for each of some opponents."""

    pairing: Pairing
    contests: list[LoggedContest]
    parts: dict[int, Part]
    """What each contest stands for, by its id, if the pairing is divided among opponents."""


def subject_of(
    pairing: Pairing, scale: int = 1, part: Part | None = None, continues: bool = False
) -> dict[str, Any]:
    """Return the JSON that a pairing's contest stores. `logged_pairings` reads it back.

    Its contests together have `scale` shorter blocks for each of the pairing's. All but the first
    of them have `continues`.
    """
    second = None if pairing.second is None else dict(pairing.second)
    subject: dict[str, Any] = {"first": dict(pairing.first), "second": second}
    subject["memo"] = dict(pairing.memo)
    if scale > 1:
        subject["scale"] = scale
    if part is not None:
        subject |= {"part": part._asdict(), "continues": continues}
    return subject


def logged_pairings(contests: Sequence[LoggedContest]) -> list[LoggedPairing]:
    """Return the pairings that these contests of a search play."""
    found: list[LoggedPairing] = []
    for contest in contests:
        subject = contest.subject
        group, parts = found.pop()[1:] if found and subject.get("continues") else ([], {})
        group.append(contest)
        if "part" in subject:
            parts[contest.id] = Part(**subject["part"])
        blocks = math.ceil(sum(member.blocks for member in group) / subject.get("scale", 1))
        pairing = Pairing(subject["first"], subject["second"], blocks, subject["memo"])
        found.append(LoggedPairing(pairing, group, parts))
    return found


def contest_tallies(log: Log, contests: Sequence[LoggedContest]) -> dict[int, Tally]:
    """Return these contests' tallies by their ids.

    A probe with which the referee keeps failing loses every game, so that the search avoids it.
    """
    tallies = zip(contests, log.tallies(contests), strict=True)
    return {contest.id: _with_blame(contest, tally) for contest, tally in tallies}


def pairing_tally(log: Log, logged: LoggedPairing, by_contest: dict[int, Tally]) -> Tally:
    """Return a pairing's tally for the sampler, given the `contest_tallies`."""
    if logged.parts:
        return reduce(add, (part.weighed(by_contest[key]) for key, part in logged.parts.items()))
    (contest,) = logged.contests
    if logged.pairing.replayed is not None:
        return ReplayTally(**vars(by_contest[contest.id]), ending=log.first_ending(contest))
    return by_contest[contest.id]


def _with_blame(entry: LoggedContest, tally: Tally) -> Tally:
    if entry.blamed is None or len(entry.blamed) != 1:
        return tally
    scores = (0.0, 1.0) if entry.blamed == (0,) else (1.0, 0.0)
    return Tally(tally.games_per_block, Counter({scores: entry.blocks}))


def search_history(log: Log) -> list[tuple[Pairing, Tally]]:
    """Return every pairing that has a result so far, with its tally. Replays are left out."""
    contests = log.entries(purpose="search")
    by_contest = contest_tallies(log, contests)
    fresh = [logged for logged in logged_pairings(contests) if logged.pairing.replayed is None]
    played = [(logged.pairing, pairing_tally(log, logged, by_contest)) for logged in fresh]
    return [(pairing, tally) for pairing, tally in played if tally.games]
