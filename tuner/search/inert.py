"""Spends a study's first rounds on the screen, so that the search can leave inert constants out."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from tuner.core.params import Param, Value
from tuner.core.tally import Tally
from tuner.search.interface import Pairing, Problem, ReplayTally, Round
from tuner.search.rounds import round_rng
from tuner.search.screening import Screen
from tuner.search.unit_space import UnitSpace, values_at

FEW_PARAMS, MANY_PARAMS = 12, 40
SMALL_SHARE, LARGE_SHARE = 0.05, 0.25
"""The screen takes about a block for each parameter. Above `FEW_PARAMS` it is played if that is a
small share of the stage, and above `MANY_PARAMS`, where inert ones cost more, also if a large one.
"""
MAX_SHARE, MAX_ROUNDS = 1 / 3, 20
"""The share of the stage, and the rounds, after which an unfinished screen is given up."""
FIRST_SEEDS = 6
"""The seeds that are played twice, to see whether games repeat and how finely results differ."""
SEED_SHARE, MIN_SEEDS, MAX_SEEDS = 0.01, 12, 200
"""The seeds that an inert constant leaves unchanged, as a share of the stage, and its limits."""
COARSE_FACTOR = 4
"""How many times as many it takes where results are coarse, as wins and losses alone are."""
RESCREEN_FACTOR = 3
"""An extension of so many times all earlier blocks plays the screen again, around the best values.

Unless it leaves out none, before or after, the search then begins anew from there.
"""
STEP = 0.3
"""How far a number is moved either way, as a share of its range: as far as the widest probes."""


class InertRounds:
    """Plans the screen's replays as pairings against the reference, and names the inert constants.

    Every other seed is played with half of the constants moved, which opens up those that act only
    once another has left its start. Constants within a constraint are never moved or left out.
    """

    def __init__(self, problem: Problem, blocks: int) -> None:
        """Take the size of the stage that the screen begins."""
        self._problem, self._blocks = problem, blocks
        bound = {name for constraint in problem.constraints for name in constraint.names}
        free = [param for param in problem.space if param.name not in bound]
        trials = {param.name: _trial_values(param, problem.start[param.name]) for param in free}
        self._trials = {name: values for name, values in trials.items() if values}
        count = len(self._trials)
        share = LARGE_SHARE if count > MANY_PARAMS else SMALL_SHARE
        self._is_over = not (problem.may_replay and FEW_PARAMS < count <= share * blocks)
        self.inert: list[str] = []
        """The constants that do nothing. It is empty unless the screen came to its end."""
        self._screen: Screen | None = None
        self._usual: dict[int, str | None] = {}
        """How each seed's games end without changes."""
        self._rounds = self._spent = 0

    def ask(self, blocks_left: int) -> Round:
        """Return the next round, or nothing if the screen is over or cannot be afforded."""
        pairings = list(self._next_round())
        allowed = min(blocks_left, MAX_SHARE * self._blocks - self._spent)
        return pairings if len(pairings) <= allowed else []

    def tell(self, pairings: Round, tallies: Sequence[Tally]) -> None:
        """Learn a round's results. Any but a whole round from `ask` ends the screen."""
        if any(told != asked for told, asked in zip_longest(pairings, self._next_round())):
            self._is_over = True
            return
        self._rounds += 1
        self._spent += len(pairings)
        differs: list[bool | None] = []
        for pairing, tally in zip(pairings, tallies, strict=True):
            seed = pairing.memo["replay"]
            ending = tally.ending if isinstance(tally, ReplayTally) else None
            if seed not in self._usual:
                self._usual[seed] = ending
            else:
                differs.append(None if self._usual[seed] is None else ending != self._usual[seed])
        if self._screen is None:
            self._begin(games_repeat=differs == [False] * FIRST_SEEDS)
        else:
            self._screen.tell(differs)
            self._judge(self._screen)

    def _next_round(self) -> Iterator[Pairing]:
        if self._is_over:
            return
        if self._screen is None:
            yield from [self._pairing(seed, {}) for seed in range(FIRST_SEEDS)] * 2
            return
        replays = self._screen.ask()
        yield from (self._pairing(seed, {}) for seed, _ in replays if seed not in self._usual)
        yield from (self._pairing(*replay) for replay in replays)

    def _begin(self, games_repeat: bool) -> None:
        endings = len(set(self._usual.values()))
        seeds = int(np.clip(SEED_SHARE * self._blocks, MIN_SEEDS, MAX_SEEDS))
        if endings < FIRST_SEEDS - 1:
            seeds *= COARSE_FACTOR
        self._screen = Screen(self._trials, seeds, is_quick=True)
        self._is_over = not games_repeat or endings == 1

    def _judge(self, screen: Screen) -> None:
        """End the screen once it is done, has taken too long, or can no longer leave out much."""
        few_are_left = len(screen.unseen) < len(self._trials) / 4
        self._is_over = screen.is_done or few_are_left or self._rounds >= MAX_ROUNDS
        if screen.is_done and screen.acting and screen.unchanged_games >= MIN_SEEDS:
            self.inert = screen.unseen

    def _pairing(self, seed: int, changes: dict[str, Value]) -> Pairing:
        values = dict(self._problem.start)
        if seed % 2:
            draws = round_rng(self._problem.seed, seed).random(len(self._trials))
            for (name, trials), draw in zip(self._trials.items(), draws, strict=True):
                if draw < 0.5:
                    values[name] = trials[int(2 * draw * len(trials))]
        return Pairing(values | changes, None, 1, {"replay": seed})


def _trial_values(param: Param, start: Value) -> list[Value]:
    """Return a constant's other choices, or its values on either side of the start."""
    values: Sequence[Value] = param.choices
    if not param.choices and param.low < param.high:
        space = UnitSpace([param])
        place = space.encode([{param.name: start}]).numbers[0]
        step = max(STEP, space.steps(place)[0])
        values = values_at(param, [place - step, place + step])
    return [value for value in dict.fromkeys(values) if value != start]
