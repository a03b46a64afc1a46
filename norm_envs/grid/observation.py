"""What an agent sees: the fields, and the kernel that writes them."""

from typing import Any

import numpy as np

from norm_envs.core import Field
from norm_envs.grid.layout import Layout
from norm_envs.grid.match import NO_MOVE, ROUND_OVER, TRUNCATED, stage_of
from norm_envs.grid.parser import MAX_SIDE
from norm_envs.grid.rules import DOWN, RIGHT, SUCCEEDED
from norm_envs.kernels.buffers import clear
from norm_envs.kernels.compiled import inline_kernel, kernel, sum_into

_LAST = MAX_SIDE - 1
FIELDS = (
    Field("seat", 1, 0, 1, "0 for agent_0, 1 for agent_1"),
    Field("position", 2, 0, _LAST, "own row and column"),
    Field("partner_position", 2, 0, _LAST, "the partner's row and column"),
    Field("goal", 2, 0, _LAST, "the row and column of its own goal"),
    Field("partner_goal", 2, 0, _LAST, "the row and column of the partner's goal"),
    Field("blocked", 4, 0, 1, "1 where a wall stops up, down, left, right"),
    Field("last_move", 5, 0, 1, "own last attempted move, one-hot; zeros as a match begins"),
    Field("partner_last_move", 5, 0, 1, "the same for the partner"),
    Field("round_ended", 1, 0, 1, "1 if the last step ended a round"),
    Field("round_succeeded", 1, 0, 1, "1 if that round succeeded"),
    Field("step", 1, 0, 1, "steps taken in this round, as a share of `max_steps`"),
    Field("round", 1, 0, 1, "rounds finished, as a share of `rounds`"),
)
(
    SEAT,
    POSITION,
    PARTNER_POSITION,
    GOAL,
    PARTNER_GOAL,
    BLOCKED,
    LAST_MOVE,
    PARTNER_LAST_MOVE,
    ROUND_ENDED,
    ROUND_SUCCEEDED,
    STEP,
    ROUND,
    MAP,
) = np.cumsum([0] + [field.size for field in FIELDS]).tolist()

MAP_CHANNELS = ("floor", "wall below", "wall right", "self", "partner", "goal", "partner's goal")
SIGHT = 32  # The fields before `step`, which are bytes from tables, rounded up to a whole vector.


def map_field(size: int) -> Field:
    meaning = f"(channel, row, column), flattened; channels: {', '.join(MAP_CHANNELS)}"
    return Field("map", len(MAP_CHANNELS) * size * size, 0, 1, meaning)


def cell_sights(layout: Layout, blocked: np.ndarray) -> np.ndarray:
    """What being in a cell adds to the observations: (cell, who is there, who sees, value)."""
    sights = np.zeros((len(layout.positions), 2, 2, SIGHT), np.uint8)
    for seat, goal in enumerate(layout.positions[list(layout.goals)]):
        own, partner = sights[:, seat, seat], sights[:, seat, 1 - seat]
        own[:, SEAT], own[:, BLOCKED:LAST_MOVE] = seat, blocked
        own[:, POSITION:PARTNER_POSITION] = partner[:, PARTNER_POSITION:GOAL] = layout.positions
        own[:, GOAL:PARTNER_GOAL] = partner[:, PARTNER_GOAL:BLOCKED] = goal
    return sights


# What the last moves add to the observations: (move_0, move_1, who sees, value).
_MOVE_SIGHTS = np.zeros((NO_MOVE + 1, NO_MOVE + 1, 2, SIGHT), np.uint8)
_MOVE_SIGHTS[:, :, 0, LAST_MOVE:PARTNER_LAST_MOVE] = np.eye(NO_MOVE + 1, 5)[:, None]
_MOVE_SIGHTS[:, :, 0, PARTNER_LAST_MOVE:ROUND_ENDED] = np.eye(NO_MOVE + 1, 5)
_MOVE_SIGHTS[:, :, 1] = _MOVE_SIGHTS[:, :, 0].swapaxes(0, 1)

# What the last step's outcome adds to an observation: (outcome, value).
_OUTCOME_SIGHTS = np.zeros((2 * TRUNCATED, SIGHT), np.uint8)
_OUTCOME_SIGHTS[:, ROUND_ENDED] = np.arange(2 * TRUNCATED) & ROUND_OVER > 0
_OUTCOME_SIGHTS[:, ROUND_SUCCEEDED] = np.arange(2 * TRUNCATED) & SUCCEEDED == SUCCEEDED


@inline_kernel
def observe(stages: np.ndarray, cells: np.ndarray, block: Any, first: Any, out: np.ndarray) -> None:
    """Write the observations (copy, seat, size) of a block's matches, from the lane `first` on."""
    max_steps = np.float32(stages[0].max_steps)
    for copy in range(np.uint64(len(out))):
        lane = np.uint64(first) + copy
        of_0, of_1 = cells[block.cell_0[lane]].sights[0], cells[block.cell_1[lane]].sights[1]
        moved = _MOVE_SIGHTS[block.move_0[lane], block.move_1[lane]]
        news = _OUTCOME_SIGHTS[block.outcome[lane]]
        times = np.float32(block.step[lane]) / max_steps, stages[block.round[lane]].progress
        for seat in range(2):
            sum_into(out[copy, seat], (of_0[seat], of_1[seat], moved[seat], news), STEP)
            out[copy, seat, STEP], out[copy, seat, ROUND] = times
    if stages[0].map_size:
        for copy in range(np.uint64(len(out))):
            _draw_maps(stage_of(stages, block, np.uint64(first) + copy), cells, out[copy])


@kernel
def _draw_maps(stage: Any, cells: np.ndarray, out: np.ndarray) -> None:
    size = stage.map_size
    area = size * size
    for seen in (out[0], out[1]):
        clear(seen[MAP:])
        for cell in cells[stage.first_cell : stage.stop_cell]:
            at = MAP + cell.row * size + cell.column
            seen[at] = 1
            seen[at + area] = cell.blocked[DOWN]
            seen[at + 2 * area] = cell.blocked[RIGHT]
        for channel, field in enumerate((POSITION, PARTNER_POSITION, GOAL, PARTNER_GOAL), 3):
            seen[MAP + channel * area + int(seen[field] * size + seen[field + 1])] = 1
