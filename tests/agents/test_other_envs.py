"""A policy on the wrong env is refused, and one behind a wrapper learns what the wrapper gives."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import norm_envs
from norm_agents import Mixture, list_policies, make_policy
from norm_agents.network.rounds import rewarded_games
from norm_agents.seat import make_seat_env
from norm_baselines import load_factory, make_vec_scenario
from norm_envs import InputError, Node, make_env, make_vec_env

LEARNERS = [name for name in list_policies("network") if name not in ("random", "fixed")]
UNMOVED = ("bayes", "echo", "fictitious_play", "imitate", "myopic")
FROM_PAYOFFS = [name for name in LEARNERS if name not in UNMOVED]
both_forms = pytest.mark.parametrize("make", [make_env, make_vec_env])


def each(change, values):
    if isinstance(values, dict):
        return {agent: change(value) for agent, value in values.items()}
    return change(values)


def play(env, policy, steps, seen=lambda values: values, seed=0):
    """The actions of some steps after a reset, with observations passed through `seen`."""
    observations, played = each(seen, env.reset(seed=seed)[0]), []
    for _ in range(steps):
        if getattr(env, "agents", None) == []:
            observations = each(seen, env.reset()[0])
        played.append(policy.act(observations))
        observations, *rest = env.step(played[-1])
        policy.observe(observations := each(seen, observations), *rest)
    return played


@both_forms
@pytest.mark.parametrize("name", LEARNERS)
def test_another_graph_is_refused_before_anything_is_learned(name, make):
    policy = make_policy(name, make("networked_game", graph_seed=0), seed=0)
    with pytest.raises(InputError, match="another graph"):
        play(make("networked_game", graph_seed=1), policy, 1)


def test_another_graph_is_refused_for_some_seats_and_for_a_users_policy():
    class Mine:
        def __init__(self, description, seed): ...

        def act(self, observations):
            return dict.fromkeys(observations, 0)

        def observe(self, *step): ...

    own, other = (make_vec_env("networked_game", 2, graph_seed=[0, seed]) for seed in (1, 2))
    for policy in (make_policy("ev_l", own, agents=[7]), load_factory(Mine)(own.description, 0)):
        policy.act(other.reset(seed=0)[0])
        with pytest.raises(InputError, match="another graph"):
            policy.observe(*other.step(np.zeros((2, 100), int)))


@both_forms
@pytest.mark.parametrize("name", ["fictitious_play", "myopic"])
def test_a_policy_that_is_given_the_payoffs_refuses_another_game(name, make):
    policy = make_policy(name, make("networked_game"), seed=0)
    with pytest.raises(InputError, match="another game"):
        play(make("networked_game", game="anti_coordination"), policy, 1)


@both_forms
def test_a_policy_without_roles_refuses_an_env_with_them(make):
    policy = make_policy("ev_l", make("networked_game", roles=False), seed=0)
    with pytest.raises(InputError, match="roles=False"):
        play(make("networked_game"), policy, 1)


@both_forms
@pytest.mark.parametrize("name", ["scripted", "reactive", "norm_learning", "best_response"])
@pytest.mark.parametrize(("own", "other"), [(30, 10), (10, 30), (30, 29), (6, 300), (300, 6)])
def test_another_step_cap_is_refused_or_changes_nothing(name, own, other, make):
    env = make("hallway", max_steps=other, rounds=3)
    policy = make_policy(name, make("hallway", max_steps=own, rounds=3), seed=0)
    if name == "scripted" or own % other:
        with pytest.raises(InputError, match="max_steps"):
            play(env, policy, 2)
    else:
        right = make_policy(name, env, seed=0)
        np.testing.assert_equal(play(env, policy, 30), play(env, right, 30))


def running_mean_removed():
    state = {"count": 0}

    def seen(values):
        state["count"] += 1
        return values - 1 / state["count"]

    return seen


@both_forms
@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "myopic"])
@pytest.mark.parametrize("wrapper", [lambda: lambda x: 2 * x - 1, running_mean_removed])
def test_episodes_are_told_apart_behind_a_wrapper(name, wrapper, make):
    def episodes(seen):
        env = make("networked_game", num_agents=12, max_cycles=8)
        policy = make_policy(name, env, seed=0)
        return [play(env, policy, 21, seen, seed) for seed in (0, 1)]  # Reset in mid-episode.

    np.testing.assert_equal(episodes(wrapper()), episodes(lambda values: values))


@both_forms
def test_blank_observations_are_no_new_episode(make):
    env = make("networked_game", num_agents=12, max_cycles=8)
    blind, seeing = (make_policy("ev_l", env, seed=0) for _ in range(2))
    np.testing.assert_equal(play(env, blind, 20, np.zeros_like), play(env, seeing, 20))


@pytest.mark.parametrize("name", FROM_PAYOFFS)
def test_a_sanction_moves_the_norm(name):
    """Both players get 2 on (0, 0) and 1 on (1, 1), but action 0 is fined."""
    shares = []
    for fine in (0, 5):
        game = {"game": [[2, 0], [0, 1]], "roles": False, "topology": "random_mixing"}
        env = make_vec_env("networked_game", 4, max_cycles=300, **game)
        policy, (observations, _) = make_policy(name, env, seed=0), env.reset(seed=0)
        for _ in range(300):
            observations, rewards, *rest = env.step(actions := policy.act(observations))
            policy.observe(observations, rewards - fine * (actions == 0), *rest)
        shares.append(policy.greedy().mean())
    assert shares[0] < 0.6
    assert shares[1] > 0.9


@given(st.integers(0, 10**6), st.sampled_from([1e-6, 1, 1e12]))
def test_what_a_wrapper_adds_counts_in_each_game(seed, scale):
    rng, graph = np.random.default_rng(seed), nx.gnp_random_graph(9, 0.3, seed)
    game = (rng.normal(size=(3, 3)) * scale).tolist()
    interaction = ("collective", "pairwise")[seed % 2]
    env = make_vec_env("networked_game", 2, game=game, topology=graph, interaction=interaction)
    env.reset(seed=seed)
    _, rewards, _, _, infos = env.step(rng.integers(9, size=(2, 9)))
    games, before = infos["games"], infos["games"].copy()
    for plain in (rewards, rewards.astype(np.float32).astype(float)):
        assert rewarded_games(games, plain, env.offsets, (3, 3)) is games
    extras = rng.normal(size=18) * scale
    wanted = games.copy()
    for agent, extra in enumerate(extras):
        for row in wanted[env.offsets[agent] : env.offsets[agent + 1]]:
            row[3] += extra * row[0]
    found = rewarded_games(games, rewards.ravel() + extras, env.offsets, (3, 3))
    np.testing.assert_allclose(found, wanted, atol=1e-5 * scale)
    np.testing.assert_array_equal(games, before)


def test_a_reward_that_is_no_number_is_refused():
    env = make_vec_env("networked_game")
    policy = make_policy("ev_l", env)
    observations, rewards, *rest = env.step(policy.act(env.reset()[0]))
    with pytest.raises(InputError, match="finite"):
        policy.observe(observations, rewards * np.nan, *rest)
    assert not policy.q_values.any()


def test_a_scenarios_infos_tell_its_own_degrees():
    env = make_vec_scenario("newcomer", 2)
    env.reset(seed=0)
    infos = env.step(np.zeros((2, env.num_agents), int))[4]
    assert infos["degrees"].ravel().tolist() == np.diff(env.offsets).tolist()


def test_the_graph_cannot_be_edited():
    with pytest.raises(nx.NetworkXError, match="Frozen"):
        make_env("networked_game").graph.add_edge(0, 99)


@both_forms
@pytest.mark.parametrize(
    ("env_id", "name", "learned", "option"),
    [
        ("hallway", "norm_learning", "posterior", "beta"),
        ("hallway", "best_response", "counts", "gamma"),
        ("hallway", "q_learning", "q", "gamma"),
        ("networked_game", "ev_l", "q_values", "epsilon"),
    ],
)
def test_an_edit_that_would_be_lost_is_refused(env_id, name, learned, option, make):
    policy = make_policy(name, make(env_id))
    shown = getattr(policy, learned)
    for attribute in (learned, option):
        with pytest.raises(AttributeError, match=attribute):
            setattr(policy, attribute, 0)
    if isinstance(shown, dict):
        with pytest.raises(TypeError, match="read-only"):
            shown["agent_0"] = 0
        shown = shown["agent_0"]
    with pytest.raises(ValueError, match="read-only"):
        shown[:] = 0


def test_mixtures_nest():
    env = make_vec_env("networked_game", num_agents=8)
    parts = [make_policy("fixed", env, agents=[i, 7 - i], action=i) for i in range(4)]
    nested = Mixture(parts[2], Mixture(Mixture(parts[3], parts[0]), parts[1]))
    assert nested.act(env.reset()[0]).tolist() == [[0, 1, 2, 3, 3, 2, 1, 0]]
    with pytest.raises(InputError, match="not 'ev_l'"):
        Mixture(nested, "ev_l")


def test_ragged_fixed_actions_are_named():
    with pytest.raises(InputError, match="ragged"):
        make_policy("fixed", make_env("hallway"), action=[[0], [1, 2]])


@pytest.mark.parametrize("name", ["momentum", "ev_l"])
def test_tables_past_the_limit_are_refused_before_any_is_made(name, monkeypatch):
    env = make_vec_env("networked_game", num_agents=100_000, num_actions=64, topology="ring")
    description, zeros = env.description, np.zeros

    def small_zeros(shape, *rest, **options):
        assert np.prod(shape) < 10**8
        return zeros(shape, *rest, **options)

    monkeypatch.setattr(np, "zeros", small_zeros)
    with pytest.raises(InputError, match="learner's tables"):
        make_policy(name, description)


FROM_ONE = [(1, 2), (2, 3), (3, 4)]


@pytest.mark.parametrize(
    ("edges", "agents", "seats"),
    [
        (FROM_ONE, [Node(1), Node(4)], [0, 3]),
        (FROM_ONE, ["agent_1"], [1]),
        (FROM_ONE, [0, 1], [0, 1]),
        (FROM_ONE, range(4), [0, 1, 2, 3]),
        ([("Ann", "Bo"), ("Bo", "agent_0")], [Node("agent_0"), Node("Bo")], [1, 2]),
        ([("Ann", "Bo"), ("Bo", "Cy")], [1], [1]),
        ([(0, 1), (1, 2)], [1, Node(2)], [1, 2]),
    ],
)
def test_seats_are_chosen_by_the_users_labels(edges, agents, seats):
    env = make_env("networked_game", topology=edges)
    assert make_policy("fixed", env, agents=agents).description.seats.tolist() == seats


@pytest.mark.parametrize(
    ("agent", "cause"),
    [(1, r"'agent_1' for the seat, or norm_envs.Node\(1\)"), ("Bo", "Node"), (Node(9), "1, 2, 3")],
)
def test_an_unclear_seat_is_refused_wherever_seats_are_chosen(agent, cause):
    society = {"topology": FROM_ONE}
    for choose in (
        lambda: make_policy("fixed", make_env("networked_game", **society), agents=[agent]),
        lambda: make_env("networked_game", private_labels=True, label_groups=[[agent]], **society),
        lambda: make_seat_env("networked_game", seat=agent, **society),
    ):
        with pytest.raises(InputError, match=cause):
            choose()


def test_a_gymnasium_seat_on_a_graph_numbered_from_one():
    assert make_seat_env("networked_game", topology=FROM_ONE).seat == 0
    assert make_seat_env("networked_game", topology=FROM_ONE, seat=norm_envs.Node(3)).seat == 2
