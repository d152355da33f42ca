"""Platinum Rift (CodinGame, 2014): 2 to 4 players buy and move PODs on a hex map of the world."""
