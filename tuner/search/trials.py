"""Parameters and results in Optuna's terms."""

from collections.abc import Sequence
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial, TrialState, create_trial

from tuner.core.params import Param, Values
from tuner.core.tally import Tally
from tuner.stats.elo import elo_of

Distributions = dict[str, BaseDistribution]


def distributions_of(space: Sequence[Param]) -> Distributions:
    return {param.name: _distribution(param) for param in space}


def finished_trial(
    distributions: Distributions, values: Values, elo: float | None, attributes: dict[str, Any]
) -> FrozenTrial:
    """A trial without a value has failed."""
    return create_trial(
        state=TrialState.FAIL if elo is None else TrialState.COMPLETE,
        value=elo,
        params=dict(values),
        distributions=distributions,
        user_attrs=attributes,
    )


def measured_elo(tally: Tally) -> float:
    """With one drawn game added, so that it is finite and few games count for less."""
    return elo_of((tally.score() * tally.games + 0.5) / (tally.games + 1))


def raw_counts(tally: Tally, player: int = 0) -> dict[str, Any]:
    return {"games": tally.games, "points": round(tally.score(player) * tally.games, 6)}


def _distribution(param: Param) -> BaseDistribution:
    if param.choices:
        return CategoricalDistribution(param.choices)
    if param.kind == "int":
        return IntDistribution(int(param.low), int(param.high), log=param.log)
    return FloatDistribution(param.low, param.high, log=param.log)
