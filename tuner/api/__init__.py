"""The public functions, and results that know their tables and plots."""
