"""Keep a Java referee's JVM alive between games, since starting it costs more than a game."""
