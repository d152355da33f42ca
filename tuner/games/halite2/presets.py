"""Named players: strategies with other values than their defaults."""

from tuner.games.halite2.strategies.psyho.strategy import psyho

# What a run of studies/halite2.toml recommended, and confirmed in duels.
PSYHO_TUNED = psyho.player(
    {
        "safety_radius": 75.801,
        "safety_handicap": 20.248,
        "enemy_outer_weight": 0.6,
        "escort_penalty": 6.125,
        "busy_bonus": 74.6,
        "raider_bonus": 9.911,
        "spot_worth": 3.647,
        "company_bonus": 0.0,
        "engage_radius": 75.0,
        "lone_cap": 1,
        "early_cap": 5,
        "late_cap_2p": 2,
        "ban_radius": 39.96,
        "attack_ring": 3.26,
        "threat_gap": 6.9732,
        "shelter_radius": 5.18,
        "gap_weight": 6.153,
        "cluster_weight": 22.471,
        "cluster_radius": 21.665,
        "expected_gap": 6.8906,
        "support_gap": 10.0,
        "docked_support_gap": 8.212,
    },
    name="psyho_tuned",
)
