"""The strategy of Psyho, the runner-up, after his write-up and the numbers of his final bot."""
