"""One game of Kaggle's ConnectX, played by the real kaggle-environments package."""

import random

from agent import make_agent
from kaggle_environments import make

from tuner import Outcome


def play(seats: list[dict], seed: int) -> Outcome:
    # ConnectX takes no seed, so the agents' own dice vary the games. They are private, because
    # some environments use and reseed Python's global generator.
    agents = [make_agent(values, random.Random(f"{seed} {n}")) for n, values in enumerate(seats)]
    env = make("connectx")  # Never reused: some environments would replay the same map.
    env.run(agents)
    # After a crash the rewards are [None, 0], so the status says who failed.
    failed = [seat for seat, state in enumerate(env.state) if state.status != "DONE"]
    return Outcome([state.reward for state in env.state], failed=failed)
