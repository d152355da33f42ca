"""Study files, the tuning loop, confirmation, matches, sweeps, leagues and importance."""
