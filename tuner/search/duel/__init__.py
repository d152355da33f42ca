"""The duel method: the default search, and `DuelSampler`, its form as an Optuna sampler."""

from tuner.search.duel.sampler import DuelSampler

__all__ = ["DuelSampler"]
