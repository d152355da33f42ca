"""Weed proposed markers with games: those go that break the bot, or that change nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from tuner.core.errors import RunError
from tuner.core.params import Param, Value, format_value
from tuner.core.players import Player
from tuner.core.wording import counted
from tuner.engine.blocks import Block
from tuner.search.screening import Screen
from tuner.study.analysis.check.games import CheckGames, differ, ends_otherwise

USUAL_GAMES = 6
"""The games in which a value must not break the bot. They also show whether games repeat."""
REPLAYED_GAMES = 16
"""A number that changes none of so many games does nothing."""
FEWEST_GAMES = 8
"""So many must do, if the time runs out."""


@dataclass
class Weeding:
    """What the games have shown so far. It holds when they are cut short."""

    passed: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)
    """Why each parameter goes, by its name."""
    repeats: bool | None = None
    """Whether a seed repeats its game. None if too few games were played to tell."""

    def play(self, games: CheckGames, names: Sequence[str], wanted: int) -> None:
        """Try the named parameters in order, a group at a time, until `wanted` have passed."""
        clock = games.clock
        clock.step("Playing with the bot's own values", 1)
        self._try_defaults(games)
        params = {param.name: param for param in games.defaults.bot.params}
        waiting = [params[name] for name in names if name not in self.dropped]
        while waiting and (room := wanted - len(self.passed)) and not clock.cut_short:
            group, waiting = waiting[:room], waiting[room:]
            trials = {param.name: _ends(param) for param in group}
            clock.step(f"Trying the ends of {counted(len(group), 'range')}", 1)
            self._drop_breaking(games, trials, USUAL_GAMES)
            trials = {name: ends for name, ends in trials.items() if name not in self.dropped}
            if self.repeats:
                clock.step(f"Finding which of {counted(len(trials), 'number')} change a game", 1)
                self._drop_inert(games, trials)
            elif not clock.cut_short:
                self.passed += trials

    def _try_defaults(self, games: CheckGames) -> None:
        defaults = games.defaults
        games.play([defaults], USUAL_GAMES)
        usual = games.played[defaults]
        if 2 * sum(map(_has_failure, usual.values())) > len(usual):
            raise RunError("Most games fail before anything is changed. `tuner check` says why.")
        again = games.run([(defaults, number) for number in usual])
        if any(differ(block, usual[block.number]) for block in again):
            self.repeats = False
        elif len(again) == USUAL_GAMES:
            self.repeats = True

    def _drop_breaking(self, games: CheckGames, trials: dict[str, list[Value]], count: int) -> None:
        """Drop each number that, by itself, makes a build or one of so many games fail."""
        screen = Screen(trials, count)
        games.screen(screen, partial(_changed, games.defaults), _fails_anew)
        for name in screen.acting:
            for value in trials[name]:
                player = _changed(games.defaults, {name: value})
                games.play([player], count)
                if troubles := games.troubles(player):
                    reason = troubles[0].partition("\n")[0]
                    self.dropped[name] = f"a game failed with {format_value(value)}: {reason}"
                    break

    def _drop_inert(self, games: CheckGames, trials: dict[str, list[Value]]) -> None:
        """Drop the numbers that change no game, and those that change one by making it fail."""
        screen, failures = Screen(trials, REPLAYED_GAMES), []

        def differs(usual: Block, replay: Block) -> bool | None:
            failures.append(_fails_anew(usual, replay))
            return ends_otherwise(usual, replay)

        try:
            games.screen(screen, partial(_changed, games.defaults), differs)
            if any(failures):
                self._drop_breaking(games, {n: trials[n] for n in screen.acting}, REPLAYED_GAMES)
        finally:
            self.passed += [name for name in screen.acting if name not in self.dropped]
            if screen.unchanged_games >= FEWEST_GAMES:
                why = f"it changed no result in {counted(screen.unchanged_games, 'game')}"
                self.dropped |= dict.fromkeys(screen.unseen, why)


def _ends(param: Param) -> list[Value]:
    return [end for end in map(param.coerce, (param.low, param.high)) if end != param.default]


def _changed(defaults: Player, changes: dict[str, Value]) -> Player:
    return defaults.with_values(changes, "the bot")


def _has_failure(block: Block) -> bool:
    return not block.results or bool(block.results[0].failures)


def _fails_anew(usual: Block, replay: Block) -> bool | None:
    return None if _has_failure(usual) else _has_failure(replay)
