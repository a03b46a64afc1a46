"""A strong simple rule for the grid benchmark."""

from typing import Annotated

import numpy as np

from norm_agents.grid.policy import GridPolicy
from norm_agents.policy import Experience, Seating
from norm_envs.grid.observation import ROUND_ENDED, ROUND_SUCCEEDED
from norm_envs.options import Option

_LIKING = np.array([[4, 1, 3, 3, 2], [1, 4, 3, 3, 2]])  # Of each move, in the upper and lower lane.
_PRIOR = np.array([1, 0.3, 0.3, 0.3])  # For each lag.


class TwoLanes(GridPolicy):
    """Takes the highest or the lowest of the shortest ways, and judges the two by success alone.

    It notes which lane would have been right in each of the last four rounds. Each of those votes
    for the next, weighted by how well that lag has lately foretold the right lane.
    """

    def __init__(
        self,
        seating: Seating,
        *,
        lags: Annotated[int, Option("The rounds that vote. 1 is win-stay-lose-shift.", 1, 4)] = 4,
        sharpness: Annotated[float, Option("How much a good lag gains weight.", 0, 50)] = 1.0,
    ) -> None:
        super().__init__(seating)
        self._prior, self._sharpness = _PRIOR[:lags], sharpness
        self._lanes = np.zeros(self.shape, np.int64)
        self._right, self._hits = np.zeros((2, *self.shape, lags))
        self.prepare()
        self.reset()

    def prepare(self) -> None:
        joint = [layout.on_course().reshape(-1, 5, 5) for layout in self.description.layouts]
        self._firsts = np.cumsum([0, *map(len, joint)])
        self._ways = np.stack([np.concatenate(joint).any(axis=other) for other in (2, 1)])

    def choose(self, observations: np.ndarray) -> np.ndarray:
        now = self.read(observations)
        ways = self._ways[self.description.seats, self._firsts[now.layout] + now.state]
        return (ways * _LIKING[self._lanes]).argmax(axis=2)

    def learn(self, experience: Experience) -> None:
        if (ended := experience.observations[..., ROUND_ENDED] > 0).any():
            failed = experience.observations[ended, ROUND_SUCCEEDED] == 0
            right = (1.0 - 2 * (self._lanes[ended] ^ failed))[:, None]  # 1 for the upper lane.
            self._hits[ended] = 0.9 * self._hits[ended] + self._right[ended] * right
            self._right[ended] = np.hstack([right, self._right[ended, :-1]])
            weights = self._prior * np.exp(self._sharpness * self._hits[ended])
            self._lanes[ended] = (weights * self._right[ended]).sum(axis=1) < 0

    def forget(self, copies: np.ndarray) -> None:
        self._lanes[copies] = self.description.seats
        self._right[copies] = self._hits[copies] = 0
