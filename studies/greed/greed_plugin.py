"""A Greed strategy of your own. Tune it with `tuner tune studies/greed/greed_plugin.toml`."""

from typing import Annotated, NamedTuple

from tuner.games.greed import plugin as greed
from tuner.games.greed.plugin import ME, Numbers, Tune, Unit, View


class Params(NamedTuple):
    falloff: Annotated[float, Tune(0.5, 3, "Power of distance that discounts a coin")] = 1.0
    collectors: Annotated[int, Tune(1, 8, "Collectors to keep")] = 2
    attack_time: Annotated[float, Tune(30, 170, "Second from which we attack")] = 90.0


@greed.strategy(Params, author="you")
def hoarder(view: View, values: Numbers) -> None:
    """Each collector takes a coin of its own; the gold is saved for one attack."""
    params = greed.unpack(Params, values)
    free_coins = [greed.coin(view, index) for index in range(greed.coin_count(view))]
    collectors = greed.count(view, ME, Unit.COLLECTOR)
    for index in range(min(collectors, len(free_coins))):
        me = greed.collector(view, ME, index)
        costs = [greed.distance(me, coin) ** params.falloff / coin.value for coin in free_coins]
        greed.move(view, index, free_coins.pop(costs.index(min(costs))))

    if greed.now(view) >= params.attack_time or greed.base_damage(view, ME) > 0:
        has_front_line = greed.count(view, ME, Unit.SOLDIER) > greed.army_size(view, ME) / 2
        greed.buy(view, Unit.CASTER if has_front_line else Unit.SOLDIER)
    elif collectors < params.collectors:
        greed.buy(view, Unit.COLLECTOR)
