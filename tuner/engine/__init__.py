"""Seatings, blocks and the parallel runner."""
