"""Tables of Q-values that vote on an action: the three baselines of Hao et al., and their base."""

from typing import Annotated, Any, ClassVar

import numpy as np

from norm_agents.choices import best_of
from norm_agents.network.estimates import NO_BONUS, Rule, Tables, learn_round, row_type, sole_best
from norm_agents.network.exploration import EPSILON, Epsilon, Exploration, ExplorationRounds
from norm_agents.network.policy import NetworkPolicy
from norm_agents.policy import Experience, Seating, read_only
from norm_envs.kernels.buffers import clear
from norm_envs.kernels.compiled import Pinned, inline_kernel, kernel
from norm_envs.kernels.streams import below, happens, odds, scramble
from norm_envs.options import Option

ALPHA, GAMMA = 0.3, 0.0  # They suit episodes of 1,000 rounds.
Alpha = Annotated[float, Option("The learning rate.", 0, 1)]
Gamma = Annotated[float, Option("The discount.", 0, 1)]


class VotingLearner(NetworkPolicy):
    """Each of an agent's tables names its best action, and the agent plays the majority's.

    Attributes:
        explores_locally: Does each table explore before the vote, or the agent after it?
        per_neighbor: Is there a table for each neighbour, or one for all?
        per_role: Does a table tell the roles apart, where the env has them?
        patience: How many times the usual number of rounds it explores for by default.
    """

    explores_locally: ClassVar[bool]
    per_neighbor: ClassVar[bool] = True
    per_role: ClassVar[bool] = True
    patience: ClassVar[int] = 1
    _bonus, _c = NO_BONUS, 0.0  # The kind and the weight of the bonus in Eq. 2.

    def __init__(
        self,
        seating: Seating,
        *,
        alpha: Alpha = ALPHA,
        gamma: Gamma = GAMMA,
        epsilon: Epsilon = EPSILON,
        exploration_rounds: ExplorationRounds = None,
    ) -> None:
        super().__init__(seating)
        sizes = self.sizes if self.roles and self.per_role else (min(self.sizes),)
        self.exploration = Exploration(self.description, epsilon, exploration_rounds, self.patience)
        self.rule = Rule(
            sizes, np.float32(alpha), np.float32(gamma), np.float32(self._c), self.per_neighbor
        )
        agents, roles = len(self.streams), len(sizes)
        self._owned = self.offsets if self.per_neighbor else np.arange(agents + 1)
        rows, actions = int(self._owned[-1]) * roles, max(sizes)
        blank = np.zeros(roles, row_type(actions, self._bonus))
        blank["means"] = -np.inf
        self._lacking = np.arange(actions) >= np.array(sizes)[:, None]
        blank["q"][self._lacking] = blank["scores"][self._lacking] = -np.inf
        tallies = (agents, roles, actions + 1), np.int32
        self.tables = Tables(
            blank, *self.allocate(((rows,), blank.dtype), ((rows,), np.uint8), tallies)
        )
        self._choices = np.zeros((agents, roles), np.uint8)
        self._votes = np.zeros(actions, np.int32)
        self._count_votes = Pinned(_vote)
        self.forget(np.ones(self.shape[0], np.bool_))

    @property
    def q_values(self) -> np.ndarray:
        """Q with the axes (table, role, action). A narrower role's last actions stay 0."""
        return self._by_table("q")

    def choose(self, observations: np.ndarray) -> np.ndarray:
        return self._vote(self.exploration.advance(), self.streams, self._choices)

    def greedy(self) -> np.ndarray:
        return self._vote(np.zeros(self.shape[0]), scramble(self.streams), self._choices.copy())

    def learn(self, experience: Experience) -> None:
        learn_round(self.tables, self.rule, self.offsets, self._choices, experience.games)

    def forget(self, copies: np.ndarray) -> None:
        self.exploration.elapsed[copies] = 0
        _forget(self.tables, self._owned, self.agents_of(copies))

    def _by_table(self, field: str) -> np.ndarray:
        values = self.tables.rows[field].reshape(-1, *self._lacking.shape)
        return read_only(np.where(self._lacking, 0, values))

    def _vote(self, chances: np.ndarray, streams: np.ndarray, choices: np.ndarray) -> np.ndarray:
        stops = self.stops if self.per_neighbor else self._owned[1:]
        voters = self.tables, self.rule, self._owned, stops
        local = self.explores_locally
        self._count_votes.call(*voters, chances, local, streams, self._votes, choices)
        return self.as_actions(choices)


class CollectiveLearner(VotingLearner):
    """Keeps Q for each neighbour and action, and plays one action in both roles.

    So in a rectangular game it plays only the actions that both roles have.

    Source: Yu, Zhang, Ren and Luo, "Emergence of social norms through collective learning in
    networked agent societies", AAMAS 2013, as Hao et al. (2015) use it.
    """

    per_role = False


class CollectiveLocal(CollectiveLearner):
    """Yu et al.: an epsilon-greedy choice by Q for each neighbour, then a vote. No roles."""

    explores_locally = True


class CollectiveGlobal(CollectiveLearner):
    """Yu et al.: a greedy choice by Q for each neighbour, a vote, then epsilon. No roles."""

    explores_locally = False


class Pairwise(VotingLearner):
    """Sen and Airiau: epsilon-greedy Q-learning for each role, with one table for all partners.

    It is meant for `interaction="pairwise"`. Where it plays several games in a round, it learns
    from each in the order of its neighbours.

    Source: Sen and Airiau, "Emergence of norms through social learning", IJCAI 2007, as Hao et al.
    (2015) use it.
    """

    explores_locally = False
    per_neighbor = False
    patience = 7  # About as many games as the others explore for, at degree 6.


@kernel
def _forget(tables: Tables, owned: np.ndarray, agents: np.ndarray) -> None:
    """Blank the marked agents' rows, in each of which all actions then tie."""
    roles, tie = len(tables.blank), len(tables.blank[0].q)
    for agent, marked in enumerate(agents):
        if marked:
            for row in range(owned[agent] * roles, owned[agent + 1] * roles):
                tables.rows[row], tables.leaders[row] = tables.blank[row % roles], tie
            clear(tables.tallies[agent])
            for role in range(roles):
                tables.tallies[agent, role, tie] = owned[agent + 1] - owned[agent]


@kernel
def _vote(
    tables: Tables,
    rule: Rule,
    owned: np.ndarray,
    stops: np.ndarray,
    chances: np.ndarray,
    local: bool,
    streams: np.ndarray,
    votes: np.ndarray,
    choices: np.ndarray,
) -> None:
    """Fill `choices` (agent, role). The tables from `owned[agent]` to `stops[agent]` vote."""
    seats, roles = len(choices) // len(chances), np.uint64(len(rule.sizes))
    width = len(tables.blank[0].q)  # A constant of the row's type.
    for copy, chance in enumerate(chances):
        before, after = (odds(chance), 0) if local else (0, odds(chance))
        for agent in range(np.uint64(copy * seats), np.uint64((copy + 1) * seats)):
            for role in range(roles):
                size, counted = rule.sizes[role], tables.tallies[agent, role]
                if happens(streams, agent, after):
                    choices[agent, role] = below(streams, agent, size)
                    continue
                if before or counted[width]:  # Some ballots take chance, so the tally will not do.
                    counted, stop = votes, np.uint64(stops[agent])
                    for action in range(width):
                        votes[action] = 0
                    for table in range(np.uint64(owned[agent]), stop):
                        row = table * roles + role
                        votes[_ballot(tables, row, size, before, streams, agent)] += 1
                winner = sole_best(counted, width)
                if winner == width:
                    winner = best_of(counted[:size], streams, agent, 0.0)
                choices[agent, role] = winner


@inline_kernel
def _ballot(
    tables: Tables, row: Any, size: int, exploring: int, streams: np.ndarray, agent: Any
) -> np.uint64:
    """One table's epsilon-greedy choice."""
    if happens(streams, agent, exploring):
        return np.uint64(below(streams, agent, size))
    scores = tables.rows[row].scores
    if tables.leaders[row] == len(scores):
        return np.uint64(best_of(scores[:size], streams, agent, 0.0))
    return np.uint64(tables.leaders[row])
