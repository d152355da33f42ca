"""Play one game turn by turn from Python, so that a recording can read each position."""

from collections.abc import Iterator

from tuner.core.matchups import GameResult, Matchup
from tuner.games.greed.batch import Batch
from tuner.games.greed.state import World


def play_by_turns(world: World, matchup: Matchup) -> Iterator[GameResult | None]:
    """Yield None before each turn, for the caller to read `world`, and at last the result."""
    batch = Batch(world, [matchup])
    batch.play(0)
    while not batch.entries["is_over"][0]:
        yield None
        batch.play(1)
    yield batch.results()[0]
