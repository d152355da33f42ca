"""A ConnectX agent that looks one move ahead, and weighs the lines through each landing cell."""

import random
from collections.abc import Callable, Iterator
from typing import Any

DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def make_agent(values: dict[str, float], rng: random.Random) -> Callable[[Any, Any], int]:
    """Kaggle calls an agent with two arguments, so a closure carries the parameters."""

    def agent(observation: Any, config: Any) -> int:
        board, mark = observation.board, observation.mark

        def worth(column: int) -> float:
            row = max(r for r in range(config.rows) if not board[r * config.columns + column])
            total = rng.random() - values["centre"] * abs(column - (config.columns - 1) / 2)
            for line in lines_through(row, column, config):
                cells = [board[cell] for cell in line]
                own, rival = cells.count(mark), cells.count(3 - mark)
                if not rival:
                    total += values["attack"] * values["growth"] ** own
                if not own:
                    total += values["defence"] * values["growth"] ** rival
            return total

        return max((column for column in range(config.columns) if not board[column]), key=worth)

    return agent


def lines_through(row: int, column: int, config: Any) -> Iterator[list[int]]:
    """The cells of each line of winning length that holds this cell."""
    for down, right in DIRECTIONS:
        for first in range(1 - config.inarow, 1):
            cells = [
                (row + down * n, column + right * n) for n in range(first, first + config.inarow)
            ]
            if all(0 <= r < config.rows and 0 <= c < config.columns for r, c in cells):
                yield [r * config.columns + c for r, c in cells]
