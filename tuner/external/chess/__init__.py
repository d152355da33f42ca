"""Chess between UCI engines. It needs python-chess, which supplies the rules."""
