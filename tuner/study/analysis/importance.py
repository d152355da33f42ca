"""How much each parameter matters, from a logistic regression over all of a search's games."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, chdtri

from tuner.core.params import Param, Value, Values
from tuner.core.tally import Tally
from tuner.search.interface import Pairing
from tuner.search.observations import Observations, observations_of
from tuner.search.posterior import one_thread
from tuner.search.unit_space import Array, Indices, Points, UnitSpace, from_unit, to_unit
from tuner.stats.bounds import critical_value
from tuner.stats.elo import ELO_PER_LOGIT

MEANING = (
    "Elo at stake is the typical change in strength when a parameter moves a tenth of its range "
    "from the recommended value (an integer at least one step, a choice to another); it is 0 where "
    "no effect was detected, and the interval says how large one could still be."
)
"""The sentence that explains importance to users, beside each table and plot of it."""
MOVE = 0.1
"""The share of a parameter's range over which its effect is measured."""
FALSE_ALARMS = 0.01
"""The level of the test that detects an effect."""
NUMBER_DEVIATION = 30 * ELO_PER_LOGIT
"""The prior's standard deviation for slopes and curvatures over a whole range: a weak one."""
OFFSET_DEVIATION = 1000.0
"""The prior's standard deviation, in Elo, for a choice and for the opponents' strength."""
CURVE_POINTS = 41
UNEXPLORED = 0.02
"""The share of games at each end that a curve leaves out."""
REFITS = 6
"""How many times the regression is reweighted and solved."""
DIRECTIONS = 2000
"""How many points on the edge of the confidence region give an effect's interval."""
Z = critical_value(0.05)


@dataclass(frozen=True)
class Curve:
    """Elo above the recommended value, the other parameters staying put, with a 95% band."""

    values: tuple[Value, ...]
    elo: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]


@dataclass(frozen=True)
class Effect:
    """How much one parameter matters, with a 95% interval and its response curve."""

    name: str
    elo: float
    """See MEANING."""
    elo_low: float
    elo_high: float
    detected: bool
    """Whether a Wald test at the 1% level finds any effect."""
    curve: Curve


def fit_importance(
    space: tuple[Param, ...],
    centre: Values,
    reference: Values | None,
    history: Sequence[tuple[Pairing, Tally]],
) -> list[Effect]:
    """Every parameter's effect around `centre`, most important first.

    `reference` is the defaults where a pairing without a second played them, and None where it
    played opponents.
    """
    unit_space = UnitSpace(space)
    history = [*history, *_level_with_itself(unit_space, reference, history)]
    with one_thread():
        fit = _Fit(unit_space, centre, observations_of(unit_space, history))
    varied = sorted(unit_space.numbers + unit_space.choices, key=fit.p_value)
    effects = sorted(map(fit.effect, varied), key=lambda effect: -effect.elo)
    fixed = [param.name for param in space if param not in varied]
    return effects + [Effect(name, 0.0, 0.0, 0.0, False, _flat(centre[name])) for name in fixed]


def _level_with_itself(
    unit_space: UnitSpace, defaults: Values | None, history: Sequence[tuple[Pairing, Tally]]
) -> list[tuple[Pairing, Tally]]:
    """Return a made-up contest in which the defaults draw with themselves, to anchor the fit."""
    if defaults is None or not history:
        return []
    units = unit_space.encode([defaults]).numbers
    if np.any(units != units.clip(0, 1)) or any(
        defaults[p.name] not in p.choices for p in unit_space.choices
    ):
        return []
    pairing, tally = history[-1]
    level = Tally(tally.games_per_block, Counter({(0.5, 0.5): pairing.blocks}))
    return [(Pairing(defaults, None, pairing.blocks), level)]


def _flat(value: Value) -> Curve:
    return Curve((value,), (0.0,), (0.0,), (0.0,))


class _Fit:
    """The regression: a slope and a curvature for each number, and an offset for each choice."""

    def __init__(self, unit_space: UnitSpace, centre: Values, observations: Observations) -> None:
        self._unit_space, self._centre, self._observations = unit_space, centre, observations
        self._origin = unit_space.encode([centre])
        self._owners = np.array(
            [p.name for p in unit_space.numbers] * 2
            + [p.name for p in unit_space.choices for _ in p.choices[1:]]
            + [""]
        )
        design = self._features(observations.first)
        design -= observations.is_duel[:, None] * self._features(observations.second)
        design[:, -1] = 1 - observations.is_duel
        deviations = np.full(len(self._owners), OFFSET_DEVIATION)
        deviations[: 2 * len(unit_space.numbers)] = NUMBER_DEVIATION
        self._weights = np.zeros(len(deviations))
        misfit = 0.0
        for _ in range(REFITS):
            measured, variance = observations.linearised(design @ self._weights)
            weighted = design.T / (variance + misfit)
            self._covariance = np.linalg.inv(weighted @ design + np.diag(deviations**-2))
            self._weights = self._covariance @ weighted @ measured
            misfit = _misfit(measured - design @ self._weights, variance, len(deviations))

    def p_value(self, param: Param) -> float:
        """Return the p-value of Wald's test that all of a parameter's coefficients are zero."""
        _, weights, covariance = self._own(param)
        return float(chdtrc(len(weights), weights @ np.linalg.solve(covariance, weights)))

    def effect(self, param: Param) -> Effect:
        own, weights, covariance = self._own(param)
        moves = self._responses(param, self._moves(param))[:, own]
        # The estimate, then points on the edge of the coefficients' 95% confidence region.
        directions = np.random.default_rng(0).standard_normal((DIRECTIONS, len(weights)))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        edge = np.sqrt(chdtri(len(weights), 0.05)) * directions @ np.linalg.cholesky(covariance).T
        sizes = np.sqrt(np.mean((np.vstack([weights, weights + edge]) @ moves.T) ** 2, axis=1))
        detected = self.p_value(param) < FALSE_ALARMS
        elo, low = (float(sizes[0]), float(sizes.min())) if detected else (0.0, 0.0)
        return Effect(param.name, elo, low, float(sizes.max()), detected, self._curve(param))

    def _own(self, param: Param) -> tuple[Indices, Array, Array]:
        """The places of a parameter's coefficients, their estimates and their covariance."""
        own = np.flatnonzero(self._owners == param.name)
        return own, self._weights[own], self._covariance[np.ix_(own, own)]

    def _moves(self, param: Param) -> list[Value]:
        """Return the values next to the recommended one, at which the effect is measured."""
        here = self._centre[param.name]
        if param.choices:
            return [choice for choice in param.choices if choice != here]
        unit = to_unit(param, float(here))
        down, up = from_unit(param, unit - MOVE), from_unit(param, unit + MOVE)
        if param.kind == "int":
            down, up = min(down, int(here) - 1), max(up, int(here) + 1)
        # At an edge, only the move into the range counts.
        room = [unit >= MOVE and down >= param.low, unit <= 1 - MOVE and up <= param.high]
        return [
            value for value, fits in zip((down, up), room, strict=True) if fits or not any(room)
        ]

    def _curve(self, param: Param) -> Curve:
        values = list(param.choices) or self._explored(param)
        rows = self._responses(param, values)
        elo = rows @ self._weights + 0.0
        reach = Z * np.sqrt(np.sum(rows @ self._covariance * rows, axis=1).clip(0))
        return Curve(tuple(values), *(tuple(y.tolist()) for y in (elo, elo - reach, elo + reach)))

    def _explored(self, param: Param) -> list[Value]:
        """Return evenly spaced values over the part of the range that the search played."""
        axis, seen = self._unit_space.numbers.index(param), self._observations
        ends = [self._origin.numbers[0, axis]]
        if len(seen.games):
            units = np.append(seen.first.numbers[:, axis], seen.second.numbers[:, axis])
            games, shares = np.tile(seen.games, 2), [UNEXPLORED, 1 - UNEXPLORED]
            ends += list(np.quantile(units, shares, weights=games, method="inverted_cdf"))
        grid = np.linspace(min(ends), max(ends), CURVE_POINTS)
        return [*sorted({from_unit(param, unit) for unit in grid.tolist()})]

    def _responses(self, param: Param, values: Sequence[Value]) -> Array:
        """Return the regression's rows for these values, the other parameters at the centre."""
        rows = [{**self._centre, param.name: value} for value in values]
        return self._features(self._unit_space.encode(rows))

    def _features(self, points: Points) -> Array:
        u = points.numbers - self._origin.numbers
        offsets = [
            np.delete(np.eye(len(param.choices)), own, axis=1)[column]
            for param, own, column in zip(
                self._unit_space.choices, self._origin.choices[0], points.choices.T, strict=True
            )
        ]
        return np.hstack([u, u**2, *offsets, np.zeros((len(u), 1))])


def _misfit(residuals: Array, variances: Array, coefficients: int) -> float:
    """The variance in Elo that the games' noise does not explain, such as interactions'."""
    if len(residuals) <= coefficients:
        return 0.0
    excess = np.sum(residuals**2 / variances) - (len(residuals) - coefficients)
    return max(0.0, float(excess / np.sum(1 / variances)))
