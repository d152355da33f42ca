"""The stage being played, and the two things that change its size: a time limit, and `finish`."""

import logging
import time
from typing import Any

from tuner.study.runs import budget
from tuner.study.runs.budget import BlockSizes
from tuner.study.runs.context import Stopwatch
from tuner.study.runs.driver import Driver
from tuner.study.runs.study_records import FinishRequest, StudyStage

log = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
"""The time between two looks for a request to finish, and two records of the time used."""
PACE_SHARE = 0.03
"""The least share of a stage's time over which the recent rate of games is measured."""
MAX_RESERVE = 0.8
"""The largest share of a stage's time that is kept back for a `--confirm` of a given size."""
RESERVE_MARGIN = 1.2
"""How much longer such a confirmation may take than the search's rate suggests."""
REOPEN_SHARE = 0.1
"""The share of a stage's time that must be left for a search to go on after its last round."""
LONGER_TIME_SHARE = 0.5
"""The share of a confirmation's time that is kept back for its games at a longer limit."""
ROOM_FACTOR = 1000
"""How many times its expected blocks a confirmation that plays until the limit may have."""


class RunningStage:
    """Holds a stage while it plays, and stores each change to it."""

    def __init__(
        self,
        stage: StudyStage,
        sizes: BlockSizes,
        driver: Driver,
        stopwatch: Stopwatch,
        build_seconds: float,
    ) -> None:
        self.stage = stage
        self.is_over = driver.run.is_concluded(stage.number)
        """Whether it has its verdict, and is only read again from the log."""
        self._run, self._monitor = driver.run, driver.monitor
        self._sizes, self._stopwatch = sizes, stopwatch
        self._build_seconds = build_seconds
        """How long the recommended values will take to build."""
        self._elapsed = stage.elapsed
        self._looked = float("-inf")
        self._is_told = False
        self._pace: list[tuple[float, int]] = []
        """The time used and the games played, at the start and after each round."""
        self._rate: float | None = None

    def is_told_to_finish(self) -> bool:
        """Return whether `finish` has asked to end the search, and the stage is not yet cut."""
        return self.stage.planned_budget is None and FinishRequest.last(self._run) is not None

    def should_end_search(self, seconds: float) -> bool:
        """Return whether the search must start no more games, if the started ones take so long."""
        self._look()
        is_up = self._is_told or self._seconds_left() - seconds <= self._seconds_after_search()
        return is_up and not self.stage.search_ended

    def should_end_confirmation(self, seconds: float) -> bool:
        """Return the same for the confirmation. It goes by the clock, never by who is winning."""
        self._look()
        return self.seconds_to_confirm() <= seconds

    def seconds_to_confirm(self) -> float:
        """Return the time that is left before the checks. Without a limit, it is infinite."""
        longer = LONGER_TIME_SHARE * self._confirm_seconds() if self.stage.has_longer else 0.0
        return self._seconds_left() - self._pool_seconds() - longer

    def should_end(self, seconds: float) -> bool:
        """Return whether the stage's time is up within so many seconds."""
        self._look()
        return self._seconds_left() <= seconds

    def seconds_to_end(
        self, games: float, rate: float, *, real_rate: float | None, longer_rate: float | None
    ) -> float:
        """Foretell how long the stage's last so many games take, if the search plays at `rate`.

        The other rates are those of the games after the search, where they differ.
        """
        stage, sizes = self.stage, self._sizes
        if stage.duration is not None:
            return max(self._seconds_left(), 0.0)
        real = min(games, stage.games(sizes) - stage.search_blocks * sizes.search)
        longer = min(real, stage.longer_blocks * sizes.confirm)
        seconds = (games - real) / rate + (real - longer) / (real_rate or rate)
        return seconds + longer / (longer_rate or rate)

    def confirmation_blocks(self) -> int:
        """Return the size with which to log the confirmation: ample, if the clock is to end it."""
        blocks = self.stage.confirm_blocks - self.stage.longer_blocks
        if self.stage.duration is None or self.stage.confirm is not None:
            return blocks
        return min(blocks * ROOM_FACTOR, budget.MAX_GAMES // (2 * self._sizes.confirm))

    def note_pace(self, games: int) -> None:
        """Update the recent rate, given the games that this process has played so far."""
        if self.stage.duration is None:
            return
        now = self._now()
        self._pace.append((now, games))
        early_enough = now - PACE_SHARE * self.stage.duration
        then, before = max(
            (pace for pace in self._pace if pace[0] <= early_enough), default=self._pace[0]
        )
        if games > before and now > then:
            self._rate = (games - before) / (now - then)

    def fit_search_to_time(self, after_round: int, asked: int, unplayed: int) -> None:
        """Size the search to the time left. Of its `asked` blocks, `unplayed` are still to come."""
        stage, sizes = self.stage, self._sizes
        if stage.duration is None or self._rate is None or stage.search_ended:
            return
        left = self._seconds_left() - self._seconds_after_search()
        if asked >= stage.search_blocks and left < REOPEN_SHARE * stage.duration:
            return
        room = min(left * self._rate, budget.MAX_GAMES / 2) / sizes.search
        blocks = asked + max(0, int(room) - unplayed)
        expected = int(self._confirm_seconds() * self._rate / stage.slowdown / sizes.confirm)
        self.change(
            search_blocks=blocks,
            first_search_blocks=stage.first_search_blocks or stage.search_blocks,
            resizes=(*stage.resizes, (after_round, blocks)),
            confirm_blocks=stage.confirm_blocks
            if stage.confirm is not None
            else max(expected, budget.MIN_CONFIRM_BLOCKS),
        )

    def end_search(self, blocks: int) -> None:
        """End the search at this size. For `finish`, also fix the sizes of what follows."""
        stage = self.stage
        changes: dict[str, Any] = {}
        if stage.planned_budget is None and (finish := FinishRequest.last(self._run)):
            asked = finish.confirm or stage.confirm
            confirm, pool = self._sizes.after_early_end(blocks, stage.confirm_blocks, asked)
            games = confirm * self._sizes.confirm
            changes = {"confirm_blocks": confirm, "confirm": games, "planned_budget": stage.budget}
            changes["pool_blocks"] = min(pool, stage.pool_blocks)
            log.warning(
                f"The search of {self._run.name!r} ends after {blocks * self._sizes.search:,} "
                f"games. {games:,} fresh games confirm its values."
            )
        first = stage.first_search_blocks or stage.search_blocks
        self.change(search_blocks=blocks, first_search_blocks=first, search_ended=True, **changes)

    def change(self, **fields: Any) -> None:
        """Store these fields and the time used. The budget follows the sizes."""
        if self.is_over:
            return
        before, sizes = self.stage, self._sizes
        stage = before.changed(elapsed=self._now(), **fields)
        if more := stage.games(sizes) - before.games(sizes):
            stage = stage.changed(budget=stage.budget + more)
            self._monitor.resize(stage.budget)
        stage = stage.changed(confirm_games=stage.confirm_blocks * sizes.confirm)
        if stage != before:
            self.stage = stage
            stage.store(self._run, stage.number)

    def _look(self) -> None:
        if time.monotonic() - self._looked >= LOOK_SECONDS:
            self._looked = time.monotonic()
            self._is_told = self.is_told_to_finish()
            self.change()

    def _now(self) -> float:
        """Return the seconds that a stage with a time limit has used, in all its commands."""
        if self.stage.duration is not None and not self.is_over:
            self._elapsed += self._stopwatch.lap()
        return self._elapsed

    def _seconds_left(self) -> float:
        duration = self.stage.duration
        return float("inf") if duration is None else duration - self._now()

    def _seconds_after_search(self) -> float:
        """Return the time that is kept back for all that follows the search."""
        return self._build_seconds + self._confirm_seconds() + self._pool_seconds()

    def _confirm_seconds(self) -> float:
        stage, duration = self.stage, self.stage.duration or 0.0
        share = budget.confirm_time_share(stage.slowdown)
        if stage.confirm is not None:
            cost = stage.confirm * stage.slowdown  # In games of the search.
            planned = stage.games(self._sizes) - stage.confirm_games + cost
            games = self._rate * duration if self._rate and duration else planned
            share = min(RESERVE_MARGIN * cost / games, MAX_RESERVE)
        return share * duration

    def _pool_seconds(self) -> float:
        share = self.stage.pool_blocks * self._sizes.pool / self.stage.games(self._sizes)
        return min(share * self.stage.slowdown, budget.POOL_SHARE) * (self.stage.duration or 0.0)
