"""Study files: their schema, and the game, players and search space that they declare."""
