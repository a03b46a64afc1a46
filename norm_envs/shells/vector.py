"""The Gymnasium shell: many copies of a core, spoken to in arrays."""

import functools
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, MultiDiscrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from norm_envs.checks import InputError, one_of
from norm_envs.core import Metrics, Step
from norm_envs.kernels.streams import Seed
from norm_envs.shells.base import NOT_RUNNING, CoreType, Shell
from norm_envs.shells.flat import FlatView, NextStepView


class VectorShell(Shell[CoreType], VectorEnv):
    """Copies of an env. Each resets itself in the step that ends its episode.

    Actions and rewards are (num_envs, num_agents), observations (num_envs, num_agents, size) and
    done flags (num_envs,). When a step ends some copies, `infos["_final_obs"]` marks them, and
    `infos["final_obs"]` and `infos["final_info"]` hold their last observations and metrics.
    """

    def __init__(self, core: CoreType, render_mode: str | None = None) -> None:
        super().__init__(core, render_mode)
        self.metadata["autoreset_mode"] = AutoresetMode.SAME_STEP
        self.num_envs = core.copies
        self.num_agents = core.num_agents
        self._started = False

    # Batched spaces hold bounds for every value, so they are built only when asked for.
    @functools.cached_property
    def single_observation_space(self) -> Box:  # type: ignore[override]
        return batch_space(self.core.observation_space, self.num_agents)  # type: ignore[return-value]

    @functools.cached_property
    def observation_space(self) -> Box:  # type: ignore[override]
        return batch_space(self.single_observation_space, self.num_envs)  # type: ignore[return-value]

    @functools.cached_property
    def single_action_space(self) -> MultiDiscrete:  # type: ignore[override]
        return MultiDiscrete(np.full(self.num_agents, self.core.action_space.n))

    @functools.cached_property
    def action_space(self) -> MultiDiscrete:  # type: ignore[override]
        return MultiDiscrete(np.full((self.num_envs, self.num_agents), self.core.action_space.n))

    @functools.cached_property
    def possible_agents(self) -> list[str]:
        """The agents' names, in the order of the agent axis."""
        return list(self.description.agents)

    def reset(
        self, *, seed: Seed = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Start an episode in every copy. Copy `i` gets `seed + i`, or `seed[i]` of a sequence."""
        if options and "reset_mask" in options:
            raise InputError("reset_mask is not supported: each copy resets itself when it ends.")
        observations = self.core.reset(seed)
        self._started = True
        if self._viewer is not None:
            self._viewer.update()
        return observations, {}

    def step(self, actions: Any) -> Step:
        if not self._started:
            raise RuntimeError(NOT_RUNNING)
        actions = self.core.checked(actions)
        step = self.core.step(actions)
        if self._viewer is not None:
            self._viewer.update(actions)
        return step

    def state(self) -> np.ndarray:
        """Each copy's global state."""
        return self.core.state()

    def metrics(self) -> Metrics:
        """Each copy's measures of the episode that its last step belonged to."""
        return self.core.metrics()

    def render(self) -> Any:
        """A frame for each copy."""
        if self._viewer is None:
            return gymnasium.logger.warn("render() needs a render_mode, such as 'ansi'.")
        return tuple(self._viewer.draw(copy) for copy in range(self.num_envs))

    def flat(self, autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP) -> FlatView:
        """This env with one row for each agent of each copy.

        Args:
            autoreset_mode: "NextStep", which Gymnasium's wrappers expect, or "SameStep".
        """
        views = {"NextStep": NextStepView, "SameStep": FlatView}
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        return views[one_of("autoreset_mode", mode, views)](self)

    def restart(self, copies: np.ndarray) -> None:
        """After a step, take the copies of a mask back to the start of an episode."""
        self.core.restart(copies)
        if self._viewer is not None:
            self._viewer.restart(copies)
