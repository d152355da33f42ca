"""What the games of probes against their centre say of the model's curvatures."""

import numpy as np
import pytest

from tuner.search.duel.checks import Checks

CURVATURES = np.array([4000.0, 6000.0])
"""A probe that lies 0.1 away along both axes loses 100 Elo by these, and scores 36%."""


def checks(won, lost):
    return Checks(np.full(2, (won + lost) * 0.1**2), np.array([[won, lost], [0, 0]]))


def test_without_checks_the_model_stands():
    assert Checks.none(2).excess(CURVATURES) == pytest.approx(1)


@pytest.mark.parametrize(("won", "excess"), [(429, 0.5), (360, 1), (240, 2)])
def test_many_checks_give_the_measured_loss_over_the_models(won, excess):
    assert checks(10 * won, 10 * (1000 - won)).excess(CURVATURES) == pytest.approx(excess, rel=0.1)


def test_a_few_checks_count_for_little():
    assert 1 < checks(1, 3).excess(CURVATURES) < 1.3
