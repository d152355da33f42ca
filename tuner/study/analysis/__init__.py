"""Analyses of a stored run (importance, splits, trials), and the check of a set-up."""
