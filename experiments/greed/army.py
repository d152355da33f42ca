"""Which army shares are best, and do they beat a fixed build list?"""

import matplotlib.pyplot as plt

from experiments.greed.common import Experiment

SHARES = {
    "soldier_share": "0.2,0.3,0.45,0.6,0.7,0.8,0.9,1",
    "caster_share": "0,0.1,0.2,0.33,0.4,0.5",
    "griffin_share": "0,0.06,0.125,0.2,0.3,0.4",
    "knight_share": "0,0.05,0.1,0.2,0.3,0.4",
}

experiment = Experiment(__doc__, games=6000)
experiment.match("gravity:army=list")
sweeps = [experiment.sweep(**{name: values}) for name, values in SHARES.items()]
_, panels = plt.subplots(2, 2, figsize=(10, 7), layout="constrained")
for sweep, panel in zip(sweeps, panels.flat, strict=True):
    sweep.plot(ax=panel)
limits = [limit for panel in panels.flat for limit in panel.get_ylim()]
plt.setp(panels, ylim=(min(limits), max(limits)))
experiment.save(panels[0, 0], "army")
