"""Seeded layouts, for tests of generalisation."""

import contextlib

import numpy as np

from norm_envs.checks import InputError, integer, number
from norm_envs.grid.layout import Layout
from norm_envs.grid.parser import MAX_SIDE, Drawing, Position, write
from norm_envs.kernels.streams import copy_seeds, new_streams, uniform

_ATTEMPTS = 200


def generate_layout(
    seed: int,
    *,
    height: int = 5,
    width: int = 5,
    blocked: float = 0.1,
    walls: float = 0.15,
    max_steps: int = 30,
) -> str:
    """The text of a random layout that has a way to succeed.

    The agents start at opposite sides, and each has its goal on the other's side.

    Args:
        seed: The same seed and options always give the same layout.
        height: The number of rows.
        width: The number of columns.
        blocked: The chance that a cell is blocked.
        walls: The chance of a thin wall between two cells.
        max_steps: The shortest success takes at most this many steps.
    """
    shape = integer("height", height, 2, MAX_SIDE), integer("width", width, 2, MAX_SIDE)
    blocked, walls = number("blocked", blocked, 0, 1), number("walls", walls, 0, 1)
    max_steps = integer("max_steps", max_steps, width - 1)
    stream = new_streams("layout", copy_seeds(integer("seed", seed), 1), [0])[0]
    for _ in range(_ATTEMPTS):
        drawing = _draw(stream, shape, blocked, walls)
        with contextlib.suppress(InputError):
            if Layout(drawing).shortest <= max_steps:
                return write(drawing)
    raise InputError(
        f"None of {_ATTEMPTS} layouts could be solved in {max_steps} steps. "
        "Lower blocked or walls, or raise max_steps."
    )


def _draw(stream: np.ndarray, shape: Position, blocked: float, walls: float) -> Drawing:
    def scatter(rows: int, columns: int, chance: float) -> set[Position]:
        return {(r, c) for r in range(rows) for c in range(columns) if uniform(stream, 0) < chance}

    height, width = shape
    sides = {"A": 0, "b": 0, "B": width - 1, "a": width - 1}
    marks = {mark: (int(uniform(stream, 0) * height), side) for mark, side in sides.items()}
    return Drawing(
        shape,
        blocked=scatter(height, width, blocked) - set(marks.values()),
        walls_right=scatter(height, width - 1, walls),
        walls_below=scatter(height - 1, width, walls),
        marks=marks,
    )
