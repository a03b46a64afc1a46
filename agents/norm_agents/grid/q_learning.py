"""Independent tabular Q-learning."""

from typing import Annotated, NamedTuple

import numpy as np

from norm_agents.choices import best_of, highest
from norm_agents.grid.tabular import GAMMA, Gamma, TabularPolicy, part
from norm_agents.policy import Experience, Seating, read_only
from norm_envs.grid.rules import SUCCEEDED
from norm_envs.kernels.compiled import kernel
from norm_envs.kernels.streams import below, uniform
from norm_envs.options import Option


class Learner(NamedTuple):
    """The agents' seats and rates. The env's tables only name the state that a step ended in."""

    seats: np.ndarray  # (agent,)
    following: np.ndarray  # (state, joint action)
    outcomes: np.ndarray  # (state, joint action)
    alpha: float
    gamma: float


class QLearning(TabularPolicy):
    """Learns the value of its own actions in each joint state, as if the partner were scenery.

    After each step, Q(s, a) moves by `alpha` toward the reward plus the discounted best value of
    the next state, which is 0 once someone has arrived. The step cap is not in the state, so a
    round that runs out of time bootstraps. It acts epsilon-greedily and breaks ties at random. Each
    layout has its own table. Source: Watkins and Dayan (1992), as the independent learners of Claus
    and Boutilier (1998).
    """

    per_seat = ("q",)

    def __init__(
        self,
        seating: Seating,
        *,
        alpha: Annotated[float, Option("The learning rate.", 0, 1)] = 0.2,
        epsilon: Annotated[float, Option("The chance of a random action.", 0, 1)] = 0.01,
        initial_value: Annotated[
            float, Option("Every value before learning. Above 0, untried actions attract.")
        ] = 0.1,
        gamma: Gamma = GAMMA,
    ) -> None:
        super().__init__(seating, gamma)
        self._alpha, self._epsilon, self.blank = alpha, epsilon, initial_value
        self.prepare()

    @property
    def q(self) -> np.ndarray:
        """The values, with shape (copy, seat, joint state, own action)."""
        return read_only(self.table.reshape(*self.shape, -1, 5).copy())

    def prepare(self) -> None:
        super().prepare()
        tables = self.world.following, self.world.outcomes
        self._learner = Learner(self.seats, *tables, self._alpha, self.gamma)

    def choose_in(self, states: np.ndarray, actions: np.ndarray) -> None:
        _act(self.table, self._epsilon, states, self.streams, actions)

    def learn(self, experience: Experience) -> None:
        states, joint_actions, _ = self.follow(experience)
        _update(self.table, self._learner, states, joint_actions, experience.rewards.ravel())


@kernel
def _act(
    q: np.ndarray, epsilon: float, states: np.ndarray, streams: np.ndarray, actions: np.ndarray
) -> None:
    for agent, state in enumerate(states):
        if uniform(streams, agent) < epsilon:
            actions[agent] = below(streams, agent, 5)
        else:
            actions[agent] = best_of(q[agent, state], streams, agent, 0.0)


@kernel
def _update(
    table: np.ndarray, learner: Learner, states: np.ndarray, joint: np.ndarray, rewards: np.ndarray
) -> None:
    for agent, state in enumerate(states):
        action = joint[agent]
        if action < 0:
            continue
        q, own, target = table[agent], part(action, learner.seats[agent]), rewards[agent]
        if not learner.outcomes[state, action] & SUCCEEDED:
            target += learner.gamma * highest(q[learner.following[state, action]])
        q[state, own] += learner.alpha * (target - q[state, own])
