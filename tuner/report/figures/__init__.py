"""Figures. `studies` and `contests` turn results into `shapes`, which `canvas` lays out.

Only `canvas`, `drawing`, `heat` and `style` import matplotlib.
"""
