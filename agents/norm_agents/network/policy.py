"""The base of the network learners."""

import math
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from norm_agents.network import rounds
from norm_agents.policy import Experience, Policy, Seating
from norm_agents.seating.view import elsewhere
from norm_envs.checks import InputError, within_limit
from norm_envs.kernels.compiled import kernel
from norm_envs.network.description import NetworkDescription
from norm_envs.network.observation import PARTNER_ACTION, PAYOFF, PLAYED, ROLE

MAX_TABLE_BYTES = 8_000_000_000
CHECKED_ROUNDS, CHECKED_GAMES = 5, 10_000  # Enough of an episode to tell what game it is.


class NetworkPolicy(Policy[NetworkDescription]):
    """An episode is a society's whole life, so a copy starts afresh as the next one begins.

    Until its first `act`, `greedy()` still gives what the last episode taught.

    Attributes:
        offsets: Agent `copy * seats + column` owns the rows from `offsets[agent]` to
            `offsets[agent + 1]` of `Experience.games`.
        stops: Where each agent's rows stop, but for vacant ones, once it has played a round.
        sizes: The number of actions in each role: (rows, columns).
        roles: With False, one action serves both roles.
        knows_payoffs: Does it play by the payoffs of `description.game`, where they are told?
    """

    family = "network"
    knows_payoffs: ClassVar[bool] = False

    def __init__(self, seating: Seating) -> None:
        super().__init__(seating)
        self.offsets = self.description.offsets
        self.stops = self.offsets[1:].copy() if self.description.vacancies else self.offsets[1:]
        self.sizes = self.description.game.shape
        self.roles = self.description.roles
        blank = np.zeros((self.shape[0], sum(self.sizes)), np.float32)
        self._episodes = rounds.Episodes(blank, *np.zeros((3, self.shape[0]), np.bool_))
        self._rounds_to_check = CHECKED_ROUNDS
        self._played: np.ndarray | None = None  # The actions of a round that is to be checked.

    @abstractmethod
    def greedy(self) -> np.ndarray:
        """The actions (copy, seat) without exploration.

        Asking changes nothing: ties break on `scramble(self.streams)`.
        """

    def act(self, observations: np.ndarray) -> np.ndarray:
        observations = self._own_observations(observations)
        begins = np.empty(self.shape[0], np.bool_)
        if rounds.find_beginnings(self._episodes, observations, begins):
            self.forget(begins)
            self._rounds_to_check = CHECKED_ROUNDS
        actions = self.choose(observations)
        self._played = actions.copy() if self._rounds_to_check else None
        return actions

    def as_actions(self, choices: np.ndarray) -> np.ndarray:
        """The actions (copy, seat) for choices (agent, role). A lone choice serves both roles."""
        actions = np.empty(self.shape, np.int64)
        _join(choices.reshape(actions.size, -1), self.sizes[1], self.roles, actions.reshape(-1))
        return actions

    def allocate(self, *tables: tuple[tuple[int, ...], Any]) -> list[np.ndarray]:
        """Zeros for all of a learner's tables, each a shape and a type, if within the limit."""
        size = sum(math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in tables)
        within_limit("bytes in a learner's tables", size, MAX_TABLE_BYTES)
        return [np.zeros(shape, dtype) for shape, dtype in tables]

    def _take_in(self, experience: Experience, infos: dict[str, Any]) -> None:
        observations, rewards, terminations, truncations, _ = experience
        if "games" not in infos:
            raise InputError("A network learner needs the infos that env.step returned.")
        games = self.view.games(infos)
        rewarded = rounds.rewarded_games(games, rewards, self.offsets, self.sizes)
        if self._played is not None:
            self._check_game(self._played.ravel(), observations, games)
            self._played, self._rounds_to_check = None, self._rounds_to_check - 1
        if self.description.vacancies:
            self.stops[:] = self.offsets[:-1] + np.add.reduceat(games[:, PLAYED], self.offsets[:-1])
        rounds.note_step(self._episodes, observations, terminations, truncations)
        self.learn(Experience(observations, rewards, terminations, truncations, rewarded))

    def _check_game(self, actions: np.ndarray, observations: np.ndarray, games: np.ndarray) -> None:
        """Refuse a round in which its actions meant or paid what they would not in its env."""
        rows, columns = self.sizes
        if not self.roles:
            as_row, as_column = np.split(observations[..., : 2 * rows], 2, axis=2)
            if np.isin(as_row, (0, 1)).all() and not np.array_equal(as_row, as_column):
                raise elsewhere("roles=False, and this env has roles")
        if self.knows_payoffs and not self.description.hides_payoffs:
            slots = np.flatnonzero(games[:CHECKED_GAMES, PLAYED])
            agents = np.searchsorted(self.offsets, slots, side="right") - 1
            played = self.playing[agents // self.shape[1]]
            slots, actions = slots[played], actions[agents[played]]
            row, column = np.divmod(actions, columns) if self.roles else (actions, actions)
            role, partner = games[slots][:, [ROLE, PARTNER_ACTION]].T.astype(np.int64)
            cells = np.where(role, partner, row), np.where(role, column, partner)
            possible = self.description.game.outcomes[*cells, :, role].astype(np.float32)
            if not (possible == games[slots, PAYOFF, None]).any(axis=1).all():
                raise elsewhere("another game, whose payoffs it plays by")


@kernel
def _join(choices: np.ndarray, columns: int, roles: bool, actions: np.ndarray) -> None:
    for agent in range(len(actions)):
        row, column = choices[agent, 0], choices[agent, choices.shape[1] - 1]
        actions[agent] = row * columns + column if roles else row
