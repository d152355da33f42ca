"""Frozen code: choosing a bot's files, and unpacking them to play or to restore."""
