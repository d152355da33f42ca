"""`tuner check`: try a set-up with a few games, before a long run depends on it.

Faults that need no games are found earlier, in reading the file and preparing the game.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tuner.core.matches import BotFailure, RefereeFailure
from tuner.core.params import Param, Value, format_value
from tuner.core.players import Player
from tuner.engine.blocks import Block, WorkItem
from tuner.engine.runner import Runner
from tuner.engine.seatings import duels
from tuner.engine.seeds import Seeds
from tuner.engine.worker_options import WorkerOptions, open_workers
from tuner.engine.workers import Workers
from tuner.external.bots.commands import Command
from tuner.study.config.setup import Setup
from tuner.study.runs.budget import CONFIRM_SHARE, measure_rate
from tuner.study.runs.controls import ranks_and_scores
from tuner.study.tuning.stages import DEFAULT_GAMES

GAMES = 12
"""The most games for one question. Twelve tosses of a coin agree once in 2,000 times."""
STEPS = (1, 4, GAMES)
"""The totals of games at which a question is asked again. It stops once it is answered."""
MAX_CHOICES_TRIED = 4
QUICK_SECONDS = 0.01
"""The duration below which games are timed in batches, as a run plays them."""
USUAL_CANDIDATES = 1000
"""About how many candidates the default sampler tries in a long search."""

Status = Literal["ok", "warning", "problem"]


@dataclass(frozen=True)
class Finding:
    """One thing that the check learnt about the set-up."""

    topic: Literal["referee", "players", "seed", "parameters"]
    status: Status
    """A `problem` would stop a run or void its verdict. A `warning` deserves a look."""
    message: str


@dataclass(frozen=True)
class CheckReport:
    """The findings of a check, and how long the study would take."""

    ok: bool
    """No finding is a problem."""
    findings: tuple[Finding, ...]
    games: int
    """The study's budget."""
    games_per_second: float | None = None
    seconds: float | None = None
    """The estimate for the whole budget, builds included. None if games cannot be played."""
    build_seconds: float = 0.0
    """The part of that which goes into building candidates."""


def check_setup(setup: Setup, jobs: int | None = None) -> CheckReport:
    """Try the referee, the players, the seed and each parameter, and estimate the study's time."""
    space = setup.param_set.space((), setup.game.seats)
    others = _other_players(setup)
    budget = setup.search.games or DEFAULT_GAMES
    with open_workers(setup.game, (setup.bot, *others), WorkerOptions(jobs)) as workers:
        check = _SetupCheck(setup.bot, workers)
        findings = list(check.try_defaults())
        if any(finding.status == "problem" for finding in findings):
            return CheckReport(False, tuple(findings), budget)
        rate = check.games_per_second()
        findings += check.try_others(others)
        about_parameters = list(check.try_parameters(space))
        findings += [check.judge_seed(), *about_parameters]
        building = _build_seconds(setup, space, budget) / workers.count
    ok = all(finding.status != "problem" for finding in findings)
    return CheckReport(ok, tuple(findings), budget, rate, budget / rate + building, building)


def _other_players(setup: Setup) -> list[Player]:
    """Return the named players and opponents. `@NAME` is left out: it is the same bot."""
    registry = setup.registry
    texts = [text for text in setup.search.opponents if not text.startswith("@")]
    players = [*registry.declared.values(), *map(registry.parse, texts)]
    return [player for player in dict.fromkeys(players) if player != setup.bot]


class _SetupCheck:
    """Plays and keeps the check's games: one player among copies of the defaults.

    Game n always has the same seed and seats, so that two players' games can be compared.
    """

    def __init__(self, defaults: Player, workers: Workers) -> None:
        self._defaults = defaults
        self._workers = workers
        self._game = workers.game
        self._seeds = Seeds("check")
        self._played: dict[Player, dict[int, Block]] = {}
        self._seconds: list[float] = []
        self._repeats = False

    def try_defaults(self) -> Iterator[Finding]:
        """Find out whether the referee gives results, and the bot plays with its defaults."""
        for games in STEPS:
            self._play([self._defaults], games)
            blocks = list(self._played[self._defaults].values())
            dropped = [block for block in blocks if not block.results]
            # One game lost for good may be bad luck, but a hang is too slow to wait for again.
            if len(dropped) > len(blocks) / 2 and (games > 1 or dropped[0].faults[-1][1].timed_out):
                yield Finding("referee", "problem", _describe(dropped[0].faults[-1][1]))
                return
        if faults := [fault for block in blocks for _, fault in block.faults]:
            head = f"{len(faults)} attempts at {GAMES} games gave no result."
            yield Finding("referee", "warning", f"{head} {_describe(faults[0])}")
        else:
            yield Finding("referee", "ok", f"{GAMES} games gave a result that could be read.")
        if failed := [b.results[0].failures[0] for b in blocks if _has_failure(b)]:
            yield Finding(
                "players",
                "problem" if len(failed) > GAMES / 2 else "warning",
                f"With its defaults, {self._defaults.name} failed in {len(failed)} of {GAMES} "
                f"games: {_describe(failed[0])}",
            )

    def games_per_second(self) -> float:
        """Time the defaults' games again, which also shows whether a seed repeats its game."""
        first = self._played[self._defaults]
        self._seconds.clear()
        again = self._run([(self._defaults, number) for number in range(GAMES)])
        self._repeats = not any(_differ(block, first[block.number]) for block in again)
        seconds = sum(self._seconds) / len(self._seconds)
        if seconds >= QUICK_SECONDS:
            return self._workers.count / seconds
        seatings = duels([0], [1], self._game.seats)
        return measure_rate(Runner(self._workers, self._seeds), [self._defaults] * 2, seatings)

    def try_others(self, players: Sequence[Player]) -> Iterator[Finding]:
        self._play(players, STEPS[1])
        for player in players:
            troubles = self._troubles(player)
            if troubles:
                yield Finding(
                    "players",
                    "problem" if len(troubles) == STEPS[1] else "warning",
                    f"{player.name} failed in {len(troubles)} of {STEPS[1]} games: {troubles[0]}",
                )
            else:
                yield Finding("players", "ok", f"{player.name} plays.")

    def try_parameters(self, space: Sequence[Param]) -> Iterator[Finding]:
        """Find out which parameters change the game, or break it, at the ends of their ranges."""
        variants = {param.name: self._variants(param) for param in space}
        unseen = [name for name, players in variants.items() if players]
        for games in STEPS if self._repeats else STEPS[:1]:
            self._play([player for name in unseen for player in variants[name]], games)
            unseen = [name for name in unseen if not any(map(self._stands_out, variants[name]))]
        for player in (player for players in variants.values() for player in players):
            if troubles := self._troubles(player):
                message = f"With {player.name}, a game failed: {troubles[0]}"
                yield Finding("parameters", "warning", message)
        if not self._repeats:
            message = "Games do not repeat, so only a run can show which parameters have an effect."
            yield Finding("parameters", "ok", message)
            return
        for name in unseen:
            tried = " and ".join(player.name for player in variants[name])
            yield Finding(
                "parameters",
                "warning",
                f"{name} had no effect: {tried} changed nothing in {GAMES} games. "
                "Check that the bot reads it. If so, it only matters now and then.",
            )
        if seen := [name for name, players in variants.items() if players and name not in unseen]:
            yield Finding("parameters", "ok", f"These change the game: {', '.join(seen)}.")

    def judge_seed(self) -> Finding:
        """Find out whether seeds vary and repeat games.

        Call it last: a bot that always ties with itself shows the seed's effect against others.
        """
        if not (self._game.known_to_vary or not self._repeats or self._seeds_differ()):
            cause = (
                "The seed has no effect: every seed gave the same result. Check how the game takes "
                "it (referees differ: -d seed={seed}, -seed {seed}, -s {seed})."
                if self._game.seeded
                else "Every game gave the same result, and the referee takes no {seed}. "
                "Pass it one, or give the game some randomness."
            )
            return Finding("seed", "problem", f"{cause} No verdict is drawn from copies of a game.")
        if not self._game.seeded:
            message = "Games vary, but without {seed} they are unpaired: a verdict takes more."
            return Finding("seed", "warning", message)
        if self._repeats:
            return Finding("seed", "ok", "A seed repeats its game, and other seeds give others.")
        return Finding(
            "seed",
            "warning",
            "The same seed gave another result. Either the seed has no effect on the referee, or "
            "the bots use a clock or luck of their own. Results are valid, but cannot be repeated.",
        )

    def _seeds_differ(self) -> bool:
        players = sorted(self._played, key=lambda player: not self._stands_out(player))
        if not any(map(self._varies, players)):
            self._play([player for player in players[:2] if not self._troubles(player)], GAMES)
        return any(map(self._varies, players))

    def _varies(self, player: Player) -> bool:
        """Whether two of its games with the same seating ended differently."""
        first: dict[tuple[Player, ...], Block] = {}
        return any(
            _differ(block, first.setdefault(self._lineup(player, number), block))
            for number, block in self._played[player].items()
        )

    def _stands_out(self, player: Player) -> bool:
        """Whether any of the player's games ended otherwise than the defaults' same game."""
        usual = self._played[self._defaults]
        return any(
            _differ(block, usual[number]) or (usual[number].results and not block.results)
            for number, block in self._played[player].items()
        )

    def _variants(self, param: Param) -> list[Player]:
        """Return the bot with this parameter at each end of its range, or at its other choices."""
        values: Iterable[Value] = param.choices or (param.low, param.high)
        others = [v for v in dict.fromkeys(map(param.coerce, values)) if v != param.default]
        return [
            self._defaults.with_values({param.name: v}, f"{param.name} = {format_value(v)}")
            for v in others[:MAX_CHOICES_TRIED]
        ]

    def _troubles(self, player: Player) -> list[str]:
        """Describe the player's own failures, and the referee's where the defaults had none."""
        found: list[str] = []
        for number, block in self._played[player].items():
            if block.results:
                lineup = self._lineup(player, number)
                own = [f for f in block.results[0].failures if lineup[f.seat] == player]
                found += map(_describe, own[:1])
            elif self._played[self._defaults][number].results:
                found.append(_describe(block.faults[-1][1]))
        return found

    def _lineup(self, player: Player, number: int) -> tuple[Player, ...]:
        """Return game `number`'s seats. The player alternates between the first two."""
        tables = self._game.seats[:1] + self._game.seats[1:][-1:]
        seats, seat = tables[number // 2 % len(tables)], number % 2
        return tuple(player if place == seat else self._defaults for place in range(seats))

    def _play(self, players: Sequence[Player], games: int) -> None:
        """Bring each player's games up to this number."""
        records = {player: self._played.setdefault(player, {}) for player in players}
        wanted = [(p, n) for p, record in records.items() for n in range(games) if n not in record]
        for (player, number), block in zip(wanted, self._run(wanted), strict=True):
            records[player][number] = block

    def _run(self, games: Sequence[tuple[Player, int]]) -> list[Block]:
        work = [
            [WorkItem(place, (self._lineup(player, number),), ((number, self._seeds[number]),))]
            for place, (player, number) in enumerate(games)
        ]
        with self._workers.open() as send:
            batches = [future.result() for future in list(map(send, work))]
        self._seconds += [batch.seconds for batch in batches]
        return [block for batch in batches for block in batch.blocks]


def _differ(first: Block, second: Block) -> bool:
    both_played = bool(first.results and second.results)
    return both_played and ranks_and_scores(first) != ranks_and_scores(second)


def _has_failure(block: Block) -> bool:
    return any(result.failures for result in block.results)


def _describe(failure: BotFailure | RefereeFailure) -> str:
    command = failure.command and f"Command: {failure.command}"
    return "\n".join(filter(None, [failure.reason, command, failure.detail.rstrip()]))


def _build_seconds(setup: Setup, space: Sequence[Param], budget: int) -> float:
    """The time that one core would spend on building a search's candidates."""
    bot = setup.bot.bot
    if not isinstance(bot, Command):
        return 0.0
    built = [param for param in space if bot.needs_build([param.name])]
    if not built:
        return 0.0
    distinct = math.prod(
        len(p.choices) or (p.high - p.low + 1 if p.kind == "int" else math.inf) for p in built
    )
    search_games = max(0, budget - (setup.search.confirm or CONFIRM_SHARE * budget))
    return min(distinct, search_games, USUAL_CANDIDATES) * bot.build_seconds(setup.bot)
