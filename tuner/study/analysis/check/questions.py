"""The check's questions about the referee, the players, the parameters and the seed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Literal

from tuner.core.constraints import Constraint
from tuner.core.errors import InputError
from tuner.core.game import KeepsBotsAlive
from tuner.core.matchups import describe_failure
from tuner.core.params import Param, Value, format_value
from tuner.core.players import Player
from tuner.core.wording import counted, name_list
from tuner.engine.runner import Runner
from tuner.engine.seatings import duels
from tuner.external.referees.game import RefereeGame
from tuner.search.screening import Screen
from tuner.study.analysis.check.games import CheckGames, differ
from tuner.study.analysis.check.referee import error_at_start, faster_command, ignored_seed
from tuner.study.config.constraints import restricted
from tuner.study.runs.controls import measure_rate
from tuner.study.tuning.builds import needs_builds

GAMES = 12
"""The most games for one question. Twelve tosses of a coin agree once in 2,000 times."""
STEPS = (1, 4, GAMES)
"""The totals of games at which a question is asked again. It stops once it is answered."""
MAX_CHOICES_TRIED = 4
MAX_DETAILED = 5
"""How many failing values are described in full."""
MAX_LISTED = 30
QUICK_SECONDS = 0.01
"""The duration below which games are timed in batches, as a run plays them."""
TIMING_SECONDS = 0.3
"""For how long those are timed, at most. An estimate needs no more."""
Status = Literal["ok", "warning", "problem"]


@dataclass(frozen=True)
class Finding:
    """One thing that the check learnt about the set-up."""

    topic: Literal["referee", "players", "seed", "parameters", "builds", "speed", "time"]
    status: Status
    """A `problem` would stop a run or void its verdict. A `warning` deserves a look."""
    message: str


class Questions:
    """The check's questions. Each has a share of the time, and gets what earlier ones left."""

    def __init__(
        self, games: CheckGames, searched: Player, constraints: Sequence[Constraint]
    ) -> None:
        """Take `searched`, the bot as a search plays it, so that values cost no more builds."""
        self._games, self._searched, self._constraints = games, searched, constraints
        self._defaults, self._clock, self._game = games.defaults, games.clock, games.workers.game
        self._referee = self._game if isinstance(self._game, RefereeGame) else None
        self._hosts = self._referee.hosts if self._referee else None
        self._repeats: bool | None = None
        """Whether a seed repeats its game. None if too few games were played to tell."""

    def try_defaults(self) -> Iterator[Finding]:
        """Find out whether the referee gives results, and the bot plays with its defaults."""
        record = self._games.played[self._defaults]
        self._clock.step("Starting the game", 1)
        if self._referee and (error := error_at_start(self._referee, self._games)):
            yield Finding("referee", "problem", error)
            return
        for games in STEPS:
            self._games.play([self._defaults], games)
            self._clock.step("Playing with the defaults", 0.25)
            dropped = [block for block in record.values() if not block.results]
            # One game lost for good may be bad luck, but a hang is too slow to wait for again.
            if len(dropped) > len(record) / 2 and (games > 1 or dropped[0].faults[-1][1].timed_out):
                yield Finding("referee", "problem", describe_failure(dropped[0].faults[-1][1]))
                return
        played = counted(len(record), "game")
        if faults := [fault for block in record.values() for _, fault in block.faults]:
            head = f"{len(faults)} attempts at {played} gave no result."
            yield Finding("referee", "warning", f"{head} {describe_failure(faults[0])}")
        elif record:
            yield Finding("referee", "ok", f"{played} gave a result that could be read.")
        if failed := [r.failures[0] for b in record.values() for r in b.results if r.failures]:
            yield Finding(
                "players",
                "problem" if len(failed) > len(record) / 2 else "warning",
                f"With its defaults, {self._defaults.name} failed in {len(failed)} of {played}: "
                f"{describe_failure(failed[0])}",
            )

    def games_per_second(self) -> float:
        """Time the defaults' games again, which also shows whether a seed repeats its game."""
        self._clock.step("Playing the same seeds again", 0.45)
        games, first = self._games, self._games.played[self._defaults]
        again = games.run([(self._defaults, number) for number in first])
        if any(differ(block, first[block.number]) for block in again):
            self._repeats = False
        elif len(again) >= STEPS[1]:
            self._repeats = True
        seconds = fmean(games.seconds[len(first) :] or games.seconds)
        if hosts := self._hosts:  # Only the first games are played both warm and cold.
            seconds = hosts.usual_seconds(warm=not hosts.why_cold) or seconds
        if seconds >= QUICK_SECONDS or self._clock.step_is_over:
            return games.workers.count / seconds
        seatings = duels([0], [1], self._game.seats)
        runner = Runner(games.workers, games.seeds)
        return measure_rate(runner, [self._defaults] * 2, seatings, TIMING_SECONDS)

    def try_the_rest(self, others: Sequence[Player], space: Sequence[Param]) -> Iterator[Finding]:
        self._clock.step("Trying the other players", 0.55)
        yield from self._try_others(others)
        yield from self._try_living_engines([self._defaults, *others])
        self._clock.step("Trying the referee's options", 0.7)
        ignored, referee = "", self._referee
        if referee and not self._repeats:
            ignored, referee = ignored_seed(referee, self._games)
        if ignored:
            yield Finding("seed", "warning", ignored)
        if referee:
            yield from self._judge_speed(referee)
        self._clock.step("Trying the parameters", 0.9)
        yield from self._try_parameters(space)
        self._clock.step("Trying the seeds", 0.95)
        if not ignored:
            yield self._judge_seed()

    def _judge_speed(self, referee: RefereeGame) -> Iterator[Finding]:
        """Give a Java referee's speeds warm and cold, or else try flags that start it sooner."""
        if hosts := self._hosts:
            warm, cold = hosts.usual_seconds(warm=True), hosts.usual_seconds(warm=False)
            if hosts.why_cold:
                yield Finding("speed", "warning", hosts.why_cold)
            elif warm and cold:
                message = f"Java stays warm: a game takes {warm:.2f} s, against {cold:.2f} s cold."
                yield Finding("speed", "ok", message)
                return
        if faster := faster_command(referee, self._games):
            yield Finding("speed", "warning", faster)

    def nearby_player(self, space: Sequence[Param]) -> Player:
        """Return the bot with each value moved a little, as a search's result may have them."""
        changes: dict[str, Value] = {}
        for param in space:
            variants = self._variants(param)
            if variants and not needs_builds(self._searched, [param.name]):
                end = variants[0].values[param.name]
                if not param.choices:
                    near = param.nearest(0.8 * float(param.default) + 0.2 * float(end))
                    end = end if near == param.default else near
                changes[param.name] = end
        try:
            return self._changed(space, changes)
        except InputError:  # No such values fit the constraints.
            return self._searched

    def _try_others(self, players: Sequence[Player]) -> Iterator[Finding]:
        for games in STEPS[:2]:
            self._games.play(players, games)
        for player in players:
            troubles, played = self._games.troubles(player), len(self._games.played[player])
            if troubles:
                yield Finding(
                    "players",
                    "problem" if len(troubles) == played else "warning",
                    f"{player.name} failed in {len(troubles)} of {played} games: {troubles[0]}",
                )
            elif played:
                yield Finding("players", "ok", f"{player.name} plays.")
            else:
                yield Finding("players", "warning", f"No time was left to try {player.name}.")

    def _try_living_engines(self, players: Sequence[Player]) -> Iterator[Finding]:
        """Find out whether an engine that is used again plays as a new one does."""
        if not isinstance(self._game, KeepsBotsAlive):
            return
        self._clock.step("Comparing living engines with new ones", 0.7)
        for player in players:
            if self._clock.step_is_over:
                self._clock.cut_short = True
            elif self._game.remembers_games(player):
                yield Finding(
                    "players",
                    "warning",
                    f"After ucinewgame, {player.name} plays otherwise than when newly started. So "
                    "its games depend on the ones before. Set restart = true in [game.chess], or "
                    "make ucinewgame clear all its tables.",
                )

    def _try_parameters(self, space: Sequence[Param]) -> Iterator[Finding]:
        """Find out which parameters change the game, or break it, at the ends of their ranges."""
        games = self._games
        variants = {param.name: players for param in space if (players := self._variants(param))}
        games.play([player for players in variants.values() for player in players], 1)
        failing = [p for players in variants.values() for p in players if games.troubles(p)]
        for player in failing[:MAX_DETAILED]:
            message = f"With {player.name}, a game failed: {games.troubles(player)[0]}"
            yield Finding("parameters", "warning", message)
        if rest := [player.name for player in failing[MAX_DETAILED:]]:
            yield Finding("parameters", "warning", f"A game also failed with {_listed(rest)}.")
        tried = {
            n: players for n, players in variants.items() if all(map(games.played.get, players))
        }
        if untried := [name for name in variants if name not in tried]:
            yield Finding("parameters", "warning", f"No time was left to try {_listed(untried)}.")
        if self._repeats:
            yield from self._find_inert(tried, space)
        elif self._repeats is False:
            message = "Games do not repeat, so only a run can show which parameters have an effect."
            yield Finding("parameters", "ok", message)

    def _find_inert(
        self, variants: dict[str, list[Player]], space: Sequence[Param]
    ) -> Iterator[Finding]:
        """Screen the parameters whose variants did not change their first game."""
        trials = {
            name: [player.values[name] for player in players]
            for name, players in variants.items()
            if not any(map(self._games.stands_out, players))
        }
        screen = Screen(trials, 2 * GAMES)
        self._games.screen(screen, partial(self._changed, space))
        if (idle := screen.unseen) and screen.is_done:
            tried = " and ".join(player.name for player in variants[idle[0]])
            yield Finding(
                "parameters",
                "warning",
                f"{_listed(idle)} had no effect: {tried}"
                f"{', for example,' if len(idle) > 1 else ''} "
                f"changed nothing in {counted(screen.unchanged_games, 'game')}. "
                "Check that the bot reads it. If so, it only matters now and then.",
            )
        elif idle:
            message = f"{_listed(idle)} changed nothing, but in too few games to tell."
            yield Finding("parameters", "warning", message)
        if seen := [name for name in variants if name not in idle]:
            yield Finding("parameters", "ok", f"These change the game: {_listed(seen)}.")

    def _changed(self, space: Sequence[Param], changes: dict[str, Value]) -> Player:
        """Return the bot with these changes, moved as little as the constraints need."""
        params = [param for param in space if param.name in changes]
        if constraints := restricted(self._constraints, params, self._defaults.values):
            from tuner.search.unit_space import UnitSpace

            changes = UnitSpace(params, constraints).legal(changes)
        return self._searched.with_values(changes, "probe")

    def _judge_seed(self) -> Finding:
        """Find out whether seeds vary and repeat games.

        Call it last: a bot that always ties with itself shows the seed's effect against others.
        """
        varies = self._game.known_to_vary or self._repeats is False or self._seeds_differ()
        if self._repeats is None or (not varies and self._clock.cut_short):
            return Finding("seed", "warning", "Too few games were played to judge the seed.")
        if not varies:
            message = f"{self._why_games_are_alike()} No verdict is drawn from copies of a game."
            return Finding("seed", "problem", message)
        if not self._game.seeded:
            message = "Games vary, but without a seed they are unpaired: a verdict takes more."
            return Finding("seed", "warning", message)
        if self._repeats:
            return Finding("seed", "ok", "A seed repeats its game, and other seeds give others.")
        cause = "Either the seed has no effect on the referee, or the" if self._referee else "The"
        return Finding(
            "seed",
            "warning",
            f"The same seed gave another result. {cause} bots use a clock or luck of their own. "
            "Results are valid, but cannot be repeated.",
        )

    def _why_games_are_alike(self) -> str:
        if not self._game.seeded:
            return (
                "Every game gave the same result, and the referee takes no {seed}. "
                "Pass it one, or give the game some randomness."
            )
        remedy = (
            "Check how the game takes it (referees differ: -d seed={seed}, -seed {seed}, "
            "-s {seed})."
            if self._referee
            else "If the game has no luck of its own, let the bot break ties at random, or add "
            "an opponent that does."
        )
        return f"The seed has no effect: every seed gave the same result. {remedy}"

    def _seeds_differ(self) -> bool:
        games = self._games
        players = sorted(games.played, key=lambda player: not games.stands_out(player))
        if not any(map(games.varies, players)):
            games.play([player for player in players[:2] if not games.troubles(player)], GAMES)
        return any(map(games.varies, players))

    def _variants(self, param: Param) -> list[Player]:
        """Return the bot with this parameter at each end of its range, or at its other choices."""
        values: Iterable[Value] = param.choices or self._legal_ends(param)
        others = [v for v in dict.fromkeys(map(param.coerce, values)) if v != param.default]
        return [
            self._searched.with_values({param.name: v}, f"{param.name} = {format_value(v)}")
            for v in others[:MAX_CHOICES_TRIED]
        ]

    def _legal_ends(self, param: Param) -> list[Value]:
        """Return a number's least and greatest values that the constraints allow it on its own."""
        ends: list[Value] = [param.low, param.high]
        if not (constraints := restricted(self._constraints, [param], self._defaults.values)):
            return ends
        from tuner.search.unit_space import UnitSpace

        space = UnitSpace([param], constraints)
        try:
            return [space.legal({param.name: end})[param.name] for end in ends]
        except InputError:  # Its range is legal only if other numbers move too.
            return []


def _listed(names: Sequence[str]) -> str:
    return name_list(names, MAX_LISTED)
