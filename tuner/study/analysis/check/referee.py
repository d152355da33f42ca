"""What `tuner check` tries on a referee's command: Java's options, and the option for the seed."""

import json
import re
from statistics import fmean

from tuner.core.matchups import Matchup, RefereeFailure
from tuner.engine.workers import Workers
from tuner.external.process.tree import temporary_folder
from tuner.external.referees.game import RefereeGame
from tuner.external.referees.hints import SEED_OPTIONS, startup_hint
from tuner.external.referees.warm.java import missing_flags
from tuner.study.analysis.check.games import CheckGames

START_SECONDS = 10.0
"""How long a Java referee runs in the search for an error at its start."""
TIMING_TURNS = 3
MIN_SAVING = 0.1
"""The share of a game's time that flags must save to be recommended."""

_JAVA = re.compile(r"""(?<![^\s/'"])java['"]?(?=\s)""")
_PRINTED_SEED = re.compile(r"""(?:\b|map_)seed"? *[=:] *"?(-?\d+)""")


def error_at_start(game: RefereeGame, games: CheckGames) -> str:
    """Advise --add-opens if a brief start shows the need, since a game would take minutes."""
    if not _JAVA.search(game.command) or "--add-opens" in game.command:
        return ""
    (outcome,) = game.variant(game.command, START_SECONDS).play([_first_matchup(games)])
    hint = startup_hint(outcome.detail) if isinstance(outcome, RefereeFailure) else ""
    return hint and f"The referee cannot start. {hint}"


def faster_command(game: RefereeGame, games: CheckGames) -> str:
    """Advise Java's quick-start flags if they save time, timing games with and without in turn."""
    flags = missing_flags(game.command)
    command = _JAVA.sub(lambda java: " ".join([java[0], *flags]), game.command, count=1)
    if command == game.command:
        return ""
    count = games.workers.count
    usual, quick = (
        CheckGames(games.defaults, Workers(variant, count), games.clock)
        for variant in (game, game.variant(command, game.timeout))
    )
    for turn in range(1, TIMING_TURNS + 1):
        for trial in (quick, usual):
            trial.play([games.defaults], turn * count)
    timed = min(len(usual.seconds), len(quick.seconds))
    if not timed or any(block.faults for block in quick.played[games.defaults].values()):
        return ""
    before, after = fmean(usual.seconds[:timed]), fmean(quick.seconds[:timed])
    if after > (1 - MIN_SAVING) * before:
        return ""
    return (
        f"With flags that start Java sooner, a game took {after:.2f} s in place of {before:.2f} s "
        f"({timed} games each). Use:\n{_as_setting(command)}"
    )


def ignored_seed(game: RefereeGame, games: CheckGames) -> tuple[str, RefereeGame]:
    """Compare the seed that the referee prints with the one it got, and try the other option.

    Returns the advice, if any, and the game as it is with that advice taken.
    """
    if "{seed}" not in game.command.lower() or games.clock.step_is_over:
        return "", game
    matchup = _first_matchup(games)
    printed = _printed_seeds(game, matchup)
    if not printed or matchup.seed in printed:
        return "", game
    advice = f"The referee ignores its seed: it got {matchup.seed}, and printed {printed[0]}."
    for given, other in (SEED_OPTIONS, SEED_OPTIONS[::-1]):
        command = re.sub(rf"(?<!\S){re.escape(given)}", other, game.command, flags=re.IGNORECASE)
        if command != game.command:
            mended = game.variant(command, game.timeout)
            if matchup.seed in _printed_seeds(mended, matchup):
                return f"{advice} It does take {other}. Use:\n{_as_setting(command)}", mended
            advice += f" It takes neither {given} nor {other}."
    return f"{advice} Games are unpaired, so a verdict takes more.", game


def _printed_seeds(game: RefereeGame, matchup: Matchup) -> list[int]:
    with temporary_folder() as folder:
        if isinstance(game.write_replay(matchup, folder), RefereeFailure):
            return []
        output = folder / "stdout.txt"
        text = output.read_text(errors="replace") if output.exists() else ""
    return list(map(int, _PRINTED_SEED.findall(text)))


def _first_matchup(games: CheckGames) -> Matchup:
    return Matchup(games.seeds[0], games.lineup(games.defaults, 0))


def _as_setting(command: str) -> str:
    return f"referee = {json.dumps(command, ensure_ascii=False)}"
