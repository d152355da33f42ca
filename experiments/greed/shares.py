"""Do the largest shares of the gain in `make study` agree with direct matches?

Each of the three is put back alone among the recommended values, and moved alone among the
defaults. Where changes interact in pairs, a share is the mean of those two gains.

    make study && python experiments/greed/shares.py
"""

import argparse
from collections.abc import Mapping
from pathlib import Path

from common import ROOT, SEED

import tuner
from tuner.core.params import Value, format_value

LARGEST = 3


def gain(
    study: tuner.StudyResult, before: Mapping[str, Value], name: str, options: argparse.Namespace
) -> tuple[str, str]:
    """Measure what moving one parameter adds to these values: in a duel, and as the study does."""
    without, moved = (
        f"{study.bot}:" + ",".join(f"{key}={format_value(own)}" for key, own in values.items())
        for values in ({**before, name: own[name]} for own in (study.defaults, study.params))
    )

    def play(*players: str) -> tuple[float, float]:
        match = tuner.match(
            "greed", *players, games=options.games, seed=SEED, jobs=options.jobs, db=":memory:"
        )
        assert match.elo_low is not None and match.elo_high is not None
        return match.elo, (match.elo_high - match.elo_low) / 2

    duel = "{:+.0f} ± {:.0f}".format(*play(moved, without))
    if not study.opponents:
        return duel, duel
    field = [study.bot if own in ("self", "default") else own for own in study.opponents]
    (first, reach), (second, other_reach) = play(moved, *field), play(without, *field)
    return duel, f"{first - second:+.0f} ± {(reach**2 + other_reach**2) ** 0.5:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--name", default="greed", help="the study")
    parser.add_argument("--db", type=Path, default=ROOT / "studies" / "tuner.db")
    parser.add_argument("--games", type=int, default=4000, help="for each match")
    parser.add_argument("--jobs", type=int, help="default: all cores")
    options = parser.parse_args()
    study = tuner.load(options.name, db=options.db)
    assert isinstance(study, tuner.StudyResult)
    importance = study.measure_importance(jobs=options.jobs)
    print(*importance.warnings, sep="\n")
    print("Parameter | Share | Moved alone | in a duel | Put back alone | in a duel")
    for share in importance.shares[:LARGEST]:
        (name,) = share.params
        cells = [name, f"{share.elo:+.0f} ({share.elo_low:+.0f} to {share.elo_high:+.0f})"]
        for before in ({}, study.params):
            cells += reversed(gain(study, before, name, options))
        print(*cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
