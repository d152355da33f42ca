"""A study leaves out the constants that change no game, where games repeat."""

from collections import Counter
from pathlib import Path

import tuner
from tests.study.tuning.resuming import resumed_after
from tuner.core.params import Param
from tuner.search.duel.search import DuelSearch
from tuner.search.interface import Problem, ReplayTally
from tuner.study.analysis import details

ARENA = """\
import random


def play(seats, seed):
    luck = random.Random(SEED)
    # c9 acts only once c8 has left 0.5, and c20 only on some seeds.
    worth = [
        -8 * (v["c3"] - 0.8) ** 2 + (v["c8"] - 0.5) * v["c9"] / 9 + (seed % 3 == 0) * v["c20"] / 9
        for v in seats
    ]
    return [luck.gauss(mean, 1) for mean in worth]
"""
ACTING = {"c3", "c8", "c9", "c20"}


def study_of(seed="seed"):
    Path("arena.py").write_text(ARENA.replace("SEED", seed))
    params = {f"c{i}": {"default": 0.5, "low": 0.0, "high": 1.0} for i in range(45)}
    params["c1"]["low"] = 0.5
    search = {"games": 1200, "seed": 1}
    return {"game": {"function": "arena.py:play"}, "params": params, "search": search}


def moved(study):
    return {name for name, value in study.params.items() if value != 0.5}


def test_inert_constants_keep_their_values_whatever_interrupts(command):
    source = study_of()
    whole = tuner.tune(source, name="whole", jobs=1)
    assert (moved(whole), whole.games) == (ACTING, 1200)
    assert set(command("show", "whole", "--json").json["left_out"]) == set(whole.params) - ACTING
    assert "Not tuned, for changing no replayed game: c0, c1, c2, c4," in whole.warnings[-1]
    assert "c1" not in whole.at_edge
    effects = {effect.name: effect for effect in details.effects(whole)}
    assert {name for name, effect in effects.items() if effect.elo_high} == ACTING
    assert resumed_after(3, source).params == whole.params

    games = command("results", "whole", "--limit", 2000, "--json").json["games"]
    replayed = [game for game in games if game["seed"] == games[0]["seed"]]
    assert len(replayed) > 10
    assert not any("recommended" in game["seats"] for game in replayed)
    again = command("replay", "whole", replayed[-1]["id"], "--json").json
    assert again["scores"] == replayed[-1]["scores"]


def test_a_large_extension_finds_a_constant_that_seldom_acts():
    space = tuple(Param(f"c{i}", 0.5, 0, 1) for i in range(45))
    start = {param.name: 0.5 for param in space}
    search = DuelSearch(Problem(space, start, False, 2, 1, may_replay=True))

    def tally(pairing):
        seed, values = pairing.replayed, pairing.first
        ending = f"{seed} {values['c0']} {seed == 17 and values['c1']}"
        return ReplayTally(2, Counter({(0.5, 0.5): pairing.blocks}), ending=ending)

    def first_probed(blocks):
        search.extend(blocks)
        while pairings := search.ask():
            search.tell(pairings, list(map(tally, pairings)))
            if not pairings[0].memo:
                break
        return {name for name in start if len({p.first[name] for p in pairings}) > 1}

    assert first_probed(200) == first_probed(100) == {"c0"}
    assert first_probed(3000) == {"c0", "c1"}


def test_an_extension_leaves_out_what_a_short_trial_had_no_games_to_test(command):
    assert tuner.tune(study_of(), name="trial", games=100, jobs=1).left_out == ()
    study = tuner.tune(study_of(), name="trial", games=1200, jobs=1)
    assert set(study.params) - set(study.left_out) == ACTING


def test_nothing_is_left_out_where_games_do_not_repeat(command):
    assert len(moved(tuner.tune(study_of(seed=""), games=500, jobs=1))) > 30
