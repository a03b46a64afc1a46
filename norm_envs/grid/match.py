"""The state of matches, and the parts of one step of one match.

Matches lie in blocks, with a lane for each in every field. The fields are at fixed distances from
each other, so the compiler can turn a loop of `move` over the lanes into vector instructions.
Outside the kernels, `blocks[field].item(copy)` reads one match.
"""

from typing import Any

import numpy as np

from norm_envs.grid.rules import COLLIDED, LEFT, RIGHT, SUCCEEDED, resolve
from norm_envs.kernels.compiled import inline_kernel

# Further outcome bits.
ROUND_OVER, TERMINATED, TRUNCATED = 8, 16, 32
NO_MOVE = 5  # In place of the last move, as a match begins.
NOWHERE = 2**32 - 1

LANES = 64
_FIELDS = (
    ("cycle", "i8"),  # Steps in this match.
    ("past_cycles", "i8"),  # This and the next are of the episode that a reset has just closed.
    ("past_rounds", "u4"),
    ("first_stage", "u4"),  # 0, unless each copy has stages of its own.
    ("round", "u4"),
    ("cap", "i4"),  # This round's limit on the steps.
    ("step", "i4"),  # Steps in this round.
    ("collisions", "i4"),
    ("outcome", "u4"),
    ("gap", "i4"),  # The column of agent_0 minus that of agent_1.
    # For each seat. The target is the cell that its move aims at, and the strategy the cell whose
    # row goes into the round's record.
    *(
        (f"{name}_{seat}", "u4")
        for name in ("cell", "move", "target", "goal", "strategy")
        for seat in range(2)
    ),
)
BLOCK = np.dtype([(name, kind, LANES) for name, kind in _FIELDS], align=True)


@inline_kernel
def stage_of(stages: np.ndarray, block: Any, lane: Any) -> Any:
    """The rules of a match's present round."""
    return stages[block.first_stage[lane] + block.round[lane]]


@inline_kernel
def aim(cells: np.ndarray, block: Any, lane: Any, move_0: Any, move_1: Any) -> None:
    """Look up where the moves lead. Vector instructions would be no quicker at that."""
    block.move_0[lane], block.move_1[lane] = move_0, move_1
    block.target_0[lane] = cells[block.cell_0[lane]].moves[move_0]
    block.target_1[lane] = cells[block.cell_1[lane]].moves[move_1]


@inline_kernel
def move(block: Any, lane: Any) -> None:
    """Make the moves that were aimed. To run on vectors, it touches only fields of 4 bytes."""
    from_0, from_1 = block.cell_0[lane], block.cell_1[lane]
    targets = block.target_0[lane], block.target_1[lane]
    to_0, to_1, outcome = resolve(from_0, from_1, *targets, block.goal_0[lane], block.goal_1[lane])
    block.cell_0[lane], block.cell_1[lane] = to_0, to_1
    widening = _rightward(block.move_0[lane], from_0, to_0)
    widening -= _rightward(block.move_1[lane], from_1, to_1)
    _note_strategy(block, lane, widening, outcome & COLLIDED > 0)
    block.step[lane] += 1
    over = (outcome & SUCCEEDED > 0) | (block.step[lane] >= block.cap[lane])
    block.outcome[lane] = outcome | over * ROUND_OVER


@inline_kernel
def count_cycle(block: Any, lane: Any, max_cycles: int) -> None:
    """Count the step against the episode's outer limit."""
    block.cycle[lane] += 1
    block.outcome[lane] |= (block.cycle[lane] >= max_cycles) * TRUNCATED


@inline_kernel
def settle(
    stages: np.ndarray, cells: np.ndarray, block: Any, lane: Any, history: np.ndarray
) -> None:
    """If the round is over, record it, and go on to the next one or end the match."""
    outcome, finished = block.outcome[lane], block.round[lane]
    if not outcome & ROUND_OVER:
        return
    record = history[finished]
    record.steps, record.collisions = block.step[lane], block.collisions[lane]
    record.row_0 = _row(cells, block.strategy_0[lane])
    record.row_1 = _row(cells, block.strategy_1[lane])
    record.scored = outcome & SUCCEEDED == SUCCEEDED
    record.scored_shortest = (
        record.scored and record.steps == stage_of(stages, block, lane).shortest
    )
    block.round[lane] += 1
    if block.round[lane] == len(history):
        block.outcome[lane] = outcome & ~TRUNCATED | TERMINATED
    else:
        _begin_round(stages, cells, block, lane)


@inline_kernel
def begin_match(stages: np.ndarray, cells: np.ndarray, block: Any, lane: Any) -> None:
    """Put the agents at the start of the first round."""
    block.round[lane] = block.cycle[lane] = block.outcome[lane] = 0
    block.move_0[lane] = block.move_1[lane] = NO_MOVE
    _begin_round(stages, cells, block, lane)


@inline_kernel
def _begin_round(stages: np.ndarray, cells: np.ndarray, block: Any, lane: Any) -> None:
    stage = stage_of(stages, block, lane)
    block.cell_0[lane], block.cell_1[lane] = stage.start_0, stage.start_1
    block.goal_0[lane], block.goal_1[lane] = stage.goal_0, stage.goal_1
    block.gap[lane] = cells[stage.start_0].column - cells[stage.start_1].column
    block.cap[lane], block.step[lane], block.collisions[lane] = stage.cap, 0, 0
    block.strategy_0[lane] = block.strategy_1[lane] = NOWHERE


@inline_kernel
def _note_strategy(block: Any, lane: Any, widening: int, collided: bool) -> None:
    """Keep the cells of the first collision or, until there is one, of the first passing."""
    before = block.gap[lane]
    block.gap[lane] = gap = np.int32(before + widening)
    passed = (gap == 0) | (np.int32(gap * before) < 0)
    keep = collided & (block.collisions[lane] == 0) | passed & (block.strategy_0[lane] == NOWHERE)
    # Sums, since a choice between two fields would keep the loop off vectors.
    block.strategy_0[lane] += keep * (block.cell_0[lane] - block.strategy_0[lane])
    block.strategy_1[lane] += keep * (block.cell_1[lane] - block.strategy_1[lane])
    block.collisions[lane] += collided


@inline_kernel
def _rightward(move: Any, before: Any, after: Any) -> int:
    """The change of an agent's column."""
    return (int(move == RIGHT) - int(move == LEFT)) * (after != before)


@inline_kernel
def _row(cells: np.ndarray, cell: Any) -> int:
    return -1 if cell == NOWHERE else cells[cell].row
