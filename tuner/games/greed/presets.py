"""Named players. docs/greed-findings.md gives their measured strength."""

from tuner.games.greed.strategies.gravity import gravity

# A fixed reference player. Stored runs hold these values, so they never change.
GRAVITY_TUNED = gravity.player(
    {
        "falloff": 2.51,
        "enemy_cutoff": 2.185,
        "conceded_pull": 0.456,
        "friend_repulsion": 5.55,
        "wall_repulsion": 1.74,
        "friend_falloff": 1.94,
        "wall_falloff": 0.78,
        "coins_per_collector": 1.66,
        "catch_up_collectors": 7,
        "catch_up_gold": 148,
        "poke": False,
        "defend_ratio": 1.28,
        "defend_distance": 31.7,
        "attack_margin": 57,
        "last_attack": 135,
        "soldier_share": 0.677,
        "caster_share": 0.019,
        "griffin_share": 0.037,
        "knight_share": 0.286,
        "min_soldiers": 4,
        "min_casters": 0,
        "lookahead": 5.7,
    },
    name="gravity_tuned",
)
