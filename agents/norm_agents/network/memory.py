"""`fictitious_play` and `hcr`, which choose from sums over an agent's latest rounds."""

from abc import abstractmethod
from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from norm_agents.choices import best_of, highest
from norm_agents.network.policy import NetworkPolicy
from norm_agents.network.trials import new_trials, note_trials
from norm_agents.policy import Experience, Seating
from norm_envs.kernels.buffers import clear
from norm_envs.kernels.compiled import kernel
from norm_envs.kernels.streams import scramble
from norm_envs.network.observation import PARTNER_ACTION, PAYOFF, PLAYED, ROLE
from norm_envs.options import Option

ROUNDING = 1e-12
HOPE = 1.0
Window = Annotated[
    int | None,
    Option("How many of its latest rounds in a role count. With None, all do.", 1, 10_000),
]


class Memory(NamedTuple):
    """A sum for each action. Without roles, the role axis has one entry."""

    window: np.ndarray  # (agent, role, round, action): a ring; no rounds if nothing is forgotten
    totals: np.ndarray  # (agent, role, action)
    rounds: np.ndarray  # (agent, role): rounds in which it played that role


class RememberingLearner(NetworkPolicy):
    """Chooses from sums over the last `memory` rounds in which it played a role, or over all.

    The window holds whole rounds, so that no neighbour's games leave it before another's.
    """

    sums_payoffs: ClassVar[bool]  # By its own action. Otherwise it counts its partners' actions.

    def __init__(self, seating: Seating, memory: int | None) -> None:
        super().__init__(seating)
        owners, actions = (len(self.streams), 2 if self.roles else 1), max(self.sizes)
        window, totals, rounds, self._choices = self.allocate(
            ((*owners, memory or 0, actions), np.float64),
            ((*owners, actions), np.float64),
            (owners, np.int64),
            (owners, np.uint8),
        )
        self.memory = Memory(window, totals, rounds)

    @abstractmethod
    def decide(self, choices: np.ndarray, streams: np.ndarray) -> np.ndarray:
        """Replace the last `choices` (agent, role) with the next, and return them as actions."""

    def choose(self, observations: np.ndarray) -> np.ndarray:
        return self.decide(self._choices, self.streams)

    def greedy(self) -> np.ndarray:
        return self.decide(self._choices.copy(), scramble(self.streams))

    def learn(self, experience: Experience) -> None:
        _remember(self.memory, self.sums_payoffs, self.offsets, self._choices, experience.games)

    def forget(self, copies: np.ndarray) -> None:
        for table in self.memory:
            table[self.agents_of(copies)] = 0


class FictitiousPlay(RememberingLearner):
    """Brown: a best reply to the partners' past actions. It is given the payoffs.

    For each role it counts what its partners have played, all neighbours together, and takes the
    action with the highest expected payoff against those counts. Ties break at random. It never
    explores. Without roles it keeps one count, and uses the mean of the two roles' payoffs.
    Where those are hidden, it takes the mean of what it has met in each cell, and 1 before that.

    Source: Brown, "Iterative solution of games by fictitious play", 1951.
    """

    sums_payoffs = False
    knows_payoffs = True

    def __init__(self, seating: Seating, *, memory: Window = None) -> None:
        super().__init__(seating, memory)
        self._trials, self._scratch = new_trials(self), np.zeros((2, max(self.sizes)))
        if not self.description.hides_payoffs:
            expected, (rows, columns) = self.description.game.expected, self.sizes
            payoffs = np.zeros((1, 2, max(self.sizes), max(self.sizes)))
            payoffs[0, 0, :rows, :columns] = expected[..., 0]
            payoffs[0, 1, :columns, :rows] = expected[..., 1].T
            self._payoffs = payoffs if self.roles else payoffs.mean(axis=1, keepdims=True)

    def decide(self, choices: np.ndarray, streams: np.ndarray) -> np.ndarray:
        if self.description.hides_payoffs:
            self._payoffs = self._trials.means(HOPE)[:, None].repeat(2, axis=1)
        _reply(self.memory.totals, self._payoffs, self.sizes, self._scratch, streams, choices)
        return self.as_actions(choices)

    def learn(self, experience: Experience) -> None:
        super().learn(experience)
        note_trials(self._trials, self.offsets, self._choices, experience.games)

    def forget(self, copies: np.ndarray) -> None:
        super().forget(copies)
        for table in self._trials:
            table[self.agents_of(copies)] = 0


class HighestCumulativeReward(RememberingLearner):
    """Shoham and Tennenholtz: switch when another action has lately earned more in total.

    For each role it sums its payoffs by its own action; an action not played sums to 0. It keeps
    its action unless another's sum is strictly higher, and breaks ties between those at random.
    It never explores, so only negative payoffs make it leave its first, random action.

    Source: Shoham and Tennenholtz, "On the emergence of social conventions: modeling, analysis,
    and simulations", Artificial Intelligence 94, 1997.
    """

    sums_payoffs = True

    def __init__(self, seating: Seating, *, memory: Window = 2) -> None:
        super().__init__(seating, memory)

    def decide(self, choices: np.ndarray, streams: np.ndarray) -> np.ndarray:
        _switch(self.memory, self.sizes, streams, choices)
        return self.as_actions(choices)


@kernel
def _remember(
    memory: Memory, sums_payoffs: bool, offsets: np.ndarray, choices: np.ndarray, games: np.ndarray
) -> None:
    """Add one round's games."""
    agents, roles, depth, actions = memory.window.shape
    for agent in range(agents):
        for role in range(roles):
            totals, ring = memory.totals[agent, role], memory.window[agent, role]
            latest = ring[memory.rounds[agent, role] % depth] if depth else totals
            played = False
            for slot in range(offsets[agent], offsets[agent + 1]):
                if not games[slot, PLAYED] or (roles == 2 and games[slot, ROLE] != role):
                    continue
                if depth and not played:
                    clear(latest)
                played = True
                if sums_payoffs:
                    latest[choices[agent, role]] += games[slot, PAYOFF]
                else:
                    latest[int(games[slot, PARTNER_ACTION])] += 1
            memory.rounds[agent, role] += played
            if depth and played:  # Summed afresh, since subtracting would leave rounding errors.
                for action in range(actions):
                    totals[action] = ring[:, action].sum()


@kernel
def _reply(
    counts: np.ndarray,
    payoffs: np.ndarray,
    sizes: tuple[int, int],
    scratch: np.ndarray,
    streams: np.ndarray,
    choices: np.ndarray,
) -> None:
    """Rounding must not break a tie, so each value is a range, as wide as its own terms ask.

    `payoffs` has the axes (agent or all, role, own action, partner's action).
    """
    for agent in range(len(choices)):
        known = payoffs[min(agent, len(payoffs) - 1)]
        for role in range(choices.shape[1]):
            seen = counts[agent, role]
            low, high = scratch[0, : sizes[role]], scratch[1, : sizes[role]]
            for own in range(sizes[role]):
                value, error = 0.0, 0.0
                for theirs in range(len(seen)):
                    term = seen[theirs] * known[role, own, theirs]
                    value, error = value + term, error + ROUNDING * abs(term)
                low[own], high[own] = value - error, value + error
            slack = highest(high) - highest(low)
            choices[agent, role] = best_of(high, streams, agent, slack * (1 + ROUNDING))


@kernel
def _switch(
    memory: Memory, sizes: tuple[int, int], streams: np.ndarray, choices: np.ndarray
) -> None:
    for agent in range(len(choices)):
        for role in range(choices.shape[1]):
            totals = memory.totals[agent, role, : sizes[role]]
            best = best_of(totals, streams, agent, 0.0)
            if not memory.rounds[agent, role] or totals[best] > totals[choices[agent, role]]:
                choices[agent, role] = best
