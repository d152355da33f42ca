"""Converts parameters and results to Optuna's distributions and trials."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial, TrialState, create_trial

from tuner.core.errors import InputError
from tuner.core.params import Param, Values
from tuner.core.tally import Tally
from tuner.stats.elo import elo_of

Distributions = dict[str, BaseDistribution]


@dataclass
class Candidate:
    """A set of values, and its results against the reference."""

    values: Values
    tally: Tally

    @property
    def elo(self) -> float:
        """Return the measured Elo, or minus infinity (last) if every block was dropped."""
        return measured_elo(self.tally) if self.tally.games else -math.inf

    def as_trial(self, distributions: Distributions) -> FrozenTrial:
        """Return it as a finished Optuna trial, which has failed if it has no games."""
        elo = self.elo if self.tally.games else None
        return finished_trial(distributions, self.values, elo, raw_counts(self.tally))


def distributions_of(space: Sequence[Param]) -> Distributions:
    """Return each parameter's range or choices as an Optuna distribution, by name."""
    return {param.name: _distribution(param) for param in space}


def param_of(name: str, dist: BaseDistribution) -> Param:
    """Return the parameter that a distribution describes. Its choices become their indices."""
    if isinstance(dist, CategoricalDistribution):
        return Param(name, 0, choices=tuple(range(len(dist.choices))))
    if isinstance(dist, IntDistribution):
        step = dist.step if dist.step > 1 else None
        return Param(name, dist.low, dist.low, dist.high, log=dist.log, step=step)
    if isinstance(dist, FloatDistribution):
        return Param(name, float(dist.low), dist.low, dist.high, log=dist.log, step=dist.step)
    raise InputError(f"DuelSampler takes integers, floats and choices, and {name} is {dist!r}.")


def finished_trial(
    distributions: Distributions, values: Values, elo: float | None, attributes: dict[str, Any]
) -> FrozenTrial:
    """Build a complete trial with this Elo as its value, or a failed one if `elo` is None."""
    return create_trial(
        state=TrialState.FAIL if elo is None else TrialState.COMPLETE,
        value=elo,
        params=dict(values),
        distributions=distributions,
        user_attrs=attributes,
    )


def measured_elo(tally: Tally) -> float:
    """Return a tally's Elo with one draw added, so that it is finite and few games count less."""
    return elo_of((tally.score() * tally.games + 0.5) / (tally.games + 1))


def raw_counts(tally: Tally, player: int = 0) -> dict[str, Any]:
    """Return one player's games and points, as a trial's user attributes."""
    score = min(1, max(0, tally.score(player)))  # A field's weighed scores can lie beyond.
    return {"games": tally.games, "points": round(score * tally.games, 6)}


def _distribution(param: Param) -> BaseDistribution:
    if param.choices:
        return CategoricalDistribution(param.choices)
    if param.kind == "int":
        return IntDistribution(int(param.low), int(param.high), param.log, int(param.step or 1))
    return FloatDistribution(param.low, param.high, param.log, param.step)
