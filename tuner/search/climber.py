"""The duel method: probe around a centre, fit a surface, move to its top and resize."""

from dataclasses import replace

import numpy as np

from tuner.core.params import Value, Values
from tuner.search.cube import Array, Cube, Points, from_unit, to_unit
from tuner.search.evidence import Evidence, gather
from tuner.search.surface import Region, Surface

LEAST_WIDTH, MOST_WIDTH = 0.005, 0.3
RESIZE = 1.3
GRID = np.linspace(-1, 1, 81)


class Climber:
    def __init__(self, cube: Cube, start: Values, against_opponents: bool) -> None:
        self._cube = cube
        self._against_opponents = against_opponents
        axes = len(cube.numbers)
        crowding = min(1, 6 / max(1, axes))
        origin, curvature = cube.encode([start]), 2500 * crowding
        self._least_curvature = curvature / 100
        self._region = Region(
            centre=origin,
            widths=self._legal_widths(np.full(axes, 0.12 * crowding**0.5), origin),
            curvatures=np.full(axes, curvature),
            first_curvature=curvature,
            start=origin,
            sizes=tuple(len(param.choices) for param in cube.choices),
        )
        self._evidence = gather(cube, None, [])
        self._surface = Surface(self._region, self._evidence, np.zeros(0), 1)

    def probes(self, rng: np.random.Generator, pairs: int) -> list[dict[str, Value]]:
        """Twice `pairs` sets of values. Each odd one lies opposite the one before it."""
        region, axes = self._region, len(self._region.widths)
        balanced = np.resize([1.0, -1.0], pairs)[:, None] * rng.choice([1, -1], axes)
        signs = np.repeat(rng.permuted(balanced, axis=0), 2, axis=0)
        signs[1::2] *= -1
        numbers = region.centre.numbers + signs * region.widths * rng.uniform(0.7, 1.3, signs.shape)
        numbers += self._cube.steps(region.centre.numbers[0]) * rng.uniform(-0.5, 0.5, signs.shape)
        noise = 2 * rng.standard_normal((2 * pairs, sum(region.sizes)))
        return self._cube.decode(Points(numbers, self._surface.best_choices(noise)))

    def narrow(self) -> None:
        """The first probes were far too weak: look closer."""
        region = self._region
        self._region = replace(
            region,
            widths=self._legal_widths(region.widths / 2, region.centre),
            curvatures=region.curvatures * 4,
            first_curvature=region.first_curvature * 4,
        )

    def learn(self, news: Evidence) -> None:
        if not len(news.games):
            return
        self._evidence = self._evidence.joined(news)
        region = self._region
        leads = np.concatenate([self._surface.leads, np.zeros(len(news.games))])
        self._surface = surface = Surface(region, self._evidence, leads, 2)
        centre = self._top(legal=False)
        curvatures = np.maximum(
            np.sqrt(region.curvatures * surface.curvatures), self._least_curvature
        )
        loss = min(30, (150 if self._against_opponents else 800) / max(1, len(curvatures)))
        loss *= (2000 / max(2000, self._evidence.games.sum())) ** 0.25
        widths = np.clip(np.sqrt(loss / curvatures), region.widths / RESIZE, region.widths * RESIZE)
        self._region = replace(
            region, centre=centre, widths=self._legal_widths(widths, centre), curvatures=curvatures
        )

    def best(self) -> dict[str, Value]:
        return self._cube.decode(self._top(legal=True))[0]

    def leads(self, rows: list[Values], over: Values) -> list[float]:
        """The model's estimate of each set's Elo above another's."""
        elo = self._surface.elo(self._cube.encode([over, *rows]))
        return np.clip(elo[1:] - elo[0], -1200, 1200).tolist()

    def _top(self, legal: bool) -> Points:
        region = self._surface.region
        centre = region.centre.numbers[0]
        reach = np.maximum(region.widths, self._cube.steps(centre))
        grids = list(np.clip(centre[:, None] + reach[:, None] * GRID, 0, 1))
        for axis in np.flatnonzero(self._cube.is_integer & legal):
            param = self._cube.numbers[axis]
            whole = sorted({from_unit(param, unit) for unit in grids[axis]})
            grids[axis] = np.array([to_unit(param, value) for value in whole])
        choices = self._surface.best_choices(np.zeros((1, sum(region.sizes))))
        return Points(self._surface.best_numbers(grids)[None], choices)

    def _legal_widths(self, widths: Array, centre: Points) -> Array:
        least = np.maximum(LEAST_WIDTH, 0.6 * self._cube.steps(centre.numbers[0]))
        return np.maximum(np.minimum(widths, MOST_WIDTH), least)
