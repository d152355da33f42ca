"""How strong is the preset gravity_tuned: against the champion, a rival, and the whole pool?"""

import tuner
from experiments.greed.common import Experiment
from tuner.games.greed.game import Greed

# A good value from each of the other experiments, all at once.
FROM_SWEEPS = (
    "gravity:falloff=2.25,enemy_cutoff=2.125,wall_falloff=1,caster_share=0,lookahead=8,poke=false"
)
GAMES_FOR_EACH_LEAGUE_GAME = 10

experiment = Experiment(__doc__, games=10_000)
experiment.match("gravity_tuned")
experiment.match(FROM_SWEEPS)
experiment.match("gravity_tuned", FROM_SWEEPS)

experiment.options["games"] = max(2, experiment.games // GAMES_FOR_EACH_LEAGUE_GAME)
players = [*(strategy.name for strategy in Greed.strategies), "gravity_tuned"]
league = tuner.league("greed", *players, name="greed-league", **experiment.options)
print(league.to_frame().round().to_string(index=False))
print(league.cross_frame().round(2).to_string())
experiment.save(league.plot(), "league")
