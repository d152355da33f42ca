"""Halite II (Two Sigma, 2017): ships, planets and continuous-time fights, for 2 or 4 players."""
