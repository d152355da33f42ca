"""A study: its stages of search and confirmation, and its verdict."""
