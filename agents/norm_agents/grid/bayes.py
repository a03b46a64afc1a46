"""`bayes` on a grid."""

import functools
from typing import Any, NamedTuple

import numpy as np

from norm_agents import beliefs
from norm_agents.grid.conventions import conventions, must_guess
from norm_agents.grid.policy import GridPolicy
from norm_agents.policy import Experience, Seating
from norm_envs.grid.layout import Layout
from norm_envs.grid.observation import ROUND_SUCCEEDED
from norm_envs.kernels.pickling import OwnsArrays

OTHER_HABIT = 0.1  # The chance of a route that the partner's norm would not give.
UNLIKELY = 0.003  # The weight of what training never shows.
TIE = 1e-9


class _Knowledge(NamedTuple):
    """What the training habits make a partner do on one side of a layout."""

    routes: np.ndarray  # (route, step)
    safe: np.ndarray  # (route, step, own cell, own move)
    usual: np.ndarray  # (route,): its chance under any habit
    pairs: np.ndarray  # (norm, draw of its ties, convention): the route
    weights: np.ndarray  # (norm,): would it be drawn for this layout?
    ways: np.ndarray  # (joint state, own move): does it begin a shortest success?


class GridBayes(GridPolicy):
    """Infers its partner's two routes and the order in which it takes them, and walks to suit.

    It filters over the kinds of partner in the benchmark's training split, and over every rota of
    up to four rounds. Routes that it has not seen are forecast from Ho et al.'s `goal` norms, whose
    posterior carries over between layouts. In each step it takes the move that keeps a shortest
    success open against most of the routes that remain possible. Failing any, it plans anew.
    """

    def __init__(self, seating: Seating) -> None:
        super().__init__(seating)
        self._minds = np.empty(self.shape, object)
        self.prepare()
        self.reset()

    def prepare(self) -> None:
        for layout in self.description.layouts:
            _knowledge(layout, 1 - self.description.seats[0])  # It refuses one that is too large.

    def choose(self, observations: np.ndarray) -> np.ndarray:
        now, actions = self.read(observations), self.uniform(5)
        for at, mind in np.ndenumerate(self._minds):
            if not now.step[at] or mind.layout is None:
                mind.begin_round(self.description.layouts[now.layout[at]])
            values = mind.values(now.state[at], now.step[at])
            actions[at] += values >= values.max() - TIE
        return actions.argmax(axis=2)

    def learn(self, experience: Experience) -> None:
        now = self.read(experience.observations)
        for at, mind in np.ndenumerate(self._minds):
            if mind.layout is not None:
                mind.note_move(divmod(now.last_action[at], 5)[mind.side])
                if now.round_ended[at]:
                    mind.end_round(experience.observations[at][ROUND_SUCCEEDED] > 0)

    def forget(self, copies: np.ndarray) -> None:
        for copy in np.flatnonzero(copies):
            self._minds[copy] = [_Mind(1 - seat) for seat in self.description.seats.tolist()]


class _Mind(OwnsArrays):
    """One agent's beliefs about the partner on `side`. Convention 0 is the first that it saw."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.layout: Any = None
        self._beliefs, self._rounds = beliefs.prior(2).start[None], 0
        self._norms: np.ndarray | float = 1.0

    def begin_round(self, layout: Layout) -> None:
        if self.layout is None or layout.drawing != self.layout.drawing:
            self.layout, self._known = layout, _knowledge(layout, self.side)
            self._seen: dict[int, int] = {}  # The route of each convention.
            self._norms = self._norms * self._known.weights
            self._norms /= np.sum(self._norms)
            self._routes = np.array([self._forecast(0), self._forecast(1)])
        self._turns = self._beliefs[0] @ beliefs.prior(2).choices if self._rounds else np.eye(2)[0]
        self._misses, self._step = np.zeros(len(self._known.routes)), 0

    def values(self, state: int, step: int) -> np.ndarray:
        known, ways = self._known, self._known.ways[state]
        if step >= known.routes.shape[1]:
            return 1.0 * ways
        cell = divmod(state, known.safe.shape[2])[1 - self.side]
        chances = self._turns @ self._routes * self._likelihoods()
        return ways * (1 + chances @ known.safe[:, step, cell] / chances.sum())

    def note_move(self, move: int) -> None:
        if self._step < self._known.routes.shape[1]:
            self._misses += self._known.routes[:, self._step] != move
        self._step += 1

    def end_round(self, succeeded: bool) -> None:
        joint = self._routes * self._likelihoods()
        evidence = joint.sum(axis=1) * (1 if self._rounds else np.eye(2)[0])
        turn = int((evidence * self._turns).argmax())
        if self._seen.get(turn) != (route := int(joint[turn].argmax())):
            self._seen[turn] = route
            gives = (self._known.pairs[..., turn] == route).mean(axis=1)
            self._norms = self._norms * (gives + OTHER_HABIT * self._known.usual[route])
            self._norms /= np.sum(self._norms)
            self._routes = np.array([self._forecast(0), self._forecast(1)])
        character, fits = beliefs.prior(2), np.full((1, 2), turn if succeeded else 1 - turn)
        states = (character.choices @ evidence)[None]
        self._beliefs = beliefs.updated(character, self._beliefs, states, fits)
        self._rounds += 1

    def _likelihoods(self) -> np.ndarray:
        return (UNLIKELY**2) ** (self._misses - self._misses.min())

    def _forecast(self, turn: int) -> np.ndarray:
        """The chance of each route under a convention."""
        known, count = self._known, len(self._known.routes)
        if turn in self._seen:
            return (np.arange(count) == self._seen[turn]) + UNLIKELY * known.usual
        weights = np.broadcast_to(self._norms, known.pairs.shape[:2][::-1]).ravel()
        chances = np.bincount(known.pairs[..., turn].T.ravel(), weights / weights.sum(), count)
        chances += OTHER_HABIT * known.usual
        if 1 - turn in self._seen:
            pairs = np.stack([np.arange(count), np.full(count, self._seen[1 - turn])])
            differs = must_guess(self.layout, self.side, known.routes[pairs], known.safe[pairs])
            chances *= differs + UNLIKELY
        return chances / chances.sum()


@functools.lru_cache(maxsize=4096)
def _knowledge(layout: Layout, side: int) -> _Knowledge:
    goal, plans = (conventions(layout, habits)[side] for habits in ("goal", "plans"))
    both = np.concatenate([goal.routes, plans.routes])
    routes, firsts, places = np.unique(both, axis=0, return_index=True, return_inverse=True)
    usual, places = np.zeros(len(routes)), places.ravel()
    for own, first in ((goal, 0), (plans, len(goal.routes))):
        weights = (own.exclusive + UNLIKELY).repeat(own.pairs[0].size)
        np.add.at(usual, places[first + own.pairs.ravel()], weights / weights.sum() / 2)
    safe = np.concatenate([goal.safe, plans.safe])[firsts]
    ways = layout.on_course().reshape(-1, 5, 5).max(axis=1 + side)
    return _Knowledge(routes, safe, usual, places[goal.pairs], goal.exclusive + UNLIKELY, ways)
