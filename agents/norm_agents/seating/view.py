"""Some seats' part of a vector env's arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from norm_envs.checks import InputError
from norm_envs.core import Step
from norm_envs.network.infos import batch_infos


class SeatView:
    """Some columns of the agent axis, in rising order, as if the env had no others."""

    def __init__(self, env: Any, columns: Any) -> None:
        self.env, self.columns = env, np.asarray(columns)
        self.is_whole = len(self.columns) == len(env.seats)
        self.description = env if self.is_whole else env.take(self.columns)
        self._slots = None if self.is_whole else env.slots(self.columns)
        self._degrees: Any = getattr(env, "degrees", None)  # The last that were found to be right.

    def of(self, array: np.ndarray) -> np.ndarray:
        """Its part of an array with the axes (copy, seat, ...)."""
        return array if self.is_whole else array.take(self.columns, axis=1)

    def games(self, infos: dict[str, Any]) -> np.ndarray:
        """Its rows of `infos["games"]`, which must come from the graph that it was made for."""
        if (degrees := infos.get("degrees", self._degrees)) is not self._degrees:
            if not np.array_equal(degrees, self.env.degrees):
                raise elsewhere("another graph, in which its agents have other neighbours")
            self._degrees = degrees
        games = shaped("infos['games']", infos["games"], (int(self.env.offsets[-1]), 4), np.float32)
        return games if self._slots is None else games.take(self._slots, axis=0)

    def step(self, step: Sequence[Any]) -> Step:
        """Its part of a step. The metrics are left out, as they tell of other seats."""
        observations, rewards, terminations, truncations = map(np.asarray, step[:4])
        infos = step[4]
        own: dict[str, Any] = {}
        if "games" in infos:
            own = batch_infos(self.games(infos), self.description.degrees)
        if "final_obs" in infos:
            own.update(final_obs=self.of(infos["final_obs"]), _final_obs=infos["_final_obs"].copy())
        return self.of(observations), self.of(rewards), terminations.copy(), truncations.copy(), own


def shaped(name: str, values: Any, shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """The values as a contiguous array, which must have the shape that the policy was made for."""
    try:
        array = np.ascontiguousarray(values, dtype)
    except (TypeError, ValueError):
        raise InputError(f"This policy takes {name} as an array of shape {shape}.") from None
    if array.shape != shape:
        raise InputError(f"This policy was made for {name} of shape {shape}, not {array.shape}.")
    return array


def elsewhere(what: str) -> InputError:
    """The error for a policy on another env than its own."""
    return InputError(f"This policy was made for {what}. Make a policy for this env.")
