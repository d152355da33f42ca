"""Any Optuna sampler as a search: its trials play the reference, and the best of them race."""

import base64
import json
import lzma
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna
from optuna.samplers import BaseSampler
from optuna.storages import InMemoryStorage
from optuna.trial import FrozenTrial, TrialState

from tuner.core.errors import InputError
from tuner.core.params import Values
from tuner.core.tally import Tally
from tuner.search.interface import Pairing, Problem, Recommendation, SamplerFactory
from tuner.search.rounds import round_rng, share
from tuner.search.trials import distributions_of, finished_trial, measured_elo, raw_counts
from tuner.search.unit_space import Points, UnitSpace

RACERS = 16
MAX_TRIALS = 400
TRANSIENT_KEYS = ("tpe:relative_params", "fixed_params")
"""System attributes that nobody reads once their trial has finished."""


@dataclass(frozen=True)
class SearchSettings:
    width: int = 10
    """Trials in a round."""
    race_share: float = 0.4
    """Of a stage's blocks, those that go to a final race by successive halving."""
    recombine: bool = False
    """Recommend the weighted mean of the last round's better half, as CMA-ES moves."""
    games_per_trial: int | None = None
    """By default about 13 in a stage of 2,000 games, and 80 in one of 20,000."""


@dataclass
class _Candidate:
    values: Values
    tally: Tally

    @property
    def merit(self) -> float:
        return measured_elo(self.tally) if self.tally.games else -math.inf


class OptunaSearch:
    def __init__(self, problem: Problem, factory: SamplerFactory, settings: SearchSettings) -> None:
        self._problem, self._factory, self._settings = problem, factory, settings
        self._unit_space = UnitSpace(problem.space)
        self._distributions = distributions_of(problem.space)
        self._rounds = 0
        self._storage = InMemoryStorage()
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(max(verbosity, optuna.logging.WARNING))
        try:
            self._study = optuna.create_study(storage=self._storage, direction="maximize")
        finally:
            optuna.logging.set_verbosity(verbosity)
        self._study.sampler = self._new_sampler()
        self._study_id = self._storage.get_study_id_from_name(self._study.study_name)
        self._candidates: list[_Candidate] = []
        self._sampling: list[list[int]] = []
        """The blocks of each trial, in each round still to be sampled."""
        self._heats: list[list[int]] = []
        self._racers: list[int] = []
        self._asked: list[Pairing] = []
        self._last: list[_Candidate] = []

    def extend(self, blocks: int) -> None:
        settings, games_per_block = self._settings, self._problem.games_per_block
        race = int(blocks * settings.race_share)
        games = (blocks - race) * games_per_block
        wanted = games / settings.games_per_trial if settings.games_per_trial else 22 * games**0.2
        trials = max(1, min(int(wanted), blocks - race, MAX_TRIALS))
        # The start plays alone, so that the sampler knows the space from its first round.
        widths = [] if self._candidates else [1]
        rounds, rest = divmod(trials - len(widths), settings.width)
        widths += [settings.width] * rounds or [rest] * bool(rest)
        fields = [n for n in (RACERS, 8, 4, 2) if n <= min(sum(widths), race // 4)]
        sizes = iter(share(blocks - race * bool(fields), sum(widths)))
        self._sampling = [[next(sizes) for _ in range(width)] for width in widths] if blocks else []
        heats = zip(share(race, len(fields)), fields, strict=True) if fields else ()
        self._heats = [share(heat, field) for heat, field in heats]

    def ask(self) -> Sequence[Pairing]:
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
        self._last = [_Candidate(p.first, t) for p, t in zip(pairings, tallies, strict=True)]
        if "racer" in pairings[0].memo:
            self._heats = self._heats[1:]
            self._racers = [pairing.memo["racer"] for pairing in pairings]
            for number, tally in zip(self._racers, tallies, strict=True):
                self._candidates[number].tally += tally
            return
        self._store(self.last_trials(), pairings[0].memo)
        self._candidates += self._last
        self._sampling, self._racers, self._asked = self._sampling[1:], [], []

    def last_trials(self) -> Sequence[FrozenTrial]:
        return [
            finished_trial(
                self._distributions,
                played.values,
                played.merit if played.tally.games else None,
                raw_counts(played.tally),
            )
            for played in self._last
        ]

    def recommend(self) -> Recommendation:
        if not any(candidate.tally.games for candidate in self._candidates):
            values = dict(self._problem.start)
        elif self._settings.recombine and len(self._last) >= self._settings.width:
            values = self._unit_space.decode(self._recombined())[0]
        else:
            values = dict(self._candidates[self._ranked()[0]].values)
        return Recommendation(values, self._unit_space.at_edge(values))

    def _ranked(self) -> list[int]:
        field = self._racers or range(len(self._candidates))
        return sorted(field, key=lambda number: -self._candidates[number].merit)

    def _recombined(self) -> Points:
        parents = sorted(self._last, key=lambda c: -c.merit)[: len(self._last) // 2]
        weights = np.log((len(parents) + 0.5) / np.arange(1, len(parents) + 1))
        points = self._unit_space.encode([parent.values for parent in parents])
        votes = [np.bincount(column, weights).argmax() for column in points.choices.T]
        mean = np.average(points.numbers, axis=0, weights=weights)
        return Points(mean[None], np.array([votes], dtype=np.intp))

    def _new_sampler(self) -> BaseSampler:
        """Samplers keep their random state to themselves, so each round gets a new one."""
        sampler = self._factory(int(round_rng(self._problem.seed, self._rounds).integers(2**31)))
        if not isinstance(sampler, BaseSampler):
            raise InputError(
                f"The sampler function returned {sampler!r}, not an Optuna sampler. Write it as "
                "`lambda seed: optuna.samplers.TPESampler(seed=seed)`."
            )
        return sampler

    def _sample(self, sizes: list[int]) -> list[Pairing]:
        """Leaves the trials running. The first pairing's memo holds what the sampler noted."""
        if not self._candidates:
            return [Pairing(self._problem.start, None, sizes[0])]
        self._study.sampler = self._new_sampler()
        known = dict(self._storage.get_study_system_attrs(self._study_id))
        asked = [self._study.ask(self._distributions) for _ in sizes]
        trial_notes = [
            {k: v for k, v in trial.system_attrs.items() if not k.startswith(TRANSIENT_KEYS)}
            for trial in self._study.get_trials(deepcopy=False, states=[TrialState.RUNNING])
        ]
        study_notes = self._storage.get_study_system_attrs(self._study_id)
        study_notes = {key: value for key, value in study_notes.items() if known.get(key) != value}
        noted = study_notes or any(trial_notes)
        memo = {"notes": _pack([study_notes, trial_notes])} if noted else {}
        space = self._problem.space
        return [
            Pairing(
                {param.name: param.coerce(trial.params[param.name]) for param in space},
                None,
                blocks,
                memo if trial is asked[0] else {},
            )
            for trial, blocks in zip(asked, sizes, strict=True)
        ]

    def _store(self, trials: Sequence[FrozenTrial], memo: Any) -> None:
        """Finish the running trials, or on a resumed run add them as they were."""
        storage, study = self._storage, self._study_id
        if self._asked and self._candidates:
            for number, trial in enumerate(trials, len(self._candidates)):
                running = storage.get_trial_id_from_study_id_trial_number(study, number)
                storage.set_trial_state_values(running, trial.state, trial.values)
            return
        blank: Any = ({}, [{} for _ in trials])
        study_notes, trial_notes = _unpack(memo["notes"]) if memo else blank
        for key, value in study_notes.items():
            storage.set_study_system_attr(study, key, value)
        for trial, notes in zip(trials, trial_notes, strict=True):
            trial.system_attrs = notes
            storage.create_new_trial(study, trial)


def _pack(notes: Any) -> str:
    """CMA-ES writes the same long state into every trial of a round."""
    return base64.b64encode(lzma.compress(json.dumps(notes).encode(), preset=1)).decode()


def _unpack(text: str) -> Any:
    return json.loads(lzma.decompress(base64.b64decode(text)))
