"""Walking to one's own goal, and habits of passing the other on the way."""

import numpy as np

from norm_envs.grid.layout import Layout
from norm_envs.grid.rules import DOWN, LEFT, RIGHT, UP, WAIT

HABITS = {"up": UP, "straight": WAIT, "down": DOWN}  # The sidestep that each makes.
_ACROSS_FIRST = np.array([LEFT, RIGHT, UP, DOWN])


def steps_to_goal(layout: Layout, seat: int) -> np.ndarray:
    """Each cell's distance from a seat's goal, were it alone; the number of cells for no way."""
    steps = layout.steps_to(layout.goals[seat])
    return np.where(steps < 0, len(steps), steps)


def toward_goal(layout: Layout, seat: int) -> np.ndarray:
    """For each cell, the first move of a shortest way to the goal. It keeps its row if it can."""
    return _ACROSS_FIRST[steps_to_goal(layout, seat)[layout.moves[:, _ACROSS_FIRST]].argmin(axis=1)]


def habit_table(layout: Layout, seat: int, habit: str, lead: int) -> np.ndarray:
    """The action in each joint state (cell_0, cell_1) of an agent with a passing habit.

    It takes its shortest way, but sidesteps `lead` cells before the middle, unless a wall is there
    or it would only step back. It enters its goal once the other is one step from its own.
    """
    moves, actions = layout.moves, toward_goal(layout, seat)
    steps = steps_to_goal(layout, seat)
    turn = layout.starts[seat]
    for _ in range(steps[turn] // 2 - lead):
        turn = moves[turn, actions[turn]]
    aside = moves[turn, HABITS[habit]]
    onward = moves[aside, actions[aside]]
    if steps[onward] <= steps[turn] and turn not in (aside, onward):
        actions[turn] = HABITS[habit]
    arriving = moves[np.arange(len(moves)), actions] == layout.goals[seat]
    too_early = arriving[:, None] & (steps_to_goal(layout, 1 - seat) != 1)
    table = np.where(too_early, np.int8(WAIT), actions[:, None].astype(np.int8))
    return table.T if seat else table
