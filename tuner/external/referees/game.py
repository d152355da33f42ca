"""A game that the user's own referee plays: one process for each game, which starts the bots."""

import copy
import logging
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from tuner.core.errors import InputError, unknown
from tuner.core.matchups import BotFailure, GameResult, Matchup, RefereeFailure, ranks_from_scores
from tuner.core.players import Player
from tuner.external.bots.build import BuildFailed
from tuner.external.bots.commands import Command, check_program, launch
from tuner.external.bots.folders import start_run
from tuner.external.bots.program_game import ProgramGame
from tuner.external.process.run import Finished, describe_exit, describe_start_error, run_program
from tuner.external.process.shortages import setup_failure, stop_if_shortage
from tuner.external.process.templates import placeholders, require_program, require_scripts
from tuner.external.process.tree import Launch, ProcessTree, Start, temporary_folder
from tuner.external.referees.bot_arguments import (
    bot_argument,
    kept_bot_name,
    temporary_bot_name,
    with_input_copied,
)
from tuner.external.referees.command import RefereeCommand
from tuner.external.referees.formats import FORMATS, RELAYED, ParsedGame, Unreadable, read_output
from tuner.external.referees.hints import output_hint
from tuner.external.referees.rule_files import rule_files
from tuner.external.referees.warm.java import is_java
from tuner.external.referees.warm.playings import MAX_HEARD_BYTES, Played
from tuner.external.referees.warm.pool import HostPool
from tuner.external.self_reports import reports_in_log, with_reports
from tuner.project.digests import digest_of_file
from tuner.project.references import hash_files, named_programs
from tuner.project.surroundings import program_on_path

log = logging.getLogger(__name__)

MAX_QUOTED_OUTPUT = 800
_NEW_FOLDER = "\0"
"""Stands for {game_dir} in a command that is only printed. No real word holds it."""

_pools: dict[str, HostPool] = {}
"""By referee, and for the whole process: a cluster's worker gets a new copy of the game with each
batch."""


class RefereeGame(ProgramGame):
    """Runs a referee command for each matchup, and reads the result from its output."""

    def __init__(
        self,
        command: str,
        *,
        result: str,
        folder: Path,
        seats: tuple[int, ...],
        timeout: float = 120,
        negative_is_failure: bool = True,
        lower_is_better: bool = False,
        bot_file: str | None = None,
        warm: bool = True,
    ) -> None:
        """With `bot_file`, such as "bots/{name}", the referee gets names in place of commands.

        With `warm`, a referee in Java keeps its JVM between games, which changes no result.
        """
        if result not in FORMATS:
            raise unknown("result format", result, FORMATS)
        if lower_is_better and result != "scores":
            raise InputError(f'lower_is_better reverses scores, but result = "{result}" has ranks.')
        if bot_file is not None and placeholders([bot_file]) != ["name"]:
            raise InputError('bot_file needs {name} and no other placeholder: "bots/{name}.exe"')
        self._command = RefereeCommand(command, seats, starts_bots=result != RELAYED)
        self.command = command
        self.name = "referee"
        self.seats = seats
        self.seeded = self._command.uses("seed")
        self.timeout = timeout
        self._result = result
        self._folder = folder.absolute()
        self._negative_is_failure = negative_is_failure
        self._lower_is_better = lower_is_better
        self._bot_file = bot_file
        self._is_warm = warm and is_java(self._command)
        self._warned_of_lists = False
        self._files = hash_files(named_programs(self._command.words, self._folder), self._folder)
        found = rule_files(self._command, self._folder)
        self.pinned = {name: path for name, path in found.items() if name not in self._files}
        self._identity = {
            "referee": command,
            "result": result,
            "negative_is_failure": negative_is_failure,
            "files": self._files,
        } | ({"lower_is_better": True} if lower_is_better else {})

    def variant(self, command: str, timeout: float) -> Self:
        """Return the same game, cold, with other options and at most this time-out."""
        other = copy.copy(self)
        other._is_warm = False
        other.command, other.timeout = command, min(timeout, self.timeout)
        other._command = RefereeCommand(command, self.seats, starts_bots=self._result != RELAYED)
        return other

    def identity(self) -> dict[str, Any]:
        """Return the command, format and file hashes.

        Not the time-out, so a run may resume with more.
        """
        return self._identity

    def files(self) -> list[Path]:
        return [self._folder / key for key in self._files]

    def installed(self) -> dict[str, str]:
        word = self._command.words[0]
        program = program_on_path(word, self._command.env.get("PATH"))
        return {word: digest_of_file(str(program))} if program else {}

    def prepare(self, players: Sequence[Player]) -> None:
        words = self._command.words
        if not placeholders(words[:1]):
            require_program(words[0], self._folder, "The referee", self._command.env)
        require_scripts(words, self._folder, "The referee")
        start_run()
        for player in players:
            check_program(player)

    def play(self, matchups: Sequence[Matchup]) -> list[GameResult | RefereeFailure]:
        return [self._outcome(matchup, None) for matchup in matchups]

    def write_replay(self, matchup: Matchup, folder: Path) -> GameResult | RefereeFailure:
        """Play the matchup, and keep the referee's two output streams and its {game_dir}."""
        return self._outcome(matchup, folder)

    def close(self) -> None:
        if self._is_warm and (pool := _pools.pop(self._pool_key, None)):
            pool.close()

    @property
    def hosts(self) -> HostPool | None:
        """Return this process's warm hosts for the referee, or None if it is to have none."""
        if not self._is_warm:
            return None
        stdin = subprocess.PIPE if self._result == RELAYED else subprocess.DEVNULL
        return _pools.setdefault(self._pool_key, HostPool(self._command, self._folder, stdin))

    @property
    def _pool_key(self) -> str:
        return repr((self._folder, self._identity))

    def _outcome(self, matchup: Matchup, kept: Path | None) -> GameResult | RefereeFailure:
        try:
            return self._play_one(matchup, kept)
        except OSError as error:
            return setup_failure(error)

    def _play_one(self, matchup: Matchup, kept: Path | None) -> GameResult | RefereeFailure:
        bots, unbuilt = [], []
        for seat, player in enumerate(matchup.players):
            try:
                bots.append(launch(player))
            except BuildFailed as error:
                unbuilt.append(error.at_seat(seat))
        if unbuilt:
            return forfeit(unbuilt, len(matchup.players))
        play = partial(self._run, bots, matchup, kept)
        if kept or not (hosts := self.hosts):
            return play(False, ProcessTree).outcome
        commands = {p.bot.spec.run for p in matchup.players if isinstance(p.bot, Command)}
        return hosts.play(partial(play, False), partial(play, True), commands)

    def _run(
        self, bots: list[Launch], matchup: Matchup, kept: Path | None, records: bool, start: Start
    ) -> Played:
        """Play a matchup between bots that are built. Its logs go into the folder `kept`.

        With `records`, what the bots are told is returned too.
        """
        with ExitStack() as cleanup:
            game_dir = self._game_dir(cleanup, kept)
            copies = []
            if records:
                folder = cleanup.enter_context(temporary_folder())
                copies = [folder / f"input-{seat}" for seat in range(len(bots))]
            referee = self._referee(bots, matchup.seed, cleanup, game_dir, copies)
            try:
                finished = run_program(referee, self.timeout, start=start, logs=kept)
            except OSError as error:
                stop_if_shortage(error)
                reason = f"The referee {describe_start_error(referee, error)}."
                return Played(RefereeFailure(reason, self._replay(bots, matchup.seed)))
            outcome = self._result_of(finished, bots, matchup)
            if game_dir and isinstance(outcome, GameResult):
                outcome = with_reports(outcome, reports_in_log(game_dir, len(bots)))
            return Played(outcome, tuple(map(_read_copy, copies)))

    def _result_of(
        self, finished: Finished, bots: list[Launch], matchup: Matchup
    ) -> GameResult | RefereeFailure:
        try:
            parsed = self._read(finished, matchup)
        except Unreadable as problem:
            hint = output_hint(finished, self._result, self.seats)
            reason = f"The referee {problem}. {hint}".rstrip()
            replay = self._replay(bots, matchup.seed)
            return RefereeFailure(reason, replay, _both_streams(finished), finished.status is None)
        failures = tuple(
            BotFailure(seat, reason, self._replay(bots, matchup.seed), finished.stderr_tail)
            for seat, reason in parsed.failed.items()
        )
        result = GameResult(parsed.ranks, parsed.scores, failures, parsed.tags)
        return with_reports(result, parsed.reports)

    def _referee(
        self,
        bots: list[Launch],
        seed: int,
        cleanup: ExitStack | None,
        game_dir: Path | None = None,
        copies: Sequence[Path] = (),
    ) -> Launch:
        """Return the referee's command for one game.

        Without `cleanup`, the files that it names stay. `copies` get the bots' inputs, by seat.
        """
        if self._bot_file is None:
            one_word = self._command.nests_players
            texts = [bot_argument(bot, self._folder, one_word=one_word) for bot in bots]
            if copies:
                texts = list(map(with_input_copied, texts, copies))
        elif cleanup is None:
            texts = [kept_bot_name(bot, self._folder, self._bot_file) for bot in bots]
        else:
            names = (temporary_bot_name(bot, self._folder, self._bot_file) for bot in bots)
            texts = [cleanup.enter_context(name) for name in names]
        return self._command.launch(texts, seed, str(game_dir or _NEW_FOLDER), self._folder)

    def _game_dir(self, cleanup: ExitStack, kept: Path | None = None) -> Path | None:
        """Make the folder for {game_dir}, if the command has that."""
        if not self._command.uses("game_dir"):
            return None
        if kept is not None:
            (kept / "game_dir").mkdir()
            return kept.absolute() / "game_dir"
        return cleanup.enter_context(temporary_folder())

    def _replay(self, bots: list[Launch], seed: int) -> str:
        """Return a shell command that plays this game again, with a new {game_dir}."""
        command = self._referee(bots, seed, None).command_line
        if _NEW_FOLDER not in command:
            return command
        command = command.replace(f" '{_NEW_FOLDER}'", ' "$game_dir"')
        return "game_dir=$(mktemp -d) && " + command.replace(_NEW_FOLDER, "'\"$game_dir\"'")

    def _read(self, finished: Finished, matchup: Matchup) -> ParsedGame:
        if finished.status is None:
            raise Unreadable(f"did not end in {self.timeout:g} s (timeout under [game])")
        if finished.status:
            raise Unreadable(describe_exit(finished.status))
        games = read_output(
            finished.stdout,
            self._result,
            len(matchup.players),
            negative_is_failure=self._negative_is_failure,
            lower_is_better=self._lower_is_better,
        )
        if len(games) > 1 and not self._warned_of_lists:
            self._warned_of_lists = True
            log.warning(
                f"The referee reports {len(games)} games at once. They may share a map, so one "
                "of them counts, picked at random. A referee that plays one game wastes none."
            )
        return games[matchup.seed % len(games)]


def forfeit(failures: Sequence[BotFailure], seats: int) -> GameResult:
    """Return the result of a game that these failures cut short. The other seats come first."""
    failed = {failure.seat for failure in failures}
    scores = tuple(int(seat not in failed) for seat in range(seats))
    return GameResult(ranks_from_scores(scores), scores, tuple(failures))


def _read_copy(path: Path) -> bytes:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.read(MAX_HEARD_BYTES)
    return b""


def _both_streams(finished: Finished) -> str:
    stdout = finished.stdout[-MAX_QUOTED_OUTPUT:].decode(errors="replace").strip()
    stderr = finished.stderr_tail[-3 * MAX_QUOTED_OUTPUT :].strip()
    streams = {"Standard output": stdout, "Standard error": stderr}
    return "\n".join(f"{name}:\n{text}" for name, text in streams.items() if text)
