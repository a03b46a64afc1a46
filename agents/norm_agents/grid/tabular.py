"""The bases of the grid policies that keep tables over joint states.

Kernels index their arrays by agent: `copy * seats + column`, as the random streams do.
"""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import product
from typing import Annotated, NamedTuple

import numpy as np

from norm_agents.grid.policy import GridPolicy
from norm_agents.policy import Experience, Seating
from norm_envs.checks import within_limit
from norm_envs.grid.layout import MAX_JOINT_STATES, Layout
from norm_envs.kernels.compiled import inline_kernel, kernel
from norm_envs.options import Option

MAX_TABLE_ENTRIES = 200_000_000  # In any one table that has a part for each agent.
GAMMA = 0.95
Gamma = Annotated[float, Option("The discount.", 0, 0.999)]


class World:
    """The env's transition tables for a match. Joint states are numbered layout after layout.

    Attributes:
        layouts: The distinct layouts.
        spans: Each of them, with its states.
        first_state: For each layout of the match, the number of its first joint state.
        following: The next state, with shape (states, joint actions).
        outcomes: The outcome bits of that step.
    """

    def __init__(self, layouts: Sequence[Layout]) -> None:
        self.layouts = _distinct(layouts)
        bounds = np.cumsum([0] + [len(layout.moves) ** 2 for layout in self.layouts]).tolist()
        self.spans = list(zip(self.layouts, map(slice, bounds, bounds[1:]), strict=True))
        drawings = [layout.drawing for layout in self.layouts]
        self.first_state = np.array([bounds[drawings.index(each.drawing)] for each in layouts])
        following, outcomes = zip(*(layout.transitions() for layout in self.layouts), strict=True)
        for table, first in zip(following, bounds, strict=False):
            table += first
        self.following, self.outcomes = np.concatenate(following), np.concatenate(outcomes)

    def __len__(self) -> int:
        return len(self.following)


def count_states(layouts: Sequence[Layout]) -> int:
    """The size of their `World`, without building it."""
    return sum(len(layout.moves) ** 2 for layout in _distinct(layouts))


def _distinct(layouts: Sequence[Layout]) -> list[Layout]:
    drawings = [layout.drawing for layout in layouts]
    return [each for place, each in enumerate(layouts) if drawings.index(each.drawing) == place]


class Trails(NamedTuple):
    """The steps that each agent has seen in its current round."""

    steps: np.ndarray  # (agent, step): state * 25 + joint action
    lengths: np.ndarray  # (agent,)


class TabularPolicy(GridPolicy):
    """Follows each of its agents through the joint states of `world`.

    Attributes:
        gamma: The discount.
        seats: Each agent's seat.
        states: Each agent's joint state before the coming step.
        now: All that the last observations said.
        table: A number for each (agent, state, action), if there is a `blank` to begin it with.
            In a transfer, the layouts that both envs have keep their part.
    """

    blank: float | None = None

    def __init__(self, seating: Seating, gamma: float) -> None:
        super().__init__(seating)
        self.gamma = gamma
        self.seats = np.tile(self.description.seats, self.shape[0])

    @abstractmethod
    def choose_in(self, states: np.ndarray, actions: np.ndarray) -> None:
        """Write each agent's action."""

    def prepare(self) -> None:
        layouts = self.description.layouts
        states = count_states(layouts)
        if self.blank is not None:
            self.check_table("joint states x actions", states * 5)
        within_limit("joint states to plan over", states, MAX_JOINT_STATES)
        world = World(layouts)
        if self.blank is not None:
            table = np.full((len(self.seats), states, 5), self.blank)
            known = self.world.spans if hasattr(self, "world") else []
            for (layout, span), (old, old_span) in product(world.spans, known):
                if layout.drawing == old.drawing:
                    table[:, span] = self.table[:, old_span]
            self.table: np.ndarray = table
        self.world: World = world
        self._start = layouts[0].start_state
        self.states = np.full(len(self.seats), self._start)

    def check_table(self, what: str, entries: int) -> None:
        """Refuse a table with so many entries for each agent, if it is too large."""
        entries *= len(self.seats)
        within_limit(f"table entries (copies x seats x {what})", entries, MAX_TABLE_ENTRIES)

    def choose(self, observations: np.ndarray) -> np.ndarray:
        self._locate(observations)
        actions = np.empty(len(self.seats), np.int64)
        self.choose_in(self.states, actions)
        return actions.reshape(self.shape)

    def follow(self, experience: Experience) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each agent's last step: its state, the joint action, and whether a round stopped."""
        states = self.states
        self._locate(experience.observations)
        ended = self.agents_of(experience.terminations | experience.truncations)
        self.states[ended] = self._start
        return states, self.now.last_action.ravel(), ended | (self.now.round_ended.ravel() > 0)

    def forget(self, copies: np.ndarray) -> None:
        self.states[self.agents_of(copies)] = self._start
        if self.blank is not None:
            self.table[self.agents_of(copies)] = self.blank

    def _locate(self, observations: np.ndarray) -> None:
        self.now = now = self.read(observations)
        self.states = (self.world.first_state[now.layout] + now.state).ravel()


class RoundLearner(TabularPolicy):
    """Learns only when a round ends or a truncation cuts it short, from all its steps."""

    @abstractmethod
    def learn_rounds(self, agents: np.ndarray) -> None:
        """Learn from the `trails` of the agents with these indices."""

    def prepare(self) -> None:
        self.check_table("max_steps", self.description.max_steps)
        super().prepare()
        steps = np.zeros((len(self.seats), self.description.max_steps), np.int32)
        self.trails = Trails(steps, np.zeros(len(steps), np.int64))

    def choose(self, observations: np.ndarray) -> np.ndarray:
        actions = super().choose(observations)
        self.trails.lengths[self.now.step.ravel() == 0] = 0  # A reset may have abandoned a round.
        return actions

    def learn(self, experience: Experience) -> None:
        states, joint_actions, stopped = self.follow(experience)
        _extend(self.trails, states, joint_actions)
        if len(agents := np.flatnonzero(stopped)):
            self.learn_rounds(agents)
            self.trails.lengths[agents] = 0

    def forget(self, copies: np.ndarray) -> None:
        super().forget(copies)
        self.trails.lengths[self.agents_of(copies)] = 0


@kernel
def _extend(trails: Trails, states: np.ndarray, joint_actions: np.ndarray) -> None:
    for agent, length in enumerate(trails.lengths):
        if joint_actions[agent] >= 0 and length < trails.steps.shape[1]:
            trails.steps[agent, length] = states[agent] * 25 + joint_actions[agent]
            trails.lengths[agent] += 1


@inline_kernel
def part(joint_action: int, seat: int) -> int:
    """One seat's action within a joint action."""
    return joint_action % 5 if seat else joint_action // 5
