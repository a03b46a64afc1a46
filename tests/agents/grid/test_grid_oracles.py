"""The compiled grid policies against the plain NumPy ones, move for move."""

import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from norm_agents import make_policy
from norm_agents.grid.planning import plan_jointly
from norm_agents.grid.tabular import World
from norm_envs import generate_layout, list_layouts, load_layout, make_vec_env
from norm_envs.grid.rules import SUCCEEDED, reward_table
from norm_envs.kernels.streams import below
from oracles import grid_learners as oracle

OPTIONS = [{}, {"step_cost": 0.01, "collision_cost": 0.1}, {"reward": "individual"}]


def toss(streams, seat, ties):
    """The place among the ties that the compiled policies pick: the last that wins its draw."""
    return max([0] + [place for place in range(1, ties) if below(streams, seat, place + 1) == 0])


def play(name, layout, rounds, seed, options, **params):
    """The compiled policy after a match, its moves, and coins that repeat its own."""
    env = make_vec_env("grid_game", 1, layout=layout, rounds=rounds, **options)
    policy = make_policy(name, env, seed=seed, **params)
    coins = [functools.partial(toss, policy.streams.copy(), seat) for seat in (0, 1)]
    observations, _ = env.reset(seed=seed)
    moves, over = [], False
    while not over:
        actions = policy.act(observations)
        step = env.step(actions)
        policy.observe(*step)
        moves.append(actions[0].tolist())
        observations, over = step[0], step[2][0]
    return policy, moves, coins


def moves_of(pair, description):
    layouts = [description.layouts[index] for index in description.schedule]
    return [actions for steps in oracle.play_match(pair, layouts) for _, actions in steps]


def check_norm_learning(layout, features, options, seeds, centred=True):
    plans = None
    for seed in seeds:
        params = {"features": features, "centred": centred}
        policy, moves, coins = play("norm_learning", layout, 8, seed, options, **params)
        facts = policy.description
        plans = plans or {
            each: oracle.plan_norms(each, features, facts.rewards, centred=centred)
            for each in facts.layouts
        }
        pair = [oracle.NormLearner(seat, coins[seat], plans) for seat in (0, 1)]
        assert moves == moves_of(pair, facts)
        expected = np.exp([agent.log_posterior for agent in pair])
        np.testing.assert_allclose(policy.posterior[0], expected, rtol=1e-5, atol=1e-12)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("layout", [*list_layouts(), ("courtyard_direct", "hallway", "door")])
def test_norm_learning_with_agent_features(layout, options):
    check_norm_learning(layout, "agent", options, range(2))


@pytest.mark.parametrize(
    ("layout", "features"),
    [("no_compromise", "goal"), (". | . .\nAb . Ba\n. | . .", "entrance")],
)
def test_norm_learning_with_landmark_features(layout, features):
    check_norm_learning(layout, features, {}, range(4))


def test_norm_learning_without_centring():
    check_norm_learning("hallway", "agent", {}, range(4), centred=False)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("layout", list_layouts())
def test_best_response(layout, options):
    policy, moves, coins = play("best_response", layout, 6, 3, options)
    facts = policy.description
    pair = [oracle.BestResponder(i, coins[i], facts.layouts[0], facts.rewards) for i in (0, 1)]
    assert moves == moves_of(pair, facts)
    np.testing.assert_allclose(policy.counts[0], [agent.counts for agent in pair])


@pytest.mark.parametrize("options", OPTIONS)
def test_q_learning(options):
    policy, moves, _ = play("q_learning", "no_compromise", 40, 0, options)
    layout, rewards = policy.description.layouts[0], policy.description.rewards
    following, outcomes = layout.transitions()
    start = layout.starts[0] * len(layout.moves) + layout.starts[1]
    q, state, steps = np.full((2, len(following), 5), 0.1), start, 0
    for actions in moves:
        joint = actions[0] * 5 + actions[1]
        after, outcome = following[state, joint], outcomes[state, joint]
        for seat in (0, 1):
            step = state, actions[seat], rewards[outcome, seat], after, outcome & SUCCEEDED
            oracle.q_update(q[seat], *step, alpha=0.2)
        state, steps = (start, 0) if outcome & SUCCEEDED or steps == 29 else (after, steps + 1)
    np.testing.assert_allclose(policy.q[0], q, atol=1e-12)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([1.0, 30.0, 1000.0]), st.sampled_from([0.0, 0.05]))
def test_joint_values_under_any_bias(seed, goal_reward, cost):
    """A small goal reward makes loitering best, which is the planner's hardest case."""
    layout = load_layout(generate_layout(seed=seed))
    world = World([layout])
    biases = np.random.default_rng(seed).uniform(-2, 2, (len(world), 2))
    rewards = goal_reward * reward_table("shared", cost, cost)[:, 0]
    plan = plan_jointly(world, rewards, biases, oracle.GAMMA)
    apart = ~np.eye(len(layout.moves), dtype=bool).ravel()
    for column, bias in enumerate(biases.T):
        ours = rewards[plan.outcomes] + plan.values[plan.following, column]
        expected = oracle.joint_values(layout, bias, rewards)
        np.testing.assert_allclose(ours[apart], expected[apart], atol=1e-7)


def test_the_speed_baseline_plays_whole_matches():
    matches = oracle.play_dyads("best_response", load_layout("long_hall"), dyads=2, rounds=3)
    assert [len(rounds) for rounds in matches] == [3, 3]
