"""One build for a whole search: a copy of the bot that reads its marked values when it starts."""
