"""One model of the user's files: which belong to a bot, their copies, and the cache of those."""
