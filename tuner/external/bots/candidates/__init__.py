"""Finds the numbers of a bot's source that are worth tuning, and writes markers for them."""
