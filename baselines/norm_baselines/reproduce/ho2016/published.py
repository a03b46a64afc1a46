"""The figures that Ho et al. (CogSci 2016) published. Nothing here comes from our runs."""

from typing import NamedTuple

import numpy as np


class Published(NamedTuple):
    """A mean and its standard error. `from_figure` marks what was read off a plot."""

    mean: float
    standard_error: float
    from_figure: bool = False

    def __str__(self) -> str:
        return f"{'~' if self.from_figure else ''}{self.mean:g} ({self.standard_error:g})"

    def errors_from(self, value: float) -> float:
        """How many standard errors `value` lies above the mean."""
        return (value - self.mean) / self.standard_error


# The env's metrics that the paper reports.
MEASURES = {
    "scored": "rounds scored",
    "scored_shortest": "scored in 6 steps",
    "collision_rounds": "rounds with a collision",
    "switch_rate": "switch rate",
    "strategy_entropy": "strategy entropy",
}

# Experiment 1: 20 rounds of Hallway. The people's leave out 1 dyad of 24, which scored half the
# rounds or fewer.
HALLWAY = {
    "people": {
        "scored": Published(17.5, 0.50),
        "scored_shortest": Published(15.22, 0.85),
        "collision_rounds": Published(2.73, 0.68, from_figure=True),
        "switch_rate": Published(0.14, 0.024, from_figure=True),
        "strategy_entropy": Published(0.68, 0.10),
    },
    "norm_learning": {
        "scored": Published(18.4, 0.25, from_figure=True),
        "collision_rounds": Published(0.84, 0.37, from_figure=True),
        "switch_rate": Published(0.118, 0.027, from_figure=True),
        "strategy_entropy": Published(0.34, 0.06),
    },
    "best_response": {
        "scored": Published(14.4, 0.37, from_figure=True),
        "collision_rounds": Published(4.80, 0.39, from_figure=True),
        "switch_rate": Published(0.332, 0.021, from_figure=True),
        "strategy_entropy": Published(1.34, 0.06),
    },
}

# Experiment 2: agents counted by their usual passing row in the Direct Courtyard (rows) and the
# Indirect one (columns), each above, on and below that layout's entrance row.
TRANSFER = {
    "people": np.array([[11, 5, 12], [1, 21, 8], [4, 3, 13]]),
    "goal": np.array([[17, 2, 13], [2, 27, 7], [6, 11, 5]]),  # sums to 90 as printed, not 80
    "entrance": np.array([[21, 0, 0], [2, 33, 1], [0, 3, 20]]),
    "agent": np.array([[13, 2, 1], [19, 18, 3], [1, 21, 2]]),
}
MIXTURE = {"goal": 0.79, "entrance": 0.21, "agent": 0.0}
PEOPLE_CHI_SQUARE = 27.45
