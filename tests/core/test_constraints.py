"""Linear constraints on values."""

from tuner.core.constraints import Constraint


def test_a_sum_is_taken_as_users_would_take_it():
    terms, values = (("a", 1), ("b", 1)), {"a": 0.1, "b": 0.2}
    assert Constraint(terms, 0.3).holds(values)
    assert not Constraint(terms, 0.3, strict=True).holds(values)
    assert not Constraint(terms, 0.29).holds(values)
