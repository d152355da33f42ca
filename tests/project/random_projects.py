"""Seeded projects whose bots read files of every kind, in every way, in and beside their folder."""

import random
from pathlib import Path

PLACES = [
    *("w.txt", "data/w.bin", "data/deep/table", "lib/a.sh", "net_3.dat", "target/x.txt"),
    *("logs/best.txt", "replays/seed.json", "trace.log", ".weights", ".config/w.ini"),
    *("settings.env", ".env", "secrets/w.txt", "node_modules.txt", "with space.txt"),
    *("../common/w.txt", "../w.txt", "../../far/w.txt", "../other/logs/w.txt"),
]


def spelled(path, chance):
    """Return a shell word for a path: plain, absolute, a link, a pattern, or past any guess."""
    way = chance.choice(["plain", "plain", "absolute", "link", "pattern", "computed"])
    if way == "absolute":
        return f'"{Path(path).resolve()}"'
    if way == "link":
        link = Path(f"alias{chance.randrange(10**6)}")
        link.symlink_to(path)
        return str(link)
    if way == "pattern":
        return f'"{path[:-1]}"?'
    if way == "computed":
        octal = "".join(f"\\{ord(letter):03o}" for letter in path)
        return f"\"$(printf '{octal}')\""
    return f'"{path}"'


def make_project(seed):
    """Write bot.sh and its surroundings into the working folder. Return the files that it may read.

    The bot prints a number that depends on all that it finds.
    """
    chance = random.Random(seed)
    paths = chance.sample(PLACES, 7)
    for path in paths:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(f"{chance.random()}\n")
        if chance.random() < 0.2:
            Path(path).chmod(0o600)
    reads = "\n".join(f"cat {spelled(path, chance)}" for path in paths[:6])
    Path("bot.sh").write_text(f"{{\n{reads}\n}} 2> /dev/null | cksum | cut -c1-7\n")
    Path("bot.sh").chmod(0o644)
    return [*paths, "bot.sh"]
