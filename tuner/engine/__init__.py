"""Seatings, blocks and the parallel runner."""

caller_shares_state = True
"""Whether a game in Python may rely on what our caller has set up in this process.

The `tuner` program has set up nothing, so it plays such games in worker processes, even with one.
"""


def usable_cores() -> int:
    """Return how many cores this process may use, within any limit of its container."""
    import joblib  # Only now: commands that play nothing would spend a fifth of their time on it.

    return int(joblib.cpu_count())
