"""Should a wall's push fade linearly? Each falloff is tried at several strengths."""

from experiments.greed.common import Experiment

experiment = Experiment(__doc__, games=4000)
sweep = experiment.sweep(wall_repulsion="0.25,0.5,1,1.5,2,3", wall_falloff="1,1.5,2,2.5")
experiment.save(sweep.plot(), "walls")
