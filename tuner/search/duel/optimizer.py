"""The duel method: probe around a centre, fit a surface, move to its top and resize."""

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
ROOMY_AXES = 6
"""With more numbers than this, each is expected to matter less and is probed more narrowly."""
MIN_WIDTH, MAX_WIDTH = 0.005, 0.3
MIN_INTEGER_WIDTH = 0.6
"""In steps."""
SHIFT = 0.35
"""In widths. Duels whose midpoints all lay at the centre would show slopes, but no curvature."""
RESIZE = 1.3
"""The most that a width changes in a round."""
AXIS_LOSS, PROBE_LOSS = 15.0, 190.0
"""The Elo that a probe may lose along one axis, and along all. Wider probes show more, but blur."""
SHARPEN_FROM_GAMES = 2000
LOSS_AT_END = 0.35
ADAPTATION = 0.25
"""How far the expected curvatures move towards the fitted ones in a round, in logarithms."""
CHOICE_BOLDNESS = 2.0
MAX_CONTESTS = 720
BLIND_GAMES = 20
MAX_ELO = 1200.0
GRID = np.linspace(-1, 1, 81)


class DuelOptimizer:
    def __init__(self, unit_space: UnitSpace, start: Values, defaults: Values) -> None:
        self._unit_space = unit_space
        axes = len(unit_space.numbers)
        room = min(1, ROOMY_AXES / max(1, axes))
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
        return float(self._surface.intransitivity)

    def probes(self, rng: np.random.Generator, pairs: int) -> list[dict[str, Value]]:
        """Twice `pairs` sets of values. Each odd one lies opposite the one before it."""
        region, axes = self._region, len(self._region.widths)
        balanced = np.resize([1.0, -1.0], pairs)[:, None] * rng.choice([1, -1], axes)
        signs = np.repeat(rng.permuted(balanced, axis=0), 2, axis=0)
        signs[1::2] *= -1
        shifts = np.repeat(rng.uniform(-SHIFT, SHIFT, (pairs, axes)), 2, axis=0)
        numbers = region.centre.numbers + (signs + shifts) * region.widths
        # Without this noise an integer's central value would never play.
        numbers += self._unit_space.steps(region.centre.numbers[0]) * rng.uniform(
            -0.5, 0.5, signs.shape
        )
        noise = CHOICE_BOLDNESS * rng.standard_normal((2 * pairs, sum(region.sizes)))
        return self._unit_space.decode(Points(numbers, self._surface.best_choices(noise)))

    def rescale(self, factor: float) -> None:
        """Look so many times further, and expect a landscape that is gentler to match."""
        region = self._region
        self._region = replace(
            region,
            widths=self._legal_widths(region.widths * factor, region.centre),
            curvatures=np.maximum(region.curvatures / factor**2, self._least_curvature),
            first_curvature=max(region.first_curvature / factor**2, self._least_curvature),
        )

    def learn(self, new_round: Observations, progress: float) -> None:
        """Take in a round. `progress` is the share of the stage that is spent."""
        if not len(new_round.games):
            return
        self._games += new_round.games.sum()
        observations = self._observations.joined(new_round)
        leads = np.concatenate([self._surface.leads, _first_guesses(new_round)])
        kept = np.sort(np.argsort(observations.games, kind="stable")[-MAX_CONTESTS:])
        self._observations = observations.take(kept)
        with one_thread():
            self._surface = Surface(self._region, self._observations, leads[kept])
        region, centre = self._region, self._top(legal=False)
        curvatures = region.curvatures ** (1 - ADAPTATION) * self._surface.curvatures**ADAPTATION
        curvatures = np.maximum(curvatures, self._least_curvature)
        loss = min(AXIS_LOSS, PROBE_LOSS / max(1, len(curvatures))) * LOSS_AT_END**progress
        loss *= min(1, SHARPEN_FROM_GAMES / self._games) ** 0.25
        widths = np.clip(np.sqrt(loss / curvatures), region.widths / RESIZE, region.widths * RESIZE)
        self._region = replace(
            region, centre=centre, widths=self._legal_widths(widths, centre), curvatures=curvatures
        )
        if (
            new_round.games.sum() >= BLIND_GAMES
            and not new_round.spread.any()
            and not np.ptp(new_round.score)
        ):
            self.rescale(RESIZE)  # Every block ended alike, so there is nothing to see from here.

    def best(self) -> dict[str, Value]:
        if not self._games:
            return self._unit_space.decode(self._region.start)[0]
        return self._unit_space.decode(self._top(legal=True))[0]

    def elo(self, rows: Sequence[Values], over: Values | None = None) -> list[float]:
        """The model's estimates against other values, or else the defaults as a reference."""
        elo = self._surface.elo(self._unit_space.encode(rows))
        if over is not None:
            elo -= self._surface.elo(self._unit_space.encode([over]))
        elif self._observations.is_duel.all():  # Nothing has measured the surface's level.
            elo -= self._surface.elo(self._region.defaults)
        return elo.clip(-MAX_ELO, MAX_ELO).round(3).tolist()

    def _top(self, legal: bool) -> Points:
        """The surface's best point among those that the probes surround."""
        region = self._surface.region
        centre = region.centre.numbers[0]
        reach = np.maximum(region.widths, self._unit_space.steps(centre))
        grids = list(np.clip(centre[:, None] + reach[:, None] * GRID, 0, 1))
        for axis in np.flatnonzero(self._unit_space.is_integer & legal):
            param = self._unit_space.numbers[axis]
            whole = sorted({from_unit(param, unit) for unit in grids[axis].tolist()})
            grids[axis] = np.array([to_unit(param, value) for value in whole])
        choices = self._surface.best_choices(np.zeros((1, sum(region.sizes))))
        return Points(self._surface.best_numbers(grids)[None], choices)

    def _legal_widths(self, widths: Array, centre: Points) -> Array:
        least = np.maximum(MIN_WIDTH, MIN_INTEGER_WIDTH * self._unit_space.steps(centre.numbers[0]))
        return np.maximum(np.minimum(widths, MAX_WIDTH), least)


def _first_guesses(new_round: Observations) -> Array:
    """Level for a duel, and the round's mean for a probe against the reference."""
    games = new_round.games * (1 - new_round.is_duel)
    return (1 - new_round.is_duel) * elo_of((games @ new_round.score + 1) / (games.sum() + 2))
