"""Policies that look at nothing, for both families."""

from typing import Annotated, Any

import numpy as np

from norm_agents.policy import Policy, Seating
from norm_envs.checks import InputError
from norm_envs.description import Description
from norm_envs.kernels.compiled import kernel
from norm_envs.kernels.streams import below, scramble
from norm_envs.options import Option


class Random(Policy[Description]):
    """Plays a uniformly random action in every step."""

    def choose(self, observations: np.ndarray) -> np.ndarray:
        return self._draw(self.streams)

    def greedy(self) -> np.ndarray:
        """It prefers nothing, so this is one more random choice. The streams do not move."""
        return self._draw(scramble(self.streams))

    def _draw(self, streams: np.ndarray) -> np.ndarray:
        actions = np.empty(len(streams), np.int64)
        _draw_actions(streams, int(self.description.action_space.n), actions)
        return actions.reshape(self.shape)


class Fixed(Policy[Description]):
    """Always plays one action, under its own labels."""

    def __init__(
        self,
        seating: Seating,
        *,
        action: Annotated[
            Any, Option("One for all seats, a list by seat, or an array (copies, seats).")
        ] = 0,
    ) -> None:
        super().__init__(seating)
        try:
            actions, count = np.asarray(action), self.description.action_space.n
        except ValueError:
            raise InputError(
                f"action is ragged: its rows differ in length in {action!r}."
            ) from None
        if actions.dtype.kind not in "iu" or not ((actions >= 0) & (actions < count)).all():
            raise InputError(f"action must be an integer from 0 to {count - 1}, not {action!r}.")
        if actions.shape not in ((), self.shape[1:], self.shape):
            raise InputError(f"Give one action, or one for each of the {self.shape[1]} seats.")
        self._actions = np.full(self.shape, actions, np.int64)

    def choose(self, observations: np.ndarray) -> np.ndarray:
        return self.greedy()

    def greedy(self) -> np.ndarray:
        return self._actions.copy()


@kernel
def _draw_actions(streams: np.ndarray, count: int, actions: np.ndarray) -> None:
    for agent in range(len(streams)):
        actions[agent] = below(streams, agent, count)
