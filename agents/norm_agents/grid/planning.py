"""Planning for the pair as one agent, under many reward biases at once or under none."""

from typing import Annotated, Literal, NamedTuple

import numpy as np

from norm_agents.choices import best_of
from norm_agents.grid.tabular import GAMMA, Gamma, TabularPolicy, World, part
from norm_agents.policy import Seating
from norm_envs.grid.rules import SUCCEEDED
from norm_envs.kernels.compiled import inline_kernel, kernel
from norm_envs.options import Option

PRECISION = 1e-12  # Relative. Smaller gains are rounding.
TIE = 1e-10


class JointPlan(NamedTuple):
    """Optimal values: Q(state, action, bias) = rewards[outcome] + values[following, bias]."""

    following: np.ndarray  # (state, joint action)
    outcomes: np.ndarray  # (state, joint action)
    rewards: np.ndarray  # (outcome,): the pair's task reward
    values: np.ndarray  # (state, bias): entering the state, and playing best from there


class JointPlanner(TabularPolicy):
    """Plans for the pair as if it were one agent, and plays its own part. It never learns.

    The plan maximises the mean of both agents' discounted rewards, and covers every joint state,
    so it recovers from a partner's surprises. Source: Ho et al. (CogSci 2016), with no bias.
    """

    def __init__(
        self,
        seating: Seating,
        *,
        ties: Annotated[
            Literal["first", "random"],
            Option(
                "With `first`, two planners pick the same of several best joint actions, and play "
                "optimally. With `random` each tosses a coin: the problem that norms solve."
            ),
        ] = "first",
        gamma: Gamma = GAMMA,
    ) -> None:
        super().__init__(seating, gamma)
        self._toss = ties == "random"
        self.prepare()

    def prepare(self) -> None:
        super().prepare()
        rewards, no_bias = self.description.rewards.mean(axis=1), np.zeros((len(self.world), 1))
        self._plan = plan_jointly(self.world, rewards, no_bias, self.gamma)

    def choose_in(self, states: np.ndarray, actions: np.ndarray) -> None:
        _act(self._plan, self._toss, states, self.seats, self.streams, np.empty(25), actions)


def plan_jointly(world: World, rewards: np.ndarray, biases: np.ndarray, gamma: float) -> JointPlan:
    """Solve the joint MDP for each column of `biases`, the reward for entering each state.

    `rewards` holds the task reward of each outcome. The step cap is not part of the plan.
    """
    over = np.concatenate([_someone_home(len(each.moves), each.goals) for each in world.layouts])
    distances = np.concatenate([layout.distances().ravel() for layout in world.layouts])
    order = np.argsort(distances.astype(np.uint32), kind="stable")  # Hopeless states, -1, go last.

    # No cycle beats waiting in its best state. So values that start from waiting for ever only
    # rise, and are exact after as many sweeps as the longest best route has detours.
    values = (biases + gamma * rewards[0]) / (1 - gamma)
    values[over] = biases[over]
    plan = JointPlan(world.following, world.outcomes, rewards, values)
    order, best = order[~over[order]], np.empty(biases.shape[1])
    while _sweep(plan, biases, gamma, order, best):
        pass
    return plan


def centre_biases(world: World, biases: np.ndarray) -> None:
    """Shift each column, layout by layout, so that its range in a round is centred on 0.

    A bias stops with the round, so a constant in it would pay for lingering or for hurrying. Of
    all shifts, this one leaves the largest bias smallest beside the task's reward.
    """
    possible = _reachable(world)[:, None]
    for _, span in world.spans:
        lowest = biases[span].min(axis=0, where=possible[span], initial=np.inf)
        highest = biases[span].max(axis=0, where=possible[span], initial=-np.inf)
        biases[span] -= (lowest + highest) / 2


@inline_kernel
def fill_action_values(plan: JointPlan, state: int, bias: int, out: np.ndarray) -> None:
    """The value of each joint action."""
    for action in range(25):
        ahead = plan.values[plan.following[state, action], bias]
        out[action] = plan.rewards[plan.outcomes[state, action]] + ahead


@inline_kernel
def fill_best_values(plan: JointPlan, state: int, out: np.ndarray) -> None:
    """The value of the best joint action, under each bias."""
    out[:] = -np.inf
    for action in range(25):
        reward = plan.rewards[plan.outcomes[state, action]]
        ahead = plan.values[plan.following[state, action]]
        for bias in range(len(out)):
            value = reward + ahead[bias]
            out[bias] = value if value > out[bias] else out[bias]


@kernel
def _act(
    plan: JointPlan,
    toss: bool,
    states: np.ndarray,
    seats: np.ndarray,
    streams: np.ndarray,
    values: np.ndarray,
    actions: np.ndarray,
) -> None:
    for agent, state in enumerate(states):
        fill_action_values(plan, state, 0, values)
        best = int(values.argmax())
        if toss:
            best = best_of(values, streams, agent, TIE * abs(values[best]))
        actions[agent] = part(best, seats[agent])


@kernel
def _sweep(
    plan: JointPlan, biases: np.ndarray, gamma: float, order: np.ndarray, best: np.ndarray
) -> int:
    """One Bellman backup of each state, in place. Returns how many values rose."""
    risen = 0
    for state in order:
        fill_best_values(plan, state, best)
        values, gains = plan.values[state], biases[state]
        for bias in range(len(best)):
            value = gains[bias] + gamma * best[bias]
            risen += value > values[bias] + PRECISION * abs(value)
            values[bias] = value
    return risen


def _reachable(world: World) -> np.ndarray:
    """Marks the joint states that a step of a round can enter."""
    entered = np.zeros(len(world), np.bool_)
    states = np.array([span.start + layout.start_state for layout, span in world.spans])
    while len(states):
        following, goes_on = world.following[states], world.outcomes[states] & SUCCEEDED == 0
        states = np.unique(following[goes_on & ~entered[following]])
        entered[following] = True
    return entered


def _someone_home(cells: int, goals: tuple[int, int]) -> np.ndarray:
    """Marks the joint states in which a round is over."""
    return np.logical_or.outer(np.arange(cells) == goals[0], np.arange(cells) == goals[1]).ravel()
