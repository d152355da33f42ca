"""Does any pull or push from enemy collectors help?"""

from experiments.greed.common import Experiment

experiment = Experiment(__doc__, games=6000)
sweep = experiment.sweep(enemy_attraction="-1,-0.75,-0.5,-0.3,-0.2,-0.1,-0.03,-0.01,0,0.01,0.03")
experiment.save(sweep.plot(), "enemy-force")
