"""A denser reward for training on a grid."""

from typing import Any

import numpy as np

from norm_agents.seating.partnered import Wrapper
from norm_envs.checks import InputError, number
from norm_envs.core import Step
from norm_envs.grid.core import GridCore
from norm_envs.kernels.streams import Seed

MAX_SHAPING = 1_000_000  # A success pays 1.


class Progress:
    """Pays `weight` for each step by which a move shortens the pair's way to success.

    A move that lengthens it costs as much, and one that ends a round gets no addition. So a round
    collects the most by ending one step from success, and succeeding from there costs nothing.
    """

    def __init__(self, core: Any, weight: float) -> None:
        if not isinstance(core, GridCore):
            raise InputError("Shaping rewards progress to the goals, so it needs a gridworld.")
        self._core, self._weight = core, number("shaping", weight, 0, MAX_SHAPING)

    def begin(self) -> None:
        """Take note of where the agents stand."""
        self._distances = self._core.steps_to_success()

    def bonus(self) -> np.ndarray:
        """That of the last step: (copy, 1)."""
        before, went_on = self._distances, self._core.field("step") > 0
        self.begin()
        return (self._weight * (before - self._distances) * went_on)[:, None]


class ProgressReward(Wrapper):
    """A vector env whose rewards include `Progress`."""

    def __init__(self, env: Any, weight: float) -> None:
        self.env, self._progress = env, Progress(env.core, weight)

    def reset(self, *, seed: Seed = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        start = self.env.reset(seed=seed, options=options)
        self._progress.begin()
        return start

    def step(self, actions: np.ndarray) -> Step:
        observations, rewards, *rest = self.env.step(actions)
        return observations, rewards + self._progress.bonus(), *rest
