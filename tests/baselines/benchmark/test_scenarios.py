"""The catalogue, and the env contract for every scenario."""

import copy
import dataclasses
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from norm_agents import make_policy
from norm_baselines import (
    Partners,
    Scenario,
    get_scenario,
    list_scenarios,
    make_scenario,
    make_vec_scenario,
)
from norm_envs import InputError, make_vec_env
from norm_envs.grid.rules import RIGHT, WAIT
from setups import every_clone, same

every_scenario = pytest.mark.parametrize("name", list_scenarios())
LONGEST = 30


def shortened(env):
    env.max_cycles = min(env.max_cycles, LONGEST)
    return env


def play(env, seed, steps=2 * LONGEST + 5):
    """Each step's outputs under random actions, across episode ends."""
    rng, played = np.random.default_rng(seed), []
    for _ in range(steps):
        actions = rng.integers(env.description.action_space.n, size=len(env.possible_agents))
        played.append(env.step(dict(zip(env.agents, actions, strict=True))))
        if not env.agents:
            env.reset()
    return played


def test_the_catalogue_is_versioned_split_and_without_repeats():
    scenarios = [get_scenario(name) for name in list_scenarios()]
    assert all(re.fullmatch(r"[a-z_]+-v\d+", each.name) for each in scenarios)
    assert len({(each.draws, each.options, each.partners) for each in scenarios}) == len(scenarios)
    parts = [list_scenarios(a, b) for a in ("network", "grid") for b in ("train", "test")]
    assert all(parts)
    assert sorted(name for part in parts for name in part) == sorted(list_scenarios())


def test_a_scenario_cannot_be_changed():
    scenario = get_scenario("norm_flip")
    with pytest.raises(dataclasses.FrozenInstanceError):
        scenario.floor = 0
    for frozen in (scenario.options, scenario.partners[0].options["flip"]):
        with pytest.raises(TypeError):
            frozen[0] = 1
    assert pickle.loads(pickle.dumps(scenario)) == scenario


@pytest.mark.parametrize("suite", ["network", "grid"])
def test_no_seats_description_tells_the_scenarios_of_a_suite_apart(suite):
    seats = [make_scenario(name).description.select([0]) for name in list_scenarios(suite)]
    assert len({pickle.dumps(repr(vars(each))) for each in seats}) == 1
    if suite == "network":
        with pytest.raises(InputError, match="hides its payoffs"):
            assert seats[0].game.expected


@every_scenario
@pytest.mark.filterwarnings("error")
def test_pettingzoo_accepts_it(name):
    parallel_api_test(make_scenario(name), num_cycles=20)
    parallel_seed_test(lambda: make_scenario(name), num_cycles=20)


@every_scenario
def test_copy_i_plays_as_the_single_env_seeded_s_plus_i(name):
    env, vector = shortened(make_scenario(name)), shortened(make_vec_scenario(name, 2))
    assert env.possible_agents == [f"agent_{seat}" for seat in range(vector.num_agents)]
    env.reset(seed=4)
    vector.reset(seed=3)
    rng, ends = np.random.default_rng(0), 0
    while ends < 3:
        actions = rng.integers(env.action_space("agent_0").n, size=(2, vector.num_agents))
        seen, rewards, terminated, truncated, infos = vector.step(actions)
        single = env.step(dict(zip(env.agents, actions[1], strict=True)))
        last = seen if env.agents else infos["final_obs"]
        assert same(np.array(list(single[0].values())), last[1])
        assert seen in vector.observation_space
        assert env.state() in env.state_space
        assert list(single[1].values()) == rewards[1].tolist()
        assert (single[2]["agent_0"], single[3]["agent_0"]) == (terminated[1], truncated[1])
        if "games" in infos:
            games = np.concatenate([info["games"] for info in single[4].values()])
            assert same(games, infos["games"][vector.offsets[vector.num_agents] :])
        if not env.agents:
            assert env.metrics() == {key: infos["final_info"][key][1] for key in env.metrics()}
            assert same(np.array(list(env.reset()[0].values())), seen[1])
            ends += 1


@pytest.mark.parametrize("name", ["norm_flip", "reformers", "noisy_habit", "norm_learner"])
@every_clone
def test_a_copy_keeps_the_game_and_its_partners(name, clone):
    env = shortened(make_scenario(name))
    env.reset(seed=0)
    play(env, 0, steps=7)
    assert same(play(clone(env), 1), play(env, 1))


def test_the_returns_are_those_of_the_whole_env():
    """Noise-free residents with one norm are the `fixed` policy, so the plain env is an oracle."""
    options = {"num_agents": 24, "max_cycles": 20}
    minority = Partners("residents", range(18, 24))
    scenario = Scenario(name="x", env_id="networked_game", options=options, partners=[minority])
    env, labels = make_vec_scenario(scenario, 3), {"label_groups": [minority.seats]}
    whole = make_vec_env(scenario.env_id, 3, **options, **labels, private_labels=True)
    env.reset(seed=1)
    whole.reset(seed=1)
    rng, returns = np.random.default_rng(0), 0
    for _ in range(env.max_cycles):
        actions = np.hstack([rng.integers(4, size=(3, 18)), env.core.partners[0].greedy()])
        step, expected = env.step(actions[:, :18]), whole.step(actions)
        assert same(step[:2], (expected[0][:, :18], expected[1][:, :18]))
        returns += expected[1]
    assert env.metrics()["focal_return"] == pytest.approx(returns[:, :18].mean(axis=1))
    assert env.metrics()["partner_return"] == pytest.approx(returns[:, 18:].mean(axis=1))


@every_scenario
def test_nothing_that_a_policy_is_given_before_play_depends_on_the_secret(name):
    def given(seed):
        env = make_scenario(name)
        start = env.reset(seed=seed)
        play(env, 0, steps=1)
        return pickle.dumps((env.description, start if "degrees" in vars(env.description) else 0))

    assert given(1) == given(2) == given(3)
    assert not re.search(rb"norm_agents|norm_baselines|Core", given(1))


def test_the_infos_do_not_name_the_norm():
    env = make_vec_scenario("newcomer", 2)
    env.reset(seed=0)
    infos = [env.step(np.zeros((2, 1), int))[4] for _ in range(env.max_cycles)]
    assert {key.lstrip("_") for key in infos[0]} == {"games", "degrees"}
    assert not any("action" in key for key in infos[-1]["final_info"])


def test_a_policy_with_the_envs_seed_shares_no_stream_with_a_partner():
    env = make_vec_scenario("two_groups", 4)
    env.reset(seed=0)
    own = make_policy("random", env, seed=0).streams
    assert not any(np.isin(own, partner.streams).any() for partner in env.core.partners)


def test_the_norm_flips_once_in_its_window():
    quiet = Partners("residents", [1, 2], {"flip": (5, 11)})
    env = make_vec_scenario(dataclasses.replace(get_scenario("norm_flip"), partners=[quiet]), 200)
    env.reset(seed=0)
    games = np.array([env.step(np.zeros((200, 1), int))[4]["games"] for _ in range(16)])
    seen = games[:, ::6, 2]
    assert same(seen, games[:, 1::6, 2])
    flips = np.diff(seen, axis=0) != 0
    assert (flips.sum(axis=0) == 1).all()
    assert set(flips.argmax(axis=0) + 1) == set(range(5, 12))
    assert len(set(zip(seen[0], seen[-1], strict=True))) == 6


def test_the_flat_view_has_a_row_for_each_focal_seat():
    flat = make_vec_scenario("mixed_society", 2).flat("SameStep")
    assert flat.reset(seed=0)[0] in flat.observation_space
    infos = [flat.step(np.zeros(6, int))[4] for _ in range(48)][-1]
    assert infos["final_obs"].shape == (6, 50)


@pytest.mark.parametrize(("name", "mark"), [("two_rounds", "B"), ("small_world", "8 agents")])
def test_it_draws_the_partners_too(name, mark):
    pytest.importorskip("pygame")
    envs = [shortened(make_scenario(name, render_mode=mode)) for mode in ("ansi", "rgb_array")]
    for env in envs:
        env.reset(seed=0)
        play(env, 0)
    assert mark in envs[0].render()
    assert envs[1].render().std() > 0


@pytest.mark.parametrize(
    "actions", [{}, {"agent_0": 9}, {"agent_0": 0.5}, {"agent_0": 0, "agent_1": 0}, [0], 0]
)
def test_a_bad_action_changes_nothing(actions):
    env = make_scenario("noisy_newcomer")
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.raises(InputError):
        env.step(actions)
    assert same(play(env, 0), play(twin, 0))


def test_mistakes_are_named():
    with pytest.raises(InputError, match="Did you mean 'newcomer-v1'"):
        make_scenario("newcomers")
    with pytest.raises(InputError, match="network, grid"):
        list_scenarios("grids")
    with pytest.raises(RuntimeError, match="reset"):
        make_scenario("newcomer").step({"agent_0": 0})


def test_scenarios_load_no_heavy_library():
    code = (
        "import sys, norm_baselines as b; b.make_scenario('two_rounds').reset();"
        "assert not {'pandas', 'matplotlib', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ["two_rounds", "norm_learner"])
def test_a_flat_copy_plays_as_it_would_alone_though_others_end_at_other_times(name):
    actions = np.random.default_rng(0).choice([RIGHT, WAIT], (400, 4), p=[0.8, 0.2])

    def played(actions, seed):
        flat = make_vec_scenario(name, actions.shape[1]).flat()
        flat.reset(seed=seed)
        return [np.array(part) for part in zip(*(flat.step(a)[:3] for a in actions), strict=True)]

    together = played(actions, 0)
    assert (together[2].any(axis=1) & ~together[2].all(axis=1)).any()
    for place in range(4):
        assert same([part[:, [place]] for part in together], played(actions[:, [place]], place))
