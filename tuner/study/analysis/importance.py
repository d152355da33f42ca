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
from tuner.search.unit_space import Array, Points, UnitSpace, values_at
from tuner.stats.bounds import critical_value
from tuner.stats.elo import ELO_PER_LOGIT

MEANING = (
    "Elo at stake is the typical change in strength when a parameter moves a tenth of its range "
    "from the value found (an integer at least one step, a choice to another); it is 0 where "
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
CONTESTS_PER_COEFFICIENT, JOINT_COEFFICIENTS = 5, 100
"""With fewer contests, and more coefficients, than this, each parameter is fitted by itself."""
NEIGHBOURS = 20
"""Such a fit compares each contest against the reference with so many played at about its time."""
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
    gain: float | None = None
    """Its share of the study's gain in Elo, once fresh games have measured that."""
    gain_low: float | None = None
    gain_high: float | None = None


def fit_importance(
    space: tuple[Param, ...],
    centre: Values,
    reference: Values | None,
    history: Sequence[tuple[Pairing, Tally]],
    left_out: Sequence[str] = (),
) -> list[Effect]:
    """Return every parameter's effect around `centre`, most important first.

    `reference` is the defaults where a pairing without a second played them, and None where it
    played opponents. The parameters that the search `left_out` have no effect.
    """
    unit_space = UnitSpace(space, held={name: centre[name] for name in left_out})
    history = [*history, *_level_with_itself(unit_space, reference, history)]
    with one_thread():
        fit = _Fit(unit_space, centre, observations_of(unit_space, history))
    varied = sorted(unit_space.numbers + unit_space.choices, key=fit.p_value)
    effects = sorted(map(fit.effect, varied), key=lambda effect: -effect.elo)
    names = {param.name for param in varied}
    fixed = [param.name for param in space if param.name not in names]
    return effects + [no_effect(name, centre[name]) for name in fixed]


def no_effect(name: str, value: Value) -> Effect:
    """Return the effect of a parameter that the search kept at one value."""
    return Effect(name, 0.0, 0.0, 0.0, False, Curve((value,), (0.0,), (0.0,), (0.0,)))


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


class _Fit:
    """The regression: a slope and a curvature for each number, and an offset for each choice."""

    def __init__(self, unit_space: UnitSpace, centre: Values, observations: Observations) -> None:
        self._unit_space, self._centre, self._observations = unit_space, centre, observations
        self._origin = unit_space.encode([centre])
        self._axes = {param.name: axis for axis, param in enumerate(unit_space.numbers)}
        self._owners = np.array(
            [p.name for p in unit_space.numbers] * 2
            + [p.name for p in unit_space.choices for _ in p.choices[1:]]
            + [""]
        )
        design = _features(unit_space, self._origin, observations.first)
        design -= observations.is_duel[:, None] * _features(
            unit_space, self._origin, observations.second
        )
        design[:, -1] = 1 - observations.is_duel
        deviations = np.full(len(self._owners), OFFSET_DEVIATION)
        deviations[: 2 * len(unit_space.numbers)] = NUMBER_DEVIATION
        if len(deviations) > max(JOINT_COEFFICIENTS, len(design) / CONTESTS_PER_COEFFICIENT):
            self._fit_apart(design, deviations)
        else:
            self._fit_together(design, deviations)

    def _fit_together(self, design: Array, deviations: Array) -> None:
        observations, misfit = self._observations, 0.0
        self._weights = np.zeros(len(deviations))
        for _ in range(REFITS):
            measured, variance = observations.linearised(design @ self._weights)
            weighted = design.T / (variance + misfit)
            self._covariance = np.linalg.inv(weighted @ design + np.diag(deviations**-2))
            self._weights = self._covariance @ weighted @ measured
            misfit = _misfit(measured - design @ self._weights, variance, len(deviations))

    def _fit_apart(self, design: Array, deviations: Array) -> None:
        """Fit each parameter by itself. Probes vary them independently, so the rest are noise."""
        seen = self._observations
        leads = (1 - seen.is_duel) * seen.elo_against_reference()
        measured, variance = seen.linearised(leads)
        alone = np.flatnonzero(seen.is_duel == 0)
        # Strength drifts as a search climbs, and every parameter that moved would get the credit.
        if len(alone):
            for rows in np.array_split(alone, -(-len(alone) // NEIGHBOURS)):
                design[rows] -= design[rows].mean(0)
                measured[rows] -= measured[rows].mean()
        weights = 1 / (variance + _misfit(measured, variance, 0))
        self._weights = np.zeros(len(deviations))
        self._covariance = np.zeros((len(deviations), len(deviations)))
        for name in np.unique(self._owners):
            columns = np.flatnonzero(self._owners == name)
            weighted = design[:, columns].T * weights
            covariance = np.linalg.inv(
                weighted @ design[:, columns] + np.diag(deviations[columns] ** -2)
            )
            self._covariance[np.ix_(columns, columns)] = covariance
            self._weights[columns] = covariance @ weighted @ measured

    def p_value(self, param: Param) -> float:
        """Return the p-value of Wald's test that all of a parameter's coefficients are zero."""
        weights, covariance = self._coefficients(param)
        return float(chdtrc(len(weights), weights @ np.linalg.solve(covariance, weights)))

    def effect(self, param: Param) -> Effect:
        weights, covariance = self._coefficients(param)
        moves = self._responses(param, self._moves(param))
        # The estimate, then points on the edge of the coefficients' 95% confidence region.
        directions = np.random.default_rng(0).standard_normal((DIRECTIONS, len(weights)))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        edge = np.sqrt(chdtri(len(weights), 0.05)) * directions @ np.linalg.cholesky(covariance).T
        sizes = np.sqrt(np.mean((np.vstack([weights, weights + edge]) @ moves.T) ** 2, axis=1))
        detected = self.p_value(param) < FALSE_ALARMS
        elo, low = (float(sizes[0]), float(sizes.min())) if detected else (0.0, 0.0)
        return Effect(param.name, elo, low, float(sizes.max()), detected, self._curve(param))

    def _coefficients(self, param: Param) -> tuple[Array, Array]:
        """Return the estimates of a parameter's coefficients, and their covariance."""
        columns = np.flatnonzero(self._owners == param.name)
        return self._weights[columns], np.asarray(
            self._covariance[np.ix_(columns, columns)], dtype=float
        )

    def _moves(self, param: Param) -> list[Value]:
        """Return the values next to the recommended one, at which the effect is measured."""
        here = self._centre[param.name]
        if param.choices:
            return [choice for choice in param.choices if choice != here]
        unit = self._origin.numbers[0, self._axes[param.name]]
        down, up = map(float, values_at(param, [unit - MOVE, unit + MOVE]))
        if step := param.spacing:
            down, up = min(down, float(here) - step), max(up, float(here) + step)
        # At an edge, only the move into the range counts.
        room = [unit >= MOVE and down >= param.low, unit <= 1 - MOVE and up <= param.high]
        return [
            value for value, fits in zip((down, up), room, strict=True) if fits or not any(room)
        ]

    def _curve(self, param: Param) -> Curve:
        values = list(param.choices) or self._explored(param)
        rows = self._responses(param, values)
        weights, covariance = self._coefficients(param)
        elo = rows @ weights + 0.0
        reach = Z * np.sqrt(np.sum(rows @ covariance * rows, axis=1).clip(0))
        return Curve(tuple(values), *(tuple(y.tolist()) for y in (elo, elo - reach, elo + reach)))

    def _explored(self, param: Param) -> list[Value]:
        """Return evenly spaced values over the part of the range that the search played."""
        axis, seen = self._axes[param.name], self._observations
        ends = [self._origin.numbers[0, axis]]
        if len(seen.games):
            units = np.append(seen.first.numbers[:, axis], seen.second.numbers[:, axis])
            games, shares = np.tile(seen.games, 2), [UNEXPLORED, 1 - UNEXPLORED]
            ends += list(np.quantile(units, shares, weights=games, method="inverted_cdf"))
        grid = np.linspace(min(ends), max(ends), CURVE_POINTS)
        return list(dict.fromkeys(values_at(param, grid)))

    def _responses(self, param: Param, values: Sequence[Value]) -> Array:
        """Return the parameter's own columns of the regression, for these values."""
        alone = UnitSpace([param])
        points = alone.encode([{param.name: value} for value in values])
        return _features(alone, alone.encode([self._centre]), points)[:, :-1]


def _features(unit_space: UnitSpace, origin: Points, points: Points) -> Array:
    """Return the regression's rows, with a last column of zeros for the reference's level."""
    u = points.numbers - origin.numbers
    offsets = [
        np.delete(np.eye(len(param.choices)), start, axis=1)[column]
        for param, start, column in zip(
            unit_space.choices, origin.choices[0], points.choices.T, strict=True
        )
    ]
    return np.hstack([u, u**2, *offsets, np.zeros((len(u), 1))])


def _misfit(residuals: Array, variances: Array, coefficients: int) -> float:
    """Return the variance in Elo that the games' noise does not explain, such as interactions'."""
    if len(residuals) <= coefficients:
        return 0.0
    excess = np.sum(residuals**2 / variances) - (len(residuals) - coefficients)
    return max(0.0, float(excess / np.sum(1 / variances)))
