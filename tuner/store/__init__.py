"""SQLite: Optuna's tables, and our log of games beside them."""
