"""The exploration schedule of the network learners."""

from typing import Annotated

import numpy as np

from norm_envs.kernels.pickling import OwnsArrays
from norm_envs.network.description import NetworkDescription
from norm_envs.options import Option

EPSILON, USUAL_ROUNDS = 0.9, 200
Epsilon = Annotated[float, Option("The first round's chance of a uniformly random choice.", 0, 1)]
ExplorationRounds = Annotated[
    int | None,
    Option(
        f"The rounds over which that chance falls in a line to 0. By default {USUAL_ROUNDS} "
        "(seven times that for `pairwise`), or half the episode if that is shorter.",
        1,
    ),
]


class Exploration(OwnsArrays):
    """A chance of exploring that falls in a line from `epsilon` to 0, in each copy."""

    def __init__(
        self, description: NetworkDescription, epsilon: float, rounds: int | None, patience: int = 1
    ) -> None:
        self.epsilon = epsilon
        self.rounds = rounds or min(patience * USUAL_ROUNDS, description.max_cycles / 2)
        self.elapsed = np.zeros(description.shape[0], np.int64)

    def advance(self) -> np.ndarray:
        """Each copy's chance in the round that now begins."""
        chances = self.epsilon * np.maximum(1 - self.elapsed / self.rounds, 0)
        self.elapsed += 1
        return chances
