"""A vector env with partners inside, of which only the other seats show."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from norm_agents.protocol import greedy_choices
from norm_agents.seating.view import SeatView
from norm_envs.checks import InputError
from norm_envs.core import Metrics, Step
from norm_envs.kernels.pickling import OwnsArrays
from norm_envs.kernels.streams import Seed


class Wrapper:
    """Whatever it does not define is that of its vector `env`."""

    env: Any

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":
            raise AttributeError(name)
        return getattr(self.env, name)


class Partnered(Wrapper, OwnsArrays):
    """The seats that the partners leave, as a vector env.

    Args:
        env: The vector env of all agents.
        partners: Policies for some of its seats.
        fresh: Reset them for every episode, and not only when they get a seed.

    Attributes:
        focal: The view of the seats that the partners leave.
        all_rewards: Those of the last step, partners included.
    """

    def __init__(self, env: Any, partners: Sequence[Any], fresh: bool = True) -> None:
        self.env, self.partners, self._fresh = env, partners, fresh
        whole, taken = env.description, [seat for each in partners for seat in each.columns]
        if len(taken) == env.num_agents:
            raise InputError("The partners leave no seat for a focal policy.")
        self.focal = SeatView(whole, np.setdiff1d(np.arange(env.num_agents), taken))
        self.description, self.num_agents = self.focal.description, len(self.focal.columns)
        self._joint = np.zeros(whole.shape, np.int64)
        # Partners restart at the step after an end, so that metrics can still ask them.
        self._ended = np.zeros(env.num_envs, np.bool_)

    def reset(
        self, *, seed: Seed = None, options: Any = None, partner_seed: Seed = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Start an episode in every copy. Without a seed of their own, the partners get `seed`."""
        self._seen, _ = self.env.reset(seed=seed, options=options)
        self._ended = np.zeros_like(self._ended)
        for policy in self.partners:
            if seed is not None or self._fresh:
                policy.reset(seed=seed if partner_seed is None else partner_seed)
            else:
                policy.abandon_episode()
        return self.focal.of(self._seen).copy(), {}

    def step(self, actions: Any) -> Step:
        """Play the focal seats' actions beside those of the partners."""
        self._joint[:, self.focal.columns] = actions
        self.renew_partners()
        for policy in self.partners:
            self._joint[:, policy.columns] = policy.act(self._seen)
        step = self.env.step(self._joint)
        for policy in self.partners:
            policy.observe(*step)
        self._seen_before, self._seen = self._seen, step[0]
        self.all_rewards, self._ended = step[1], step[2] | step[3]
        own = self.focal.step(step)
        if "final_info" in step[4]:
            own[4].update({key: step[4][key] for key in ("final_info", "_final_info")})
        return own

    def renew_partners(self) -> None:
        """Reset them where an episode has ended, unless that has been done."""
        if self._fresh and self._ended.any():
            for policy in self.partners:
                policy.reset(self._ended)
            self._ended = np.zeros_like(self._ended)

    def restart(self, copies: np.ndarray) -> None:
        """Take back the first step of an episode in the copies of a mask."""
        self.env.restart(copies)
        self._seen[copies], self._ended = self._seen_before[copies], self._ended | copies

    def metrics(self, actions: Any = None) -> Metrics:
        """The env's metrics. Other actions are judged beside the partners' greedy choices."""
        if actions is None:
            return self.env.metrics()
        joint = self._joint.copy()
        joint[:, self.focal.columns] = actions
        for policy in self.partners:
            if (choices := greedy_choices(policy)) is not None:
                joint[:, policy.columns] = choices
        return self.env.metrics(joint)
