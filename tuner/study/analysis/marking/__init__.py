"""`tuner mark`: proposes markers from a bot's source, and weeds them with games."""
