"""Turns a study's `sampler` setting into a search. A new search gets its name here."""

from tuner.core.errors import InputError, unknown
from tuner.search.interface import Problem, SamplerFactory, Search

SAMPLER_NAMES = ("duel", "tpe", "cmaes", "random")
"""The built-in samplers. The first is the default."""


def make_search(sampler: str | SamplerFactory, problem: Problem) -> Search:
    """Build the search for a sampler's name, or for a function that makes an Optuna sampler."""
    # Imported here, because `check`, `mark` and `replay` need no search, nor Optuna and SciPy.
    from optuna.samplers import RandomSampler, TPESampler

    from tuner.search.duel.search import DuelSearch
    from tuner.search.optuna_search import OptunaSearch

    if callable(sampler):
        return OptunaSearch(problem, sampler)
    if not isinstance(sampler, str):
        raise InputError(
            "Give the sampler as a function of a seed, so that the study can resume: "
            "`lambda seed: optuna.samplers.TPESampler(seed=seed)`."
        )
    if sampler == "duel":
        return DuelSearch(problem)
    if sampler == "tpe":
        return OptunaSearch(problem, lambda seed: TPESampler(seed=seed))
    if sampler == "cmaes":
        # Imported here, because its package takes most of a second to load.
        from tuner.search.cmaes_search import CmaesSearch

        return CmaesSearch(problem)
    if sampler == "random":
        return OptunaSearch(problem, RandomSampler)
    raise unknown("sampler", sampler, SAMPLER_NAMES)
