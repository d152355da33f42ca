"""The search that runs an Optuna sampler: `tpe`, `random`, or a user's own."""

import base64
import json
import lzma
from collections.abc import Sequence
from typing import Any

import optuna
from optuna.samplers import BaseSampler
from optuna.storages import InMemoryStorage
from optuna.trial import FrozenTrial, TrialState

from tuner.core.errors import InputError
from tuner.core.params import Value, Values
from tuner.core.tally import Tally
from tuner.search.interface import Pairing, Problem, Round, SamplerFactory
from tuner.search.rounds import round_seed, scale_rounds, split_evenly, trial_count
from tuner.search.trials import Candidate, distributions_of
from tuner.search.unit_space import UnitSpace

TRIALS_PER_ROUND = 10
RACE_SHARE = 0.4
"""The share of a stage's blocks that goes to the final race."""
HEAT_SIZES = (16, 8, 4, 2)
"""How many of the best trials play in each round of the race: successive halving."""
UNLOGGED_ATTRIBUTES = ("tpe:relative_params", "fixed_params")
"""Prefixes of system attributes left out of the memo: a finished trial does not need them."""


class OptunaSearch:
    """Plays an Optuna sampler's trials against the reference, and then races the best of them.

    The race plays the leaders again, because the best of many noisy scores is mostly luck.
    """

    left_out: tuple[str, ...] = ()

    def __init__(
        self,
        problem: Problem,
        factory: SamplerFactory,
        race_share: float = RACE_SHARE,
        games_per_trial: int | None = None,
    ) -> None:
        self._problem, self._factory = problem, factory
        self._race_share, self._games_per_trial = race_share, games_per_trial
        self._distributions = distributions_of(problem.space)
        self._unit_space = UnitSpace(problem.space, problem.constraints)
        self._start = self._unit_space.legal(problem.start)
        self._rounds = self._spent_in_stage = 0
        self._storage = InMemoryStorage()
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(max(verbosity, optuna.logging.WARNING))
        try:
            self._study = optuna.create_study(storage=self._storage, direction="maximize")
        finally:
            optuna.logging.set_verbosity(verbosity)
        self._study.sampler = self._new_sampler()
        self._study_id = self._storage.get_study_id_from_name(self._study.study_name)
        self._candidates: list[Candidate] = []
        self._sampling: list[list[int]] = []
        """The blocks of each trial, in each round still to be sampled."""
        self._heats: list[list[int]] = []
        """The same for each round of the race."""
        self._racers: list[int] = []
        """The numbers of the candidates in the latest round of the race."""
        self._asked: list[Pairing] = []
        self._last: list[Candidate] = []

    def extend(self, blocks: int) -> None:
        self._spent_in_stage = 0
        race = int(blocks * self._race_share)
        trials = trial_count(blocks - race, self._problem.games_per_block, self._games_per_trial)
        # The start plays alone, so that the sampler knows the space from its first round.
        widths = [] if self._candidates else [1]
        rounds, rest = divmod(trials - len(widths), TRIALS_PER_ROUND)
        if rounds > 0:
            widths += [TRIALS_PER_ROUND] * rounds
        elif rest:
            widths.append(rest)
        heat_sizes = [n for n in HEAT_SIZES if n <= min(sum(widths), race // 4)]
        sizes = iter(split_evenly(blocks - race if heat_sizes else blocks, sum(widths)))
        self._sampling = [[next(sizes) for _ in range(width)] for width in widths] if blocks else []
        heats = (
            zip(split_evenly(race, len(heat_sizes)), heat_sizes, strict=True) if heat_sizes else ()
        )
        self._heats = [split_evenly(heat, size) for heat, size in heats]

    def resize(self, blocks: int) -> None:
        plan = scale_rounds([*self._sampling, *self._heats], blocks - self._spent_in_stage)
        sampling, heats = plan[: len(self._sampling)], plan[len(self._sampling) :]
        self._sampling, self._heats = list(filter(None, sampling)), list(filter(None, heats))

    def ask(self, pending: Sequence[Round] = ()) -> Round:
        if pending:  # A resumed run could not show the sampler the same running trials.
            return []
        if self._sampling:
            self._asked = self._asked or self._sample(self._sampling[0])
            return self._asked
        if not self._heats:
            return []
        return [
            Pairing(self._candidates[number].values, None, blocks, {"racer": number})
            for number, blocks in zip(self._ranked(), self._heats[0], strict=False)
        ]

    def tell(self, pairings: Sequence[Pairing], tallies: Sequence[Tally]) -> None:
        self._rounds += 1
        self._spent_in_stage += sum(pairing.blocks for pairing in pairings)
        self._last = [Candidate(p.first, t) for p, t in zip(pairings, tallies, strict=True)]
        if "racer" in pairings[0].memo:
            self._heats = self._heats[1:]
            self._racers = [pairing.memo["racer"] for pairing in pairings]
            for number, tally in zip(self._racers, tallies, strict=True):
                self._candidates[number].tally += tally
            return
        self._record_trials(self.last_trials(), pairings)
        self._candidates += self._last
        self._sampling, self._racers, self._asked = self._sampling[1:], [], []

    def last_trials(self) -> Sequence[FrozenTrial]:
        return [candidate.as_trial(self._distributions) for candidate in self._last]

    def recommend(self) -> dict[str, Value]:
        if not any(candidate.tally.games for candidate in self._candidates):
            return dict(self._start)
        return dict(self._candidates[self._ranked()[0]].values)

    def _ranked(self) -> list[int]:
        """Return the numbers of the candidates still in the running, the best first."""
        racers = self._racers or range(len(self._candidates))
        return sorted(racers, key=lambda number: -self._candidates[number].elo)

    def _new_sampler(self) -> BaseSampler:
        """Build this round's sampler. An old one's random state could not be resumed."""
        sampler = self._factory(round_seed(self._problem.seed, self._rounds))
        if not isinstance(sampler, BaseSampler):
            raise InputError(
                f"The sampler function returned {sampler!r}, not an Optuna sampler. Write it as "
                "`lambda seed: optuna.samplers.TPESampler(seed=seed)`."
            )
        return sampler

    def _sample(self, sizes: list[int]) -> list[Pairing]:
        """Ask the sampler for one trial of each size, and leave the trials running.

        The system attributes that the sampler wrote go into the first pairing's memo, so that a
        sampler that keeps its state in the study can resume.
        """
        if not self._candidates:
            return [Pairing(self._start, None, sizes[0])]
        self._study.sampler = self._new_sampler()
        known = dict(self._storage.get_study_system_attrs(self._study_id))
        asked = [self._study.ask(self._distributions) for _ in sizes]
        trial_notes = [
            {k: v for k, v in trial.system_attrs.items() if not k.startswith(UNLOGGED_ATTRIBUTES)}
            for trial in self._study.get_trials(deepcopy=False, states=[TrialState.RUNNING])
        ]
        study_notes = self._storage.get_study_system_attrs(self._study_id)
        study_notes = {key: value for key, value in study_notes.items() if known.get(key) != value}
        noted = study_notes or any(trial_notes)
        memo = {"notes": _encode_notes([study_notes, trial_notes])} if noted else {}
        return [
            self._pairing(trial.params, blocks, memo if trial is asked[0] else {})
            for trial, blocks in zip(asked, sizes, strict=True)
        ]

    def _pairing(self, params: Values, blocks: int, memo: dict[str, Any]) -> Pairing:
        """Play a sample or, if it breaks a constraint, the nearest values that do not.

        The sampler is told the result as its own sample's, so the memo keeps that.
        """
        sampled = {param.name: param.coerce(params[param.name]) for param in self._problem.space}
        values = self._unit_space.legal(sampled)
        replaced = {name: value for name, value in sampled.items() if values[name] != value}
        return Pairing(values, None, blocks, memo | ({"sampled": replaced} if replaced else {}))

    def _record_trials(self, trials: Sequence[FrozenTrial], pairings: Round) -> None:
        """Finish the running trials or, on a resumed run, add them with their memo's attributes."""
        storage, study = self._storage, self._study_id
        if self._asked and self._candidates:
            for number, trial in enumerate(trials, len(self._candidates)):
                running = storage.get_trial_id_from_study_id_trial_number(study, number)
                storage.set_trial_state_values(running, trial.state, trial.values)
            return
        blank: Any = ({}, [{} for _ in trials])
        memo = pairings[0].memo
        study_notes, trial_notes = _decode_notes(memo["notes"]) if "notes" in memo else blank
        for key, value in study_notes.items():
            storage.set_study_system_attr(study, key, value)
        for trial, notes, pairing in zip(trials, trial_notes, pairings, strict=True):
            trial.params |= pairing.memo.get("sampled", {})
            trial.system_attrs = notes
            storage.create_new_trial(study, trial)


def _encode_notes(notes: Any) -> str:
    """Compress a sampler's system attributes to text. Stored memos have this form."""
    return base64.b64encode(lzma.compress(json.dumps(notes).encode(), preset=1)).decode()


def _decode_notes(text: str) -> Any:
    return json.loads(lzma.decompress(base64.b64decode(text)))
