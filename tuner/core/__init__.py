"""Parameters, players, matchups, results and the Game protocol."""
