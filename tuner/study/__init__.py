"""Everything between a study file and a result: set-up, stored runs, tuning and tournaments."""
