"""Starting, reading and ending users' programs."""
