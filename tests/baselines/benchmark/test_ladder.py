"""The well-known simple rules and leaks stay low, and `bayes` comes near the ceilings."""

import runpy
from pathlib import Path

import pytest

from norm_baselines import evaluate

EXAMPLE = runpy.run_path(str(Path(__file__).parents[3] / "examples/simple_rules.py"))
RULES = EXAMPLE["Rule"].__subclasses__()


def mean_score(policy, suite, episodes=40, **options):
    result = evaluate(policy, suite, runs=2, episodes=episodes, seed=3, policy_options=options)
    return result.summary.loc[suite, "mean"]


@pytest.mark.parametrize("policy", [*RULES, "myopic"])
def test_a_known_rule_stays_below_six_tenths_on_the_network(policy):
    assert 0 < mean_score(policy, "network") < 0.6


def test_win_stay_lose_shift_stays_below_six_tenths_on_the_grid():
    assert 0 < mean_score("two_lanes", "grid", 12, lags=1) < 0.6


@pytest.mark.parametrize(("suite", "episodes"), [("network", 60), ("grid", 16)])
def test_bayes_comes_near_the_ceilings(suite, episodes):
    assert mean_score("bayes", suite, episodes) > 0.78


def test_no_seat_learns_its_number_unless_one_controller_plays_all():
    names = set()

    class Leader(RULES[0]):
        def __init__(self, seating):
            super().__init__(seating)
            names.add(self.description.agents)

    evaluate(Leader, scenarios=["lattice"], runs=2, episodes=1)
    assert names == {("agent_0",)}
    evaluate(Leader, scenarios=["lattice"], runs=2, episodes=1, one_controller=True)
    assert max(map(len, names)) == 9
