"""The built-in strategies, and what they share."""
