"""Runs between fixed players: matches, sweeps and leagues."""
