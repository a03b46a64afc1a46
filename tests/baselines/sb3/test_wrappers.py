import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from norm_agents import make_policy
from norm_agents.seat import among_partners
from norm_baselines.shaping import ProgressReward
from norm_envs import make_env, make_vec_env


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=20, max_size=40))
def test_shaping_is_the_fall_in_distance_within_a_round(moves):
    options = {"layout": ["hallway", "courtyard_indirect", "door"], "max_steps": 6}
    shaped = ProgressReward(make_vec_env("grid_game", **options), 0.25)
    single = make_env("grid_game", **options)
    shaped.reset()
    single.reset()

    def distance():
        cells = tuple(single.layout.cell_at[place] for place in single.positions.values())
        return single.layout.distances()[cells]

    for move in moves:
        before, rounds = distance(), len(single.history)
        plain = single.step(dict(zip(single.possible_agents, move, strict=True)))[1]["agent_0"]
        bonus = 0.25 * (before - distance()) if len(single.history) == rounds else 0
        assert shaped.step(np.array([move]))[1].tolist() == [[plain + bonus] * 2]
        if not single.agents:
            single.reset()


@pytest.mark.parametrize(
    ("env_id", "options", "partners"),
    [
        ("hallway", {"rounds": 2, "max_steps": 7}, "norm_learning"),
        ("networked_game", {"num_agents": 10, "max_cycles": 6}, "ev_l"),
        ("networked_game", {"topology": nx.path_graph([1, 2, 0]), "max_cycles": 6}, "ev_l"),
    ],
)
def test_a_seat_sees_what_it_would_beside_fresh_partners(env_id, options, partners):
    seat = among_partners(make_vec_env(env_id, **options), "agent_1", partners, {}, fresh=True)
    single = make_env(env_id, **options)
    others = [agent for agent in single.possible_agents if agent != "agent_1"]
    policy = make_policy(partners, single, agents=others, seed=3)
    seen, (observations, _) = seat.reset(seed=3)[0], single.reset(seed=3)
    ends = 0
    for action in np.random.default_rng(0).integers(single.action_space("agent_1").n, size=45):
        np.testing.assert_array_equal(seen, [[observations["agent_1"]]])
        seen, rewards, _, _, infos = seat.step(np.array([[action]]))
        step = single.step(policy.act(observations) | {"agent_1": action})
        policy.observe(*step)
        observations = step[0]
        assert rewards.tolist() == [[step[1]["agent_1"]]]
        if not single.agents:
            np.testing.assert_array_equal(infos["final_obs"], [[observations["agent_1"]]])
            policy.reset()
            observations, ends = single.reset()[0], ends + 1
    assert ends >= 2
