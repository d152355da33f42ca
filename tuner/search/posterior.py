"""Bayesian linear regression, averaged over hypotheses about the noise."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.lapack import dpotri
from threadpoolctl import ThreadpoolController

from tuner.search.unit_space import Array

LOG_PRIOR_STEP = 1.0
"""How much lower each hypothesis's log prior is than that of the one before it."""
JITTER = 1e-9
"""The share added to a covariance's diagonal, so that rounding cannot make it singular."""


class Posterior(NamedTuple):
    """A fitted regression, held by its rows: the weights of all its terms could be too many."""

    solution: Array
    """Anything's posterior mean is its covariance with the rows, times this."""
    chances: Array
    """The probability of each hypothesis."""
    factor: Array
    """The Cholesky factor of the rows' covariance, under the likeliest hypothesis."""

    def whitened(self, covariances: Array) -> Array:
        """Given quantities' covariances with the rows, return W: the rows explain W'W of theirs."""
        return solve_triangular(self.factor, covariances, lower=True, check_finite=False)

    def learnt_factor(self, part: Array, factor: float) -> float:
        """Return a likelier value for the factor with which `part` went into the prior.

        This is MacKay's update: the squared size of the part's weights, over the number of them
        that the rows determine. One imagined weight of the usual size holds it near 1.
        """
        lower_inverse = dpotri(self.factor, lower=True)[0]
        determined = 2 * np.vdot(lower_inverse.T, part) - lower_inverse.diagonal() @ part.diagonal()
        return float((factor * self.solution @ part @ self.solution + 1) / (determined + 1))


def fit_posterior(
    prior: Array, measured: Array, variance: Array, hypotheses: Sequence[Array | float]
) -> Posterior:
    """Fit rows with a `prior` covariance and a mean of 0 to measurements with these variances.

    Each hypothesis is a covariance added to the prior.
    """
    shared = prior + np.diag(variance + JITTER * prior.diagonal())
    # The transpose is the same matrix, already in the order that LAPACK works in.
    factors = [
        cholesky((shared + extra).T, lower=True, overwrite_a=True, check_finite=False)
        for extra in hypotheses
    ]
    solutions = np.array(
        [cho_solve((factor, True), measured, check_finite=False) for factor in factors]
    )
    half_log_determinants = [np.log(factor.diagonal()).sum() for factor in factors]
    log_evidence = -solutions @ measured / 2 - half_log_determinants
    log_evidence -= LOG_PRIOR_STEP * np.arange(len(factors))
    chances = np.exp(log_evidence - log_evidence.max())
    chances /= chances.sum()
    return Posterior(chances @ solutions, chances, factors[chances.argmax()])


def one_thread() -> AbstractContextManager[Any]:
    """Return a context that limits BLAS to one thread.

    On more threads it sums in another order, and its idle threads would slow the games.
    """
    limit: AbstractContextManager[Any] = _controller().limit(limits=1, user_api="blas")
    return limit


@cache
def _controller() -> Any:
    return ThreadpoolController()
