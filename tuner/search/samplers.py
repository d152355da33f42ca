"""The searches that a study can name."""

import warnings
from functools import partial

from optuna.samplers import BaseSampler, CmaEsSampler, RandomSampler, TPESampler

from tuner.core.errors import InputError, unknown
from tuner.search.cube import Cube
from tuner.search.duel_search import DuelSearch
from tuner.search.optuna_search import OptunaSearch, Style
from tuner.search.seam import Problem, SamplerFactory, Search

SAMPLER_NAMES = ("duel", "tpe", "cmaes", "random")
CMAES_STYLE = Style(width=20, race_share=0, recombine=True)
CMAES_SIGMA = 0.1
"""The first step, as a share of each range."""


def make_search(sampler: str | SamplerFactory, problem: Problem) -> Search:
    if callable(sampler):
        return OptunaSearch(problem, sampler, Style())
    if not isinstance(sampler, str):
        raise InputError(
            "Give the sampler as a function of a seed, so that the study can resume: "
            "`lambda seed: optuna.samplers.TPESampler(seed=seed)`."
        )
    if sampler == "duel":
        return DuelSearch(problem)
    if sampler == "tpe":
        return OptunaSearch(problem, lambda seed: TPESampler(seed=seed), Style())
    if sampler == "random":
        return OptunaSearch(problem, RandomSampler, Style())
    if sampler != "cmaes":
        raise unknown("sampler", sampler, SAMPLER_NAMES)
    if choices := Cube(problem.space).choices:
        raise InputError(
            f"The cmaes sampler tunes numbers only, and {choices[0].name} is a choice. "
            "Fix its value, or use the duel or tpe sampler."
        )
    return OptunaSearch(problem, partial(cmaes_sampler, problem), CMAES_STYLE)


def cmaes_sampler(problem: Problem, seed: int, sigma: float = CMAES_SIGMA) -> BaseSampler:
    """One generation for each round, from the study's start."""
    with warnings.catch_warnings():
        # Optuna deprecates x0 and sigma0 without another way to start at given values.
        warnings.simplefilter("ignore", FutureWarning)
        return CmaEsSampler(
            x0=dict(problem.start),
            sigma0=sigma,
            popsize=CMAES_STYLE.width,
            seed=seed,
            warn_independent_sampling=False,
        )
