"""Do the largest shares of the gain in `make study` agree with direct matches?

Each of the three is moved alone among the defaults, and put back alone among the recommended
values. Where changes interact only in pairs, a share is the mean of those two gains.

    make study && python -m experiments.greed.shares
"""

import argparse
import math
from collections.abc import Mapping
from pathlib import Path

import tuner
from experiments.greed.common import ROOT, SEED
from tuner.core.params import Value, format_value
from tuner.report.wording import HasElo

LARGEST = 3

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--name", default="greed_field", help="a study against a field")
parser.add_argument("--db", type=Path, default=ROOT / "studies" / "tuner.db")
parser.add_argument("--games", type=int, default=7200, help="for each match against the field")
parser.add_argument("--jobs", type=int, help="default: all cores")
options = parser.parse_args()

study = tuner.load(options.name, db=options.db)
assert isinstance(study, tuner.StudyResult) and study.confirmation
field = [study.bot if name == "self" else name for name in study.opponents]


def player(values: Mapping[str, Value]) -> str:
    return f"{study.bot}:" + ",".join(f"{name}={format_value(v)}" for name, v in values.items())


def play(games: int, *players: str) -> tuner.MatchResult:
    return tuner.match("greed", *players, games=games, seed=SEED, jobs=options.jobs, db=":memory:")


def lead(first: HasElo | None, second: HasElo | None = None) -> str:
    """Word one result's Elo, less that of another from other games, with its 95% margin."""
    results = [own for own in (first, second) if own is not None]
    widths = [(own.elo_high or math.inf) - (own.elo_low or -math.inf) for own in results]
    elo = results[0].elo - sum(own.elo for own in results[1:])
    return f"{elo:+.0f} \u00b1 {math.hypot(*widths) / 2:.0f}"


importance = study.measure_importance(jobs=options.jobs)
print(f"The gain: {lead(study.confirmation)}.", *importance.warnings)
print("Parameter | Share | Moved alone | Put back alone | Moved, in a duel | Put back, in a duel")
for share in importance.shares[:LARGEST]:
    moved = player({name: study.params[name] for name in share.params})
    put_back = player(study.params | {name: study.defaults[name] for name in share.params})
    # The confirmation has measured the defaults and the recommended values against the field.
    cells = [
        lead(share),
        lead(play(options.games, moved, *field), study.confirmation.default),
        lead(study.confirmation.recommended, play(options.games, put_back, *field)),
        lead(play(options.games // 2, moved, study.bot)),
        lead(play(options.games // 2, player(study.params), put_back)),
    ]
    print(" + ".join(share.params), *cells, sep=" | ", flush=True)
