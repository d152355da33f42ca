"""A ConnectX agent that looks one move ahead, and weighs the lines through each landing cell."""

import random
from collections.abc import Iterator
from typing import Any

# These values are poor on purpose.
ATTACK = 0.2  # tune 0..1 Worth of a line that we can still fill
DEFENCE = 0.02  # tune 0..1 Worth of spoiling the rival's line
GROWTH = 1.5  # tune 1..10 log Factor for each piece in a line
CENTRE = 0.0  # tune 0..1 Cost of each column from the centre

DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def lines_through(row: int, column: int, config: Any) -> Iterator[list[int]]:
    """The cells of each line of winning length that holds this cell."""
    for down, right in DIRECTIONS:
        for first in range(1 - config.inarow, 1):
            cells = [
                (row + down * n, column + right * n) for n in range(first, first + config.inarow)
            ]
            if all(0 <= r < config.rows and 0 <= c < config.columns for r, c in cells):
                yield [r * config.columns + c for r, c in cells]


def agent(observation: Any, config: Any) -> int:
    """Kaggle takes the file's last function for the agent."""
    board, mark = observation.board, observation.mark

    def worth(column: int) -> float:
        row = max(r for r in range(config.rows) if not board[r * config.columns + column])
        # ConnectX has no luck of its own, so this noise is what varies the games.
        total = random.random() - CENTRE * abs(column - (config.columns - 1) / 2)
        for line in lines_through(row, column, config):
            cells = [board[cell] for cell in line]
            own, rival = cells.count(mark), cells.count(3 - mark)
            if not rival:
                total += ATTACK * GROWTH**own
            if not own:
                total += DEFENCE * GROWTH**rival
        return total

    return max((column for column in range(config.columns) if not board[column]), key=worth)
