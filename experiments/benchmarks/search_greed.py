"""Which sampler gains more on Greed's champion? About 8 CPU-seconds for each study.

python -m experiments.benchmarks.search_greed [SAMPLER...] [--keep FILE]
"""

import argparse
import math
from functools import partial
from pathlib import Path

import tuner
from experiments.benchmarks.search_runs import ResultCache, mean_and_error


def study(sampler: str, games: int, seed: int) -> tuple[float, str | None]:
    result = tuner.tune(
        "greed", games=games, sampler=sampler, seed=seed, db=":memory:", jobs=1, progress=False
    )
    assert result.confirmation is not None
    return result.confirmation.elo, result.verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samplers", nargs="*", default=["duel", "tpe"])
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a file in which to keep finished runs")
    options = parser.parse_args()
    runs, summaries = ResultCache(options.keep), []
    for sampler in options.samplers:
        results = [
            runs.result(
                f"{sampler} {options.games} {seed}", partial(study, sampler, options.games, seed)
            )
            for seed in range(1, options.seeds + 1)
        ]
        gains, verdicts = zip(*results, strict=True)
        summaries.append(mean_and_error(gains))
        print(
            "{}: {:+.1f} ± {:.1f} Elo,".format(sampler, *summaries[-1]),
            f"from {min(gains):+.0f} to {max(gains):+.0f}; {verdicts.count('improved')} improved",
        )
    for sampler, (mean, error) in zip(options.samplers[1:], summaries[1:], strict=True):
        lead = summaries[0][0] - mean
        errors = lead / math.hypot(summaries[0][1], error)
        print(f"{options.samplers[0]} - {sampler}: {lead:+.1f} Elo, {errors:.1f} standard errors")


if __name__ == "__main__":
    main()
