"""A noisy reply to the last round: a memoryless baseline of the network benchmark."""

from typing import Annotated, NamedTuple

import numpy as np

from norm_agents.choices import best_of
from norm_agents.network.policy import NetworkPolicy
from norm_agents.policy import Experience, Seating
from norm_envs.kernels.compiled import kernel
from norm_envs.kernels.streams import scramble, uniform
from norm_envs.options import Option

TIE = 1e-6  # Shares are float32, and their rounding must not break a tie.


class Rule(NamedTuple):
    """An action's score is linear in the observation."""

    weights: np.ndarray  # (role, action, place in the observation)
    allowed: np.ndarray  # (role, action)
    scores: np.ndarray  # (action,): working space


class Myopic(NetworkPolicy):
    """A noisy reply to the last round alone, among the norms' actions. It is given the payoffs.

    In each role it plays the action with the highest sum of: `reply` times the share of its
    partners with whom that action makes a norm; `1 - reply` times the share of partners who played
    it in that role; `inertia` if it was its own last action; and a uniform draw from 0 to `noise`.
    It acts on its observation alone. Without roles it takes the mean of both roles' scores. Where
    payoffs are hidden, it takes equal actions for the norms.
    """

    knows_payoffs = True

    def __init__(
        self,
        seating: Seating,
        *,
        reply: Annotated[float, Option("The weight of replying, against copying.", 0, 1)] = 0.5,
        inertia: Annotated[float, Option("The bonus for its own last action.", 0)] = 0.15,
        noise: Annotated[float, Option("The width of the random bonus.", 0)] = 0.2,
    ) -> None:
        super().__init__(seating)
        self._rule, self._noise = self._weigh(reply, inertia), noise
        [self._seen] = self.allocate(((*self.shape, self._rule.weights.shape[2]), np.float32))

    def choose(self, observations: np.ndarray) -> np.ndarray:
        return self._actions(observations, self._noise, self.streams)

    def greedy(self) -> np.ndarray:
        """Its reply to the last round, without the noise."""
        return self._actions(self._seen, 0.0, scramble(self.streams))

    def learn(self, experience: Experience) -> None:
        self._seen[:] = experience.observations[..., : self._seen.shape[2]]  # For `greedy` only.

    def forget(self, copies: np.ndarray) -> None:
        self._seen[copies] = 0

    def _weigh(self, reply: float, inertia: float) -> Rule:
        fields, hidden = self.description.observation_fields, self.description.hides_payoffs
        is_norm = np.eye(*self.sizes, dtype=bool) if hidden else self.description.game.is_norm
        weights = np.zeros((2, max(self.sizes), fields["column_partners"].stop))
        allowed = np.zeros(weights.shape[:2], np.bool_)
        sides = ("row", "column", is_norm), ("column", "row", is_norm.T)
        for role, (own, other, norms) in enumerate(sides):
            scores, same = weights[role, : len(norms)], np.eye(len(norms))
            scores[:, fields[f"{other}_partners"]] = reply * norms
            scores[:, fields[f"{own}_partners"]] = (1 - reply) * same
            scores[:, fields[f"{own}_action"]] = inertia * same
            allowed[role, : len(norms)] = norms.any(axis=1) | (not norms.any())
        if not self.roles:
            weights, allowed = weights.mean(axis=0)[None], allowed.max(axis=0)[None]
        return Rule(weights, allowed, np.empty(max(self.sizes)))

    def _actions(self, observations: np.ndarray, noise: float, streams: np.ndarray) -> np.ndarray:
        choices = np.empty((len(streams), 1 + self.roles), np.int64)
        _reply(self._rule, observations.reshape(len(streams), -1), noise, streams, choices)
        return self.as_actions(choices)


@kernel
def _reply(
    rule: Rule, seen: np.ndarray, noise: float, streams: np.ndarray, choices: np.ndarray
) -> None:
    for agent in range(len(choices)):
        for role in range(choices.shape[1]):
            for action in range(len(rule.scores)):
                score = -np.inf
                if rule.allowed[role, action]:
                    score = noise * uniform(streams, agent)
                    for place in range(rule.weights.shape[2]):
                        score += rule.weights[role, action, place] * seen[agent, place]
                rule.scores[action] = score
            choices[agent, role] = best_of(rule.scores, streams, agent, TIE)
