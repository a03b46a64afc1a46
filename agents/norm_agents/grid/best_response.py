"""The Best-Response model of Ho et al. (2016)."""

from typing import Annotated, NamedTuple

import numpy as np

from norm_agents.choices import best_of
from norm_agents.grid.habits import steps_to_goal
from norm_agents.grid.tabular import GAMMA, Gamma, RoundLearner, Trails, part
from norm_agents.policy import Seating, read_only
from norm_envs.grid.layout import Layout
from norm_envs.grid.rules import COLLIDED, SUCCEEDED
from norm_envs.kernels.compiled import inline_kernel, kernel
from norm_envs.options import Option

PRECISION = 1e-8  # Value iteration stops when a sweep gains less.


class Task(NamedTuple):
    """What all agents know."""

    following: np.ndarray  # (state, joint action)
    outcomes: np.ndarray  # (state, joint action)
    rewards: np.ndarray  # (outcome, seat)
    prior: np.ndarray  # (seat, state, partner's action)
    layout_of: np.ndarray  # (state, 2): its layout's first state and number of cells
    gamma: float
    alpha: float
    tolerance: float


class Minds(NamedTuple):
    """As much of its plan as each agent has needed so far."""

    seats: np.ndarray  # (agent,)
    values: np.ndarray  # (agent, state)
    planned: np.ndarray  # (agent, state)
    # Working space, which each agent uses in turn:
    queue: np.ndarray  # (state,)
    forecasts: np.ndarray  # (state, partner's action)
    action_values: np.ndarray  # (own action,)


class BestResponse(RoundLearner):
    """Predicts its partner from what it did before, and plans for itself against that prediction.

    It counts the partner's actions in each joint state. After each round the counts decay, and
    each step of the round adds 1 in its own state and `alpha` in the others with the partner in
    the same cell. It breaks ties at random and does not favour its last choice. Each layout has
    its own counts. Source: Ho et al. (CogSci 2016).
    """

    per_seat = ("counts",)
    blank = 0.0

    def __init__(
        self,
        seating: Seating,
        *,
        delta: Annotated[
            float, Option("The share of the counts that survives a round.", 0, 1)
        ] = 0.5,
        alpha: Annotated[
            float, Option("What a step adds in other states with the partner in that cell.", 0, 1)
        ] = 0.5,
        directness: Annotated[
            float,
            Option(
                "Without counts, it expects a step toward the partner's goal with this chance, "
                "and else a random action.",
                0,
                1,
            ),
        ] = 0.25,
        tolerance: Annotated[
            float, Option("Values this close to the best are ties. Lower it for long routes.", 0)
        ] = 0.003,
        gamma: Gamma = GAMMA,
    ) -> None:
        super().__init__(seating, gamma)
        self._delta, self._alpha = delta, alpha
        self._directness, self._tolerance = directness, tolerance
        self.prepare()

    @property
    def counts(self) -> np.ndarray:
        """Its model of the partner, with shape (copy, seat, joint state, partner's action)."""
        return read_only(self.table.reshape(*self.shape, -1, 5).copy())

    def prepare(self) -> None:
        super().prepare()
        world, states = self.world, len(self.world)
        shape = len(self.seats), states
        plans = np.zeros(shape), np.zeros(shape, np.bool_)
        scratch = np.zeros(states, np.int64), np.zeros((states, 5)), np.zeros(5)
        self._minds = Minds(self.seats, *plans, *scratch)
        prior, layout_of = np.empty((2, states, 5)), np.empty((states, 2), np.int64)
        for layout, span in world.spans:
            cells = len(layout.moves)
            layout_of[span] = span.start, cells
            prior[0, span] = np.tile(self._expected_moves(layout, 1), (cells, 1))
            prior[1, span] = np.repeat(self._expected_moves(layout, 0), cells, axis=0)
        tables = world.following, world.outcomes, self.description.rewards.copy()
        self._task = Task(*tables, prior, layout_of, self.gamma, self._alpha, self._tolerance)

    def choose_in(self, states: np.ndarray, actions: np.ndarray) -> None:
        _act(self._task, self._minds, self.table, states, self.streams, actions)

    def learn_rounds(self, agents: np.ndarray) -> None:
        self.table[agents] *= self._delta
        self._minds.planned[agents] = False
        _count(self._task, self.table, self.trails, self.seats, agents)

    def forget(self, copies: np.ndarray) -> None:
        super().forget(copies)
        self._minds.planned[self.agents_of(copies)] = False

    def _expected_moves(self, layout: Layout, seat: int) -> np.ndarray:
        """The prior over a seat's actions, with shape (cells, 5)."""
        ahead = steps_to_goal(layout, seat)[layout.moves]
        direct = ahead == ahead.min(axis=1, keepdims=True)
        return self._directness * direct / direct.sum(axis=1)[:, None] + (1 - self._directness) / 5


@kernel
def _count(
    task: Task, counts: np.ndarray, trails: Trails, seats: np.ndarray, agents: np.ndarray
) -> None:
    """Add a round's steps to the counts."""
    for agent in agents:
        seat, alpha = seats[agent], task.alpha
        for step in trails.steps[agent, : trails.lengths[agent]]:
            state, action = divmod(step, 25)
            first, cells = task.layout_of[state, 0], task.layout_of[state, 1]
            cell_0, cell_1 = divmod(state - first, cells)
            for cell in range(cells):
                alike = first + (cell_0 * cells + cell if seat else cell * cells + cell_1)
                counts[agent, alike, part(action, 1 - seat)] += 1 if alike == state else alpha


@kernel
def _act(
    task: Task,
    minds: Minds,
    counts: np.ndarray,
    states: np.ndarray,
    streams: np.ndarray,
    actions: np.ndarray,
) -> None:
    for agent, state in enumerate(states):
        seat, values = minds.seats[agent], minds.values[agent]
        if not minds.planned[agent, state]:
            _solve(task, seat, values, minds, _reach(task, minds, counts, agent, state))
        forecast = minds.forecasts[state]
        _forecast(counts[agent, state], task.prior[seat, state], forecast)
        for own in range(5):
            gain, stay = _look_ahead(task, seat, values, forecast, state, own)
            minds.action_values[own] = gain + stay * values[state]
        actions[agent] = best_of(minds.action_values, streams, agent, task.tolerance)


@kernel
def _reach(task: Task, minds: Minds, counts: np.ndarray, agent: int, start: int) -> int:
    """Queue the unplanned states that the model can lead to from `start`; return how many.

    No other state bears on the plan, and against a steady partner these are few.
    """
    seat, planned, queue = minds.seats[agent], minds.planned[agent], minds.queue
    queue[0], planned[start] = start, True
    head, tail = 0, 1
    while head < tail:
        state, head = queue[head], head + 1
        _forecast(counts[agent, state], task.prior[seat, state], minds.forecasts[state])
        for action in range(25):
            following = task.following[state, action]
            possible = minds.forecasts[state, part(action, 1 - seat)] > 0
            if possible and not planned[following] and not task.outcomes[state, action] & SUCCEEDED:
                queue[tail], planned[following] = following, True
                tail += 1
    return tail


@kernel
def _solve(task: Task, seat: int, values: np.ndarray, minds: Minds, queued: int) -> None:
    """Value iteration over the queued states: farthest first, rising from a lower bound."""
    worst = min(task.rewards[COLLIDED, seat], 0) / (1 - task.gamma)
    for state in minds.queue[:queued]:
        values[state] = worst
    rising = True
    while rising:
        rising = False
        for state in minds.queue[:queued][::-1]:
            best = values[state]
            for own in range(5):
                gain, stay = _look_ahead(task, seat, values, minds.forecasts[state], state, own)
                best = max(best, gain / (1 - stay))  # The action, repeated until the state changes.
            rising |= best > values[state] + PRECISION
            values[state] = best


@inline_kernel
def _look_ahead(
    task: Task, seat: int, values: np.ndarray, forecast: np.ndarray, state: int, own: int
) -> tuple[float, float]:
    """An action's value, as the `gain` and `stay` of `gain + stay * values[state]`."""
    gain = stay = 0.0
    for other in range(5):
        chance = forecast[other]
        if chance > 0:
            action = other * 5 + own if seat else own * 5 + other
            following, outcome = task.following[state, action], task.outcomes[state, action]
            gain += chance * task.rewards[outcome, seat]
            if following == state:
                stay += chance * task.gamma
            elif not outcome & SUCCEEDED:
                gain += chance * task.gamma * values[following]
    return gain, stay


@inline_kernel
def _forecast(counts: np.ndarray, prior: np.ndarray, out: np.ndarray) -> None:
    total = counts[0] + counts[1] + counts[2] + counts[3] + counts[4]
    for action in range(5):
        out[action] = counts[action] / total if total else prior[action]
