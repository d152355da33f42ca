"""Users' referees, commands and Python functions."""
