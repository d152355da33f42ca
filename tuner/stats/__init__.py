"""Elo, intervals, sequential tests and ratings: pure functions."""
