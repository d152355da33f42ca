"""What does a study of 20,000 games gain on the built-in games?

python -m experiments.search.built_in_games greed|greed-all|rift [--seeds N] [--sampler NAME]
"""

import argparse
import statistics

import tuner

ALL_GREED_NUMBERS = """
    falloff enemy_cutoff conceded_pull friend_repulsion wall_repulsion friend_falloff wall_falloff
    enemy_attraction enemy_falloff reference_distance wall_margin cast_ahead coins_per_collector
    catch_up_collectors catch_up_gold stockpile_ratio defend_ratio defend_distance threat_distance
    attack_margin retreat_margin last_attack soldier_share caster_share griffin_share knight_share
    min_soldiers min_casters lookahead history_length sample_interval bound_deviations
""".split()  # noqa: SIM905
STUDIES = {
    "greed": ("greed", None),
    "greed-all": ("greed", ALL_GREED_NUMBERS),
    "rift": ("rift", None),
}
"""Each study's game, and the parameters that it tunes in place of the usual ones."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--sampler", default="duel")
    options = parser.parse_args()
    (game, only), gains = STUDIES[options.study], []
    for seed in range(1, options.seeds + 1):
        result = tuner.tune(
            game,
            only=only,
            games=options.games,
            sampler=options.sampler,
            seed=seed,
            db=":memory:",
            jobs=1,
            progress=False,
        )
        assert result.confirmation is not None
        gains.append(result.confirmation.elo)
        print(f"Seed {seed}: {gains[-1]:+.1f} Elo, {result.verdict}", flush=True)
    error = statistics.stdev(gains) / len(gains) ** 0.5
    print(f"Mean: {statistics.mean(gains):+.1f} ± {error:.1f} Elo")


if __name__ == "__main__":
    main()
