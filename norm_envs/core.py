"""What the API shells need of a family's array core."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from gymnasium.spaces import Box, Discrete

from norm_envs.checks import InputError, integer, within_limit
from norm_envs.description import Description
from norm_envs.kernels.compiled import kernel
from norm_envs.kernels.pickling import OwnsArrays
from norm_envs.kernels.streams import Seed

MAX_COPIES = 4_000_000
MAX_OBSERVED_VALUES = 500_000_000

Metrics = dict[str, np.ndarray]
Step = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]


class Field(NamedTuple):
    """A named part of an observation."""

    name: str
    size: int
    low: float
    high: float
    meaning: str


class Batch(NamedTuple):
    """How an env is run. `num_envs` is None for a single env, which never resets itself."""

    env_id: str
    num_envs: int | None = None
    num_threads: int = 1


class Core(OwnsArrays, ABC):
    """A batch of copies of one env, as arrays with the axes (copy, agent, ...)."""

    ends_together = False  # Do all copies end in the same step? If not, it needs `restart`.
    num_agents: int
    action_space: Discrete
    options: dict[str, Any]  # Every option, with the defaults filled in.

    def __init__(self, batch: Batch) -> None:
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]  # Kernels use intrinsics.
            raise InputError("These envs run only as compiled code. Unset NUMBA_DISABLE_JIT.")
        self.batch = batch
        self.autoreset = batch.num_envs is not None
        self.copies = integer("num_envs", batch.num_envs, 1, MAX_COPIES) if self.autoreset else 1
        self.max_threads = integer("num_threads", batch.num_threads, 1, 1024)

    @property
    def max_cycles(self) -> int:
        return self.cycle_limit

    @max_cycles.setter
    def max_cycles(self, value: int) -> None:
        self.cycle_limit = integer("max_cycles", value, 1, 2**62)

    @abstractmethod
    def reset(self, seed: Seed) -> np.ndarray:
        """Start an episode in every copy, and return the observations."""

    @abstractmethod
    def step(self, actions: np.ndarray) -> Step:
        """Play actions that `checked` has passed."""

    def step_single(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool, bool, Any]:
        """A step of the only copy, without that axis. An episode's last shows its end."""
        observations, rewards, terminations, truncations, infos = self.step(actions)
        seen = infos.get("final_obs", observations)
        return seen[0], rewards[0], terminations.item(), truncations.item(), infos

    def restart(self, copies: np.ndarray) -> None:
        """Begin anew in the copies of a mask."""
        raise NotImplementedError

    @property
    @abstractmethod
    def state_space(self) -> Box:
        """The space of one copy's state."""

    @abstractmethod
    def state(self) -> np.ndarray:
        """The global state of each copy."""

    @abstractmethod
    def metrics(self) -> Metrics:
        """Each copy's measures of the episode that its last step belonged to."""

    @abstractmethod
    def describe(self) -> Description:
        """The static facts that policies are given."""

    @abstractmethod
    def as_text(self, copy: int) -> str:
        """One copy, drawn in characters."""

    def checked(self, actions: Any) -> np.ndarray:
        """The actions as the array that kernels may index with."""
        try:
            actions = np.asarray(actions)
        except ValueError:
            raise InputError("The actions are ragged: each copy needs one an agent.") from None
        shape = (self.copies, self.num_agents)
        if actions.shape != shape:
            raise InputError(f"Actions must have the shape {shape}, not {actions.shape}.")
        if actions.dtype.kind not in "iu":
            raise InputError(f"Actions must be integers, not {actions.dtype}.")
        clean = np.ascontiguousarray(actions, np.int64)
        if _largest(clean.view(np.uint64)) >= (count := int(self.action_space.n)):
            copy, seat = np.argwhere((clean < 0) | (clean >= count))[0]
            place = f" in copy {copy}" if self.autoreset else ""
            raise self.bad_action(f"agent_{seat}{place}", actions[copy, seat].item())
        return clean

    def bad_action(self, agent: str, action: Any) -> InputError:
        last = self.action_space.n - 1
        return InputError(
            f"The action of {agent} must be an integer from 0 to {last}, not {action!r}."
        )

    def _check_size(self, agents: int, fields: Sequence[Field]) -> None:
        values = self.copies * agents * sum(field.size for field in fields)
        within_limit("observed values (copies x agents x size)", values, MAX_OBSERVED_VALUES)

    def _lay_out(self, fields: Sequence[Field]) -> None:
        """Set the observation space from its fields."""
        self.fields = tuple(fields)
        sizes = [field.size for field in fields]
        self._check_size(self.num_agents, fields)
        self.observation_fields = {
            field.name: slice(stop - field.size, stop)
            for field, stop in zip(fields, itertools.accumulate(sizes), strict=True)
        }
        self.observation_space = Box(
            np.repeat(np.array([field.low for field in fields], np.float32), sizes),
            np.repeat(np.array([field.high for field in fields], np.float32), sizes),
        )
        self.observations_shape = (self.copies, self.num_agents, sum(sizes))

    def _common_facts(self) -> dict[str, Any]:
        return {
            "env_id": self.batch.env_id,
            "seats": np.arange(self.num_agents),
            "num_envs": self.batch.num_envs,
            "observation_space": self.observation_space,
            "action_space": self.action_space,
            "observation_fields": dict(self.observation_fields),
            "max_cycles": self.max_cycles,
        }


def episode_end(ended: np.ndarray, observations: np.ndarray, metrics: Metrics) -> dict[str, Any]:
    """The infos of a step that ended some copies: Gymnasium's keys, each with its `_` mask."""
    return {
        "final_obs": observations,
        "_final_obs": ended,
        "final_info": metrics | {f"_{name}": ended for name in metrics},
        "_final_info": ended,
    }


def final_metrics(infos: dict[str, Any]) -> Metrics:
    """The metrics in a step's infos, without their masks. There are none unless a copy ended."""
    final = infos.get("final_info", {})
    return {name: values for name, values in final.items() if not name.startswith("_")}


@kernel
def _largest(actions: np.ndarray) -> Any:
    largest = np.uint64(0)
    for action in actions.flat:
        largest = max(largest, action)
    return largest
