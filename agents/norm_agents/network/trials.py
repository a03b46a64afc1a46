"""Finding hidden payoffs by trial, and the base of the policies that reply to a forecast."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from norm_agents.network.policy import NetworkPolicy
from norm_agents.policy import Experience, Seating
from norm_envs.kernels.compiled import kernel
from norm_envs.kernels.streams import next_units, scramble
from norm_envs.network.observation import PARTNER_ACTION, PAYOFF, PLAYED, ROLE

TIE = 1e-6


class Trials(NamedTuple):
    """Each agent's games, of both roles together: (agent, own action, the partner's action)."""

    games: np.ndarray
    sums: np.ndarray  # Of its payoffs.
    squares: np.ndarray

    def means(self, untried: float) -> np.ndarray:
        """The mean payoffs, with a guess for the cells that it has not met."""
        return np.where(self.games > 0, self.sums / self.games.clip(1), untried)


def new_trials(policy: NetworkPolicy) -> Trials:
    """Blank ones. They are empty where the payoffs are told."""
    size = max(policy.sizes) * policy.description.hides_payoffs
    return Trials(*policy.allocate(*[((len(policy.streams), size, size), np.float64)] * 3))


@kernel
def note_trials(
    trials: Trials, offsets: np.ndarray, choices: np.ndarray, games: np.ndarray
) -> None:
    """Add a round's games, in which the agents played `choices` (agent, role or both)."""
    for agent in range(len(choices) if trials.games.size else 0):
        for game in games[offsets[agent] : offsets[agent + 1]]:
            own = choices[agent, min(int(game[ROLE]), choices.shape[1] - 1)]
            cell = agent, own, int(game[PARTNER_ACTION])
            trials.games[cell] += game[PLAYED]
            trials.sums[cell] += game[PAYOFF]
            trials.squares[cell] += game[PAYOFF] ** 2


class Forecaster(NetworkPolicy):
    """Takes all neighbours for one partner, and both roles for one game.

    So in a rectangular game it plays, and counts, only the actions that both roles have.

    Attributes:
        size: The number of those actions.
        told: Unless they are hidden, its mean payoffs over both roles: (own action, partner's).
        choices: Each agent's last actions: (agent, role).
    """

    knows_payoffs = True

    def __init__(self, seating: Seating) -> None:
        super().__init__(seating)
        self.size = size = min(self.sizes)
        self.trials, self.choices = new_trials(self), np.zeros((len(self.streams), 2), np.int64)
        self.told = None
        if not self.description.hides_payoffs:
            both = self.description.game.expected[:size, :size]
            self.told = (both[..., 0] + both[..., 1].T) / 2
        self._owners = np.arange(len(self.streams)).repeat(np.diff(self.offsets))

    @abstractmethod
    def values(self) -> np.ndarray:
        """What each choice is worth in the coming round: (agent, row action, column action)."""

    @abstractmethod
    def watch(self, counts: np.ndarray) -> None:
        """Learn from what the partners played in a round: (agent, their role, action)."""

    def choose(self, observations: np.ndarray) -> np.ndarray:
        self.choices = self._best(self.streams)
        return self.as_actions(self.choices)

    def greedy(self) -> np.ndarray:
        return self.as_actions(self._best(scramble(self.streams)))

    def learn(self, experience: Experience) -> None:
        games, width = experience.games, max(self.sizes)
        note_trials(self.trials, self.offsets, self.choices, games)
        roles, actions = games[:, [ROLE, PARTNER_ACTION]].T.astype(np.int64)
        cells = (2 * self._owners + 1 - roles) * width + actions
        counts = np.bincount(cells, games[:, PLAYED], self.choices.size * width)
        self.watch(counts.reshape(-1, 2, width)[..., : self.size])

    def forget(self, copies: np.ndarray) -> None:
        for table in self.trials:
            table[self.agents_of(copies)] = 0

    def _best(self, streams: np.ndarray) -> np.ndarray:
        pairs = np.argwhere(np.eye(self.size) + self.roles)
        values = self.values()[:, *pairs.T]
        spread = np.abs(values).max(axis=1, keepdims=True)
        is_best = values >= values.max(axis=1, keepdims=True) - TIE * spread
        return pairs[(is_best + next_units(streams, len(pairs))).argmax(axis=1)]


def in_both_roles(values: np.ndarray) -> np.ndarray:
    """The `values` of a `Forecaster`, from those of each action (agent, action) in either role."""
    return values[:, :, None] + values[:, None]
