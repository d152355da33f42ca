"""Games that are a user's Python function."""
