"""Bots that are commands: their markers, their builds and the build cache."""
