"""The game of the format-1 database. Its runs hold a hash of this file, so never edit it."""

import random

import tuner


def play(seats, seed):
    luck = random.Random(seed)
    if seed % 97 == 0:
        return None
    scores = [round(luck.random() - (values["x"] - 0.7) ** 2, 3) for values in seats]
    failed = [seat for seat, values in enumerate(seats) if values["risky"] and luck.random() < 0.1]
    return tuner.Outcome(scores, failed=failed, tags={"map": ("small", "large")[seed % 2]})
