"""What a grid policy may know before it plays."""

import dataclasses
import functools
import math

import numpy as np

from norm_envs.checks import InputError
from norm_envs.description import Description
from norm_envs.grid.layout import Layout
from norm_envs.grid.observation import MAP_CHANNELS, ROUND, SEAT, STEP
from norm_envs.grid.parser import Drawing, Position


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class GridDescription(Description):
    """Seats of a gridworld.

    Attributes:
        layouts: The match's layouts, in order. A scenario that draws them tells none.
        schedule: For each round, the index of its layout.
        max_steps: The cap on a round's steps. A scenario that draws layouts may end one sooner.
        rewards: Each agent's reward for each outcome of a step, with shape (outcomes, 2).
    """

    family = "grid"
    layouts: tuple[Layout, ...]
    schedule: np.ndarray
    max_steps: int
    rewards: np.ndarray

    def begins(self, observations: np.ndarray) -> np.ndarray:
        return (observations[..., STEP] == 0) & (observations[..., ROUND] == 0)

    def layout_of(self, observation: np.ndarray) -> Layout:
        """The layout of the round that begins with one agent's observation, as it sees it."""
        if self.layouts:
            last = len(self.schedule) - 1
            return self.layouts[self.schedule[min(round(observation[ROUND] * (last + 1)), last)]]
        if observation[STEP]:
            raise InputError("The map shows where the agents start only in a round's first step.")
        seen = np.asarray(observation[self.observation_fields["map"]], np.float32)
        return _from_map(seen.tobytes(), int(observation[SEAT]))


@functools.lru_cache(maxsize=4096)
def _from_map(content: bytes, seat: int) -> Layout:
    def squares(marked: np.ndarray) -> set[Position]:
        return {(row, column) for row, column in np.argwhere(marked).tolist()}

    values = np.frombuffer(content, np.float32) > 0
    size = math.isqrt(len(values) // len(MAP_CHANNELS))
    channels = values.reshape(-1, size, size)
    height, width = (np.argwhere(channels[0]).max(axis=0) + 1).tolist()
    floor, below, right, *places = channels[:, :height, :width]
    marks = zip("BAba" if seat else "ABab", places, strict=True)
    drawing = Drawing(
        shape=(height, width),
        blocked=squares(~floor),
        walls_right=squares(right[:, :-1] & floor[:, 1:]),
        walls_below=squares(below[:-1] & floor[1:]),
        marks={mark: squares(place).pop() for mark, place in marks},
    )
    return Layout(drawing)
