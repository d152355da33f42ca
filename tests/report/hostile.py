"""A quick game in which every name that a user can choose tries to be something else."""

SCRIPT = "</script><script>window.hacked=1</script><img src=x onerror='window.hacked=1'>"
MATH = r"$\nonsense{x}$"
FORMULA = "=1+1"
LONG = "long_" + "n" * 150
STUDY = f"_{MATH} {SCRIPT} {{{{7*7}}}}"
POLICIES = [MATH, SCRIPT, FORMULA, "_plain"]

GAME = f"""\
import math
import random

import tuner

BONUS = dict(zip({POLICIES!r}, (0, 150, -100, 0)))


def elo(values):
    hill = -2000 * (values["_x"] - 0.7) ** 2 - 20 * math.log(values[{LONG!r}] / 3) ** 2
    return hill + BONUS[values["policy"]] + 10 * values["depth"]


def play(seats, seed):
    luck = random.Random(f"{{seed}} {{seats}}")
    if luck.random() < 0.002:
        raise ValueError({SCRIPT!r})
    scores = [-luck.expovariate(10 ** (elo(values) / 400)) for values in seats]
    tags = {{{MATH!r}: ("<img src=x onerror=hacked=1>", "_\u5730\u56fe")[seed % 2]}}
    return tuner.Outcome(scores, failed=[0] * (luck.random() < 0.005), tags=tags)
"""

PARAMS = {
    "_x": {"default": 0.4, "low": 0.0, "high": 1.0},
    LONG: {"default": 1.0, "low": 0.01, "high": 100.0, "log": True},
    "policy": {"default": MATH, "choices": POLICIES},
    "depth": {"default": 2, "low": 1, "high": 4},
    "prune": {"default": True},
}
PLAYERS = ["bot", f"bot:policy={MATH},_x=0.7", "bot:policy=_plain,_x=0", f"bot:{LONG}=3"]
