"""The PettingZoo shell: one copy of a core, spoken to in dicts."""

import array
import contextlib
import operator
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

from norm_envs.checks import InputError
from norm_envs.core import Metrics
from norm_envs.shells.base import NOT_RUNNING, CoreType, Shell

DictStep = tuple[
    dict[str, np.ndarray],
    dict[str, float],
    dict[str, bool],
    dict[str, bool],
    dict[str, dict[str, Any]],
]


class ParallelShell(Shell[CoreType], ParallelEnv):
    """A core with one copy, as a `ParallelEnv`."""

    def __init__(self, core: CoreType, render_mode: str | None = None) -> None:
        super().__init__(core, render_mode)
        self.possible_agents = list(self.description.agents)
        self.agents: list[str] = []
        self.observation_spaces = dict.fromkeys(self.possible_agents, core.observation_space)
        self.action_spaces = dict.fromkeys(self.possible_agents, core.action_space)
        self._all = [dict.fromkeys(self.possible_agents, flag) for flag in (False, True)]
        self._infos_by_agent = core.describe().infos_by_agent

    def observation_space(self, agent: str) -> Box:
        return self.core.observation_space

    def action_space(self, agent: str) -> Discrete:
        return self.core.action_space

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, np.ndarray], dict[str, dict[str, Any]]]:
        """Start an episode. A seed restarts the random stream; `options` are ignored."""
        observations = self.core.reset(seed)[0]
        self.agents = list(self.possible_agents)
        if self._viewer is not None:
            self._viewer.update()
        infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        return dict(zip(self.agents, observations, strict=True)), infos

    def step(self, actions: Mapping[str, Any]) -> DictStep:
        if not self.agents:
            raise RuntimeError(NOT_RUNNING)
        chosen, names = self._as_array(actions), self.possible_agents
        observations, rewards, terminated, truncated, infos = self.core.step_single(chosen)
        if terminated or truncated:
            self.agents = []
        if self._viewer is not None:
            self._viewer.update(chosen)
        return (
            dict(zip(names, observations, strict=False)),
            dict(zip(names, rewards.tolist(), strict=False)),
            self._all[terminated].copy(),
            self._all[truncated].copy(),
            self._infos_by_agent(infos, 0),
        )

    def state(self) -> np.ndarray:
        """The global state, for centralised critics."""
        return self.core.state()[0]

    def metrics(self) -> dict[str, float]:
        """The measures of this episode so far."""
        return only_copy(self.core.metrics())

    def render(self) -> Any:
        """The frame that `render_mode` asks for."""
        if self._viewer is None:
            return gymnasium.logger.warn("render() needs a render_mode, such as 'ansi'.")
        return self._viewer.draw(0)

    def _as_array(self, actions: Mapping[str, Any]) -> np.ndarray:
        """One valid action for each agent, with shape (1, agents)."""
        try:
            if len(actions) == len(self.possible_agents):
                row = array.array("q", [actions[agent] for agent in self.possible_agents])
                return self.core.checked(np.frombuffer(row, np.int64)[None])
        except (LookupError, TypeError, OverflowError):
            pass
        raise self._fault(actions)

    def _fault(self, actions: Any) -> Exception:
        """What is wrong with these actions."""
        if not isinstance(actions, Mapping):
            return InputError(f"Actions must be a dict by agent, not {type(actions).__name__}.")
        for agent in self.possible_agents:
            if agent not in actions:
                return InputError(f"The action of {agent} is missing.")
            with contextlib.suppress(TypeError):
                if 0 <= operator.index(actions[agent]) < int(self.core.action_space.n):
                    continue
            return self.core.bad_action(agent, actions[agent])
        stranger = next(agent for agent in actions if agent not in self.action_spaces)
        return InputError(f"There is an action for {stranger!r}, who is not an agent.")


def only_copy(metrics: Metrics) -> dict[str, float]:
    """The metrics of a batch of one, as plain numbers."""
    return {name: values[0].item() for name, values in metrics.items()}
