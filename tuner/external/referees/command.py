"""The referee's command: its placeholders, checked, and filled in for one game."""

import re
from collections.abc import Sequence
from pathlib import Path

from tuner.core.errors import InputError, unknown
from tuner.core.params import MAX_SEATS
from tuner.external.process.templates import fill, placeholders, split_command
from tuner.external.process.tree import Launch
from tuner.external.referees.formats import RELAYED
from tuner.external.referees.hints import USE_RELAY

SEAT_NAMES = tuple(f"p{seat}" for seat in range(1, MAX_SEATS + 1))
PLACEHOLDERS = ("seed", "players", "game_dir", *SEAT_NAMES)


class RefereeCommand:
    """A referee's command template, checked for the numbers of seats in use.

    Placeholders are read in either case, so cgarena's {SEED} and {P1} work as they are.
    """

    def __init__(self, text: str, seats: tuple[int, ...], *, starts_bots: bool = True) -> None:
        if not seats or not all(2 <= count <= MAX_SEATS for count in seats):
            raise InputError(f"A referee takes from 2 to {MAX_SEATS} players, not {list(seats)}.")
        if psyleague := re.search(r"%(?:P\d|ALL_PLAYERS|DIR)%", text):
            raise InputError(
                f"The referee command holds psyleague's {psyleague[0]}. Write {{p1}} or "
                "{players} in place of the whole path of a bot. psyleague's stock script "
                "takes the bots' commands, so `python3 play_game.py {players}` is all it needs. "
                'For a script that takes names, add under [game]: bot_file = "bots/{name}"'
            )
        self.words, self.env = split_command(text, "The referee command")
        written = placeholders([*self.words, *self.env.values()])
        for name in written:
            if name.lower() not in PLACEHOLDERS:
                error = unknown("placeholder", name, PLACEHOLDERS, "in the referee command")
                raise InputError(f"{error} Parameters belong in the bot's run command.")
        self._lower_case = {name: name.lower() for name in written}
        if starts_bots:
            self._check_seats(max(seats))
        elif any(map(self.uses, ("players", *SEAT_NAMES))):
            raise InputError(
                f'With result = "{RELAYED}", tuner starts the bots. '
                "Leave them out of the referee command."
            )
        self.nests_players = any(
            re.search(r"\s", word) and _names(word) & {"players", *SEAT_NAMES}
            for word in self.words
        )
        """A bot stands inside a longer text, such as the script of `sh -c`."""

    def uses(self, name: str) -> bool:
        return name in self._lower_case.values()

    def launch(self, bots: Sequence[str], seed: int, game_dir: str, folder: Path) -> Launch:
        """Fill in the command for one game, leaving out the options of empty seats."""
        texts = dict.fromkeys(SEAT_NAMES, "") | dict(zip(SEAT_NAMES, bots, strict=False))
        texts |= {"seed": str(seed), "game_dir": game_dir, "players": " ".join(bots)}
        empty_seats = set(SEAT_NAMES[len(bots) :])
        argv: list[str] = []
        for before, word in zip(("", *self.words), self.words, strict=False):
            names = set() if re.search(r"\s", word) else _names(word)
            if empty := names & empty_seats:
                if re.fullmatch(rf"-[\w-]*{min(empty)[1:]}", before) or self._is_repeated(before):
                    argv.pop()  # The -p3 of `-p3 {p3}`.
            elif "players" in names:
                argv += [self._fill(word, texts | {"players": bot}) for bot in bots]
            else:
                argv.append(self._fill(word, texts))
        env = {name: self._fill(value, texts) for name, value in self.env.items()}
        return Launch(tuple(argv), env, folder)

    def _is_repeated(self, word: str) -> bool:
        """Return whether the word is a repeated option, like --bot in `--bot {p1} --bot {p2}`."""
        return word.startswith("-") and self.words.count(word) > 1

    def _fill(self, word: str, texts: dict[str, str]) -> str:
        return fill(word, {written: texts[name] for written, name in self._lower_case.items()})

    def _check_seats(self, max_seats: int) -> None:
        if not any(map(self.uses, ("players", *SEAT_NAMES))):
            raise InputError(
                "The referee command names no bots. Add {p1} and {p2} where it takes them, "
                f"as in `-p1 {{p1}} -p2 {{p2}}`, or {{players}} for all. {USE_RELAY}"
            )
        if self.uses("players"):
            return
        for name in SEAT_NAMES[:max_seats]:
            if not self.uses(name):
                raise InputError(
                    f"The referee command lacks {{{name}}}, but games have {max_seats} players. "
                    "Add it, or change players under [game]."
                )


def _names(word: str) -> set[str]:
    """Return the placeholders in a word, in lower case."""
    return {name.lower() for name in placeholders([word])}
