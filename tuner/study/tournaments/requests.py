"""What the requests of a match, a sweep and a league have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field

from tuner.core.players import Player
from tuner.store.log import LoggedContest
from tuner.store.runs import Run
from tuner.study.config.setup import Setup
from tuner.study.runs import fingerprint
from tuner.study.runs.lifecycle import DEFAULT_SEED
from tuner.study.runs.records import Request
from tuner.study.runs.stored_players import resolve_players

MAX_PLAYERS = 64


class TournamentRequest(Request):
    """A request to measure players that are all known from the start."""

    seed: int = DEFAULT_SEED
    fingerprint: dict[str, Any] = Field(default={}, exclude=True)
    """Both are filled in once it is known which stored run goes on, if any."""

    @abstractmethod
    def question(self) -> dict[str, Any]:
        """Return what the command asks, as JSON. A run never goes on with another question."""

    def with_fingerprint(self, setup: Setup, players: Sequence[Player]) -> Self:
        """Return the request with the fingerprint of the game and players that are to play it."""
        return self.changed(
            fingerprint={
                "question": self.question(),
                "game": fingerprint.of_game(setup.game),
                "players": {player.name: fingerprint.of_player(player) for player in players},
                "seed": self.seed,
            }
        )


def named_players(run: Run, setup: Setup, contest: LoggedContest) -> Sequence[Player]:
    """Return the players of a match's or a league's contest, which it knows by their names."""
    return resolve_players(setup, contest.names, run.database)
