"""Private labels on a grid: what stands between an agent and the true match."""

from typing import Any

import numpy as np

from norm_envs.checks import InputError
from norm_envs.grid.batch import Matches
from norm_envs.grid.layout import Layout
from norm_envs.grid.match import LANES
from norm_envs.grid.observation import (
    BLOCKED,
    GOAL,
    LAST_MOVE,
    MAP,
    MAP_CHANNELS,
    PARTNER_GOAL,
    PARTNER_LAST_MOVE,
    PARTNER_POSITION,
    POSITION,
    ROUND,
)
from norm_envs.grid.rules import DOWN, LEFT, RIGHT, UP, WAIT
from norm_envs.kernels.compiled import inline_kernel, kernel
from norm_envs.kernels.pickling import OwnsArrays
from norm_envs.kernels.streams import Seed, copy_seeds, new_streams, next_units

_MIRRORED = np.array([DOWN, UP, LEFT, RIGHT, WAIT])
_WALL_BELOW = MAP_CHANNELS.index("wall below")


class Views(OwnsArrays):
    """Each copy's secrets, and the stream that they are drawn from.

    Attributes:
        mirrored: (copy, side): is the view from there turned upside down?
        swapped: (copy,): does each seat play the other's side?
        moves: (copy, side): the true moves of the last step.
    """

    def __init__(self, copies: int) -> None:
        self.mirrored, self.swapped = np.zeros((copies, 2), np.bool_), np.zeros(copies, np.bool_)
        self.moves = np.zeros((copies, 2), np.int64)
        self._streams = np.zeros(0, np.uint64)

    def seed(self, seed: Seed) -> None:
        """Restart the streams. Without a seed, they go on."""
        if seed is not None or not len(self._streams):
            self._streams = new_streams("env", copy_seeds(seed, len(self.swapped)), [0])[:, 0]

    def uniform(self, copies: np.ndarray, count: int) -> np.ndarray:
        """The next numbers in [0, 1) for the copies of a mask."""
        streams = self._streams[copies]
        numbers, self._streams[copies] = next_units(streams, count), streams
        return numbers

    def true_moves(self, actions: np.ndarray) -> np.ndarray:
        """What the seats' actions mean."""
        by_side = np.where(self.swapped[:, None], actions[:, ::-1], actions)
        self.moves = np.where(self.mirrored, _MIRRORED[by_side], by_side)
        return self.moves

    def sides(self, seats: Any) -> np.ndarray:
        """The side that each of some seats plays: (copy, seat)."""
        return self.swapped[:, None] ^ np.asarray(seats)

    def actions_for(self, moves: np.ndarray, seats: Any) -> np.ndarray:
        """The actions (copy, seat) by which some seats make these true moves."""
        mirrored = np.take_along_axis(self.mirrored, self.sides(seats), axis=1)
        return np.where(mirrored, _MIRRORED[moves], moves)

    def deal_rewards(self, rewards: np.ndarray) -> None:
        """Give each side's reward to the seat that plays it."""
        rewards[self.swapped] = rewards[self.swapped, ::-1]

    def show(self, matches: Matches, observations: np.ndarray, copies: np.ndarray) -> None:
        """Turn the sides' true observations into the seats' own, in the copies of a mask."""
        _show(matches, self.mirrored, self.swapped, observations, copies)


def check_mirror(layout: Layout) -> None:
    """Refuse a layout on which an agent could tell that its view is mirrored."""
    image = layout.cell_at[::-1][tuple(layout.positions.T)]
    marks = [*layout.starts, *layout.goals]
    same = (image >= 0).all() and np.array_equal(
        layout.moves[image][:, _MIRRORED], image[layout.moves]
    )
    if not (same and image[marks].tolist() == marks):
        raise InputError(
            f"private_labels mirrors a view top to bottom, which changes the layout {layout.name}."
        )


@kernel
def _show(
    matches: Matches,
    mirrored: np.ndarray,
    swapped: np.ndarray,
    observations: np.ndarray,
    copies: np.ndarray,
) -> None:
    for copy, seen in enumerate(observations):
        if copies[copy]:
            first = matches.blocks[copy // LANES].first_stage[copy % LANES]
            stage = matches.stages[first + round(seen[0, ROUND] * matches.history.shape[1])]
            for side in range(2):
                if mirrored[copy, side]:
                    _mirror(seen[side], stage.height, stage.map_size)
            if swapped[copy]:
                for place in range(seen.shape[1]):
                    seen[0, place], seen[1, place] = seen[1, place], seen[0, place]


@inline_kernel
def _mirror(seen: np.ndarray, height: int, size: int) -> None:
    for field in (POSITION, PARTNER_POSITION, GOAL, PARTNER_GOAL):
        seen[field] = height - 1 - seen[field]
    for field in (BLOCKED, LAST_MOVE, PARTNER_LAST_MOVE):
        _swap(seen, field + UP, field + DOWN)
    for field in range(
        MAP + len(MAP_CHANNELS) * size * size, len(seen), 5
    ):  # A value for each move.
        _swap(seen, field + UP, field + DOWN)
    for channel in range(len(MAP_CHANNELS) if size else 0):
        # A wall below a square lies between two rows, so there is one row fewer to turn.
        first, rows = MAP + channel * size * size, height - (channel == _WALL_BELOW)
        for row in range(rows // 2):
            for column in range(size):
                _swap(seen, first + row * size + column, first + (rows - 1 - row) * size + column)
    if size:  # That channel also marks the edge of the floor, and nothing off it.
        floor, walls = seen[MAP:], seen[MAP + _WALL_BELOW * size * size :]
        for at in range(height * size):
            walls[at] = floor[at] and (
                at >= (height - 1) * size or not floor[at + size] or walls[at]
            )


@inline_kernel
def _swap(values: np.ndarray, first: int, second: int) -> None:
    values[first], values[second] = values[second], values[first]
