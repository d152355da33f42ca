"""The SQLite database: our runs and their games, beside Optuna's own tables."""
