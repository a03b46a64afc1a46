"""Vector envs as a Stable-Baselines3 `VecEnv`."""

import secrets
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from norm_envs import InputError, make_vec_env
from norm_envs.checks import integer
from norm_envs.core import final_metrics
from norm_envs.shells.flat import FlatView

Infos = list[dict[str, Any]]


def make_sb3_env(env_id: str, /, num_envs: int = 1, **options: Any) -> "SB3VecEnv":
    """Make a `VecEnv` of `num_envs` copies, in which one model plays every seat.

    Row `copy * num_agents + seat` is that seat of that copy, so the result's own `num_envs` is
    `num_envs * num_agents`. The options are those of `make_vec_env`.
    """
    return SB3VecEnv(make_vec_env(env_id, num_envs, **options))


class SB3VecEnv(VecEnv):
    """One or more vector envs or scenarios with the same spaces, with a row for each agent.

    The info of a row that ended holds `terminal_observation`, `TimeLimit.truncated` and the
    episode's metrics.

    Attributes:
        envs: The vector envs, in the order of their rows.
    """

    def __init__(self, *envs: Any) -> None:
        self.envs = envs
        self._views = [FlatView(env) for env in envs]
        spaces = [(view.single_observation_space, view.single_action_space) for view in self._views]
        if not spaces or spaces.count(spaces[0]) < len(spaces):
            raise InputError("One model needs one or more envs, all with the same spaces.")
        self._bounds = np.cumsum([0] + [view.num_envs for view in self._views])
        self._first_seeds: list[int | None] = [None] * len(envs)
        super().__init__(int(self._bounds[-1]), *spaces[0])

    def seed(self, seed: int | None = None) -> list[int]:
        """Give copy `i` the seed `seed + i` at the next reset. Returns each row's seed."""
        seed = secrets.randbits(32) if seed is None else integer("seed", seed)
        by_row = []
        for index, env in enumerate(self.envs):
            self._first_seeds[index] = seed
            by_row += [seed + copy for copy in range(env.num_envs) for _ in range(env.num_agents)]
            seed += env.num_envs
        return by_row

    def reset(self) -> np.ndarray:
        seeds, self._first_seeds = self._first_seeds, [None] * len(self.envs)
        return np.concatenate(
            [view.reset(seed=seed)[0] for view, seed in zip(self._views, seeds, strict=True)]
        )

    def step_async(self, actions: np.ndarray) -> None:
        if (shape := np.shape(actions)) != (self.num_envs,):
            raise InputError(f"Actions must have the shape {(self.num_envs,)}, not {shape}.")
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = [], [], [], []
        for view, first in zip(self._views, self._bounds, strict=False):
            step = view.step(self._actions[first : first + view.num_envs])
            observations.append(step[0])
            rewards.append(step[1])
            dones.append(step[2] | step[3])
            infos += _row_infos(*step[2:])
        paid = np.concatenate(rewards, dtype=np.float32)
        return np.concatenate(observations), paid, np.concatenate(dones), infos

    def close(self) -> None:
        for env in self.envs:
            env.close()

    def get_images(self) -> Sequence[np.ndarray]:
        """A frame for each copy."""
        return [frame for env in self.envs for frame in env.render()]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """For each row, the attribute of its vector env."""
        values = [getattr(env, attr_name) for env in self.envs]
        return [values[owner] for owner in self._owners(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set an attribute, such as `max_cycles`. Copies share them, so it takes all rows."""
        if len(set(self._get_indices(indices))) < self.num_envs:
            raise InputError(f"The copies share {attr_name}: set it for all rows at once.")
        for env in self.envs:
            setattr(env, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        """Call a method once on each vector env that holds one of the rows."""
        owners = self._owners(indices)
        results = {
            owner: getattr(self.envs[owner], method_name)(*arguments, **keywords)
            for owner in dict.fromkeys(owners)
        }
        return [results[owner] for owner in owners]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _owners(self, indices: VecEnvIndices) -> list[int]:
        owners = np.arange(len(self.envs)).repeat(np.diff(self._bounds))
        return owners[list(self._get_indices(indices))].tolist()


def _row_infos(terminations: np.ndarray, truncations: np.ndarray, dense: dict[str, Any]) -> Infos:
    infos: Infos = [{"TimeLimit.truncated": False} for _ in range(len(terminations))]
    if "final_obs" in dense:
        rows = np.flatnonzero(dense["_final_obs"])
        columns = {name: values[rows].tolist() for name, values in final_metrics(dense).items()}
        columns["TimeLimit.truncated"] = (truncations & ~terminations)[rows].tolist()
        columns["terminal_observation"] = dense["final_obs"][rows]
        for row, values in zip(rows.tolist(), zip(*columns.values(), strict=True), strict=True):
            infos[row] = dict(zip(columns, values, strict=True))
    return infos
