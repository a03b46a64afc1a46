"""The well-known simple rules and leaks stay low, and `bayes` comes near the ceilings."""

import numpy as np
import pytest

from norm_agents.policy import Policy
from norm_baselines import evaluate


class Rule(Policy):
    """Plays its highest score in both roles. A slot holds: played, role, payoff, action."""

    def __init__(self, seating):
        super().__init__(seating)
        self.scores = self.uniform(3) / 100

    def choose(self, observations):
        self.update(observations[..., 14:].reshape(*self.shape, 6, 6))
        return self.scores.argmax(axis=2) * 4


class FadingTally(Rule):
    def update(self, slots):
        self.scores = 0.7 * self.scores + slots[..., 3:].sum(axis=2)


class WinStayLoseShift(Rule):
    def update(self, slots):
        self.scores = np.where(
            slots[..., 2].sum(axis=2)[..., None] > 0, self.scores, self.uniform(3)
        )


class FollowTheFirst(Rule):
    def update(self, slots):
        self.scores = self.scores / 2 + slots[..., 0, 3:]


def mean_score(policy, suite, episodes=40, **options):
    result = evaluate(policy, suite, runs=2, episodes=episodes, seed=3, policy_options=options)
    return result.summary.loc[suite, "mean"]


@pytest.mark.parametrize("policy", [FadingTally, WinStayLoseShift, FollowTheFirst, "myopic"])
def test_a_known_rule_stays_below_six_tenths_on_the_network(policy):
    assert 0 < mean_score(policy, "network") < 0.6


def test_win_stay_lose_shift_stays_below_six_tenths_on_the_grid():
    assert 0 < mean_score("two_lanes", "grid", 12, lags=1) < 0.6


@pytest.mark.parametrize(("suite", "episodes"), [("network", 60), ("grid", 16)])
def test_bayes_comes_near_the_ceilings(suite, episodes):
    assert mean_score("bayes", suite, episodes) > 0.78


def test_no_seat_learns_its_number_unless_one_controller_plays_all():
    names = set()

    class Leader(FollowTheFirst):
        def __init__(self, seating):
            super().__init__(seating)
            names.add(self.description.agents)

    evaluate(Leader, scenarios=["lattice"], runs=2, episodes=1)
    assert names == {("agent_0",)}
    evaluate(Leader, scenarios=["lattice"], runs=2, episodes=1, one_controller=True)
    assert max(map(len, names)) == 9
