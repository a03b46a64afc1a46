"""What every `ParallelEnv` of the suite promises."""

import copy
import pickle

import numpy as np
import pettingzoo
import pytest
from pettingzoo import test as pettingzoo_tests
from pettingzoo.utils import parallel_to_aec

from norm_envs import InputError, env_options, list_envs, make_env
from setups import every_clone, every_setup, play, random_actions, same

every_id = pytest.mark.parametrize("env_id", list_envs())
both_families = pytest.mark.parametrize("env_id", ["hallway", "networked_game"])


def started(env_id, seed=0, **options):
    env = make_env(env_id, **options)
    env.reset(seed=seed)
    return env


@every_id
@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo.test")
def test_pettingzoos_own_tests_pass(env_id):
    def make():
        small = {"num_agents": 8, "max_cycles": 12} if "networked" in env_id else {}
        return make_env(env_id, **small)

    pettingzoo_tests.parallel_api_test(make(), num_cycles=100)
    pettingzoo_tests.parallel_seed_test(make, num_cycles=50)
    pettingzoo_tests.api_test(parallel_to_aec(make()), num_cycles=100)
    pettingzoo_tests.seed_test(lambda: parallel_to_aec(make()), num_cycles=50)
    pettingzoo_tests.state_test(parallel_to_aec(make()), make())


@every_id
@pytest.mark.skipif(
    not hasattr(pettingzoo, "make"), reason="PettingZoo has no registry before 1.27"
)
def test_the_registry_makes_both_forms(env_id):
    parallel = pettingzoo.make("parallel", env_id, max_cycles=3)
    assert isinstance(parallel, pettingzoo.ParallelEnv)
    assert parallel.max_cycles == 3
    assert isinstance(pettingzoo.make("aec", env_id), pettingzoo.AECEnv)


@pytest.mark.parametrize("name", ["hallway", "hallway-v0", "hallway_v0", "norm_envs/hallway-v0"])
def test_ids_have_short_forms(name):
    assert make_env(name).metadata["name"] == "norm_envs/hallway-v0"


@every_setup
def test_episodes_keep_the_contract(env_id, options):
    env, rng = make_env(env_id, render_mode="ansi", **options), np.random.default_rng(0)
    names = [f"agent_{seat}" for seat in range(len(env.possible_agents))]
    space = env.observation_space("agent_0")
    assert env.possible_agents == names
    assert all(env.observation_space(agent) is space for agent in names)
    assert space.dtype == np.float32
    assert space.is_bounded()
    covered = [
        i for field in env.observation_fields.values() for i in range(field.start, field.stop)
    ]
    assert covered == list(range(*space.shape))
    for _ in range(3):
        observations, infos = env.reset(options={"unknown": 1})
        assert infos == {agent: {} for agent in names}
        assert all(map(space.contains, observations.values()))
        while env.agents:
            step = env.step(random_actions(env, rng))
            observations, rewards, terminations, truncations, infos = step
            assert all(list(part) == names for part in step)
            assert all(map(space.contains, observations.values()))
            assert env.state_space.contains(env.state())
            assert all(type(reward) is float for reward in rewards.values())
            assert {terminations[a] or truncations[a] for a in names} == {not env.agents}
            assert all(np.isfinite(v).all() for info in infos.values() for v in info.values())
        assert np.isfinite(list(env.metrics().values())).all()
        assert "round" in env.render()


@every_setup
def test_what_a_step_returns_is_the_users_to_keep_or_spoil(env_id, options):
    env, twin = started(env_id, **options), started(env_id, **options)
    actions = dict.fromkeys(env.agents, 0)
    kept, spoiled = env.step(actions), twin.step(actions)
    snapshot = copy.deepcopy(kept)
    for agent in env.agents:
        spoiled[0][agent][:] = 99
        spoiled[4][agent].get("games", np.empty(0))[:] = 99
        spoiled[4][agent]["extra"] = 1
    for part in spoiled:
        part["__all__"] = True
    assert same(env.step(actions), twin.step(actions))
    assert same(play(env, 5), play(twin, 5))
    assert same(kept, snapshot)


@every_setup
@every_clone
def test_copies_keep_the_state_in_mid_episode(env_id, options, clone):
    env = started(env_id, **options)
    play(env, 4)
    twin = clone(env)
    assert same(play(env, 25), play(twin, 25))


@every_setup
def test_a_seed_restarts_everything(env_id, options):
    env = started(env_id, **options)
    first = play(env, 25)
    env.reset(seed=0)
    assert same(play(env, 25), first)


def test_streams_differ_between_episodes_seeds_and_unseeded_copies():
    def episode(env, seed=None):
        env.reset(seed=seed)
        return play(env, 2)

    env = make_env("networked_game")
    unseeded = [pickle.loads(pickle.dumps(env)) for _ in range(2)]
    assert not same(*map(episode, unseeded))
    assert not same(episode(env, 0), episode(env))
    assert not same(episode(env, 0), episode(env, 1))
    assert same([episode(env, 0), episode(env)], [episode(env, 0), episode(env)])


@both_families
def test_max_cycles_is_writable_and_truncates(env_id):
    env = started(env_id)
    env.max_cycles = 2
    still = dict.fromkeys(env.agents, 0)
    assert not any(env.step(still)[3].values())
    _, _, terminations, truncations, _ = env.step(still)
    assert all(truncations.values())
    assert not any(terminations.values())
    with pytest.raises(RuntimeError, match="reset"):
        env.step(still)
    with pytest.raises(InputError, match="max_cycles"):
        env.max_cycles = 0


@both_families
def test_a_step_needs_a_reset(env_id):
    env = make_env(env_id)
    with pytest.raises(RuntimeError, match="reset"):
        env.step(dict.fromkeys(env.possible_agents, 0))


@both_families
@pytest.mark.parametrize("form", [np.int64, np.uint8, np.array, lambda a: np.array(a, np.int32)])
def test_numpy_integers_are_actions(env_id, form):
    env, twin = started(env_id), started(env_id)
    assert same(
        env.step(dict.fromkeys(env.agents, form(1))), twin.step(dict.fromkeys(env.agents, 1))
    )


@both_families
@pytest.mark.parametrize(
    "bad", [-1, 5, 2**32, 2**70, 1.0, 0.5, "1", None, np.array([1, 1]), np.nan]
)
def test_a_bad_action_changes_nothing(env_id, bad):
    env, twin = started(env_id), started(env_id)
    with pytest.raises(InputError, match="agent_1 must be an integer from 0 to"):
        env.step(dict.fromkeys(env.agents, 0) | {"agent_1": bad})
    assert same(play(env, 3), play(twin, 3))


@both_families
def test_missing_and_stray_actions_are_named(env_id):
    env, twin = started(env_id), started(env_id)
    with pytest.raises(InputError, match="agent_0 is missing"):
        env.step(dict.fromkeys(env.agents[1:], 0))
    with pytest.raises(InputError, match="'bob', who is not an agent"):
        env.step(dict.fromkeys([*env.agents, "bob"], 0))
    with pytest.raises(InputError, match="dict by agent"):
        env.step([0] * len(env.agents))
    assert same(play(env, 3), play(twin, 3))


@pytest.mark.parametrize(
    ("env_id", "options", "listed"),
    [
        ("halway", {}, "Did you mean 'hallway-v0'.*networked_game-v0"),
        ("hallway-v9", {}, "hallway-v0"),
        ("hallway", {"round": 2}, "Did you mean 'rounds'.*max_steps"),
        ("hallway", {"layout": "door"}, "rounds"),
        ("hallway", {"render_mode": "text"}, "ansi"),
        ("networked_game", {"game": "Coordination"}, "Did you mean 'coordination'.*passing"),
        ("networked_game", {"topology": "smallworld"}, "small_world.*lattice"),
        ("networked_game", {"interaction": "pairs"}, "collective, pairwise"),
        ("grid_game", {"layout": "dor"}, "door.*long_hall"),
    ],
)
def test_a_wrong_name_lists_the_right_ones(env_id, options, listed):
    with pytest.raises(InputError, match=listed):
        make_env(env_id, **options)


@pytest.mark.parametrize("seed", [-1, 0.5, "0"])
@both_families
def test_a_bad_seed_is_refused(env_id, seed):
    with pytest.raises(InputError, match="seed"):
        make_env(env_id).reset(seed=seed)


@every_setup
def test_an_envs_options_make_it_again(env_id, options):
    env = started(env_id, **options)
    assert set(env.options) == set(env_options(env_id))
    assert same(play(started(env_id, **env.options), 12), play(env, 12))
