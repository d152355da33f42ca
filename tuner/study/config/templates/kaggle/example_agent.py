"""A ConnectX agent to try tuner with. It likes the centre, and the tops of stacks."""

import random

CENTRE = 0.0  # tune 0..2 Cost of each column from the centre
STACK = 0.0  # tune 0..3 Worth of playing on our own piece


def agent(observation, configuration):
    """Kaggle takes the file's last function for the agent."""
    board, columns = observation.board, configuration.columns

    def worth(column):
        top = next((mark for mark in board[column::columns] if mark), 0)
        off_centre = abs(column - (columns - 1) / 2)
        return random.random() - CENTRE * off_centre + STACK * (top == observation.mark)

    return max((column for column in range(columns) if not board[column]), key=worth)
