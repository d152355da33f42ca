"""The regression's learnt prior factor, against the same update worked out over the weights."""

import numpy as np
import pytest

from tuner.search.posterior import fit_posterior


@pytest.mark.parametrize("factor", [0.3, 1.0, 8.0])
def test_the_learnt_factor_is_the_weights_size_over_how_many_are_determined(factor):
    rng = np.random.default_rng(1)
    design, variance = rng.standard_normal((40, 9)), rng.uniform(5, 50, 40)
    measured = design @ rng.normal(0, 3, 9) + rng.normal(0, variance**0.5)
    priors = np.r_[np.full(6, factor), np.ones(3)]
    covariance = np.linalg.inv(design.T / variance @ design + np.diag(1 / priors))
    weights = covariance @ design.T @ (measured / variance)
    determined = np.sum(1 - covariance.diagonal()[:6] / factor)

    posterior = fit_posterior(design * priors @ design.T, measured, variance, [0.0])
    learnt = posterior.learnt_factor(factor * design[:, :6] @ design[:, :6].T, factor)
    assert learnt == pytest.approx((weights[:6] @ weights[:6] + 1) / (determined + 1))
