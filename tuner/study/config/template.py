"""What `tuner init` writes: a commented study file, with a stand-in referee and bot."""

from pathlib import Path

from tuner.core.errors import InputError

STUDY = """\
# A study for tuner. It runs as it is, with the two example programs beside it:
#
#   tuner check study.toml    tries the set-up, and estimates the time
#   tuner tune study.toml     searches, then confirms the gain on fresh games
#
# Then put in your own referee, bot and parameters. Commands run in this file's folder, without
# a shell. Put quotation marks around a path with spaces.

[game]
# Plays one game. {p1}, {p2}, ... are the bots' commands, one argument each; {players} is all.
referee = "python3 example_referee.py {p1} {p2} {seed}"
result = "scores"  # What it prints: one number a line for each seat, higher being better.
players = 2
timeout = 120      # Seconds for one game.
# negative_is_failure = false  # Where a negative score is legal, and means no crash.

# A CodinGame referee:
#   referee = "java -jar referee.jar -p1 {p1} -p2 {p2} -d seed={seed}"
# A cgarena script:
#   referee = "python3 play_game.py {seed} {players}"
#   result = "ranks"
# A psyleague script, which takes bots' names:
#   referee = "python3 play_game.py {players}"
#   result = "ranks"
#   bot_file = "bots/{name}.exe"
# Halite:
#   referee = "./halite -q -s {seed} {players}"
#   result = "halite"
# A game in Python, in place of the referee and of [bot]:
#   function = "arena.py:play"

[bot]
run = "python3 example_bot.py --share {share} --skip_below {skip_below}"

# Or through the environment:
#   env = { BOT_SHARE = "{share}" }
# Or in a JSON file:
#   run = "./bot {params_file}"
# Or in the source, with no [params] table: const double SHARE = 0.95; // tune 0..1
#   source = "bot.cpp"
#   build = "g++ -O2 {source} -o {program}"
#   run = "{program}"

[params]
share = { default = 0.95, low = 0.0, high = 1.0, help = "Part of a lot's worth to bid" }
skip_below = { default = 30, low = 0, high = 80 }  # Three integers make an integer.
# rate = { default = 0.1, low = 0.001, high = 1.0, log = true }
# policy = { default = "ucb", choices = ["ucb", "greedy"] }
# prune = { default = true }  # A switch: {prune} is true or false, and {prune:d} is 1 or 0.
# depth = 4                   # A bare value is fixed.

[search]
games = 400  # The whole budget. Small gains take tens of thousands.
# confirm = 100        # The part of it that confirms the gain; by default 15%.
# opponents = ["old"]  # Absent: self-play.

# [players.old]
# run = "./old_bot"
"""

REFEREE = '''\
"""A stand-in referee: sealed bids for 20 lots. Run as: example_referee.py BOT BOT SEED"""

import random
import subprocess
import sys

*bots, seed = sys.argv[1:]
rng = random.Random(int(seed))
worths = [[rng.randint(1, 100) for _ in range(20)] for _ in bots]
bids = []
for bot, own in zip(bots, worths):
    question = " ".join(map(str, own))
    answer = subprocess.run(bot.split(), input=question, stdout=subprocess.PIPE, text=True)
    bids.append([float(word) for word in answer.stdout.split()])

for seat, own in enumerate(worths):
    if len(bids[seat]) != len(own):
        print(-1)  # A negative score says that the bot failed.
        continue
    rivals = [other for other in bids[:seat] + bids[seat + 1 :] if len(other) == len(own)]
    lots = zip(own, bids[seat], *rivals)
    profit = sum(worth - bid for worth, bid, *others in lots if bid > max(others, default=0))
    print(max(0, round(profit)))
'''

BOT = '''\
"""A stand-in bot: reads what each lot is worth to it, and bids."""

import sys

options = dict(zip(sys.argv[1::2], sys.argv[2::2]))
share, skip_below = float(options["--share"]), int(options["--skip_below"])
for worth in map(int, input().split()):
    print(share * worth if worth >= skip_below else 0)
'''

FILES = {"study.toml": STUDY, "example_referee.py": REFEREE, "example_bot.py": BOT}
"""The text of each file to write, by its name."""


def write_template(folder: Path) -> list[Path]:
    """Write all of the files, the study file first in the list, or none if one exists."""
    written: list[Path] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in FILES.items():
            with (folder / name).open("x", encoding="utf-8") as file:
                written.append(folder / name)
                file.write(text)
    except OSError as error:
        for path in written:
            path.unlink()
        if isinstance(error, FileExistsError):
            raise InputError(
                f"{error.filename} exists, and is left as it is. Move it, or use another folder."
            ) from None
        raise InputError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    return written
