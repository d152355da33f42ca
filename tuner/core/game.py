"""The Game protocol, and the optional protocols beside it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, TextIO, runtime_checkable

from tuner.core.errors import InputError
from tuner.core.matchups import GameResult, Matchup, RefereeFailure
from tuner.core.players import Bot, Player
from tuner.core.recording import Recording


class Game(Protocol):
    """Plays batches of matchups. Picklable, and safe to call from several threads at once."""

    name: str
    seats: tuple[int, ...]
    """The numbers of seats that this run plays with."""
    workers: Literal["threads", "processes"] = "threads"
    seeded: bool = True
    """False where the seed cannot reach the game."""
    known_to_vary: bool = False
    """True where other seeds are known to give other games, so equal results are no repeats."""
    openings: int | None = None
    """The size of its opening book, if the seed only picks opening `seed % openings` from one.

    A run then uses each opening once before any again. Two blocks of the same players from the
    same opening may be the same games.
    """
    pinned: Mapping[str, Path] = {}
    """More files than `identity` covers that hold its rules, each under a lasting name.

    A run stores their state, and goes on only while that is the same.
    """
    strategies: Sequence[Bot] = ()
    """The compiled strategies that it comes with. The first is tuned by default."""
    pool: Sequence[str] = ()
    """The names of the built-in players that "pool" stands for."""
    hosts_programs: bool = False
    """Whether a command can take a seat."""
    takes_options: bool = False
    """Whether its bots are engines, which get their values as UCI options."""
    player_advice: str = "Use a strategy, or a study file with a referee."
    """What to tell a user who gives it a kind of player that it does not take."""
    cores_per_game: int = 1
    """The most cores that one game keeps busy. `prepare` may raise it."""
    start_seconds: float = 0.0
    """How long a bot takes to start, in a game that keeps bots alive. `prepare` measures it."""
    record_name: str = "record.txt"
    """The name of the file for a game's own text, `GameResult.record`."""

    @property
    def built_in(self) -> Sequence[Player]:
        """Return the players that it comes with, which users give by name."""
        return ()

    def make_bot(self, name: str, table: Mapping[str, Any]) -> Bot:
        """Make the bot that a study file describes. Raises InputError.

        `table` has the keys of [bot] or [players.NAME], with the bot's `folder` and `params`.
        """
        raise self.refusal_of_programs()

    def refusal_of_programs(self) -> InputError:
        """Return the error for a command as a player, in a game that hosts no programs."""
        return InputError(
            f"{self.name} has no protocol over which a program could play. {self.player_advice}"
        )

    def identity(self) -> dict[str, Any]:
        """Return, as JSON, all that decides its results. A run cannot resume if this changes."""

    def describe_limit(self, players: Sequence[Player] = ()) -> str:
        """Return how long these players may think, as in "2,000 nodes a move". "" if unknown."""
        return ""

    def longer(self) -> "Game | None":
        """Return this game with several times the thinking, if its limit is work and not time."""
        return None

    def files(self) -> Sequence[Path]:
        """Return the absolute paths of the user's files that a remote worker must see too."""
        return ()

    def installed(self) -> Mapping[str, str]:
        """Return the version or hash, on this machine, of each installed thing that referees it."""
        return {}

    def prepare(self, players: Sequence[Player]) -> None:
        """Compile, build or look up what these players need. Raises InputError if it cannot.

        The coordinator calls it before a run, with the players known by then. `play` must also
        work without it: on a remote worker, and for the same bots with other values.
        """
        return

    def play(self, matchups: Sequence[Matchup]) -> Sequence[GameResult | RefereeFailure]:
        """Return each matchup's outcome, which depends on its seed and its players alone."""

    def replay_command(self, matchup: Matchup) -> str:
        """Return a shell command for a matchup that killed its worker process, if there is one."""
        return ""

    def abort(self) -> None:
        """End the programs of all games in flight, at once. Their outcomes are never read."""
        return

    def close(self) -> None:
        """End the programs that it keeps alive between games. It can still play afterwards."""
        return


class Verification(NamedTuple):
    """How many of the official engine's recorded steps and endings the simulator reproduced."""

    steps: int
    matched: int
    games: int
    endings_matched: int
    first_difference: str | None
    """The game, the step and what differs."""
    within_rounding: bool = False
    """Steps differ, but only as the rounded numbers in the recordings must be expected to."""


@runtime_checkable
class Recorder(Protocol):
    """A game that can record a matchup, for `tuner watch`."""

    def record(self, matchup: Matchup) -> Recording:
        """Play the very game that `play` would, and keep every turn."""


@runtime_checkable
class ReplayWriter(Protocol):
    """A game that writes its own files of a matchup, for `tuner replay` and `--keep-lost`."""

    def write_replay(self, matchup: Matchup, folder: Path) -> GameResult | RefereeFailure:
        """Play the game that `play` would, and leave its logs and pages in this empty folder.

        Like `play`, it runs on workers, several at once. A page is best named `replay.html`:
        `tuner replay -o PAGE.html` then writes that alone. The caller writes `GameResult.record`.
        """


@runtime_checkable
class KeepsBotsAlive(Protocol):
    """A game whose bots play one game after another in the same process."""

    def has_short_games(self, player: Player) -> bool:
        """Return whether, by its limits, the player's game costs about as little as a start."""

    def remembers_games(self, player: Player) -> bool:
        """Return whether the player's bot is seen to play otherwise than a newly started one."""


@runtime_checkable
class ReplayReader(Protocol):
    """A game that can show its official engine's replay files."""

    def read_replay(self, path: Path) -> Recording:
        """Read a replay that the game's official engine wrote."""


@runtime_checkable
class Verifier(Protocol):
    """A game that supports `tuner verify`."""

    def verify(self, path: Path) -> Verification:
        """Check the simulator against games recorded by the official engine."""


@runtime_checkable
class ProtocolBot(Protocol):
    """A game whose strategies can run as programs, for `tuner bot`."""

    def run_as_bot(self, player: Player, incoming: TextIO, outgoing: TextIO) -> None:
        """Play one game as a bot, over the official protocol."""
