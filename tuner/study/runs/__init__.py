"""What every kind of stored run shares: its name, budget, logged play and estimates."""
