"""Compare a Java referee's warm games with cold ones: their CPU time and memory, or their inputs.

    python -m experiments.referees.warm costs "java -jar referee.jar ..." BOT --games 2000
    python -m experiments.referees.warm inputs "java -jar referee.jar ..." BOT --games 200

A command without {p1} is taken for a ### referee's. For `inputs`, the bot must use no clock or luck
of its own, and append all that it reads to the file that one more argument names.
"""

import argparse
from contextlib import closing, suppress
from pathlib import Path

import psutil

from tuner.core.game import Game
from tuner.core.matchups import GameResult, Matchup
from tuner.core.players import Player
from tuner.external.referees.warm.java import missing_flags
from tuner.study.config.setup import load_setup

WARM_GAMES_FOR_A_COLD = 20


class Side:
    """The referee, played either warm or cold. Both have the flags that `check` advises."""

    def __init__(self, referee: str, bots: list[str], *, warm: bool) -> None:
        java, rest = referee.split(" ", 1)
        table = {
            "referee": " ".join([java, *missing_flags(referee), rest]),
            "result": "scores" if "{p1}" in referee else "brutaltester-old",
            "warm": warm,
        }
        setup = load_setup({"game": table, "bot": {"run": bots[0]}})
        self.game: Game = setup.game
        self.players: tuple[Player, ...] = tuple(setup.registry.parse(f"exec:{b}") for b in bots)
        self.game.prepare(self.players)
        self.games, self.cpu_seconds = 0, 0.0

    @property
    def cpu_ms(self) -> float:
        return 1000 * self.cpu_seconds / self.games

    def play(self, seed: int) -> None:
        cpu_before = cpu_seconds()
        (outcome,) = self.game.play([Matchup(seed, self.players)])
        assert isinstance(outcome, GameResult), outcome
        self.cpu_seconds += cpu_seconds() - cpu_before
        self.games += 1


def cpu_seconds() -> float:
    """Return the CPU time of this process and all its descendants, living or ended."""
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def compare_costs(args: argparse.Namespace) -> None:
    """Play warm and cold games in turn. The warm side pays for its start and its comparisons."""
    warm, cold = (Side(args.referee, [args.bot] * 2, warm=flag) for flag in (True, False))
    with closing(warm.game):
        for seed in range(1, args.games + 1):
            warm.play(seed)
            if seed % WARM_GAMES_FOR_A_COLD == 1:
                cold.play(seed)
            if seed % (args.games // 10) == 0:
                hosts = [p for p in psutil.Process().children() if p.name() == "java"]
                print(
                    f"{seed} games: {warm.cpu_ms:.0f} ms of CPU each against {cold.cpu_ms:.0f}, "
                    f"or {warm.cpu_ms / cold.cpu_ms:.3f};",
                    *(f"host {host.pid} has {host.memory_info().rss >> 20} MB" for host in hosts),
                )


def compare_inputs(args: argparse.Namespace) -> None:
    """Compare both bots' whole input. The cold games' inputs are kept for the next call."""
    args.keep.mkdir(exist_ok=True)
    logs = [args.keep.absolute() / f"playing-seat{seat}" for seat in (1, 2)]
    for log in logs:
        log.unlink(missing_ok=True)  # Or it would be frozen with the bot, which writes to its copy.
    bots = [f"{args.bot} {log}" for log in logs]
    warm, cold = (Side(args.referee, bots, warm=flag) for flag in (True, False))

    def inputs(side: Side, seed: int) -> list[bytes]:
        for log in logs:
            log.write_bytes(b"")
        side.play(seed)
        return [log.read_bytes() for log in logs]

    same = twice = 0
    with closing(warm.game):
        for seed in range(1, args.games + 1):
            files = [args.keep / f"{seed}-seat{seat}" for seat in (1, 2)]
            if not files[-1].exists():
                for file, text in zip(files, inputs(cold, seed), strict=True):
                    file.write_bytes(text)
            expected, found = [file.read_bytes() for file in files], inputs(warm, seed)
            if found == expected:
                same += 1
            elif found == [2 * text for text in expected]:
                twice += 1
            else:
                print(f"Seed {seed} differs.")
    print(f"Of {args.games} games, {same + twice} had the same inputs ({twice} were played twice).")


def main() -> None:
    questions = {"costs": compare_costs, "inputs": compare_inputs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", choices=questions)
    parser.add_argument("referee")
    parser.add_argument("bot")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--keep", type=Path, default=Path("cold-inputs"))
    args = parser.parse_args()
    questions[args.question](args)


if __name__ == "__main__":
    main()
