"""Tune game bots by self-play."""
