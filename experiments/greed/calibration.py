"""How do the assumed combat numbers decide whether army mix matters?"""

from experiments.greed.common import Experiment

RULES: tuple[dict[str, float], ...] = (
    {"melee_crowd": 10_000, "heal_cooldown": 7.5, "heal_rate": 12},
    {"melee_crowd": 10_000},
    {"melee_crowd": 3},
    {"heal_cooldown": 7.5, "heal_rate": 12},
    {},
)

experiment = Experiment(__doc__, games=10_000)
for rules in RULES:
    print(rules or "The default rules")
    experiment.match("gravity:soldier_share=1", rules=rules)
    mirror = experiment.match("gravity", rules=rules)
    ties = sum(split.games for split in mirror.splits if split.value == "clock")
    print(f"Ties in self-play: {ties / mirror.games:.1%}\n")
