"""The duel sampler, and Optuna's own samplers behind the same seam."""
