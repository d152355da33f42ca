"""The duel method as an Optuna sampler, for those who play the games themselves."""

import copy
from collections import Counter
from collections.abc import Mapping
from typing import Any

from optuna import Study, Trial
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial, TrialState

from tuner.core.errors import InputError, unknown
from tuner.core.params import Param, Value, Values
from tuner.core.tally import Tally
from tuner.search.duel.optimizer import DuelOptimizer
from tuner.search.interface import Pairing
from tuner.search.observations import observations_of
from tuner.search.rounds import round_rng
from tuner.search.unit_space import UnitSpace, from_unit

__all__ = ["DuelSampler"]

ROUND_TRIALS = 40
UNKNOWN_PROGRESS = 0.5


class DuelSampler(BaseSampler):
    """Trials 0 and 1 lie opposite each other, as do 2 and 3, and so on. Report games with `tell`.

    It learns from the study's trials alone, 40 at a time, so a new sampler with the same arguments
    goes on where an old one stopped. One sampler serves one study.
    """

    def __init__(
        self,
        distributions: Mapping[str, BaseDistribution],
        start: Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
    ) -> None:
        """A parameter that `start` leaves out begins in mid-range, or at its first choice."""
        self._distributions, self._seed = dict(distributions), seed
        for name in start or {}:
            if name not in distributions:
                raise unknown("parameter", name, distributions, "in start")
        self._unit_space = UnitSpace([_param(name, shape) for name, shape in distributions.items()])
        given = self._ours(start or {})
        self._start = {
            p.name: p.coerce(given.get(p.name, _middle(p, self._unit_space)))
            for p in self._unit_space.space
        }
        self._settled = 0, DuelOptimizer(self._unit_space, self._start, self._start)
        """A number of rounds in which no trial is still running, and the model after them."""

    def tell(
        self, study: Study, first: Trial, second: Trial | None, points: float, games: int
    ) -> None:
        """Finish a duel's trials. `points` are the first's: 1 for a win and a half for a draw.

        Without a second trial, the first played a fixed reference, the same one every time.
        Each trial's value is the model's estimate of its Elo over the start.
        """
        if not (games >= 1 and 0 <= points <= games):
            raise InputError(f"Give at least 1 game, and 0 to {games} points, not {points}.")
        sides = [(first, second, points)]
        if second is not None:
            sides.append((second, first, games - points))
        for trial, partner, own in sides:
            trial.set_user_attr("games", int(games))
            trial.set_user_attr("points", float(own))
            if partner is not None:
                trial.set_user_attr("partner", partner.number)
            values = self._values(trial)
            optimizer = self._optimizer(study, trial.number // ROUND_TRIALS)
            study.tell(trial, optimizer.elo([values], self._start)[0])

    def recommend(self, study: Study) -> dict[str, Any]:
        """The model's optimum. Use it in place of `study.best_params`."""
        rounds = -(-len(study.get_trials(deepcopy=False)) // ROUND_TRIALS)
        return self._theirs(self._optimizer(study, rounds).best())

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        return dict(self._distributions)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        rounds, place = divmod(trial.number, ROUND_TRIALS)
        rng = round_rng(self._seed, rounds)
        return self._theirs(self._optimizer(study, rounds).probes(rng, ROUND_TRIALS // 2)[place])

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        raise InputError(
            f"{param_name} is not among this DuelSampler's distributions, or has another range."
        )

    def _optimizer(self, study: Study, rounds: int) -> DuelOptimizer:
        """The model after so many rounds."""
        known, optimizer = self._settled
        if known >= rounds:
            return optimizer
        trials, is_settled = study.get_trials(deepcopy=False), True
        for number in range(known, rounds):
            own = trials[number * ROUND_TRIALS : (number + 1) * ROUND_TRIALS]
            contests = [contest for trial in own if (contest := self._contest(trial, trials))]
            optimizer = copy.copy(optimizer)
            optimizer.learn(observations_of(self._unit_space, contests), UNKNOWN_PROGRESS)
            is_settled &= sum(trial.state.is_finished() for trial in own) == ROUND_TRIALS
            if is_settled:
                self._settled = number + 1, optimizer
        return optimizer

    def _contest(
        self, trial: FrozenTrial, trials: list[FrozenTrial]
    ) -> tuple[Pairing, Tally] | None:
        """A duel counts once, with the later of its trials."""
        if trial.state != TrialState.COMPLETE:
            return None
        if not {"games", "points"} <= trial.user_attrs.keys():
            raise InputError(f"Trial {trial.number} has no games: finish it with DuelSampler.tell.")
        games, points = trial.user_attrs["games"], trial.user_attrs["points"]
        partner = trial.user_attrs.get("partner")
        if partner is not None and partner > trial.number:
            return None
        # Only the totals are known, so the games count as independent wins and losses.
        wins = int(points)
        blocks: Counter[tuple[float, ...]] = Counter({(1.0,): wins, (0.0,): games - wins})
        if points > wins:
            blocks += Counter({(points - wins,): 1})
            blocks[0.0,] -= 1
        second = None if partner is None else self._values(trials[partner])
        return Pairing(self._values(trial), second, games), Tally(1, +blocks)

    def _values(self, trial: Trial | FrozenTrial) -> dict[str, Value]:
        return self._start | self._ours(trial.params)

    def _ours(self, params: Mapping[str, Any]) -> dict[str, Value]:
        """Choices become their places, since Optuna allows any object as one."""
        values = dict(params)
        for name, value in params.items():
            if isinstance(shape := self._distributions[name], CategoricalDistribution):
                values[name] = int(shape.to_internal_repr(value))
        return values

    def _theirs(self, values: Values) -> dict[str, Any]:
        shapes = self._distributions.items()
        return {name: shape.to_external_repr(float(values[name])) for name, shape in shapes}


def _param(name: str, shape: BaseDistribution) -> Param:
    if isinstance(shape, CategoricalDistribution):
        return Param(name, 0, choices=tuple(range(len(shape.choices))))
    if isinstance(shape, IntDistribution) and shape.step == 1:
        return Param(name, shape.low, shape.low, shape.high, log=shape.log)
    if isinstance(shape, FloatDistribution) and shape.step is None:
        return Param(name, float(shape.low), shape.low, shape.high, log=shape.log)
    raise InputError(f"DuelSampler takes no step: tune {name} as an integer, and scale it.")


def _middle(param: Param, unit_space: UnitSpace) -> Value:
    return from_unit(param, 0.5) if param in unit_space.numbers else param.default
