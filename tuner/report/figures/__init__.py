"""Figures: `studies` and `tournaments` turn results into `plot_data`, which `layout` draws.

Only `layout`, `drawing`, `heat_map` and `style` import matplotlib.
"""
