"""Does a fractional falloff beat the inverse square?"""

from experiments.greed.common import Experiment

experiment = Experiment(__doc__, games=10_000)
sweep = experiment.sweep(falloff="1:4:0.25")
experiment.save(sweep.plot(), "falloff")
