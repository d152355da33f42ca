"""A Hungry Geese agent that weighs food against danger in each of the cells next to its head."""

from typing import Any

HUNGER = 2.0  # tune 0..3 Cost of each step to the nearest food
FEAR = 0.0  # tune 0..10 Cost of a cell that a rival's head can reach too
ROOM = 0.0  # tune 0..3 Worth of each free cell beyond it

MOVES = {"NORTH": (-1, 0), "SOUTH": (1, 0), "WEST": (0, -1), "EAST": (0, 1)}
previous_head = None  # A goose may not turn back. Each seat has its own copy of this variable.


def neighbours(cell: int, config: Any) -> dict[str, int]:
    row, column = divmod(cell, config.columns)
    return {
        move: (row + down) % config.rows * config.columns + (column + right) % config.columns
        for move, (down, right) in MOVES.items()
    }


def distance(cell: int, other: int, config: Any) -> int:
    """The number of steps between two cells, on a board that wraps round."""
    rows = abs(cell // config.columns - other // config.columns)
    columns = abs(cell % config.columns - other % config.columns)
    return min(rows, config.rows - rows) + min(columns, config.columns - columns)


def agent(observation: Any, config: Any) -> str:
    global previous_head
    head = observation.geese[observation.index][0]
    taken = {cell for goose in observation.geese for cell in goose} | {previous_head}
    rivals = [goose[0] for goose in observation.geese if goose and goose[0] != head]
    contested = {cell for rival in rivals for cell in neighbours(rival, config).values()}
    previous_head = head

    def worth(cell: int) -> tuple[bool, float]:
        steps = min((distance(cell, food, config) for food in observation.food), default=0)
        free = len(set(neighbours(cell, config).values()) - taken)
        return cell not in taken, ROOM * free - HUNGER * steps - FEAR * (cell in contested)

    cells = neighbours(head, config)
    return max(cells, key=lambda move: worth(cells[move]))
