"""`tuner check`: try a set-up with a few games, before a long run depends on it."""
