"""The champion, and the other published bots that make up the opponent pool."""
