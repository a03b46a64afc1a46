"""Seats that cannot tell which they are, so that their numbers can give no one the lead."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from norm_agents.seating.view import SeatView
from norm_envs.description import Description
from norm_envs.kernels.streams import Seed, copy_seeds, new_streams


class Nameless:
    """For each of some columns of a vector env, a policy that takes itself for `agent_0`."""

    def __init__(
        self, make: Callable[[Description, Seed], Any], env: Description, seed: Seed, columns: Any
    ) -> None:
        self.description, self.columns = env.take(columns), np.asarray(columns)
        self._views = [SeatView(env, [column]) for column in columns]
        seeds = new_streams("seat", copy_seeds(seed, env.shape[0]), columns).T
        alone: Any = {"seats": np.zeros(1, np.int64), "node_labels": ()}
        self._policies = [
            make(dataclasses.replace(view.description, **alone), own)
            for view, own in zip(self._views, seeds, strict=True)
        ]

    def act(self, observations: np.ndarray) -> np.ndarray:
        pairs = zip(self._policies, self._views, strict=True)
        return np.hstack([policy.act(view.of(observations)) for policy, view in pairs])

    def observe(self, *step: Any) -> None:
        for policy, view in zip(self._policies, self._views, strict=True):
            policy.observe(*view.step(step))
