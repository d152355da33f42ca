"""A match: the first player against the others, for a number of games or until an SPRT ends."""

import logging
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from tuner.core.errors import InputError, RunError
from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.engine.blocks import Block, Contest
from tuner.engine.failures import failures_of
from tuner.engine.runner import Runner
from tuner.engine.seatings import Seatings, balanced, block_scores, duels
from tuner.engine.seeds import Seeds
from tuner.engine.worker_options import open_workers
from tuner.stats.sprt import Sprt
from tuner.study.config.setup import Setup
from tuner.study.runs import estimates
from tuner.study.runs.budget import whole_blocks
from tuner.study.runs.controls import ranks_and_scores, seeds_matter
from tuner.study.runs.failures import FailureReport, report_of
from tuner.study.runs.logged_play import Monitor, RunContext
from tuner.study.runs.splits import Split, Splitter

log = logging.getLogger(__name__)

DEFAULT_GAMES = 1000
DEFAULT_SPRT_GAMES = 100_000
MAX_PLAYERS = 64
KEPT_FAILURES = 100
"""How many failures a match's result lists."""
LOOK_EVERY = 200
"""Spaces the SPRT's checks, which take time: one for each 1/200 more blocks, or each block."""


@dataclass(frozen=True)
class PlayerScore:
    """One player's mean score in a match, and the number of games in which it failed."""

    name: str
    score: float
    failures: int


@dataclass(frozen=True)
class SprtResult:
    """A sequential test's log-likelihood ratio and decision, with its bounds and hypotheses."""

    llr: float
    decision: str
    """`H0`, `H1` or `undecided`."""
    lower: float
    upper: float
    elo0: float
    elo1: float
    scale: str
    alpha: float
    beta: float

    @classmethod
    def of(cls, test: Sprt, llr: float) -> "SprtResult":
        hypotheses = (test.elo0, test.elo1, test.scale, test.alpha, test.beta)
        return cls(llr, test.decide(llr), test.lower, test.upper, *hypotheses)


@dataclass(frozen=True)
class MatchRecord:
    """A match's result, from the first player's side. An unbounded end of the interval is None."""

    games: int
    score: float
    elo: float
    elo_low: float | None
    elo_high: float | None
    nelo: float
    los: float
    sprt: SprtResult | None
    referee_failures: int
    players: tuple[PlayerScore, ...]
    seed: int
    splits: tuple[Split, ...] = field(repr=False)
    failures: tuple[FailureReport, ...] = field(repr=False)
    """The first KEPT_FAILURES of them."""
    warnings: tuple[str, ...]


def play_match(
    setup: Setup,
    players: Sequence[Player],
    games: int | None,
    sprt: Sprt | None,
    seed: int,
    context: RunContext,
) -> MatchRecord:
    """Play `games` games, or fewer if the SPRT ends first. Nothing is stored."""
    if not 2 <= len(players) <= MAX_PLAYERS:
        raise InputError(f"A match takes from 2 to {MAX_PLAYERS} players, not {len(players)}.")
    seatings = match_seatings(len(players), setup.game.seats)
    if games is None:
        blocks = max(1, (DEFAULT_SPRT_GAMES if sprt else DEFAULT_GAMES) // len(seatings))
    else:
        blocks = whole_blocks(games, len(seatings))
    with open_workers(setup.game, players, context.worker_options) as workers:
        runner = Runner(workers, Seeds(f"match {seed}"))
        match = _Match(runner, Contest(tuple(players), seatings, 0, blocks), sprt)
        context.monitor.begin(blocks * len(seatings), 0)
        context.monitor.phase("Playing")
        try:
            match.play(context.monitor)
        except (KeyboardInterrupt, RunError):
            if match.tally.games:
                so_far = f"{match.tally.score():.1%} in {match.tally.games:,} games"
                log.warning(f"When the match stopped, {players[0].name} had scored {so_far}.")
            raise
        return match.record(seed)


def match_seatings(players: int, seat_counts: Sequence[int]) -> Seatings:
    """Seat all players in one game where they fit, or else the first against each other one."""
    return tuple(
        seating
        for seats in seat_counts
        for seating in (
            balanced(range(players), [seats])
            if players <= seats
            else duels([0], range(1, players), [seats])
        )
    )


class _Match:
    """The running totals of one match, and the test that may stop it."""

    def __init__(self, runner: Runner, contest: Contest, sprt: Sprt | None) -> None:
        self._runner = runner
        self._contest = contest
        self._sprt = sprt
        self._names = [player.name for player in contest.players]
        self.tally = Tally(len(contest.seatings))
        self._splitter = Splitter()
        self._failures: list[FailureReport] = []
        self._outcomes: set[object] = set()
        self._next_look = 1

    def play(self, monitor: Monitor) -> None:
        with closing(self._in_seed_order(monitor)) as batches:
            for batch in batches:
                end = next((n + 1 for n, block in enumerate(batch) if self._count(block)), None)
                self._split(batch[:end])
                if end is not None:
                    return

    def record(self, seed: int) -> MatchRecord:
        tally = self.tally
        copies = (
            not self._runner.game.known_to_vary
            and tally.blocks.total() > len(self._outcomes) == 1
            and not seeds_matter(self._runner, self._contest.players)
        )
        counted = estimates.without_copies(tally, copies)
        found = estimates.strength(counted)
        warnings = estimates.failure_warnings(self._names, tally)
        warnings += [estimates.ALL_LEVEL] if found.all_level and not tally.failures else []
        warnings += [estimates.COPIES] if copies else []
        test = self._sprt
        return MatchRecord(
            games=tally.games,
            score=tally.score(),
            elo=found.elo,
            elo_low=found.elo_low,
            elo_high=found.elo_high,
            nelo=found.nelo,
            los=found.los,
            sprt=SprtResult.of(test, 0.0 if copies else self._llr(test)) if test else None,
            referee_failures=tally.referee_failures,
            players=tuple(
                PlayerScore(name, tally.score(place), tally.failures[place])
                for place, name in enumerate(self._names)
            ),
            seed=seed,
            splits=() if copies else self._splitter.splits(),
            failures=tuple(self._failures),
            warnings=tuple(warnings),
        )

    def _in_seed_order(self, monitor: Monitor) -> Generator[list[Block], None, None]:
        """Yield finished blocks in seed order.

        Finishing order favours short games, and would bias the SPRT.
        """
        early: dict[int, Block] = {}
        following = 0
        with closing(self._runner.play([self._contest])) as batches:
            for batch in batches:
                monitor.advance(len(batch) * self.tally.games_per_block)
                early.update((block.number, block) for block in batch)
                ready = []
                while following in early:
                    ready.append(early.pop(following))
                    following += 1
                yield ready

    def _count(self, block: Block) -> bool:
        """Add a block. Returns whether that ends the test."""
        tally, seatings = self.tally, self._contest.seatings
        for failure in failures_of(block, seatings):
            if failure.player is None:
                tally.referee_failures += 1
                tally.timeouts += failure.timed_out
            else:
                tally.failures[failure.player] += 1
            if len(self._failures) < KEPT_FAILURES:
                self._failures.append(report_of(failure, self._names))
        if not block.results:
            tally.dropped += 1
            return False
        tally.blocks[block_scores(seatings, tuple(result.ranks for result in block.results))] += 1
        if len(self._outcomes) < 2:
            self._outcomes.add(ranks_and_scores(block))
        if self._sprt is None or block.number + 1 < self._next_look:
            return False
        self._next_look = block.number + 2 + block.number // LOOK_EVERY
        return self._sprt.decide(self._llr(self._sprt)) != "undecided"

    def _llr(self, test: Sprt) -> float:
        """Return the log-likelihood ratio. Dropped blocks count against the leading hypothesis."""
        if not self.tally.dropped:
            return test.llr(estimates.sample_of(self.tally))
        least, most = (test.llr(estimates.sample_of(t)) for t in estimates.extremes(self.tally))
        return min(max(least, 0.0), most)

    def _split(self, blocks: Sequence[Block]) -> None:
        endings = Counter(
            (tuple(r.ranks for r in block.results), tuple(r.tags for r in block.results))
            for block in blocks
            if block.results
        )
        for (ranks, tags), count in endings.items():
            self._splitter.add(self._names, self._contest.seatings, ranks, tags, count)
