"""How hard should walls and friends push?"""

from experiments.greed.common import Experiment

experiment = Experiment(__doc__, games=3000)
sweep = experiment.sweep(friend_repulsion="1,2,3,4,5,7,10", wall_repulsion="0.25,0.5,1,1.5,2,3")
experiment.save(sweep.plot(), "repulsion")
