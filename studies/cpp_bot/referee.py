"""A referee for Pig, in cg-brutaltester's style: referee.py BOT BOT SEED.

On its turn a bot rolls a die until it holds, which banks the pot, or rolls a 1, which loses it.
The first to 100 wins. Prints each seat's score, and -1 for a bot that broke the protocol.
"""

import random
import select
import subprocess
import sys

GOAL = 100
MAX_TURNS = 500
SECONDS_TO_ANSWER = 5


def ask(bot: subprocess.Popen, question: str) -> str:
    try:
        bot.stdin.write(f"{question}\n".encode())
    except BrokenPipeError:
        return ""
    answered = select.select([bot.stdout], [], [], SECONDS_TO_ANSWER)[0]
    return bot.stdout.readline().decode(errors="replace").strip() if answered else ""


def take_turn(bot: subprocess.Popen, score: int, rival: int, dice: random.Random) -> int | None:
    """The points that the bot banks, or None if it fails."""
    pot = 0
    while (roll := dice.randint(1, 6)) != 1:
        pot += roll
        answer = ask(bot, f"{score} {rival} {pot}")
        if answer != "ROLL":
            return pot if answer == "HOLD" else None
    return 0


def play(bots: list[subprocess.Popen], seed: str) -> list[int]:
    scores = [0, 0]
    for turn in range(MAX_TURNS):
        seat = turn % 2
        # Each turn has its own dice, so both games of a pair see the same luck.
        dice = random.Random(f"{seed} {turn}")
        banked = take_turn(bots[seat], scores[seat], scores[1 - seat], dice)
        scores[seat] = -1 if banked is None else scores[seat] + banked
        if not 0 <= scores[seat] < GOAL:
            break
    return scores


def main() -> None:
    *commands, seed = sys.argv[1:]
    pipe = subprocess.PIPE
    bots = [subprocess.Popen(c.split(), bufsize=0, stdin=pipe, stdout=pipe) for c in commands]
    print(*play(bots, seed), sep="\n")
    for bot in bots:
        bot.kill()


if __name__ == "__main__":
    main()
