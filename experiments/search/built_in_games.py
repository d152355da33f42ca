"""What does a study gain on the built-in games, as measured in a separate match?

python -m experiments.search.built_in_games STUDY... [--games N...] [--seeds N] [--keep FILE]

The games are those of the search, and of the pool check where there is one.
"""

import argparse
import atexit
import logging
import random
import shutil
import tempfile
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import tuner
from experiments.search.results import ResultCache, mean_and_error
from tuner.core.matchups import Matchup
from tuner.engine.seatings import game_score
from tuner.engine.seeds import Seeds
from tuner.stats.elo import elo_of
from tuner.study.config.setup import Setup, load_setup

ALL_GREED_NUMBERS = """
    falloff enemy_cutoff conceded_pull friend_repulsion wall_repulsion friend_falloff wall_falloff
    enemy_attraction enemy_falloff reference_distance wall_margin cast_ahead coins_per_collector
    catch_up_collectors catch_up_gold stockpile_ratio defend_ratio defend_distance threat_distance
    attack_margin retreat_margin last_attack soldier_share caster_share griffin_share knight_share
    min_soldiers min_casters lookahead history_length sample_interval bound_deviations
""".split()  # noqa: SIM905
STUDIES = ("rift", "greed", "greed-all", "greed-inert", "greed-field", "greed-all-field")
"""With "all", Greed's 32 numbers are tuned and not its usual 15. "inert" adds 85 that do nothing,
and "field" tunes against the defaults and the whole pool."""
INERT_NUMBERS = 85
CONFIRM = 72
"""The games of confirmation, beyond the budget. Few will do, since a match follows."""
MATCH_GAMES, POOL_GAMES = 400, 150
"""The match's games against the defaults, and against each other player of a field."""


@cache
def prepared(game: str) -> Setup:
    """Return a built-in game's set-up, ready to play."""
    setup = load_setup(game)
    setup.game.prepare([setup.bot, *(setup.registry.built_in[name] for name in setup.game.pool)])
    return setup


def greed_with_inert(seats: list[dict[str, Any]], seed: int) -> list[float]:
    """Play Greed with the values that it knows. A score shows both the rank and the gold."""
    setup = prepared("greed")
    known = [{n: v for n, v in seat.items() if n in setup.bot.values} for seat in seats]
    result: Any = setup.game.play([Matchup(seed, tuple(map(setup.bot.with_values, known)))])[0]
    return [sum(result.scores) - rank for rank in result.ranks]


@cache
def _inert_game_file() -> Path:
    """Write the game into a folder of its own, so that a study does not freeze this project."""
    path = Path(tempfile.mkdtemp(), "game.py")
    atexit.register(shutil.rmtree, path.parent)
    path.write_text(
        "from experiments.search.built_in_games import greed_with_inert as play\n", encoding="utf-8"
    )
    return path


def source_of(study: str, seed: int) -> dict[str, Any]:
    """Return a study's tables. The seed decides where the inert numbers stand among the others."""
    game = study.partition("-")[0]
    source: dict[str, Any] = {"game": {"name": game}}
    if "all" in study:
        source["params"] = {name: {} for name in ALL_GREED_NUMBERS}
    if "field" in study:
        source["search"] = {"opponents": ["self", "pool"]}
    if "inert" in study:
        keys = ("default", "low", "high", "log")
        space = prepared(game).param_set.space((), (2,))
        params = {param.name: {key: getattr(param, key) for key in keys} for param in space}
        inert = {"default": 0.5, "low": 0.0, "high": 1.0}
        params |= {f"inert{number}": inert for number in range(INERT_NUMBERS)}
        names = random.Random(seed).sample(list(params), len(params))
        source["game"] = {"function": f"{_inert_game_file()}:play"}
        source["params"] = {name: params[name] for name in names}
    return source


def tuned_scores(study: str, games: int, seed: int, sampler: str = "duel") -> list[float]:
    """Tune, and return the result's score against the defaults, and then against any field."""
    options: dict[str, Any] = {"db": ":memory:", "jobs": 1, "progress": False, "sampler": sampler}
    found = tuner.tune(
        source_of(study, seed), games=games + CONFIRM, confirm=CONFIRM, seed=seed, **options
    )
    setup = prepared(study.partition("-")[0])
    tuned = setup.bot.with_values({n: v for n, v in found.params.items() if n in setup.bot.values})
    rivals = [(setup.bot, max(MATCH_GAMES, games // 50))]
    if "field" in study:
        rivals += [(setup.registry.built_in[name], POOL_GAMES) for name in setup.game.pool]
    seeds, scores = Seeds(f"separate match {seed}"), []
    for rival, count in rivals:
        seatings = [(0, 1), (1, 0)] * (count // 2)
        lineups = [tuple((tuned, rival)[player] for player in seating) for seating in seatings]
        results: Any = setup.game.play([Matchup(seeds[i // 2], p) for i, p in enumerate(lineups)])
        played = zip(seatings, results, strict=True)
        scores.append(fmean(game_score(seating, result.ranks, 0) for seating, result in played))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", choices=STUDIES)
    parser.add_argument("--games", type=int, nargs="+", default=[500, 2_000, 20_000])
    parser.add_argument("--seeds", type=int, default=16)
    parser.add_argument("--first-seed", type=int, default=101, help="develop on those from 1000")
    parser.add_argument("--sampler", default="duel")
    parser.add_argument("--keep", type=Path, help="a file in which to keep finished runs")
    options = parser.parse_args()
    logging.disable()
    runs = ResultCache(options.keep)
    print("| Study | Games | Against the defaults, % | Elo | Against the field, % |")
    for study, games in product(options.studies, options.games):
        seeds = range(options.first_seed, options.first_seed + options.seeds)
        cases = [(study, games, seed, options.sampler) for seed in seeds]
        scores = [runs.result(str(case), partial(tuned_scores, *case)) for case in cases]
        columns = [[100 * row[0] for row in scores], [elo_of(row[0]) for row in scores]]
        if "field" in study:
            columns.append([100 * fmean(row) for row in scores])
        cells = ["{:.1f} ± {:.1f}".format(*mean_and_error(column)) for column in columns]
        print(f"| {study} | {games:,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
