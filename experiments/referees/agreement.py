"""Play the same seeds with a ### referee under cg-brutaltester and under tuner, and compare ranks.

    python -m experiments.referees.agreement cg-brutaltester.jar "java -jar referee.jar" BOT BOT

The referee must know ###Seed, and the bots must use no clock or luck of their own.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from tuner.core.matchups import GameResult, Matchup
from tuner.study.config.setup import load_setup

RECORDER = """#!/bin/sh
read line; echo "$line" >> {seeds}
{{ echo "$line"; cat; }} | {referee}
"""
"""Stands before the referee, since cg-brutaltester does not print the seeds that it draws."""


def brutaltester_games(
    jar: str, referee: str, bots: list[str], games: int
) -> list[tuple[int, tuple[int, ...]]]:
    """Each game's seed and its ranks by seat."""
    with tempfile.TemporaryDirectory() as folder:
        recorder, seeds = Path(folder, "referee"), Path(folder, "seeds")
        recorder.write_text(RECORDER.format(seeds=seeds, referee=referee))
        recorder.chmod(0o700)
        seats = [word for seat, bot in enumerate(bots, 1) for word in (f"-p{seat}", bot)]
        options = ["-o", "-t", "1", "-i", "1", "-n", str(games), "-r", str(recorder), *seats]
        log = subprocess.run(["java", "-jar", jar, *options], capture_output=True, text=True).stdout
        drawn = [int(line.split()[1]) for line in seeds.read_text().splitlines()]
    ends = re.findall(r"End of game \d+: ([\d ]+)\t", log)
    return [(seed, ranks_of(end.split())) for seed, end in zip(drawn, ends, strict=True)]


def ranks_of(places: list[str]) -> tuple[int, ...]:
    ahead = {seat: len("".join(places[:i])) for i, place in enumerate(places) for seat in place}
    return tuple(ahead[seat] for seat in sorted(ahead))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jar")
    parser.add_argument("referee")
    parser.add_argument("bots", nargs="+")
    parser.add_argument("--games", type=int, default=20)
    args = parser.parse_args()
    table = {"referee": args.referee, "result": "brutaltester-old", "players": len(args.bots)}
    setup = load_setup({"game": table, "bot": {"run": args.bots[0]}})
    players = tuple(setup.registry.parse(f"exec:{bot}") for bot in args.bots)
    setup.game.prepare(players)
    same = 0
    for seed, expected in brutaltester_games(args.jar, args.referee, args.bots, args.games):
        (outcome,) = setup.game.play([Matchup(seed, players)])
        ranks = outcome.ranks if isinstance(outcome, GameResult) else outcome.reason
        same += ranks == expected
        print(f"seed {seed:>10}: cg-brutaltester {expected}, tuner {ranks}")
    print(f"The same ranks in {same} of {args.games} games.")


if __name__ == "__main__":
    main()
