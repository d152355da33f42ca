"""What a stored study found, as its readers get it."""
