"""Named players: strategies with other values than their defaults."""

from tuner.games.halite2.strategies.psyho.strategy import psyho

# Tuned for duels with studies/halite2/halite2.toml. Stored runs hold these: never change them.
PSYHO_TUNED = psyho.player(
    {
        "safety_radius": 69.128,
        "safety_handicap": 26.806,
        "safe_margin_2p": 3,
        "enemy_outer_weight": 0.2542,
        "escort_penalty": 4.101,
        "busy_bonus": 71.93,
        "raider_bonus": 11.681,
        "spot_worth": 3.467,
        "company_bonus": 1.142,
        "engage_radius": 75.0,
        "lone_cap": 2,
        "early_cap": 3,
        "late_cap_2p": 2,
        "ban_radius": 38.852,
        "attack_ring": 5.2366,
        "threat_gap": 6.9988,
        "shelter_radius": 3.3174,
        "gap_weight": 6.021,
        "cluster_weight": 16.594,
        "cluster_radius": 16.495,
        "expected_gap": 6.1398,
        "support_gap": 6.4007,
        "docked_support_gap": 5.816,
    },
    name="psyho_tuned",
)

# The same, changed for the maps that open with a stand-off. These values never change either.
PSYHO_BALANCED = PSYHO_TUNED.with_values(
    {
        "threat_gap": 5.8,
        "support_gap": 5.9,
        "gap_weight": 5.0,
        "late_cap_2p": 3,
        "spot_worth": 20.0,
        "bait": False,
    },
    name="psyho_balanced",
)
