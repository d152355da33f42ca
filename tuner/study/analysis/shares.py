"""Read each change's share of a study's gain from the games that `shares_play` stored."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from tuner.core.params import Value
from tuner.core.tally import Tally
from tuner.core.wording import counted
from tuner.search.posterior import one_thread
from tuner.stats.bounds import critical_value
from tuner.stats.shares import ShareFit, fewest_contests, fit_shares
from tuner.store.log import Log, LoggedContest
from tuner.store.runs import Run
from tuner.study.analysis.importance import Effect, no_effect
from tuner.study.runs.confirmation import Confirmation
from tuner.study.runs.estimates import ALPHA
from tuner.study.runs.lifecycle import stored_run
from tuner.study.runs.records import Note
from tuner.study.tuning.outcome.studies import Study

PURPOSE = "shares"
"""The purpose of these contests in the log."""
MOST_OF_GAIN = 0.8

Change = tuple[str, ...]
"""The parameters that change sides together: one, unless a constraint ties it to others."""


class StageChanges(Note):
    """The changes among which the gain of one stage of a study is divided."""

    topic = PURPOSE

    stage: int
    changes: list[Change]


@dataclass(frozen=True)
class Share:
    """The Elo that some parameters' move from default to recommended brings, with a 95% interval.

    An end that the games do not bound is None.
    """

    params: tuple[str, ...]
    elo: float
    elo_low: float | None
    elo_high: float | None
    detected: bool
    """Whether it differs from 0, allowing for how many shares are tested."""


@dataclass(frozen=True)
class Fewest:
    """The fewest changes that keep most of the gain."""

    params: tuple[str, ...]
    estimated_gain: float
    """From the shares, allowing for the luck of picking the largest. No game measured it."""


@dataclass(frozen=True)
class GainShares:
    """The measured shares of a study's gain."""

    changes: tuple[Change, ...]
    games: int
    warnings: tuple[str, ...]
    _study: Study = field(repr=False)
    _fit: ShareFit | None = field(repr=False)
    """None for a single change, whose share is the gain."""

    def totals(self, sets: Sequence[Sequence[str]]) -> list[Share]:
        """Return the share of each set of parameters, with any others that are tied to them."""
        place_of = {name: place for place, change in enumerate(self.changes) for name in change}
        places = [sorted({place_of[name] for name in group if name in place_of}) for group in sets]
        names = [tuple(name for at in group for name in self.changes[at]) for group in places]
        if self._fit is None or not sets:
            return [self._whole_gain(tied) if tied else Share((), 0, 0, 0, False) for tied in names]
        found = zip(names, map(self._fit.total, places), self._fit.detected(places), strict=True)
        return [Share(tied, *interval, detected) for tied, interval, detected in found]

    def _whole_gain(self, params: Change) -> Share:
        """Return the gain as a share. A later stage's wider interval is narrowed to 95%."""
        gain = self._study.confirmation
        assert gain is not None
        cut = 1 - critical_value(ALPHA) / critical_value(1 - gain.confidence)
        ends = (gain.elo_low, gain.elo_high)
        low, high = (None if end is None else end + cut * (gain.elo - end) for end in ends)
        return Share(params, gain.elo, low, high, self._study.verdict != "not_shown")

    @property
    def interact(self) -> bool:
        """Return whether the games show interactions that make the shares unreliable."""
        return self._fit is not None and not self._fit.is_additive

    def fewest(self) -> Fewest | None:
        """Return the fewest changes that keep most of a confirmed gain, if some can be left out.

        While no change's gain is detected, their order is mostly luck, and there is no answer.
        """
        if self._fit is None or self._study.verdict != "improved":
            return None
        if not any(share.detected and share.elo > 0 for share in self.totals(self.changes)):
            return None
        shares, gain = self._fit.shrunk(), float(self._fit.shares.sum())
        order = np.argsort(-shares, kind="stable")
        sums = np.cumsum(shares[order])
        enough = np.flatnonzero(sums[:-1] >= MOST_OF_GAIN * gain)
        if not len(enough):
            return None
        names = tuple(name for place in order[: enough[0] + 1] for name in self.changes[place])
        return Fewest(names, float(sums[enough[0]]))


def with_gains(effects: Sequence[Effect], shares: GainShares) -> tuple[Effect, ...]:
    """Give each parameter its share, or an equal part of the share of those tied together.

    A value that `--from` changed is part of the gain, so it is listed even if it was not tuned.
    """
    found = {e.name: replace(e, gain=0.0, gain_low=0.0, gain_high=0.0) for e in effects}
    for share in shares.totals(shares.changes):
        change = share.params
        low, high = (end and end / len(change) for end in (share.elo_low, share.elo_high))
        for name in change:
            effect = found.get(name) or no_effect(name, shares._study.params[name])
            found[name] = replace(
                effect, gain=share.elo / len(change), gain_low=low, gain_high=high
            )
    return tuple(found.values())


def changed_values(study: Study) -> dict[str, Value]:
    """Return the recommended values that differ from the defaults, those from `--from` too."""
    return {name: value for name, value in study.params.items() if value != study.defaults[name]}


def joined(names: Sequence[str], ties: Sequence[Sequence[str]]) -> list[Change]:
    """Divide the names into the smallest sets that each hold whole ties, keeping their order."""
    sets = {name: {name} for name in names}
    for tie in ties:
        merged = set[str]().union(*(sets[name] for name in tie))
        sets |= dict.fromkeys(merged, merged)
    ordered: dict[int, list[str]] = {}
    for name in names:
        ordered.setdefault(id(sets[name]), []).append(name)
    return [*map(tuple, ordered.values())]


def stored_changes(run: Run, stage: int) -> list[Change] | None:
    """Return the changes among which a stage's gain is divided. None if that has not begun."""
    return next((note.changes for note in StageChanges.all(run) if note.stage == stage), None)


def stored_contests(run: Run, stage: int) -> list[LoggedContest]:
    """Return the contests for the shares of a stage's gain."""
    return Log(run, follow_ups=True).entries(stage=stage)


def subject_of(subset: NDArray[np.bool_]) -> str:
    """Return which changes a contest's first side has, as hexadecimal bits, for its subject."""
    return np.packbits(subset).tobytes().hex()


def subset_of(entry: LoggedContest, changes: int) -> NDArray[np.bool_]:
    """Return, for each change, whether a contest's first side has it."""
    bits = np.frombuffer(bytes.fromhex(entry.subject), np.uint8)
    return np.unpackbits(bits, count=changes).astype(np.bool_)


def why_unmeasurable(study: Study) -> str | None:
    """Say why a study has no gain to divide, if it has none."""
    if study.confirmation is None:
        return "The study is unfinished, so it has no gain to divide yet."
    if not study.confirmation.games:
        return "The study's confirmation has no game that counts."
    return None


def read_shares(study: Study) -> GainShares | None:
    """Return the shares of the study's latest gain. None until enough games are stored."""
    stage = study._last_search
    with stored_run(study._database, study.name) as run:
        changes, entries = stored_changes(run, stage), stored_contests(run, stage)
        tallies = Log(run).tallies(entries)
    played = [(entry, tally) for entry, tally in zip(entries, tallies, strict=True) if tally.games]
    # Drops may take some of the fewest contests that are ever planned.
    if changes is None or len(played) < fewest_contests(len(changes)) * 2 // 3:
        return None
    if len(changes) < 2:
        return GainShares(tuple(changes), 0, (), study, None)
    sides = 2 if study.opponents else 1
    subsets = np.array([subset_of(entry, len(changes)) for entry, _ in played])
    scores = np.array([[tally.score(side) for side in range(sides)] for _, tally in played])
    games = np.array([tally.games / sides for _, tally in played])
    with one_thread():
        fit = fit_shares(subsets, scores, games, gain_with_error(study.confirmation))
    total = reduce(add, tallies)
    planned = sum(entry.blocks for entry in entries)
    warnings = (*_fit_warnings(study, fit), *_game_warnings(study, total, planned))
    return GainShares(tuple(changes), total.games, warnings, study, fit)


def gain_with_error(gain: Confirmation | None) -> tuple[float, float] | None:
    """Return the confirmation's Elo and its standard error. None after a rout, which has none."""
    if gain is None or gain.elo_low is None or gain.elo_high is None:
        return None
    return gain.elo, (gain.elo_high - gain.elo_low) / (2 * critical_value(1 - gain.confidence))


def _fit_warnings(study: Study, fit: ShareFit) -> list[str]:
    gain = gain_with_error(study.confirmation)
    if gain is None:
        return ["The confirmation sets only a bound on the gain, so the shares need not add up."]
    if fit.is_additive:
        return []
    elo, low, high = fit.unadjusted_sum
    return [
        f"The changes seem to interact, so their shares are unreliable. By their own games they "
        f"come to {elo:+.0f} Elo ({low:+.0f} to {high:+.0f}), and they were adjusted to add up to "
        f"the confirmed {gain[0]:+.0f}. Before you leave a change out, check it with `tuner match`."
    ]


def _game_warnings(study: Study, total: Tally, planned_blocks: int) -> list[str]:
    lines = []
    if missing := planned_blocks - total.blocks.total() - total.dropped:
        lines.append(
            f"{counted(missing * total.games_per_block, 'game')} for the shares are still to be "
            "played. `tuner importance` goes on with them."
        )
    if failures := total.failures.total():
        lines.append(
            f"In the games for the shares, bots failed {counted(failures, 'time')}, and were "
            f"ranked last. `tuner show {shlex.quote(study.name)} --failures` lists them."
        )
    if total.dropped:
        lines.append(
            f"The referee dropped {total.dropped:,} of {planned_blocks:,} blocks for the shares, "
            "and the intervals leave those out."
        )
    return lines
