"""Weed proposed markers with games: those go that break the bot, or that change nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product

from tuner.core.errors import RunError
from tuner.core.matchups import FINGERPRINT
from tuner.core.params import Param, Value, format_value
from tuner.core.players import Player
from tuner.core.wording import counted
from tuner.engine.blocks import Block
from tuner.search.screening import Screen
from tuner.study.analysis.check.games import CheckGames, ends_otherwise

FIRST_GAMES = 2
"""One for each end of a range. No number is marked that has not come through them."""
USUAL_GAMES = 6
"""The games in which a value must not break the bot. They also show whether games repeat."""
REPLAYED_GAMES = 16
"""A number that changes none of so many games does nothing."""
SLOWDOWN, LEAST_TIMEOUT = 5, 3
"""A value hangs the bot if a game takes so many times as long as usual, and so many seconds."""


@dataclass
class Weeding:
    """What the games have shown so far. It holds when they are cut short."""

    tried: set[str] = field(default_factory=set)
    """The parameters with which the bot has played, at both ends of their ranges."""
    passed: list[str] = field(default_factory=list)
    """Those that have come through all their games."""
    dropped: dict[str, str] = field(default_factory=dict)
    """Why each parameter goes, by its name."""
    repeats: bool | None = None
    """Whether a seed repeats its game. None if too few games were played to tell."""

    def play(self, games: CheckGames, names: Sequence[str], wanted: int) -> None:
        """Try the named parameters in order, a group at a time, until `wanted` have passed."""
        clock = games.clock
        params = {param.name: param for param in games.defaults.bot.params}
        while not clock.cut_short:
            waiting = [n for n in names if n not in self.dropped and n not in self.passed]
            trials = {name: _ends(params[name]) for name in waiting[: wanted - len(self.passed)]}
            if not trials:
                return
            clock.step(f"Trying the ends of {counted(len(trials), 'range')}", 1)
            if untried := {name: ends for name, ends in trials.items() if name not in self.tried}:
                self._drop_breaking(games, untried, FIRST_GAMES)
                if not clock.cut_short:
                    self.tried.update(untried)
                continue
            if self.repeats is None:
                self._try_repeating(games)
            if self.repeats:
                clock.step(f"Finding which of {counted(len(trials), 'number')} change a game", 1)
                self._drop_inert(games, trials)
            else:
                self._drop_breaking(games, trials, USUAL_GAMES)
            if not clock.cut_short:
                self.passed += [name for name in trials if name not in self.dropped]

    def _try_repeating(self, games: CheckGames) -> None:
        defaults = games.defaults
        games.play([defaults], USUAL_GAMES)
        usual = games.played[defaults]
        again = games.run([(defaults, number) for number in usual])
        if any(block.results and _plays_otherwise(usual[block.number], block) for block in again):
            self.repeats = False
        elif len(again) >= USUAL_GAMES:
            self.repeats = True

    def _drop_breaking(self, games: CheckGames, trials: dict[str, list[Value]], count: int) -> None:
        """Drop each number that, by itself, makes a build or one of so many games fail."""
        screen = Screen(trials, count)
        games.screen(screen, partial(_changed, games.defaults), _fails_anew)
        for name in screen.acting:
            # One game at each end comes first, since a game that hangs is dear.
            for size, value in product((1, count), trials[name]):
                player = _changed(games.defaults, {name: value})
                games.play([player], size)
                if troubles := games.troubles(player):
                    reason = troubles[0].partition("\n")[0]
                    self.dropped[name] = f"a game failed with {format_value(value)}: {reason}"
                    break

    def _drop_inert(self, games: CheckGames, trials: dict[str, list[Value]]) -> None:
        """Drop the numbers that change no game, and those that make one fail."""
        screen, failures = Screen(trials, REPLAYED_GAMES), []

        def differs(usual: Block, replay: Block) -> bool | None:
            failures.append(_fails_anew(usual, replay))
            return _plays_otherwise(usual, replay)

        games.screen(screen, partial(_changed, games.defaults), differs)
        if screen.is_done and screen.unchanged_games:
            why = f"it changed no result in {counted(screen.unchanged_games, 'game')}"
            self.dropped |= dict.fromkeys(screen.unseen, why)
        acting = {name: trials[name] for name in screen.acting}
        self._drop_breaking(games, acting, REPLAYED_GAMES if any(failures) else USUAL_GAMES)


def hanging_seconds(games: CheckGames) -> int:
    """Play the bot as it is, and return how long a game may take before it counts as hung."""
    defaults = games.defaults
    games.clock.step("Playing with the bot's own values", 1)
    games.play([defaults], FIRST_GAMES)
    usual = games.played[defaults].values()
    if any(map(_has_failure, usual)):
        games.play([defaults], USUAL_GAMES)
    if 2 * sum(map(_has_failure, usual)) > len(usual):
        raise RunError("Most games fail before anything is changed. `tuner check` says why.")
    slowest = max(games.seconds, default=0) + games.workers.game.start_seconds
    return max(LEAST_TIMEOUT, math.ceil(SLOWDOWN * slowest))


def _ends(param: Param) -> list[Value]:
    return [end for end in map(param.coerce, (param.low, param.high)) if end != param.default]


def _changed(defaults: Player, changes: dict[str, Value]) -> Player:
    return defaults.with_values(changes, "the bot")


def _plays_otherwise(usual: Block, replay: Block) -> bool | None:
    """Compare two games by their moves too, if known, since other moves often end the same way."""
    if not usual.results:
        return None
    before, after = (
        [dict(result.tags).get(FINGERPRINT) for result in block.results]
        for block in (usual, replay)
    )
    return before != after or ends_otherwise(usual, replay)


def _has_failure(block: Block) -> bool:
    return not block.results or bool(block.results[0].failures)


def _fails_anew(usual: Block, replay: Block) -> bool | None:
    return None if _has_failure(usual) else _has_failure(replay)
