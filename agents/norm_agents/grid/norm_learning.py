"""The Norm-Learning model of Ho et al. (2016)."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from norm_agents.choices import best_of, highest
from norm_agents.grid.features import FEATURE_SETS, Features, count_features, feature_table
from norm_agents.grid.planning import (
    JointPlan,
    centre_biases,
    fill_action_values,
    fill_best_values,
    plan_jointly,
)
from norm_agents.grid.tabular import GAMMA, Gamma, RoundLearner, Trails, count_states, part
from norm_agents.policy import Seating, read_only
from norm_envs.checks import InputError, one_of, within_limit
from norm_envs.kernels.compiled import kernel
from norm_envs.kernels.streams import uniform
from norm_envs.options import Option

MAX_FEATURES = 12
MAX_PLAN_ENTRIES = 25_000_000  # Joint states x hypotheses, at 16 bytes each.
TIE = 1e-7  # Closer values, and log probabilities, differ by rounding alone.
UNDECIDED = -1


class Beliefs(NamedTuple):
    """What each agent thinks the norm is."""

    log_posterior: np.ndarray  # (agent, hypothesis), up to a constant
    adopted: np.ndarray  # (agent,): the hypothesis that it follows in this round


class Likelihood(NamedTuple):
    """A softmax over joint actions. A state's normalisers are computed when first needed."""

    beta: float
    log_normalisers: np.ndarray  # (state, hypothesis)
    known: np.ndarray  # (state,)
    scratch: np.ndarray  # (hypothesis,)


class NormLearning(RoundLearner):
    """Infers the norm that the pair follows, and plays its part in the best joint plan under it.

    A norm is a reward bias, weights . features(state), with each weight -1, 0 or 1. For every such
    hypothesis the agent plans for the pair. After each round it updates its posterior from the
    joint actions it saw, as if the pair chose by a softmax of their values. For the next round it
    adopts a most likely hypothesis. All ties fall by its own coin. The posterior carries over
    between layouts. If `goal_reward` is too small for the length of the route, loitering in a
    favoured state beats finishing. Source: Ho et al. (CogSci 2016).

    Attributes:
        hypotheses: The weights, with shape (hypotheses, features).
    """

    per_seat = ("posterior", "expected_weights")

    def __init__(
        self,
        seating: Seating,
        *,
        features: Annotated[
            str | Features,
            Option(
                "`goal`, `entrance`, `agent`, or a function `(layout, position_0, position_1)` "
                "that returns a list of numbers. A position is (row, column)."
            ),
        ] = "goal",
        goal_reward: Annotated[
            float, Option("What a reward of 1 from the env is worth beside the bias.", 0, 1e6)
        ] = 100.0,
        centred: Annotated[
            bool,
            Option(
                "Measure each bias from the middle of its range on the layout, so that a constant "
                "in it changes nothing. Without this, a constant pays for making a round last."
            ),
        ] = True,
        beta: Annotated[
            float, Option("The inverse temperature of the softmax over joint actions.", 0, 1e3)
        ] = 10.0,
        softmax_play: Annotated[
            bool, Option("Draw from that softmax, not among the best.")
        ] = False,
        gamma: Gamma = GAMMA,
    ) -> None:
        super().__init__(seating, gamma)
        if not callable(features):
            features = FEATURE_SETS[one_of("feature set", features, FEATURE_SETS)]
        self._features = features
        self._goal_reward, self._centred, self._beta = goal_reward, centred, beta
        self._play_beta = beta if softmax_play else math.inf
        count = count_features(self._features, self.description.layouts[0])
        within_limit("features", count, MAX_FEATURES)
        self.check_table("hypotheses", 3**count)
        self.hypotheses = np.indices((3,) * count, np.int8).reshape(count, -1).T - 1
        self.prepare()
        self._beliefs = Beliefs(
            np.zeros((len(self.seats), 3**count)), np.full(len(self.seats), UNDECIDED)
        )

    @property
    def posterior(self) -> np.ndarray:
        """The probability of each of `hypotheses`, with shape (copy, seat, hypothesis)."""
        odds = np.exp(self._beliefs.log_posterior).reshape(*self.shape, -1)
        return read_only(odds / odds.sum(axis=2, keepdims=True))

    @property
    def expected_weights(self) -> np.ndarray:
        """The posterior mean of the weights, with shape (copy, seat, feature)."""
        return read_only(self.posterior @ self.hypotheses)

    def prepare(self) -> None:
        states, hypotheses = count_states(self.description.layouts), len(self.hypotheses)
        within_limit("joint states x hypotheses", states * hypotheses, MAX_PLAN_ENTRIES)
        super().prepare()
        table = feature_table(self._features, self.world.layouts)
        if table.shape[1] != self.hypotheses.shape[1]:
            raise InputError("features must give as many numbers on every layout.")
        rewards = self._goal_reward * self.description.rewards.mean(axis=1)
        biases = table @ self.hypotheses.T.astype(np.float64)
        if self._centred:
            centre_biases(self.world, biases)
        self._plan = plan_jointly(self.world, rewards, biases, self.gamma)
        self._likelihood = Likelihood(
            self._beta, np.zeros(biases.shape), np.zeros(states, np.bool_), np.zeros(hypotheses)
        )

    def choose_in(self, states: np.ndarray, actions: np.ndarray) -> None:
        rule = self._plan, self._beliefs, self._play_beta
        _act(*rule, states, self.seats, self.streams, np.empty(25), actions)

    def learn_rounds(self, agents: np.ndarray) -> None:
        _update(self._plan, self._likelihood, self._beliefs, self.trails, agents)

    def forget(self, copies: np.ndarray) -> None:
        super().forget(copies)
        agents = self.agents_of(copies)
        self._beliefs.log_posterior[agents], self._beliefs.adopted[agents] = 0, UNDECIDED


@kernel
def _act(
    plan: JointPlan,
    beliefs: Beliefs,
    beta: float,
    states: np.ndarray,
    seats: np.ndarray,
    streams: np.ndarray,
    values: np.ndarray,
    actions: np.ndarray,
) -> None:
    """Each agent's part of its choice for the pair. An infinite `beta` takes a best one."""
    for agent, state in enumerate(states):
        if beliefs.adopted[agent] == UNDECIDED:  # As a round begins, it takes a most likely norm.
            beliefs.adopted[agent] = best_of(beliefs.log_posterior[agent], streams, agent, TIE)
        fill_action_values(plan, state, beliefs.adopted[agent], values)
        if beta == math.inf:
            joint_action = best_of(values, streams, agent, TIE)
        else:
            joint_action = _draw_softmax(values, beta, uniform(streams, agent))
        actions[agent] = part(joint_action, seats[agent])


@kernel
def _draw_softmax(values: np.ndarray, beta: float, draw: float) -> int:
    """The index that a number in [0, 1) falls on. Overwrites `values` with cumulative odds."""
    peak, total = highest(values), 0.0
    for index in range(len(values)):
        total += math.exp(beta * (values[index] - peak))
        values[index] = total
    chosen = 0
    for index in range(len(values) - 1):
        chosen += values[index] <= draw * total
    return chosen


@kernel
def _update(
    plan: JointPlan, likelihood: Likelihood, beliefs: Beliefs, trails: Trails, agents: np.ndarray
) -> None:
    """Bayes' rule over a round. A step's task reward is the same under every hypothesis."""
    for agent in agents:
        log_posterior = beliefs.log_posterior[agent]
        for step in trails.steps[agent, : trails.lengths[agent]]:
            state, action = divmod(step, 25)
            if not likelihood.known[state]:
                _normalise(plan, likelihood, state)
            ahead = plan.values[plan.following[state, action]]
            log_normalisers = likelihood.log_normalisers[state]
            for each in range(len(log_posterior)):
                log_posterior[each] += likelihood.beta * ahead[each] - log_normalisers[each]
        peak = highest(log_posterior)
        for each in range(len(log_posterior)):
            log_posterior[each] -= peak
        beliefs.adopted[agent] = UNDECIDED


@kernel
def _normalise(plan: JointPlan, likelihood: Likelihood, state: int) -> None:
    """The log of the sum of exp(beta Q) over the joint actions, under each hypothesis."""
    best, totals = likelihood.scratch, likelihood.log_normalisers[state]
    fill_best_values(plan, state, best)
    for action in range(25):
        reward = plan.rewards[plan.outcomes[state, action]]
        ahead = plan.values[plan.following[state, action]]
        for each in range(len(best)):
            totals[each] += math.exp(likelihood.beta * (reward + ahead[each] - best[each]))
    for each in range(len(best)):
        totals[each] = likelihood.beta * best[each] + math.log(totals[each])
    likelihood.known[state] = True
