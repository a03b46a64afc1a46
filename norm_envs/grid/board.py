"""A match's layouts and rules, packed into the record arrays that the kernels read."""

from collections.abc import Sequence

import numpy as np

from norm_envs.grid.layout import Layout
from norm_envs.grid.observation import SIGHT, cell_sights

# A floor cell. The cells of all of a match's layouts are numbered in one sequence.
CELL = np.dtype(
    [
        ("moves", "u4", 5),
        ("row", "i4"),
        ("column", "i4"),
        ("blocked", "f4", 4),
        ("sights", "u1", (2, 2, SIGHT)),
    ],
    align=True,
)

# The rules of one round. A last, extra stage serves the observation that ends the match.
STAGE = np.dtype(
    [(name, "u4") for name in ("start_0", "start_1", "goal_0", "goal_1", "first_cell", "stop_cell")]
    + [(name, "i4") for name in ("height", "shortest", "cap", "max_steps", "map_size")]
    + [("progress", "f4")],
    align=True,
)


def pack_cells(layouts: Sequence[Layout]) -> np.ndarray:
    tables = []
    for layout, first in zip(layouts, _first_cells(layouts), strict=False):
        cells = np.zeros(len(layout.moves), CELL)
        cells["moves"] = layout.moves + first
        cells["row"], cells["column"] = layout.positions.T
        cells["blocked"] = layout.moves[:, :4] == layout.moves[:, 4:]
        cells["sights"] = cell_sights(layout, cells["blocked"])
        tables.append(cells)
    return np.concatenate(tables)


def pack_stages(
    layouts: Sequence[Layout], schedule: np.ndarray, max_steps: int, map_size: int
) -> np.ndarray:
    """A stage for each round, whose layout `schedule` gives."""
    used = np.append(schedule, schedule[-1])
    firsts = _first_cells(layouts)
    stages = np.zeros(len(used), STAGE)
    stages["first_cell"], stages["stop_cell"] = firsts[used], firsts[used + 1]
    places = np.array([layout.starts + layout.goals for layout in layouts])[used].T + firsts[used]
    stages["start_0"], stages["start_1"], stages["goal_0"], stages["goal_1"] = places
    stages["shortest"] = np.array([layout.shortest for layout in layouts])[used]
    stages["height"] = np.array([layout.shape[0] for layout in layouts])[used]
    stages["cap"], stages["max_steps"], stages["map_size"] = max_steps, max_steps, map_size
    stages["progress"] = np.arange(len(used)) / len(schedule)
    return stages


def pack_pairs(tables: Sequence[np.ndarray]) -> np.ndarray:
    """Each layout's table (cell_0, cell_1, ...) as one, in which only `cell_0` runs on."""
    cells = [len(table) for table in tables]
    joined = np.zeros((sum(cells), max(cells), *tables[0].shape[2:]), tables[0].dtype)
    for table, part in zip(tables, np.split(joined, np.cumsum(cells)), strict=False):
        part[:, : len(table)] = table
    return joined


def _first_cells(layouts: Sequence[Layout]) -> np.ndarray:
    return np.cumsum([0] + [len(layout.moves) for layout in layouts])
