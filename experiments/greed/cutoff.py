"""At what point should a contested coin be conceded?"""

from experiments.greed.common import Experiment

experiment = Experiment(__doc__, games=8000)
sweep = experiment.sweep(enemy_cutoff="1.5:3:0.125")
experiment.save(sweep.plot(), "cutoff")
