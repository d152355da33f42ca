"""Greed, the CodeCombat tournament of 2014: collect coins, buy an army, destroy a base."""
