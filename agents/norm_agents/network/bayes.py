"""`bayes` on a network."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from norm_agents import beliefs, training_kinds
from norm_agents.network.trials import Forecaster, in_both_roles
from norm_agents.policy import Seating
from norm_envs.checks import integer

MAX_ACTIONS = 12
MAX_VOICES = 20  # More games than this in a round weigh no more.
# All that follow were chosen on the training split.
STRANGENESS = 0.1  # The variance that each cell has beyond that among the training games.
LEAST_NOISE = 0.01  # The variance of a payoff, until it has seen payoffs vary.
CURIOSITY, CROWD_CURIOSITY = 0.5, 2.0  # The bonus for a payoff, in standard deviations.
CROWD_ODDS = 0.3  # The log odds that two or more neighbours are a crowd, before any round.
SLIP = 0.4  # The chance that one of a crowd plays at random.
DRIFT, HEAT = 0.25, 0.1  # In a round, a crowd takes a softmax of the cells with this chance.
PULL = 0.08  # What a payoff counts beside a log probability, for each round that is left.


class _Payoffs(NamedTuple):
    """A posterior: (agent, own action, the partner's action)."""

    means: np.ndarray
    deviations: np.ndarray

    def hopes(self, curiosity: float | np.ndarray) -> np.ndarray:
        """With a bonus for the unknown, which never lifts a payoff above the best in training."""
        best = np.maximum(self.means, training_kinds.BEST)
        return np.minimum(self.means + curiosity * self.deviations, best)


class NetworkBayes(Forecaster):
    """Infers the payoffs, and whether its neighbours are residents or a crowd of learners.

    Hidden payoffs have a Gaussian prior, with the means and covariances of the training games.
    Residents share a character, by `beliefs.prior`. Among them, an action is worth its hoped-for
    payoff, and what the remaining rounds would gain if they followed it. A crowd holds a
    convention, a row and a column action, and drifts to the better ones. In it, the agent takes the
    convention that is both likely and well paid.
    """

    def __init__(self, seating: Seating) -> None:
        super().__init__(seating)
        size, agents = (
            integer("The number of actions", self.size, 2, MAX_ACTIONS),
            len(self.streams),
        )
        self._character = character = beliefs.prior(size)
        self._meant = np.eye(size)[character.shows]
        # (state, choice): the chance that a resident goes over to a choice because that fits.
        obeys = character.shows[character.following] == np.arange(size)[:, None]
        leaves = character.reacts[:, None] * (1 - self._meant)
        self._led = (character.chances * obeys).sum(axis=2) * leaves
        self._residents, self._crowd, self._odds, self._left = self.allocate(
            ((agents, len(character.start)), float),
            ((agents, size, size), float),
            ((agents,), float),
            ((agents, 1), float),
        )
        self.reset()

    def values(self) -> np.ndarray:
        payoffs, left = self._payoffs, self._left
        hopes = payoffs.hopes(CURIOSITY * np.sqrt(left / self.description.max_cycles)[..., None])
        chances, meant, led = (
            _product(self._residents, table)
            for table in (self._character.choices, self._meant, self._led)
        )
        fits, yielding = payoffs.means.argmax(axis=2), (meant * hopes.max(axis=1)).sum(axis=1)
        gain = np.take_along_axis(hopes, fits[..., None], axis=2)[..., 0] - yielding[:, None]
        leading = np.take_along_axis(led, fits, axis=1) * gain.clip(0) * left
        among_residents = in_both_roles((hopes * chances[:, None]).sum(axis=2) + leading)
        in_crowd = np.log(self._crowd) + PULL * left[..., None] * payoffs.hopes(CROWD_CURIOSITY)
        return np.where(self._odds[:, None, None] > 0, in_crowd, among_residents)

    def watch(self, counts: np.ndarray) -> None:
        self._payoffs, self._left = self._posterior(), (self._left - 1).clip(0)
        counts = counts * (MAX_VOICES / counts.sum(axis=(1, 2), keepdims=True).clip(MAX_VOICES))
        self._odds += np.log(self._watch_crowd(counts) / self._watch_residents(counts.sum(axis=1)))
        self._odds[self.stops - self.offsets[:-1] < 2] = -np.inf

    def forget(self, copies: np.ndarray) -> None:
        super().forget(copies)
        agents = self.agents_of(copies)
        self._residents[agents], self._crowd[agents] = self._character.start, 1 / self.size**2
        self._odds[agents], self._left[agents] = CROWD_ODDS, self.description.max_cycles - 1
        self._payoffs = self._posterior()

    def _watch_residents(self, counts: np.ndarray) -> np.ndarray:
        """Update that belief, and return how likely it made the round."""
        evidence = np.exp(_product(counts, np.log(self._character.choices.T)))
        likelihood = (self._residents * evidence).sum(axis=1)
        means = self._payoffs.means[np.arange(len(counts)), self.choices[:, 0]]
        is_best = means == means.max(axis=1, keepdims=True)
        fits = np.where(is_best, np.arange(self.size), means.argmax(axis=1)[:, None])
        self._residents = beliefs.updated(self._character, self._residents, evidence, fits)
        return likelihood

    def _watch_crowd(self, counts: np.ndarray) -> np.ndarray:
        """The same for the belief in a crowd."""
        slips = np.log((1 - SLIP) * np.eye(self.size) + SLIP / self.size)
        rows, columns = (np.exp(_product(counts[:, role], slips)) for role in range(2))
        joint = self._crowd * rows[:, :, None] * columns[:, None]
        likelihood, hopes = joint.sum(axis=(1, 2)), self._payoffs.hopes(CROWD_CURIOSITY)
        better = np.exp((hopes - hopes.max(axis=(1, 2), keepdims=True)).clip(-5) / HEAT)
        better /= better.sum(axis=(1, 2), keepdims=True)
        self._crowd = (1 - DRIFT) * joint / likelihood[:, None, None] + DRIFT * better
        return likelihood

    def _posterior(self) -> _Payoffs:
        shape = len(self.streams), self.size, self.size
        if self.told is not None:
            scaled = self.told / (np.abs(self.told.max()) or 1)  # As in training, the best pays 1.
            return _Payoffs(np.broadcast_to(scaled, shape), np.zeros(shape))
        games, sums, squares = (table.reshape(shape[0], -1) for table in self.trials)
        scatter = (squares - sums**2 / games.clip(1)).sum(axis=1, keepdims=True)
        noise = (scatter + LEAST_NOISE) / (1 + (games - 1).clip(0).sum(axis=1, keepdims=True))
        usual, precision = _training_games()
        covariances = np.linalg.inv(precision + np.eye(len(usual)) * (games / noise)[:, None])
        means = (covariances * (precision @ usual + sums / noise)[:, None]).sum(axis=2)
        return _Payoffs(means.reshape(shape), np.sqrt(covariances.diagonal(0, 1, 2)).reshape(shape))


def _product(rows: np.ndarray, table: np.ndarray) -> np.ndarray:
    """`rows @ table`, rounded alike in a batch of any size."""
    return np.einsum("ak,kb->ab", rows, table)


@functools.cache
def _training_games() -> tuple[np.ndarray, np.ndarray]:
    """The mean and the precision matrix of the cells, under any labels."""
    orders = [np.ix_(order, order) for order in itertools.permutations(range(3))]
    kinds = training_kinds.GAMES.values()
    cells = [game[order].ravel() for kind in kinds for game in kind for order in orders]
    weights = [1 / len(kind) for kind in kinds for _ in range(len(kind) * len(orders))]
    covariances = np.cov(cells, rowvar=False, aweights=weights) + STRANGENESS * np.eye(9)
    return np.average(cells, axis=0, weights=weights), np.linalg.inv(covariances)
