"""The winner of the 2014 tournament, after its author's three articles on it."""

from tuner.games.greed.plugin import Numbers, View, strategy
from tuner.games.greed.strategies.gravity.buying import choose_purchase
from tuner.games.greed.strategies.gravity.params import GravityParams
from tuner.games.greed.strategies.gravity.steering import steer


@strategy(GravityParams, author="Michael Heasell")
def gravity(view: View, values: Numbers) -> None:
    """The champion: coins attract, friends and walls repel, and a forecast times the attack."""
    steer(view, values)
    choose_purchase(view, values)
