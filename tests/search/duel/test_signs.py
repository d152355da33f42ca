import numpy as np
import pytest

from tuner.search.duel.signs import orthogonal_signs


@pytest.mark.parametrize(("axes", "cycle"), [(1, 16), (15, 16), (16, 32), (300, 512), (1000, 1024)])
def test_over_a_cycle_any_two_numbers_move_together_as_often_as_apart(axes, cycle):
    signs = orthogonal_signs(-3, 2 * cycle, cycle, axes)
    assert np.array_equal(signs.T @ signs, cycle * np.eye(axes))


def test_rounds_of_any_size_read_the_same_table():
    rounds = [orthogonal_signs(1, first, rows, 20) for first, rows in [(0, 19), (19, 0), (19, 60)]]
    table = orthogonal_signs(1, 0, 79, 20)
    assert np.array_equal(np.vstack(rounds), table)
    assert not np.array_equal(table[:32], table[32:64])
    assert not np.array_equal(table, orthogonal_signs(2, 0, 79, 20))
