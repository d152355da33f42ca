"""Parameters, players, matches, results and the Game protocol."""
