"""The features over which norms are expressed (Ho et al. 2016)."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from norm_envs.checks import InputError
from norm_envs.grid.layout import Layout
from norm_envs.grid.parser import Position

# (layout, agent_0's position, agent_1's position) -> the features of that joint state
Features = Callable[[Layout, Position, Position], Sequence[float]]
MAX_FEATURE_VALUE = 1e6


def goal_features(layout: Layout, first: Position, second: Position) -> Sequence[float]:
    """For each agent: it is above, on, or below the row of its goal."""
    marks = layout.drawing.marks
    return _side(first[0], marks["a"][0]) + _side(second[0], marks["b"][0])


def entrance_features(layout: Layout, first: Position, second: Position) -> Sequence[float]:
    """For each agent: it is above, on, or below the row of the entrances."""
    row = layout.entrance_row
    return _side(first[0], row) + _side(second[0], row)


def agent_features(layout: Layout, first: Position, second: Position) -> Sequence[float]:
    """agent_0 is above, level with, or below agent_1."""
    return _side(first[0], second[0])


FEATURE_SETS: dict[str, Features] = {
    "goal": goal_features,
    "entrance": entrance_features,
    "agent": agent_features,
}


def count_features(features: Features, layout: Layout) -> int:
    """How many numbers the function gives, asked at the layout's start."""
    marks = layout.drawing.marks
    return _checked([features(layout, marks["A"], marks["B"])]).shape[1]


def feature_table(features: Features, layouts: Sequence[Layout]) -> np.ndarray:
    """The features of every joint state of the layouts, with shape (states, features)."""
    return _checked(
        [
            features(layout, first, second)
            for layout in layouts
            for first, second in product(map(tuple, layout.positions.tolist()), repeat=2)
        ]
    )


def _side(row: int, landmark: int) -> tuple[bool, bool, bool]:
    return row < landmark, row == landmark, row > landmark


def _checked(rows: list[Any]) -> np.ndarray:
    try:
        table = np.array(rows, np.float64)
    except (TypeError, ValueError):
        table = np.empty(0)
    if table.ndim != 2 or not table.size:
        raise InputError("features must return a list of numbers, of one length in every state.")
    if not (np.abs(table) <= MAX_FEATURE_VALUE).all():
        raise InputError(f"Features must be finite, and at most {MAX_FEATURE_VALUE:,.0f} in size.")
    return table
