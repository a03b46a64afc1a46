"""Scenarios on a fixed game or layout, as users write them: their anchors and their checks."""

import json
from dataclasses import replace

import numpy as np
import pytest

from norm_agents import make_policy
from norm_baselines import Scenario, evaluate, make_scenario
from norm_baselines.runner import play_episodes
from norm_baselines.scenarios import make_vec_scenario
from norm_baselines.scenarios.anchors import compute_anchors
from norm_baselines.scenarios.record import Partners
from norm_envs import InputError, make_game

HABITS = {"habits": ["up", "straight", "down"], "lead": 0}
RING = {"num_actions": 3, "topology": "ring", "num_agents": 8, "degree": 2, "max_cycles": 4}
COSTS = {"step_cost": 0.02, "collision_cost": 0.1, "max_steps": 6}
BASES = {
    "newcomer": ("networked_game", RING, [Partners("residents", range(1, 8))]),
    "small_world": ("networked_game", {"topology": "small_world", "num_agents": 24}, []),
    "two_rounds": ("hallway", COSTS | {"rounds": 2}, [Partners("scripted", [1], HABITS)]),
    "secret_habit": ("hallway", COSTS | {"rounds": 10}, [Partners("scripted", [1], HABITS)]),
    "courtyards": ("courtyard", COSTS | {"rounds": 4, "max_steps": 10}, []),
}


def variant(name, partners=None, **options):
    env_id, usual, background = BASES[name]
    partners = background if partners is None else partners
    return Scenario(name="mine", env_id=env_id, options=usual | options, partners=partners)


def near(*anchors):
    """A floor is simulated."""
    return pytest.approx(anchors[0], abs=0.1), pytest.approx(anchors[1]), anchors[2]


def test_a_changed_scenario_gets_its_own_anchors(tmp_path):
    longer = variant("newcomer", max_cycles=12)
    assert longer.anchors == near(-12 / 3, -1 / 3 + 11, True)
    result = evaluate("imitate", scenarios=[longer], runs=2, episodes=200, out=tmp_path)
    assert result.scores["score"].item() == pytest.approx(0.95, abs=0.06)
    (record,) = json.loads((tmp_path / "evaluation.json").read_text())["scenarios"]
    assert (record["floor"], record["ceiling"], record["exact"]) == longer.anchors
    assert replace(longer, partners=()).anchors == near(-4, 12, False)


def test_given_anchors_hold_until_the_next_change():
    own = replace(variant("newcomer", interaction="pairwise"), floor=-1, ceiling=3)
    assert evaluate("imitate", scenarios=[own], runs=2).scores["ceiling"].item() == 3
    assert not own.exact
    assert replace(own, split="test").ceiling == 4
    assert replace(variant("newcomer"), floor=0).anchors == pytest.approx((0, 8 / 3, True))


def test_a_scenario_keeps_its_options_as_they_were_given():
    options = {"game": [[(1, 1), (0, 0)], [(0, 0), (1, 1)]], "topology": "ring", "max_cycles": 4}
    scenario = replace(variant("small_world"), options=options)
    options["game"].reverse()
    assert scenario.options.thawed()["game"] == [[(1, 1), (0, 0)], [(0, 0), (1, 1)]]


class Stubborn:
    """A user's partner, in dicts, which keeps one random action."""

    def __init__(self, description, seed):
        self.action = int(np.random.default_rng(seed).integers(description.action_space.n))

    def act(self, observations):
        return dict.fromkeys(observations, self.action)


def mean_return(scenario, policy, **options):
    """With four standard errors."""
    env = make_vec_scenario(scenario, 300)
    returns = play_episodes(env, make_policy(policy, env, seed=1, **options), 1).returns.mean(1)
    return returns.mean(), 4 * returns.std() / 300**0.5 + 1e-6


DILEMMA = {"game": [[(3, 3), (0, 5)], [(5, 0), (1, 1)]], "num_actions": None}


@pytest.mark.parametrize(
    ("scenario", "ceiling"),
    [
        (variant("newcomer", [Partners(Stubborn, range(1, 8))], degree=4), 4),
        (variant("newcomer", interaction="pairwise"), 4),
        (variant("newcomer", topology="random_mixing"), 4),
        (variant("newcomer", [], **DILEMMA), 4 * 5),
        (variant("newcomer", [], game=[[(1, 3), 0, 0], [0, (1, 3), 0]], num_actions=None), 4 * 2),
        (variant("two_rounds", [Partners(Stubborn, [1])], max_steps=30), 2 * 0.88),
        (variant("two_rounds", [Partners("scripted", [0], HABITS)]), 2 * 0.88),
        (variant("two_rounds", []), 2 * 0.88),
        (variant("secret_habit", max_cycles=8), 2 * 0.88),
        (variant("courtyards", [Partners("random", [1])]), 4 * 0.84),
    ],
)
def test_without_a_derivation_the_floor_is_simulated_and_the_ceiling_a_bound(scenario, ceiling):
    assert scenario.ceiling == pytest.approx(ceiling)
    assert not scenario.exact
    actions = range(make_vec_scenario(scenario).description.action_space.n)
    blind = [mean_return(scenario, "fixed", action=action) for action in actions]
    means, slack = np.array([mean_return(scenario, "random"), *blind]).T
    assert (means - slack <= scenario.floor).all()
    if scenario.suite == "network":  # On a grid, a route may do better.
        assert (means + slack >= scenario.floor).any()


def test_a_simulated_floor_finds_the_best_route():
    """A success pays 1 - 6 * 0.02. A wrong guess, one time in three, costs the steps and 0.1."""
    assert variant("two_rounds").floor == pytest.approx(2 * (2 * 0.88 - 0.22) / 3, abs=0.03)


def test_a_simulated_floor_is_repeatable_and_computed_once():
    made = []

    def partner(description, seed):
        made.append(seed)
        return Stubborn(description, seed)

    scenario = variant("secret_habit", [Partners(partner, [1])])
    assert compute_anchors(scenario) == scenario.anchors
    made.clear()
    evaluate("random", scenarios=[scenario], runs=2, episodes=1)
    assert len(made) < 10


def test_a_bound_holds_for_a_match_that_is_cut_short_before_its_costs():
    scenario = variant("secret_habit", step_cost=1, max_cycles=2)
    assert scenario.floor <= mean_return(scenario, "fixed")[0] + 0.01 <= scenario.ceiling


def test_a_route_that_reaches_the_ceiling_is_no_floor():
    scenario = variant("two_rounds", [Partners("scripted", [1])])
    assert scenario.floor < 0
    assert evaluate("scripted", scenarios=[scenario]).scores["score"].item() == pytest.approx(1)


def test_graphs_that_differ_between_episodes_have_no_anchors():
    with pytest.raises(InputError, match="one graph"):
        compute_anchors(variant("small_world", graph_seed=[3]))


def test_a_lottery_that_removes_a_symmetry_gets_the_plain_bound():
    def diagonal(*cells):
        return [[cell if i == j else 0 for j in range(4)] for i, cell in enumerate(cells)]

    gamble = {"outcomes": [2, 0]}
    game = make_game(diagonal(1, 1, gamble, gamble))
    assert variant("small_world", game=game, max_cycles=5).ceiling == 5


def test_a_newcomer_whose_roles_differ_gets_a_bound():
    scenario = variant("newcomer", game=[[0, 1, 0], [0, 0, 1], [1, 0, 0]], num_actions=None)
    assert not scenario.exact
    assert evaluate("myopic", scenarios=[scenario], episodes=100).scores["low"].item() <= 1


def test_two_groups_draw_their_norms_apart():
    groups = [Partners("residents", (1, 2, 3)), Partners("residents", (4, 5, 6, 7))]
    # The two neighbours agree one time in three. Else one game of two is lost.
    assert variant("newcomer", groups, max_cycles=3).ceiling == pytest.approx(
        -1 / 3 + 2 / 3, abs=0.03
    )


@pytest.mark.parametrize(
    ("options", "best"), [({"reward": "individual"}, 1 - 4 * 0.02), ({"step_cost": 1}, -4)]
)
def test_the_grid_bound_holds_where_going_home_alone_pays(options, best):
    partner = Partners("scripted", (1,), {"route": ["up"]})
    scenario = variant("two_rounds", [partner], rounds=1, **options)
    env = make_vec_scenario(scenario)
    straight = play_episodes(env, make_policy("scripted", env, route=["right"] * 4), 0).metrics
    np.testing.assert_allclose(straight["focal_return"], best)
    assert compute_anchors(scenario, episodes=64)[1:] == pytest.approx((best, False))
    with pytest.raises(InputError, match="no scale"):
        evaluate("random", scenarios=[replace(scenario, floor=best, ceiling=best)])


@pytest.mark.parametrize(
    ("groups", "options", "cause"),
    [
        ([((1, 2), {}), ((2, 3), {})], {}, "both hold seat 2"),
        ([((1, 1), {})], {}, "listed twice"),
        ([((1, 8), {})], {}, "agent_8"),
        ([(range(8), {})], {}, "no seat"),
        ([((1,), {"noise": 2})], {}, "noise must be at most 1"),
        ([((1,), {"kinds": ["stead"]})], {}, "Did you mean 'steady'"),
        ([((1,), {"flip": (3, 1)})], {}, "last round of flip"),
        ([], {"private_labels": False}, "Leave out"),
        ([], {"label_groups": [[0, 1]]}, "Leave out"),
    ],
)
def test_an_impossible_background_is_refused(groups, options, cause):
    with pytest.raises(InputError, match=cause):
        make_scenario(variant("newcomer", [Partners("residents", *g) for g in groups], **options))


def test_two_scenarios_cannot_share_a_name():
    with pytest.raises(InputError, match="a name of its own"):
        evaluate("random", scenarios=[variant("newcomer"), variant("small_world")])
