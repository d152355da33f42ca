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
"""How much lower each hypothesis's log prior is than that of the one before it."""
JITTER = 1e-9
"""The share added to a covariance's diagonal, so that rounding cannot make it singular."""


class Posterior(NamedTuple):
    """A fitted regression: its mean weights, and its fitted value for each row."""

    weights: Array
    fitted: Array
    chances: Array
    """The probability of each hypothesis."""
    covariance: Array
    """The covariance of the `reported` weights, under the likeliest hypothesis."""


def fit_posterior(
    design: Array,
    measured: Array,
    variance: Array,
    hypotheses: Sequence[Array | float],
    reported: Indices,
) -> Posterior:
    """Fit weights with a standard normal prior to measurements with these variances.

    Each hypothesis is a covariance added to the noise. `reported` lists the weights whose
    covariance is wanted. The system is solved over the rows and not the weights, whose number
    grows with the square of the parameters.
    """
    if not len(measured):
        return Posterior(np.zeros(design.shape[1]), measured, np.ones(1), np.eye(len(reported)))
    shared = design @ design.T
    shared[np.diag_indices_from(shared)] += variance + JITTER * shared.diagonal()
    factors = [cholesky(shared + extra, lower=True, check_finite=False) for extra in hypotheses]
    solutions = np.array([cho_solve((factor, True), measured) for factor in factors])
    half_log_determinants = [np.log(factor.diagonal()).sum() for factor in factors]
    log_evidence = -solutions @ measured / 2 - half_log_determinants
    log_evidence -= LOG_PRIOR_STEP * np.arange(len(factors))
    chances = np.exp(log_evidence - log_evidence.max())
    chances /= chances.sum()
    solution = chances @ solutions
    explained = solve_triangular(factors[chances.argmax()], design[:, reported], lower=True)
    covariance = (1 + JITTER) * np.eye(len(reported)) - explained.T @ explained
    return Posterior(design.T @ solution, measured - variance * solution, chances, covariance)


def one_thread() -> AbstractContextManager[Any]:
    """Return a context that limits BLAS to one thread.

    On more threads it sums in another order, and its idle threads would slow the games.
    """
    limit: AbstractContextManager[Any] = _controller().limit(limits=1, user_api="blas")
    return limit


@cache
def _controller() -> Any:
    return ThreadpoolController()
