"""Bayesian linear regression, averaged over hypotheses about the noise."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from threadpoolctl import ThreadpoolController

from tuner.search.unit_space import Array, Indices

LOG_PRIOR_STEP = 1.0
"""Each hypothesis starts out e times less likely than the one before it."""
JITTER = 1e-9


class Posterior(NamedTuple):
    weights: Array
    fitted: Array
    chances: Array
    """Of each hypothesis."""
    covariance: Array
    """Of the watched weights, under the likeliest hypothesis."""


def fit_posterior(
    design: Array,
    measured: Array,
    variance: Array,
    hypotheses: Sequence[Array | float],
    watched: Indices,
) -> Posterior:
    """Weights are standard normal beforehand. A hypothesis is a covariance added to the noise.

    Solved over the rows and not the weights, whose number grows with the square of the parameters.
    """
    if not len(measured):
        return Posterior(np.zeros(design.shape[1]), measured, np.ones(1), np.eye(len(watched)))
    shared = design @ design.T
    shared[np.diag_indices_from(shared)] += variance + JITTER * shared.diagonal()
    factors = [cholesky(shared + extra, lower=True, check_finite=False) for extra in hypotheses]
    pulls = np.array([cho_solve((factor, True), measured) for factor in factors])
    support = -pulls @ measured / 2 - [np.log(factor.diagonal()).sum() for factor in factors]
    support -= LOG_PRIOR_STEP * np.arange(len(factors))
    chances = np.exp(support - support.max())
    chances /= chances.sum()
    pull = chances @ pulls
    explained = solve_triangular(factors[chances.argmax()], design[:, watched], lower=True)
    covariance = (1 + JITTER) * np.eye(len(watched)) - explained.T @ explained
    return Posterior(design.T @ pull, measured - variance * pull, chances, covariance)


def one_thread() -> AbstractContextManager[Any]:
    """BLAS sums in another order on more threads, and its idle threads would slow the games."""
    limit: AbstractContextManager[Any] = _controller().limit(limits=1, user_api="blas")
    return limit


@cache
def _controller() -> Any:
    return ThreadpoolController()
