"""`momentum`: follow where the neighbours are heading, not where they are."""

from typing import Annotated

import numpy as np

from norm_agents.network.momentum.rule import Minds, Rule, Scratch, draw_first, experiment, learn
from norm_agents.network.policy import NetworkPolicy
from norm_agents.policy import Experience, Seating
from norm_envs.kernels.streams import scramble
from norm_envs.options import Option


class Momentum(NetworkPolicy):
    """Holds one convention, and drops it for the one that its neighbours are moving toward.

    Source: this suite. A convention is a row action with a column action. After each round:

    1. The agent updates its mean payoff for each role and pair of actions, the share of its
       partners who played each action, and a running average of those shares.
    2. Its candidates are the conventions with an action that a partner just played, less those
       with a clearly better reply, and those that clearly pay less than another candidate.
    3. A candidate's support is the sum of its two actions' shares. If no partner clashed with the
       agent, it takes the candidate with the highest average support. Otherwise it extrapolates,
       to `share + gain * (share - average)`, and adds a random bonus to its own convention.

    So a border between two local norms keeps moving until it meets another. With no candidate the
    agent plays a best reply. Until it has had some games without a clash, it tries out replies.
    Growing inertia keeps neighbours from swapping in step for ever.
    """

    def __init__(
        self,
        seating: Seating,
        *,
        gain: Annotated[float, Option("The weight of the trend.", 0, 1000)] = 3.0,
        loyalty: Annotated[
            float,
            Option("The mean bonus for its own convention, as a share of partners.", -1000, 1000),
        ] = 0.4,
        whim: Annotated[float, Option("The bonus is uniform on `loyalty ± whim`.", 0, 1000)] = 0.8,
        inertia: Annotated[
            float, Option("The chance to skip step 3. It doubles with each switch in a row.", 0, 1)
        ] = 0.05,
        caution: Annotated[
            float,
            Option(
                "A mean of `n` payoffs is trusted to within `caution * log(1 + rounds) / sqrt(n)` "
                "times the largest gap so far between a payoff and its mean. Two means differ "
                "clearly if these ranges are apart.",
                0,
                1000,
            ),
        ] = 0.08,
        curiosity: Annotated[
            float,
            Option(
                "The chance to try a reply falls from 1 to 0 over `curiosity * (rows + columns)` "
                "games without a clash, counted once it has ruled something out.",
                0,
                1000,
            ),
        ] = 2.0,
    ) -> None:
        super().__init__(seating)
        self.rule = Rule(gain, loyalty, whim, inertia, caution, curiosity, self.roles)
        agents, points, cells = len(self.streams), sum(self.sizes), self.sizes
        minds = {
            "conventions": ((agents, 2), np.uint8),
            "played": ((agents, 2), np.uint8),
            "inertias": ((agents,), np.float64),
            "shares": ((agents, points), np.float64),
            "averages": ((agents, points), np.float64),
            "games": ((agents,), np.int64),
            "calm_games": ((agents,), np.int64),
            "counts": ((agents, 2, *cells), np.uint32),
            "means": ((agents, 2, *cells), np.float64),
            "spreads": ((agents,), np.float64),
        }
        self.minds = Minds(**dict(zip(minds, self.allocate(*minds.values()), strict=True)))
        self._scratch = Scratch(
            low=np.zeros((2, *cells)),
            high=np.zeros((2, *cells)),
            on_offer=np.zeros(cells, np.bool_),
            ruled_out=np.zeros(cells, np.bool_),
            support=np.zeros(points),
            scores=np.zeros(cells[0] * cells[1]),
        )
        self.reset()

    def choose(self, observations: np.ndarray) -> np.ndarray:
        draw_first(self.minds.conventions, self.minds.games, self.sizes, self.roles, self.streams)
        experiment(self.rule, self.minds, self.streams)
        return self.as_actions(self.minds.played)

    def greedy(self) -> np.ndarray:
        conventions = self.minds.conventions.copy()
        draw_first(conventions, self.minds.games, self.sizes, self.roles, scramble(self.streams))
        return self.as_actions(conventions)

    def learn(self, experience: Experience) -> None:
        rows = self.offsets, self.stops
        learn(self.rule, self.minds, self._scratch, *rows, experience.games, self.streams)

    def forget(self, copies: np.ndarray) -> None:
        agents = self.agents_of(copies)
        for table in self.minds:
            table[agents] = 0
        self.minds.inertias[agents] = self.rule.inertia
