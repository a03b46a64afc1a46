"""A strong simple rule for the network benchmark."""

from typing import Annotated

import numpy as np

from norm_agents.network.trials import Forecaster, in_both_roles
from norm_agents.policy import Seating
from norm_envs.options import Option

_PRIOR = np.array([2, 1, 0.3, 0.3, 0.3])  # For the tally, and then for each lag.


class Echo(Forecaster):
    """A best reply to a fading tally, or to whichever of the last four rounds has been repeating.

    Each of those five forecasts is weighted by how well it has lately foretold the partners. Where
    payoffs are hidden, it takes the mean of those that it has met. It never tries to lead.
    """

    def __init__(
        self,
        seating: Seating,
        *,
        keep: Annotated[float, Option("The share of the tally that survives a round.", 0, 1)] = 0.6,
        sharpness: Annotated[float, Option("How much a good forecast gains weight.", 0, 50)] = 2.0,
        hope: Annotated[float, Option("What it expects of a payoff that it has not met.")] = 0.0,
    ) -> None:
        super().__init__(seating)
        self._keep, self._sharpness, self._hope = keep, sharpness, hope
        shape = len(self.streams), len(_PRIOR)
        self._forecasts, self._hits = self.allocate(((*shape, self.size), float), (shape, float))

    def values(self) -> np.ndarray:
        weights = _PRIOR * np.exp(self._sharpness * self._hits)
        forecast = (weights[..., None] * self._forecasts).sum(axis=1)
        payoffs = self.trials.means(self._hope) if self.told is None else self.told
        return in_both_roles((payoffs * forecast[:, None]).sum(axis=2))

    def watch(self, counts: np.ndarray) -> None:
        shares = counts.sum(axis=1) / counts.sum(axis=(1, 2)).clip(1)[:, None]
        forecasts = self._forecasts
        filled = forecasts + (1 - forecasts.sum(axis=2, keepdims=True)) / self.size
        self._hits[:] = 0.9 * self._hits + (filled * shares[:, None]).sum(axis=2)
        forecasts[:, 2:], forecasts[:, 1] = forecasts[:, 1:-1], shares
        forecasts[:, 0] += (1 - self._keep) * (shares - forecasts[:, 0])

    def forget(self, copies: np.ndarray) -> None:
        super().forget(copies)
        self._forecasts[self.agents_of(copies)] = self._hits[self.agents_of(copies)] = 0
