"""In each kind of game, a search on one build ends as a search on true builds does."""

import shutil
from pathlib import Path

import pytest

import tuner
from tests.external.bots.projects import builds_in, needs, write
from tuner.study.config import template

pytestmark = [needs("gcc"), pytest.mark.slow]

BIDDER = """#include <stdio.h>
const int SHARE = 95; // tune 0..100
int main(void) {
    int worth;
    while (scanf("%d", &worth) == 1) printf("%f\\n", SHARE * worth / 100.0), fflush(stdout);
}
"""
BUYER = """#include <stdio.h>
const int STRIDE = 1; // tune 1..9
int main(void) {
    int players, me, zones, links, stock, other, turn = 0;
    scanf("%d %d %d %d", &players, &me, &zones, &links);
    for (int i = 0; i < 2 * (zones + links); i++) scanf("%d", &other);
    while (scanf("%d", &stock) == 1) {
        for (int i = 0; i < 6 * zones; i++) scanf("%d", &other);
        printf("WAIT\\n1 %d\\n", (me * 70 + STRIDE * turn++) % zones), fflush(stdout);
    }
}
"""
RELAYED = 'referee = "python3 example_referee.py"\nresult = "brutaltester-old"'
REFEREE = "brutaltester-old/example_referee.py"
HOSTED = 'name = "rift"\nrules = { turn_ms = 10000 }'


def study(folder, game, source, once):
    table = 'source = ["bot.c"]\nbuild = "gcc bot.c -o bot"\nrun = "./bot"'
    text = f"[game]\n{game}\n[bot]\n{table}\nbuild_once = {once}\n"
    write(folder, {"bot.c": source, f"{once}.toml": text})
    return folder / f"{once}.toml"


def searched_games(cli, path, *options):
    ran = cli("tune", path, "--games", 60, "--confirm", 20, *options)
    assert ran.status == 0 and "one build" not in ran.stderr, ran.stderr
    return [game["scores"] for game in cli("results", path.stem, "--limit", 4).data["games"]]


@pytest.mark.parametrize(
    ("game", "source"), [(RELAYED, BIDDER), (HOSTED, BUYER)], ids=["###", "rift"]
)
def test_bots_that_tuner_starts(folder, quick_python, cli, game, source):
    shutil.copy(Path(template.__file__).with_name("templates") / REFEREE, folder)
    played = [
        searched_games(cli, study(folder, game, source, once), "--sampler", "random")
        for once in ("true", "false")
    ]
    assert played[0] == played[1] != []


def test_a_clusters_worker_makes_its_own_one_build(folder, tmp_path):
    from tests.engine.test_cluster import Cluster
    from tests.external.bots.test_one_build import strength_study

    path = strength_study(folder)
    options = {"games": 60, "confirm": 20}
    with Cluster(tmp_path) as cluster:
        cluster.add_worker(TUNER_CACHE_DIR=str(tmp_path / "far"))
        cluster.wait_for(1)
        far = tuner.tune(path, cluster=cluster.address, db=tmp_path / "far.db", **options)
    assert builds_in(tmp_path / "far" / "candidates") == 3
    assert far.to_dict() == tuner.tune(path, jobs=1, db=tmp_path / "local.db", **options).to_dict()
