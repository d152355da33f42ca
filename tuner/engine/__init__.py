"""Seatings, blocks and the parallel runner."""

caller_shares_state = True
"""Whether a game in Python may rely on what our caller has set up in this process.

The `tuner` program has set up nothing, so it plays such games in worker processes, even with one.
"""
