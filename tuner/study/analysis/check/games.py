"""The games that `tuner check` plays, and how two of them compare."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from tuner.core.matchups import describe_failure
from tuner.core.params import Value
from tuner.core.players import Player
from tuner.engine.blocks import Batch, Block, WorkItem
from tuner.engine.seeds import Seeds
from tuner.engine.workers import Workers
from tuner.external.process.tree import Interrupted
from tuner.search.screening import Screen
from tuner.study.analysis.check.clock import CheckClock
from tuner.study.runs.controls import ranks_and_scores


class CheckGames:
    """Plays and keeps the check's games: one player among copies of the defaults.

    Game n always has the same seed and seats, so that two players' games can be compared.
    """

    def __init__(self, defaults: Player, workers: Workers, clock: CheckClock) -> None:
        self.defaults, self.workers, self.clock = defaults, workers, clock
        self.seeds = Seeds("check")
        self.played: dict[Player, dict[int, Block]] = {defaults: {}}
        """Each player's games, by number."""
        self.seconds: list[float] = []
        """How long each game took."""

    def play(self, players: Sequence[Player], games: int) -> None:
        """Bring each player's games up to this number, as far as the time allows."""
        usual = self.played[self.defaults]
        records = {player: self.played.setdefault(player, {}) for player in players}
        wanted = [
            (player, number)
            for player, record in records.items()
            for number in range(games)
            if number not in record and (number in usual or player == self.defaults)
        ]
        for block in self.run(wanted):
            records[wanted[block.contest][0]][block.number] = block

    def run(self, games: Sequence[tuple[Player, int]]) -> list[Block]:
        """Play these players' games with these numbers, until the step's time is over."""
        batches: list[Batch] = []
        running: set[Future[Batch]] = set()

        def finish_down_to(count: int) -> None:
            while len(running) > count:
                done = wait(running, self.clock.seconds_left, FIRST_COMPLETED).done
                if not done and self.clock.is_over:
                    raise Interrupted  # This also ends worker processes, which `abort` does not.
                running.difference_update(done)
                for future in done:
                    batches.append(future.result())
                    self.clock.games += 1

        try:
            with self.workers.open() as send:
                for place, (player, number) in enumerate(games):
                    if self.clock.step_is_over:
                        break
                    lineups = (self.lineup(player, number),)
                    running.add(send([WorkItem(place, lineups, [number], [self.seeds[number]])]))
                    finish_down_to(self.workers.count - 1)
                finish_down_to(0)
        except Interrupted:
            if not self.clock.is_over:
                raise
        self.clock.cut_short |= len(batches) < len(games)
        self.seconds += [batch.seconds for batch in batches]
        return sorted((batch.blocks[0] for batch in batches), key=lambda block: block.contest)

    def screen(
        self,
        screen: Screen,
        changed: Callable[[dict[str, Value]], Player],
        differs: Callable[[Block, Block], bool | None] | None = None,
    ) -> None:
        """Play a screen's replays until it is done, or the step's time is over.

        `changed` returns the bot with a replay's changes. Games must be known to repeat, unless
        `differs` compares a game and its replay by something other than their results.
        """
        differs = differs or ends_otherwise
        usual = self.played[self.defaults]
        while replays := screen.ask():
            self.play([self.defaults], 1 + max(replay.game for replay in replays))
            if any(replay.game not in usual for replay in replays):
                return
            blocks = self.run([(changed(replay.changes), replay.game) for replay in replays])
            if len(blocks) < len(replays):
                return
            screen.tell([differs(usual[block.number], block) for block in blocks])

    def lineup(self, player: Player, number: int) -> tuple[Player, ...]:
        """Return game `number`'s seats. The player alternates between the first two."""
        sizes = self.workers.game.seats
        tables = sizes[:1] + sizes[1:][-1:]
        seats, seat = tables[number // 2 % len(tables)], number % 2
        return tuple(player if place == seat else self.defaults for place in range(seats))

    def varies(self, player: Player) -> bool:
        """Return whether two of its games with the same seating ended differently."""
        first: dict[tuple[Player, ...], Block] = {}
        return any(
            differ(block, first.setdefault(self.lineup(player, number), block))
            for number, block in self.played[player].items()
        )

    def stands_out(self, player: Player) -> bool:
        """Return whether any of the player's games ended otherwise than the defaults' same game."""
        usual = self.played[self.defaults]
        return any(ends_otherwise(usual[n], block) for n, block in self.played[player].items())

    def troubles(self, player: Player) -> list[str]:
        """Describe the player's own failures, and the referee's where the defaults had none."""
        found: list[str] = []
        for number, block in self.played[player].items():
            if block.results:
                lineup = self.lineup(player, number)
                failures = [f for f in block.results[0].failures if lineup[f.seat] == player]
                found += map(describe_failure, failures[:1])
            elif self.played[self.defaults][number].results:
                found.append(describe_failure(block.faults[-1][1]))
        return found


def differ(first: Block, second: Block) -> bool:
    both_played = bool(first.results and second.results)
    return both_played and ranks_and_scores(first) != ranks_and_scores(second)


def ends_otherwise(usual: Block, replay: Block) -> bool | None:
    """Return whether a replay has another result than its game, or None if that game has none."""
    return ranks_and_scores(usual) != ranks_and_scores(replay) if usual.results else None
