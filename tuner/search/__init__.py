"""Searches: they choose which values play next, and recommend the best. They play no games."""
