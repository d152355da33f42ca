"""Questions asked of a stored run or a set-up: importance, details and checks."""
