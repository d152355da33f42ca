"""Play a ladder's games round by round, each planned from the log of those before it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from tuner.core.players import Player
from tuner.core.tally import Tally
from tuner.engine.blocks import Block
from tuner.engine.drops import RefereeDown
from tuner.engine.seatings import duels
from tuner.stats.pairings import Pair, choose_pairs, round_blocks
from tuner.store.log import Log, LoggedContest, PlannedContest
from tuner.study.runs.controls import seeds_matter
from tuner.study.runs.logged_play import LoggedPlay
from tuner.study.runs.repeats import DistinctGames
from tuner.study.tournaments.standings import Tallies, samples_of

SUSPECT_BLOCKS = 4
"""After so many equal blocks of one pair, control games ask whether the seed matters at all."""
MAX_LOST_BLOCKS = 3
"""A player stops the ladder once the referee drops so many of its blocks in a round, and over
half of them."""


@dataclass
class PairTotals:
    """The summed results of each pair of a ladder's entrants."""

    tallies: dict[Pair, Tally] = field(default_factory=dict)
    games: DistinctGames[Pair] = field(default_factory=DistinctGames)

    def add(self, log: Log, entries: Iterable[LoggedContest]) -> None:
        for entry in entries:
            pair, tally = pair_of(entry), log.tally(entry)
            self.tallies[pair] = self.tallies[pair] + tally if pair in self.tallies else tally
            self.games.read(pair, log, entry)

    @property
    def distinct(self) -> Tallies:
        """The tallies to estimate from, in which a repeated game counts once."""
        return self.games.tallies()

    @property
    def used_up(self) -> set[Pair]:
        """The pairs that would only repeat their games."""
        return self.games.used_up()


def pair_of(entry: LoggedContest) -> Pair:
    """Return the places of a contest's two players in the entrant list."""
    first, second = entry.subject
    return first, second


def play_stage(logged_play: LoggedPlay, players: Mapping[int, Player]) -> None:
    """Play what is left of the last stage. `players` has each of its players by place."""
    log = logged_play.log
    stages, logged = log.run.notes("stage"), log.entries()
    stage, budget = len(stages) - 1, stages[-1]["blocks"]
    seatings = duels([0], [1], logged_play.runner.game.seats)
    own = [entry for entry in logged if entry.stage == stage]
    planned = sum(entry.blocks for entry in own)
    number = logged[-1].round if logged else -1
    entries = [entry for entry in own if entry.round == number]
    totals, has_luck = PairTotals(), dict[int, bool]()
    totals.add(log, logged[: len(logged) - len(entries)])

    done = sum(len(log.done(entry)) for entry in own)
    logged_play.monitor.begin(budget * len(seatings), done * len(seatings))
    logged_play.monitor.phase("Playing")
    while True:
        _play_round(logged_play, entries, players)
        totals.add(log, entries)
        _mark_copies(logged_play, entries, players, totals, has_luck)
        chosen = choose_pairs(
            stages[-1]["entrants"],
            samples_of(totals.distinct),
            list(players),
            round_blocks(budget, planned, len(seatings)),
            len(seatings),
            barred=totals.used_up,
        )
        if not chosen:
            break
        plans = [
            PlannedContest("ladder", tuple(players[p].name for p in pair), seatings, blocks, pair)
            for pair, blocks in chosen.items()
        ]
        number, planned = number + 1, planned + sum(chosen.values())
        entries = log.add_round(stage, number, plans)
    log.run.conclude({})


def _play_round(
    logged_play: LoggedPlay, entries: Sequence[LoggedContest], players: Mapping[int, Player]
) -> None:
    """Play a round's contests.

    A contest may be a single block, so losing all of one does not show that the referee is down.
    Its blocks are held back, and count as dropped once the rest of the round has gone well.
    """
    waiting = list(entries)
    held: list[tuple[LoggedContest, Sequence[Block]]] = []
    blocks, lost = Counter[int](), Counter[int]()
    for entry in entries:
        blocks.update(dict.fromkeys(pair_of(entry), entry.blocks))
    while waiting:
        try:
            logged_play.play(waiting, [tuple(players[p] for p in pair_of(e)) for e in waiting])
            break
        except RefereeDown as down:
            entry = waiting.pop(down.blocks[0].contest)
            lost.update(dict.fromkeys(pair_of(entry), entry.blocks))
            is_down = any(n >= MAX_LOST_BLOCKS and 2 * n > blocks[p] for p, n in lost.items())
            if is_down or len(down.blocks) < entry.blocks or len(held) + 1 == len(entries):
                raise
            held.append((entry, down.blocks))
    for entry, dropped in held:  # Their failures are in the log already.
        logged_play.log.add_blocks([entry], [b._replace(contest=0, faults=()) for b in dropped])


def _mark_copies(
    logged_play: LoggedPlay,
    entries: Sequence[LoggedContest],
    players: Mapping[int, Player],
    totals: PairTotals,
    has_luck: dict[int, bool],
) -> None:
    """Mark the pairs whose games only repeat. `has_luck` remembers the control games' answers."""
    log, runner = logged_play.log, logged_play.runner

    def varies(place: int) -> bool:
        if place not in has_luck:
            has_luck[place] = seeds_matter(runner, [players[place]])
        return has_luck[place]

    for entry in () if runner.game.known_to_vary else entries:
        pair = pair_of(entry)
        blocks = totals.tallies[pair].blocks
        is_suspect = len(blocks) == 1 and blocks.total() >= SUSPECT_BLOCKS
        if (
            is_suspect
            and (entry.blocks == 1 or log.all_alike(entry))
            and not any(map(varies, pair))
        ):
            log.mark_copies(entry)
            totals.games.pair(pair, entry.seatings).is_one_game = True
