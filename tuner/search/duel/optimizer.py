"""The duel method's steps: probe around a centre, fit a surface, move to its top and resize."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuner.core.params import Value, Values
from tuner.search.duel.surface import Region, Surface
from tuner.search.observations import Observations, observations_of
from tuner.search.posterior import one_thread
from tuner.search.unit_space import Array, Points, UnitSpace, from_unit, to_unit
from tuner.stats.elo import elo_of

FIRST_WIDTH, FIRST_CURVATURE = 0.12, 1600.0
"""The first probes' distance from the start, and the Elo expected to be lost a whole range away."""
FULL_WIDTH_AXES = 6
"""The most numbers probed at `FIRST_WIDTH`. With more, each is expected to matter less."""
MIN_WIDTH, MAX_WIDTH = 0.005, 0.3
MIN_INTEGER_WIDTH = 0.6
"""The least width of an integer, in steps between its values."""
SHIFT = 0.35
"""How far a duel's midpoint may lie from the centre, in widths. Without it no curvature shows."""
RESIZE = 1.3
"""The most that a width changes in a round."""
AXIS_LOSS, PROBE_LOSS = 15.0, 190.0
"""The Elo that a probe may lose along one axis, and along all. Wider probes show more, but blur."""
SHARPEN_FROM_GAMES = 2000
"""The number of games after which probes narrow as more are played."""
LOSS_AT_END = 0.35
"""The share of the allowed loss that is left at the end of a stage."""
ADAPTATION = 0.25
"""How far the expected curvatures move towards the fitted ones in a round, in logarithms."""
CHOICE_EXPLORATION = 2.0
"""The noise with which choices are drawn, in posterior standard deviations."""
MAX_CONTESTS = 720
"""The most contests that a fit uses. Those with the fewest games are left out."""
MIN_GAMES_TO_WIDEN = 20
"""The games that a round needs before identical results widen the probes."""
MAX_ELO = 1200.0
GRID = np.linspace(-1, 1, 81)
"""The moves that are tried along each axis, in widths."""


class DuelOptimizer:
    """Holds the centre, the widths and the fitted surface, and updates them after each round."""

    def __init__(self, unit_space: UnitSpace, start: Values, defaults: Values) -> None:
        self._unit_space = unit_space
        axes = len(unit_space.numbers)
        room = min(1, FULL_WIDTH_AXES / max(1, axes))
        origin, curvature = unit_space.encode([start]), FIRST_CURVATURE * room
        self._least_curvature = curvature / 100
        self._region = Region(
            centre=origin,
            widths=self._legal_widths(np.full(axes, FIRST_WIDTH * room**0.5), origin),
            curvatures=np.full(axes, curvature),
            first_curvature=curvature,
            start=origin,
            defaults=unit_space.encode([defaults]),
            sizes=tuple(len(param.choices) for param in unit_space.choices),
        )
        self._games = 0.0
        self._observations = observations_of(unit_space, [])
        self._surface = Surface(self._region, self._observations, np.zeros(0))

    @property
    def intransitivity(self) -> float:
        """The chance that duels mislead about strength against the defaults."""
        return float(self._surface.intransitivity)

    def probes(self, rng: np.random.Generator, pairs: int) -> list[dict[str, Value]]:
        """Return twice `pairs` sets of values. Each odd one lies opposite the one before it."""
        region, axes = self._region, len(self._region.widths)
        balanced = np.resize([1.0, -1.0], pairs)[:, None] * rng.choice([1, -1], axes)
        signs = np.repeat(rng.permuted(balanced, axis=0), 2, axis=0)
        signs[1::2] *= -1
        shifts = np.repeat(rng.uniform(-SHIFT, SHIFT, (pairs, axes)), 2, axis=0)
        numbers = region.centre.numbers + (signs + shifts) * region.widths
        # Without this noise an integer's central value would never play.
        steps = self._unit_space.integer_steps(region.centre.numbers[0])
        numbers += steps * rng.uniform(-0.5, 0.5, signs.shape)
        noise = CHOICE_EXPLORATION * rng.standard_normal((2 * pairs, sum(region.sizes)))
        return self._unit_space.decode(Points(numbers, self._surface.best_choices(noise)))

    def rescale(self, factor: float) -> None:
        """Multiply the widths by `factor`, and adjust the expected curvatures to match."""
        region = self._region
        self._region = replace(
            region,
            widths=self._legal_widths(region.widths * factor, region.centre),
            curvatures=np.maximum(region.curvatures / factor**2, self._least_curvature),
            first_curvature=max(region.first_curvature / factor**2, self._least_curvature),
        )

    def learn(self, new_round: Observations, progress: float) -> None:
        """Refit with a round's results, move and resize. `progress` is the stage's spent share."""
        if not len(new_round.games):
            return
        self._games += new_round.games.sum()
        observations = self._observations.joined(new_round)
        leads = np.concatenate([self._surface.leads, _first_guesses(new_round)])
        kept = np.sort(np.argsort(observations.games, kind="stable")[-MAX_CONTESTS:])
        self._observations = observations.take(kept)
        with one_thread():
            self._surface = Surface(self._region, self._observations, leads[kept])
        region, centre = self._region, self._optimum(legal=False)
        curvatures = region.curvatures ** (1 - ADAPTATION) * self._surface.curvatures**ADAPTATION
        curvatures = np.maximum(curvatures, self._least_curvature)
        loss = min(AXIS_LOSS, PROBE_LOSS / max(1, len(curvatures))) * LOSS_AT_END**progress
        loss *= min(1, SHARPEN_FROM_GAMES / self._games) ** 0.25
        widths = np.clip(np.sqrt(loss / curvatures), region.widths / RESIZE, region.widths * RESIZE)
        self._region = replace(
            region, centre=centre, widths=self._legal_widths(widths, centre), curvatures=curvatures
        )
        if (
            new_round.games.sum() >= MIN_GAMES_TO_WIDEN
            and not new_round.spread.any()
            and not np.ptp(new_round.score)
        ):
            self.rescale(RESIZE)  # Every block ended alike, so there is nothing to see from here.

    def best(self) -> dict[str, Value]:
        """Return the model's optimum in legal values, or the start before any game."""
        if not self._games:
            return self._unit_space.decode(self._region.start)[0]
        return self._unit_space.decode(self._optimum(legal=True))[0]

    def elo(self, rows: Sequence[Values], over: Values | None = None) -> list[float]:
        """Return the model's Elo for each row, above `over` or else above the reference."""
        elo = self._surface.elo(self._unit_space.encode(rows))
        if over is not None:
            elo -= self._surface.elo(self._unit_space.encode([over]))
        elif self._observations.is_duel.all():  # Nothing has measured the surface's level.
            elo -= self._surface.elo(self._region.defaults)
        return elo.clip(-MAX_ELO, MAX_ELO).round(3).tolist()

    def _optimum(self, legal: bool) -> Points:
        """Return the best point within the probed region. `legal` keeps integers whole."""
        region = self._surface.region
        centre = region.centre.numbers[0]
        reach = np.maximum(region.widths, self._unit_space.integer_steps(centre))
        grids = list(np.clip(centre[:, None] + reach[:, None] * GRID, 0, 1))
        for axis in np.flatnonzero(self._unit_space.is_integer & legal):
            param = self._unit_space.numbers[axis]
            whole = sorted({from_unit(param, unit) for unit in grids[axis].tolist()})
            grids[axis] = np.array([to_unit(param, value) for value in whole])
        choices = self._surface.best_choices(np.zeros((1, sum(region.sizes))))
        return Points(self._surface.best_numbers(grids)[None], choices)

    def _legal_widths(self, widths: Array, centre: Points) -> Array:
        steps = self._unit_space.integer_steps(centre.numbers[0])
        least = np.maximum(MIN_WIDTH, MIN_INTEGER_WIDTH * steps)
        return np.maximum(np.minimum(widths, MAX_WIDTH), least)


def _first_guesses(new_round: Observations) -> Array:
    """Guess each contest's Elo: 0 for a duel, and the round's mean against the reference."""
    games = new_round.games * (1 - new_round.is_duel)
    return (1 - new_round.is_duel) * elo_of((games @ new_round.score + 1) / (games.sum() + 2))
