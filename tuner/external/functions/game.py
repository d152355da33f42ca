"""A game that is a Python function: `play(seats: list[dict], seed: int) -> list[float]`."""

import inspect
import math
import os
import reprlib
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, chdir, nullcontext
from pathlib import Path
from typing import Any, Literal

from tuner.core.errors import InputError, unknown
from tuner.core.game import Game
from tuner.core.matchups import (
    BotFailure,
    GameResult,
    Matchup,
    RefereeFailure,
    int_if_whole,
    ranks_from_scores,
)
from tuner.core.players import Player
from tuner.external.functions.alarm import OutOfTime, SetAlarm, alarm
from tuner.external.functions.loader import (
    describe_raised,
    load_with_neighbours,
    prints_to_files,
    prints_to_stderr,
    user_traceback,
)
from tuner.external.outcome import Outcome
from tuner.external.self_reports import SelfReport, with_reports
from tuner.external.tags import to_tags
from tuner.project.checkout import Checkout
from tuner.project.references import hash_files


class _WrongReturn(Exception):
    """The function returned no valid result. The message says why."""


class FunctionGame(Game):
    """Calls a user's function, named as in "arena.py:play", for each matchup."""

    workers: Literal["threads", "processes"] = "processes"

    def __init__(
        self,
        target: str,
        *,
        folder: Path,
        seats: tuple[int, ...],
        timeout: float = 120,
        lower_is_better: bool = False,
        frozen: Checkout | None = None,
    ) -> None:
        """Make the game from the files in `folder`, or from their `frozen` copy.

        A function that may read files works in the copy of the folder that tuner started in.
        """
        self._file, _, self._function = target.rpartition(":")
        if not self._file or not self._function.isidentifier():
            raise InputError(f'function takes a file and a name, as in "arena.py:play": {target!r}')
        self._home, self._frozen = folder.absolute(), frozen
        if not os.path.isfile(self._path):
            raise InputError(f"The game's file {self._path} does not exist.")
        self.name = target
        self.seats = seats
        self.timeout = timeout
        self._lower_is_better = lower_is_better
        self._files = hash_files([self._path], self._folder, is_loaded=True)
        self._working_folder: str | None = None
        if frozen:
            self._files = {frozen.original(key): digest for key, digest in self._files.items()}
            if frozen.manifest.has_data:
                self._working_folder = os.path.relpath(Path.cwd(), frozen.home)

    @property
    def _folder(self) -> Path:
        return self._frozen.folder if self._frozen else self._home

    @property
    def _path(self) -> Path:
        file = self._frozen.resolve(self._file) if self._frozen else self._file
        return self._folder / os.path.expanduser(file)

    def identity(self) -> dict[str, Any]:
        reverse = {"lower_is_better": True} if self._lower_is_better else {}
        return {"function": self.name, "files": self._files} | reverse

    def files(self) -> list[Path]:
        return [] if self._frozen else [self._folder / key for key in self._files]

    def prepare(self, players: Sequence[Player]) -> None:
        with prints_to_stderr(), self._in_folder():
            self._load()

    def play(self, matchups: Sequence[Matchup]) -> list[GameResult | RefereeFailure]:
        with prints_to_stderr(), self._in_folder():
            function = self._load()
            with alarm() as set_alarm:
                return [self._play_one(function, matchup, set_alarm) for matchup in matchups]

    def write_replay(self, matchup: Matchup, folder: Path) -> GameResult | RefereeFailure:
        """Play the matchup, and keep what the function prints."""
        with prints_to_stderr(), self._in_folder():
            function = self._load()
        with prints_to_files(folder), self._in_folder(), alarm() as set_alarm:
            return self._play_one(function, matchup, set_alarm)

    def _in_folder(self) -> AbstractContextManager[None]:
        if self._frozen is None or self._working_folder is None:
            return nullcontext()
        folder = self._frozen.place(self._working_folder)
        folder.mkdir(parents=True, exist_ok=True)
        return chdir(folder)

    def _load(self) -> Callable[..., object]:
        packages = self._frozen.python_path if self._frozen else []
        module = load_with_neighbours(self._path, tuple(self._files.values()), packages)
        function = getattr(module, self._function, None)
        if not callable(function):
            names = [name for name, value in vars(module).items() if inspect.isfunction(value)]
            raise unknown("function", self._function, names, f"in {self._path.name}")
        return function

    def _play_one(
        self, function: Callable[..., object], matchup: Matchup, set_alarm: SetAlarm
    ) -> GameResult | RefereeFailure:
        try:
            try:
                set_alarm(self.timeout)
                returned = function(
                    [dict(player.items) for player in matchup.players], matchup.seed
                )
            finally:
                set_alarm(0)
        except OutOfTime as error:
            reason = f"{self.name} did not return in {self.timeout:g} s."
            return RefereeFailure(reason, self.replay_command(matchup), user_traceback(error), True)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            detail = user_traceback(error)
            reason = f"{self.name} {describe_raised(error)}"
            return RefereeFailure(reason, self.replay_command(matchup), detail)
        try:
            return self._result(returned, matchup)
        except _WrongReturn as wrong:
            shown = returned.scores if isinstance(returned, Outcome) else returned
            reason = f"{self.name} returned {reprlib.repr(shown)}: {wrong}."
            return RefereeFailure(reason, self.replay_command(matchup))

    def _result(self, returned: object, matchup: Matchup) -> GameResult:
        seats = len(matchup.players)
        if not isinstance(returned, Outcome):
            scores = _scores(returned, seats, ())
            return GameResult(
                ranks_from_scores(scores, lower_is_better=self._lower_is_better), scores
            )
        failed = _failed_seats(returned.failed, seats)
        scores = _scores(returned.scores, seats, failed)
        if not isinstance(returned.tags, Mapping):
            raise _WrongReturn("its tags must be a dict")
        failures = tuple(
            BotFailure(seat, "the game reported it as failed", self.replay_command(matchup))
            for seat in failed
        )
        ranks = ranks_from_scores(scores, lower_is_better=self._lower_is_better)
        result = GameResult(ranks, scores, failures, to_tags(returned.tags.items()))
        return with_reports(result, _reports(returned.stats, seats))

    def replay_command(self, matchup: Matchup) -> str:
        """Return a shell command that calls the function again with the same arguments."""
        seats = [player.values for player in matchup.players]
        code = (
            f"import runpy, sys; sys.path.insert(0, {str(self._path.parent)!r}); "
            f"print(runpy.run_path({str(self._path)!r})[{self._function!r}]"
            f"({seats!r}, {matchup.seed}))"
        )
        if not any(special in code for special in '"$`\\!'):
            return f'{shlex.quote(sys.executable)} -c "{code}"'  # Far easier to read.
        return shlex.join([sys.executable, "-c", code])


def _scores(returned: Any, seats: int, failed: Sequence[int]) -> tuple[float, ...]:
    """Check the returned scores. A failed seat without a finite one gets 0."""
    if hasattr(returned, "tolist"):
        returned = returned.tolist()
    if not isinstance(returned, list | tuple) or len(returned) != seats:
        raise _WrongReturn(f"it must return a list of {seats} scores, or an Outcome")
    scores = []
    for seat, raw in enumerate(returned):
        try:
            score = math.nan if isinstance(raw, str | bytes) else float(raw)
        except (TypeError, ValueError, OverflowError):
            score = math.nan
        if not math.isfinite(score):
            if seat not in failed:
                raise _WrongReturn(
                    f"the score of seat {seat} is no finite number. "
                    f"If that bot failed, return Outcome(scores, failed=[{seat}])"
                )
            score = 0.0
        scores.append(int_if_whole(score))
    return tuple(scores)


def _reports(stats: Any, seats: int) -> list[SelfReport]:
    is_list = isinstance(stats, list | tuple) and len(stats) in (0, seats)
    if not (is_list and all(isinstance(figures, Mapping | None) for figures in stats)):
        raise _WrongReturn(f"its stats must be a list of {seats} dicts, one for each seat")
    for name, value in (figure for figures in stats for figure in (figures or {}).items()):
        if not (isinstance(name, str) and (value is None or hasattr(value, "__float__"))):
            raise _WrongReturn(f"its stats take names and numbers, not {name!r}: {value!r:.40}")
    return [SelfReport((figures or {}).items()) for figures in stats]


def _failed_seats(failed: Any, seats: int) -> list[int]:
    try:
        listed = list(failed.tolist() if hasattr(failed, "tolist") else failed)
        if all(seat in range(seats) and not isinstance(seat, bool) for seat in listed):
            return sorted({int(seat) for seat in listed})
    except (TypeError, ValueError):
        pass
    raise _WrongReturn(f"failed must list seats from 0 to {seats - 1}, not {reprlib.repr(failed)}")
