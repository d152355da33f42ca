"""The searches that a study can name."""

import warnings
from functools import partial

from optuna.samplers import BaseSampler, CmaEsSampler, RandomSampler, TPESampler

from tuner.core.errors import InputError, unknown
from tuner.search.duel.search import DuelSearch
from tuner.search.interface import Problem, SamplerFactory, Search
from tuner.search.optuna_search import OptunaSearch, SearchSettings
from tuner.search.unit_space import UnitSpace

SAMPLER_NAMES = ("duel", "tpe", "cmaes", "random")
CMAES_SETTINGS = SearchSettings(width=20, race_share=0, recombine=True)
CMAES_SIGMA = 0.1
"""The first step, as a share of each range."""


def make_search(sampler: str | SamplerFactory, problem: Problem) -> Search:
    if callable(sampler):
        return OptunaSearch(problem, sampler, SearchSettings())
    if not isinstance(sampler, str):
        raise InputError(
            "Give the sampler as a function of a seed, so that the study can resume: "
            "`lambda seed: optuna.samplers.TPESampler(seed=seed)`."
        )
    if sampler == "duel":
        return DuelSearch(problem)
    if sampler == "tpe":
        return OptunaSearch(problem, lambda seed: TPESampler(seed=seed), SearchSettings())
    if sampler == "random":
        return OptunaSearch(problem, RandomSampler, SearchSettings())
    if sampler != "cmaes":
        raise unknown("sampler", sampler, SAMPLER_NAMES)
    if choices := UnitSpace(problem.space).choices:
        raise InputError(
            f"The cmaes sampler tunes numbers only, and {choices[0].name} is a choice. "
            "Fix its value, or use the duel or tpe sampler."
        )
    return OptunaSearch(problem, partial(cmaes_sampler, problem), CMAES_SETTINGS)


def cmaes_sampler(problem: Problem, seed: int, sigma: float = CMAES_SIGMA) -> BaseSampler:
    """One generation for each round, from the study's start."""
    with warnings.catch_warnings():
        # Optuna deprecates x0 and sigma0 without another way to start at given values.
        warnings.simplefilter("ignore", FutureWarning)
        return CmaEsSampler(
            x0=dict(problem.start),
            sigma0=sigma,
            popsize=CMAES_SETTINGS.width,
            seed=seed,
            warn_independent_sampling=False,
        )
