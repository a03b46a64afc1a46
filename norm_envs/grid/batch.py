"""The kernels that play a batch of matches."""

from typing import Any, NamedTuple

import numpy as np

from norm_envs.grid.match import (
    LANES,
    ROUND_OVER,
    TERMINATED,
    TRUNCATED,
    aim,
    begin_match,
    count_cycle,
    move,
    settle,
)
from norm_envs.grid.metrics import measure
from norm_envs.grid.observation import observe
from norm_envs.grid.rules import OUTCOMES
from norm_envs.kernels.buffers import clear
from norm_envs.kernels.compiled import inline_kernel, kernel, lowest_bit


class Matches(NamedTuple):
    """The rules and state of a batch."""

    stages: np.ndarray  # (rounds + 1,) of STAGE
    cells: np.ndarray  # (cells,) of CELL
    rewards: np.ndarray  # (outcomes, 2)
    blocks: np.ndarray  # (copies / LANES, rounded up,) of BLOCK
    history: np.ndarray  # (copies, rounds) of ROUND


class Outputs(NamedTuple):
    """What a step of a batch returns. The last two are 0 for copies that go on."""

    observations: np.ndarray  # (copies, 2, size)
    rewards: np.ndarray  # (copies, 2)
    terminations: np.ndarray  # (copies,)
    truncations: np.ndarray  # (copies,)
    final_observations: np.ndarray  # (copies, 2, size)
    final_metrics: np.ndarray  # (copies, metrics)


@kernel
def reset_batch(matches: Matches, copies: np.ndarray) -> None:
    """Begin a match in the copies of a mask."""
    for copy in range(len(matches.history)):
        if copies[copy]:
            block, lane = matches.blocks[copy // LANES], copy % LANES
            block.past_rounds[lane] = block.past_cycles[lane] = 0
            begin_match(matches.stages, matches.cells, block, lane)


@kernel
def begin_again(matches: Matches, copies: np.ndarray, observations: np.ndarray) -> None:
    """Begin and observe once more the new matches of a mask, whose stages have changed."""
    for copy in range(len(copies)):
        if copies[copy]:
            block, lane = matches.blocks[copy // LANES], copy % LANES
            begin_match(matches.stages, matches.cells, block, lane)
            observe(matches.stages, matches.cells, block, lane, observations[copy:][:1])


@kernel
def observe_batch(matches: Matches, observations: np.ndarray) -> None:
    for index, block in enumerate(matches.blocks):
        seen = observations[index * LANES : (index + 1) * LANES]
        observe(matches.stages, matches.cells, block, 0, seen)


@kernel
def step_batch(
    matches: Matches, actions: np.ndarray, max_cycles: int, out: Outputs, first: int, stop: int
) -> None:
    """Step a range of blocks, and begin a new match in the copies that end."""
    copies = slice(first * LANES, stop * LANES)
    clear(out.terminations[copies])
    clear(out.truncations[copies])
    clear(out.final_observations[copies])
    clear(out.final_metrics[copies])
    for index in range(first, stop):
        _step_block(matches, actions, max_cycles, out, index)


@kernel
def step_single(
    stages: np.ndarray,
    cells: np.ndarray,
    blocks: np.ndarray,
    history: np.ndarray,
    observations: np.ndarray,
    move_0: int,
    move_1: int,
    max_cycles: int,
) -> int:
    """Step a batch of one and return the outcome. Bare arrays are quicker to pass than tuples."""
    block = blocks[0]
    aim(cells, block, 0, np.uint64(move_0), np.uint64(move_1))
    move(block, 0)
    count_cycle(block, 0, max_cycles)
    settle(stages, cells, block, 0, history[0])
    observe(stages, cells, block, 0, observations)
    return block.outcome[0]


@kernel
def measure_batch(matches: Matches, out: np.ndarray) -> None:
    """Each copy's metrics, for the episode that its last step belonged to."""
    for copy in range(len(matches.history)):
        block, lane = matches.blocks[copy // LANES], copy % LANES
        cycles = block.cycle[lane]
        rounds = block.round[lane] if cycles else block.past_rounds[lane]
        measure(matches.history[copy, :rounds], cycles or block.past_cycles[lane], out[copy])


@inline_kernel
def _step_block(
    matches: Matches, actions: np.ndarray, max_cycles: int, out: Outputs, index: int
) -> None:
    """Each part of the step has a loop of its own, so that those which can run on vectors do."""
    block = matches.blocks[index]
    copies = slice(index * LANES, (index + 1) * LANES)
    moves, rewards = actions[copies], out.rewards[copies]
    lanes = np.uint64(min(len(moves), LANES))
    for lane in range(lanes):
        aim(matches.cells, block, lane, np.uint64(moves[lane, 0]), np.uint64(moves[lane, 1]))
    for lane in range(lanes):
        move(block, lane)
    closing = np.uint64(0)  # A bit for each lane: a branch in this loop would be hard to predict.
    for lane in range(lanes):
        count_cycle(block, lane, max_cycles)
        closing |= np.uint64(block.outcome[lane] >= ROUND_OVER) << lane
    for lane in range(lanes):
        earned = matches.rewards[block.outcome[lane] & (OUTCOMES - 1)]
        rewards[lane, 0], rewards[lane, 1] = earned[0], earned[1]
    while closing:
        lane = lowest_bit(closing)
        closing ^= np.uint64(1) << lane
        _close(matches, block, lane, out, np.uint64(index * LANES) + lane)
    observe(matches.stages, matches.cells, block, 0, out.observations[copies])


@inline_kernel
def _close(matches: Matches, block: Any, lane: Any, out: Outputs, copy: Any) -> None:
    """Close a copy's round or episode. After an episode, report it and begin the next."""
    stages, cells, history = matches.stages, matches.cells, matches.history[copy]
    settle(stages, cells, block, lane, history)
    outcome, rounds, cycles = block.outcome[lane], block.round[lane], block.cycle[lane]
    if outcome >= TERMINATED:
        out.terminations[copy], out.truncations[copy] = outcome & TERMINATED, outcome & TRUNCATED
        observe(stages, cells, block, lane, out.final_observations[copy:][:1])
        measure(history[:rounds], cycles, out.final_metrics[copy])
        block.past_rounds[lane], block.past_cycles[lane] = rounds, cycles
        begin_match(stages, cells, block, lane)
