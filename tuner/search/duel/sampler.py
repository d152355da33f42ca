"""The duel method as an Optuna sampler, for those who play the games themselves."""

import copy
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from optuna import Study, Trial
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial, TrialState

from tuner.core.errors import InputError, unknown
from tuner.core.params import Param, Value, Values
from tuner.core.tally import Tally
from tuner.search.duel.optimizer import DuelOptimizer
from tuner.search.duel.signs import orthogonal_signs
from tuner.search.interface import Pairing
from tuner.search.rounds import round_rng
from tuner.search.trials import param_of
from tuner.search.unit_space import UnitSpace, values_at

TRIALS_PER_ROUND = 40
"""The trials that are sampled from one fit of the model."""
UNKNOWN_PROGRESS = 0.5
"""The spent share of the budget that the optimizer is told, since the sampler has no budget."""


class DuelSampler(BaseSampler):
    """An Optuna sampler that tunes by duels between pairs of trials, which you play.

    Trials 0 and 1 are a pair, as are 2 and 3, and so on. Report their games with `tell`. A pair's
    sides lie opposite each other, except that the last of every 20 may be a probe and the centre.
    It learns from the study's trials alone, 40 at a time, so a new sampler with the same arguments
    goes on where an old one stopped. One sampler serves one study.

    Args:
        distributions: Each parameter's Optuna distribution, by name.
        start: The values to begin at. A parameter left out begins in mid-range, or at its
            first choice.
        seed: Fixes the sampled values, given the same results.

    Raises:
        InputError: `start` has an unknown name, or a number that its distribution does not allow.
        ValueError: `start` has a choice that its distribution does not list.
    """

    def __init__(
        self,
        distributions: Mapping[str, BaseDistribution],
        start: Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
    ) -> None:
        self._distributions, self._seed = dict(distributions), int(seed)
        for name in start or {}:
            if name not in distributions:
                raise unknown("parameter", name, distributions, "in start")
        space = [param_of(*item) for item in distributions.items()]
        given = self._from_optuna(start or {})
        self._start = {
            p.name: p.coerce(given[p.name]) if p.name in given else _default_start(p) for p in space
        }
        unit_space = UnitSpace([replace(p, default=self._start[p.name]) for p in space])
        self._settled = 0, DuelOptimizer(unit_space, self._start, self._start)
        """A number of rounds in which no trial is still running, and the model after them."""

    def tell(
        self, study: Study, first: Trial, second: Trial | None, points: float, games: int
    ) -> None:
        """Record a duel's result, and finish its trials.

        Each trial's value is the model's estimate of its Elo over the start.

        Args:
            study: The study that the trials came from.
            first: One side's trial.
            second: The other side's trial, or None if `first` played a fixed reference, which
                must be the same one every time.
            points: The first's points: 1 for each win and a half for each draw.
            games: The number of games played.

        Raises:
            InputError: There is no game, `points` is not from 0 to `games`, both sides are one
                trial, a trial has none of the sampler's parameters or has others, or an earlier
                trial was completed without this method.
        """
        if not (games >= 1 and 0 <= points <= games):
            raise InputError(f"Give at least 1 game, and 0 to {games} points, not {points}.")
        sides = [(first, second, points)]
        if second is not None:
            sides.append((second, first, games - points))
            if second.number == first.number:
                raise InputError("A duel takes two trials: ask for a pair, or give None as second.")
        for trial, _, _ in sides:
            self._check_params(trial)
        for trial, partner, won in sides:
            trial.set_user_attr("games", int(games))
            trial.set_user_attr("points", float(won))
            if partner is not None:
                trial.set_user_attr("partner", partner.number)
            values = self._values(trial)
            optimizer = self._optimizer(study, trial.number // TRIALS_PER_ROUND)
            study.tell(trial, optimizer.elo([values], self._start)[0])

    def recommend(self, study: Study) -> dict[str, Any]:
        """Return the model's optimum. Use it in place of `study.best_params`, which is noisy.

        Args:
            study: The study that this sampler serves.

        Returns:
            Each parameter's value by name: the start, if no game has been told.

        Raises:
            InputError: A trial was completed without `tell`.
        """
        rounds = -(-len(study.get_trials(deepcopy=False)) // TRIALS_PER_ROUND)
        return self._to_optuna(self._optimizer(study, rounds).best())

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        """Tell Optuna that all parameters are sampled together.

        Args:
            study: Not used.
            trial: Not used.

        Returns:
            The distributions that the sampler was built with.
        """
        return dict(self._distributions)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        """Choose a trial's values. Optuna calls this.

        Args:
            study: The study, whose earlier rounds of trials the model is fitted to.
            trial: The new trial. Its number decides which probe it is.
            search_space: Not used: the sampler has its own distributions.

        Returns:
            Each parameter's value by name.

        Raises:
            InputError: A trial was completed without `tell`.
        """
        rounds, place = divmod(trial.number, TRIALS_PER_ROUND)
        for earlier in study.get_trials(deepcopy=False)[trial.number - place :]:
            _check_told(earlier)
        rng = round_rng(self._seed, rounds)
        optimizer = self._optimizer(study, rounds)
        if optimizer.needs_checks() and place >= TRIALS_PER_ROUND - 2:
            is_centre = place == TRIALS_PER_ROUND - 1
            return self._to_optuna(
                optimizer.best() if is_centre else optimizer.check_probes(rng, 1)[0]
            )
        pairs = TRIALS_PER_ROUND // 2 - optimizer.needs_checks()
        signs = orthogonal_signs(self._seed, rounds * pairs, pairs, optimizer.axes)
        return self._to_optuna(optimizer.probes(rng, signs)[place])

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """Refuse a parameter that the sampler was not built with. Optuna calls this.

        Args:
            study: Not used.
            trial: Not used.
            param_name: The parameter that the trial asked for.
            param_distribution: Not used.

        Raises:
            InputError: Always.
        """
        raise _foreign_param(param_name)

    def _check_params(self, trial: Trial) -> None:
        """Refuse a trial from which the model could learn nothing, or not all that was played."""
        if not trial.params:
            raise InputError(
                f"Trial {trial.number} has no parameters. Give DuelSampler's distributions to "
                "ask: study.ask(distributions)."
            )
        for name in trial.params:
            if name not in self._distributions:
                raise _foreign_param(name)

    def _optimizer(self, study: Study, rounds: int) -> DuelOptimizer:
        """Return the optimizer after it has learnt the study's first `rounds` rounds."""
        known, optimizer = self._settled
        if known >= rounds:
            return optimizer
        trials, is_settled = study.get_trials(deepcopy=False), True
        for number in range(known, rounds):
            batch = trials[number * TRIALS_PER_ROUND : (number + 1) * TRIALS_PER_ROUND]
            centre = optimizer.best() if optimizer.needs_checks() else None
            contests = [found for trial in batch if (found := self._contest(trial, trials, centre))]
            optimizer = copy.copy(optimizer)
            optimizer.learn(contests, UNKNOWN_PROGRESS)
            is_settled &= sum(trial.state.is_finished() for trial in batch) == TRIALS_PER_ROUND
            if is_settled:
                self._settled = number + 1, optimizer
        return optimizer

    def _contest(
        self, trial: FrozenTrial, trials: list[FrozenTrial], centre: Values | None
    ) -> tuple[Pairing, Tally] | None:
        """Return a trial's games as a contest, or None. A duel counts once, at its later trial.

        A round's last duel is a check of the probes' strength if its later trial is the `centre`.
        """
        if trial.state != TrialState.COMPLETE:
            return None
        _check_told(trial)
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
        values = self._values(trial)
        if partner is None:
            return Pairing(values, None, games), Tally(1, +blocks)
        rival = self._values(trials[partner])
        is_last = trial.number % TRIALS_PER_ROUND == TRIALS_PER_ROUND - 1
        if is_last and values == centre:  # A check is seen from its probe.
            turned = Counter({tuple(1 - s for s in key): n for key, n in blocks.items()})
            return Pairing(rival, values, games, {"check": "probe"}), Tally(1, +turned)
        return Pairing(values, rival, games), Tally(1, +blocks)

    def _values(self, trial: Trial | FrozenTrial) -> dict[str, Value]:
        return self._start | self._from_optuna(trial.params)

    def _from_optuna(self, params: Mapping[str, Any]) -> dict[str, Value]:
        """Replace each choice by its index, since Optuna allows any object as a choice."""
        values = dict(params)
        for name, value in params.items():
            if isinstance(distribution := self._distributions[name], CategoricalDistribution):
                values[name] = int(distribution.to_internal_repr(value))
        return values

    def _to_optuna(self, values: Values) -> dict[str, Any]:
        """Replace each choice's index by the choice."""
        named = self._distributions.items()
        return {name: dist.to_external_repr(float(values[name])) for name, dist in named}


def _check_told(trial: FrozenTrial) -> None:
    if trial.state == TrialState.COMPLETE and not {"games", "points"} <= trial.user_attrs.keys():
        raise InputError(
            f"Trial {trial.number} has no games. DuelSampler learns nothing from study.optimize "
            "or study.tell: in a new study, ask for trials in pairs, and finish them with "
            "DuelSampler.tell."
        )


def _foreign_param(name: str) -> InputError:
    return InputError(
        f"{name} is not among this DuelSampler's distributions, or has another range. "
        "Give the sampler and ask the same distributions."
    )


def _default_start(param: Param) -> Value:
    return param.default if param.choices or param.low == param.high else values_at(param, [0.5])[0]
