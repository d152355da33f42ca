"""The champion in plain Python, from its author's articles. It shares no code with the kernels.

Points and forces are complex numbers.
"""

import math
import statistics
from dataclasses import dataclass

PRICES = {"collector": 50, "soldier": 10, "knight": 25, "caster": 40, "griffin": 60, "captain": 100}
WIDTH, HEIGHT = 85, 70


@dataclass
class Team:
    gold: int
    built: list[str]
    collectors: list[complex]
    fighters: list[tuple[str, complex]]
    base: complex


def worth(kinds):
    return sum(PRICES[kind] for kind in kinds)


def divide(a, b):
    """As JavaScript does."""
    return a / b if b else math.inf if a else math.nan


def attraction(place, source, mass, falloff):
    distance = abs(source - place)
    if distance == 0:
        return 0
    return mass * (distance / 10) ** -falloff / 100 * (source - place) / distance


def enemy_multiplier(ours, theirs):
    fraction = divide(ours + theirs, theirs)
    return 0.5 if fraction > 2.2222222222 else fraction


class Champion:
    def __init__(self, falloff=2, friend_falloff=2, wall_falloff=2, enemy_attraction=0):
        self.falloff, self.friend_falloff, self.wall_falloff = falloff, friend_falloff, wall_falloff
        self.enemy_attraction = enemy_attraction
        self.history, self.runs = [], 0
        self.state, self.poked, self.bounds = None, False, None

    def destinations(self, me, enemy, coins):
        limits = [min([10000, *(abs(at - foe) for foe in enemy.collectors)]) for at, _ in coins]
        for place in me.collectors:
            force = 0
            for (at, value), limit in zip(coins, limits, strict=True):
                mass = value * enemy_multiplier(abs(at - place), limit)
                force += attraction(place, at, mass, self.falloff)
            force += sum(attraction(place, at, -5, self.friend_falloff) for at in me.collectors)
            force += sum(attraction(place, at, self.enemy_attraction, 2) for at in enemy.collectors)
            walls = [complex(x, place.imag) for x in (-0.1, WIDTH + 0.1)]
            walls += [complex(place.real, y) for y in (-0.1, HEIGHT + 0.1)]
            force += sum(attraction(place, wall, -1, self.wall_falloff) for wall in walls)
            goal = place + (6 * force / abs(force) if force else 0)
            yield complex(min(max(goal.real, 0), WIDTH), min(max(goal.imag, 0), HEIGHT))

    def forecast(self, now, enemy):
        total = worth(enemy.built) + enemy.gold
        if self.runs % 4 == 0:
            self.history = [*self.history, (now, total)][-25:]
        self.runs += 1
        if len(self.history) < 25:
            return None
        slope, intercept = statistics.linear_regression(*zip(*self.history, strict=True))
        residuals = sum((y - (slope * x + intercept)) ** 2 for x, y in self.history)
        bound = 2 * math.sqrt(residuals / (len(self.history) - 2))
        first, last = self.history[0][0], self.history[-1][0]
        start, end = slope * first + intercept, slope * last + intercept
        along = (now + 17 - first) / (last - first)
        upper = (start - bound) + along * ((end + bound) - (start - bound))
        lower = (start + bound) + along * ((end - bound) - (start + bound))
        self.bounds = lower, upper
        return worth(kind for kind, _ in enemy.fighters) + enemy.gold + upper - total

    def purchase(self, now, me, enemy, coins):
        self.state = self._state_in_control(now, me, enemy, coins)
        choice = None
        if self.state in ("attack", "defend"):
            choice = next_fighter([kind for kind, _ in me.fighters])
        elif self.state == "collect":
            choice = "collector"
        elif self.state == "poke" and me.gold >= 10:
            self.poked, choice = True, "soldier"
        return choice if choice and me.gold >= PRICES[choice] else None

    def _state_in_control(self, now, me, enemy, coins):
        forecast = self.forecast(now, enemy)
        army = worth(kind for kind, _ in me.fighters)
        threshold = 0 if self.state == "attack" else 20
        if now >= 140 or (forecast and army + me.gold - forecast >= threshold):
            return "attack"
        ranges = [(kind, abs(at - me.base)) for kind, at in enemy.fighters]
        ratio = divide(army, worth(kind for kind, away in ranges if away < 55))
        if any(away <= 40 for _, away in ranges) and ratio < 1.2:
            return "defend"
        if divide(army + me.gold, worth(kind for kind, _ in ranges)) <= 1.2:
            return "stockpile"
        ours, theirs = len(me.collectors), len(enemy.collectors)
        if ours < 1 or (enemy.gold <= 70 and ours < theirs and ours < 6) or len(coins) / ours >= 2:
            return "collect"
        return "wait" if self.poked else "poke"


def next_fighter(army):
    def share(kind):
        return divide(army.count(kind), len(army))

    if army.count("soldier") < 3 or share("soldier") <= 0.45:
        return "soldier"
    if army.count("caster") < 2 or share("caster") <= 0.33:
        return "caster"
    if share("griffin") < 0.125:
        return "griffin"
    return "knight" if share("knight") < 0.1 else "soldier"
