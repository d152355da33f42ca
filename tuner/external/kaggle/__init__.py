"""Games of kaggle-environments, played by users' own agent files."""
