"""Policy hill-climbing that learns fast when it is losing."""

from typing import Annotated, NamedTuple

import numpy as np

from norm_agents.choices import best_of
from norm_agents.network.exploration import EPSILON, Epsilon, Exploration, ExplorationRounds
from norm_agents.network.policy import NetworkPolicy
from norm_agents.network.voting import ALPHA, Alpha
from norm_agents.policy import Experience, Seating
from norm_envs.checks import number
from norm_envs.kernels.compiled import inline_kernel, kernel
from norm_envs.kernels.streams import below, scramble, uniform
from norm_envs.network.observation import PAYOFF, PLAYED, ROLE
from norm_envs.options import Option


class Rule(NamedTuple):
    """The learner's constants."""

    sizes: tuple[int, int]  # The number of actions in each role.
    alpha: float
    delta_win: float
    delta_lose: float


class Tables(NamedTuple):
    """What a batch of agents knows. Without roles, the role axis has one entry."""

    q: np.ndarray  # (agent, role, action)
    strategies: np.ndarray  # (agent, role, action): the chance of each action
    averages: np.ndarray  # (agent, role, action): the mean of its strategies so far
    games: np.ndarray  # (agent, role)
    choices: np.ndarray  # (agent, role): its last actions


class WolfPHC(NetworkPolicy):
    """Bowling and Veloso: climb toward the best action, slowly if winning and fast if losing.

    For each role it keeps Q-values and a mixed strategy, for all partners together. After each
    game it moves Q toward the payoff, updates its average strategy, and shifts up to `delta` of
    probability to the action with the highest Q, ties at random. It is winning if its strategy
    is worth more under Q than its average strategy. Games are one-shot, so there is no discount.

    Source: Bowling and Veloso, "Multiagent learning using a variable learning rate", Artificial
    Intelligence 136, 2002.
    """

    def __init__(
        self,
        seating: Seating,
        *,
        alpha: Alpha = ALPHA,
        delta_win: Annotated[float, Option("The step when winning.", 0, 1)] = 0.05,
        delta_lose: Annotated[
            float, Option("The step otherwise: at least `delta_win`.", high=1)
        ] = 0.2,
        epsilon: Epsilon = EPSILON,
        exploration_rounds: ExplorationRounds = None,
    ) -> None:
        super().__init__(seating)
        self.exploration = Exploration(self.description, epsilon, exploration_rounds)
        self.rule = Rule(self.sizes, alpha, delta_win, number("delta_lose", delta_lose, delta_win))
        owners, actions = (len(self.streams), 2 if self.roles else 1), max(self.sizes)
        (q, strategies, averages), counts, choices = self.allocate(
            ((3, *owners, actions), np.float64), (owners, np.int64), (owners, np.uint8)
        )
        self.tables = Tables(q, strategies, averages, counts, choices)
        self.reset()

    def choose(self, observations: np.ndarray) -> np.ndarray:
        _sample(self.tables, self.sizes, self.exploration.advance(), self.streams)
        return self.as_actions(self.tables.choices)

    def greedy(self) -> np.ndarray:
        """Each role's most likely action."""
        choices = np.empty_like(self.tables.choices)
        _most_likely(self.tables.strategies, scramble(self.streams), choices)
        return self.as_actions(choices)

    def learn(self, experience: Experience) -> None:
        _learn(self.tables, self.rule, self.offsets, experience.games, self.streams)

    def forget(self, copies: np.ndarray) -> None:
        self.exploration.elapsed[copies] = 0
        agents = self.agents_of(copies)
        for table in self.tables[:-1]:  # All but the choices.
            table[agents] = 0
        for role, size in enumerate(self.sizes[: 1 + self.roles]):
            self.tables.strategies[agents, role, :size] = 1 / size


@kernel
def _sample(
    tables: Tables, sizes: tuple[int, int], chances: np.ndarray, streams: np.ndarray
) -> None:
    """Draw from each strategy, or with the copy's chance from all actions alike."""
    strategies, choices = tables.strategies, tables.choices
    seats = len(choices) // len(chances)
    for agent in range(len(choices)):
        for role in range(choices.shape[1]):
            if uniform(streams, agent) < chances[agent // seats]:
                choices[agent, role] = below(streams, agent, sizes[role])
                continue
            action, left = 0, uniform(streams, agent) - strategies[agent, role, 0]
            while left >= 0 and action < sizes[role] - 1:
                action += 1
                left -= strategies[agent, role, action]
            choices[agent, role] = action


@kernel
def _most_likely(strategies: np.ndarray, streams: np.ndarray, choices: np.ndarray) -> None:
    for agent in range(len(choices)):
        for role in range(choices.shape[1]):
            choices[agent, role] = best_of(strategies[agent, role], streams, agent, 1e-12)


@kernel
def _learn(
    tables: Tables, rule: Rule, offsets: np.ndarray, games: np.ndarray, streams: np.ndarray
) -> None:
    """Learn from each game of a round, in the order of the agent's neighbours."""
    choices = tables.choices
    for agent in range(len(choices)):
        for slot in range(offsets[agent], offsets[agent + 1]):
            if games[slot, PLAYED]:
                role = int(games[slot, ROLE]) if choices.shape[1] == 2 else 0
                q, action = tables.q[agent, role, : rule.sizes[role]], choices[agent, role]
                q[action] += rule.alpha * (games[slot, PAYOFF] - q[action])
                step = rule.delta_win if _is_winning(tables, agent, role) else rule.delta_lose
                best = best_of(q, streams, agent, 0.0)
                _climb(tables.strategies[agent, role], len(q), best, step)


@inline_kernel
def _is_winning(tables: Tables, agent: int, role: int) -> bool:
    """Update the average strategy, and compare the current one with it."""
    tables.games[agent, role] += 1
    strategy, average = tables.strategies[agent, role], tables.averages[agent, role]
    lead = 0.0
    for action in range(len(strategy)):
        average[action] += (strategy[action] - average[action]) / tables.games[agent, role]
        lead += (strategy[action] - average[action]) * tables.q[agent, role, action]
    return lead > 0


@inline_kernel
def _climb(strategy: np.ndarray, size: int, best: int, step: float) -> None:
    """Each other action gives its part of `step` to the best, or all that it has left."""
    for action in range(size):
        if action != best:
            given = min(strategy[action], step / (size - 1))
            strategy[action] -= given
            strategy[best] += given
