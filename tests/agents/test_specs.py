"""Every kind of policy spec works in every place, and users' names reach other processes."""

import dataclasses
import functools
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from norm_agents import Population, list_policies, load_factory, make_policy, register_policy
from norm_agents.policy import Policy
from norm_agents.registry import POLICIES
from norm_baselines import (
    Partners,
    Scenario,
    cross_play,
    evaluate,
    make_scenario,
    make_vec_scenario,
    smoke,
)
from norm_baselines.cli import main
from norm_baselines.digests import digest
from norm_baselines.sweep import make_plan, run_sweep
from norm_envs import InputError, make_env, make_vec_env, register_env
from norm_envs.kernels.streams import uniform
from norm_envs.registry import ENVS

CHECKPOINT = Path(__file__).parents[1] / "released" / "ppo_shared"
DOWN = 1
MODULE = f"""
from norm_agents import Population

class Sinker:
    def __init__(self, description, seed): ...
    def act(self, observations):
        return dict.fromkeys(observations, {DOWN})

crowd = Population([Sinker, Sinker])
"""


@pytest.fixture(autouse=True)
def _own_names_and_folder(tmp_path, monkeypatch):
    for registry in (POLICIES, ENVS):
        monkeypatch.setattr(registry, "added", {})
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sinkers", raising=False)
    (tmp_path / "sinkers.py").write_text(MODULE)
    known = set(gymnasium.registry)
    yield
    for name in set(gymnasium.registry) - known:
        del gymnasium.registry[name]


class Constant(Policy):
    def __init__(self, seating, *, action=DOWN):
        super().__init__(seating)
        self.action = action

    def choose(self, observations):
        return np.full(self.shape, self.action)


class InDicts:
    def __init__(self, description, seed, action=DOWN):
        self.action = action

    def act(self, observations):
        return dict.fromkeys(observations, self.action)


def on_arrays(description, seed):
    return make_policy("fixed", description, action=DOWN)


def registered():
    register_policy("sinker", "fixed", action=DOWN)
    return "sinker"


SPECS = {
    "name": registered,
    "module": lambda: "sinkers:Sinker",
    "module_population": lambda: "sinkers:crowd",
    "subclass": lambda: Constant,
    "dict_factory": lambda: InDicts,
    "array_factory": lambda: on_arrays,
    "partial": lambda: functools.partial(InDicts, action=DOWN),
    "population": lambda: Population([Constant, InDicts, Population([on_arrays, registered()])]),
}
every_spec = pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
SUNK = load_factory("fixed", action=DOWN)


def episodes(env, policy, steps, seed=0):
    observations, played = env.reset(seed=seed)[0], []
    for _ in range(steps):
        played.append(policy.act(observations))
        policy.observe(*(step := env.step(played[-1])))
        observations = step[0] if getattr(env, "agents", True) else env.reset()[0]
    return played


@every_spec
def test_make_policy_and_a_gymnasium_seat_take_it(spec):
    single, vector = make_env("hallway", max_steps=2), make_vec_env("hallway", 3, max_steps=2)
    assert episodes(single, make_policy(spec(), single), 5) == [{"agent_0": 1, "agent_1": 1}] * 5
    one = make_policy(spec(), vector, agents=[1], seed=0)
    assert one.act(vector.reset()[0]).tolist() == [[DOWN]] * 3
    assert one.columns.tolist() == [1]
    seat = gymnasium.make("norm_envs/hallway-v0", partners=spec())
    seat.reset(seed=0)
    assert seat.step(4)[0][seat.unwrapped.observation_fields["partner_last_move"]].argmax() == DOWN


@every_spec
def test_the_benchmark_takes_it_as_focal_policy_and_as_partner(spec):
    options = {"scenarios": ["two_rounds"], "runs": 2, "episodes": 3}
    assert evaluate(spec(), **options).episodes.equals(evaluate(SUNK, **options).episodes)
    pairs = [{"a": each, "b": "scripted"} for each in (spec(), SUNK)]
    matrices = [cross_play(each, "hallway", env_options={"step_cost": 1}).matrix for each in pairs]
    assert matrices[0].equals(matrices[1])
    env = make_vec_scenario(
        Scenario(name="mine", env_id="hallway", partners=[Partners(spec(), [1])]), 2
    )
    env.reset(seed=0)
    seen = env.step(np.full((2, 1), 4))[0][..., env.observation_fields["partner_last_move"]]
    assert (seen.argmax(axis=2) == DOWN).all()
    assert smoke(spec(), "hallway")


@every_spec
def test_commands_take_it_by_a_registered_name(spec, tmp_path, capsys):
    register_policy("mine", spec())
    register_env("costly", "hallway", step_cost=0.5)
    assert main(["run", "costly", "--policy", "mine"]) == 0
    assert "-15" in capsys.readouterr().out
    plan = make_plan({"env": "costly", "policy": "mine", "runs": 2})
    assert run_sweep(plan, tmp_path / "out", workers=1).results["mean_return"].tolist() == [-15] * 2


def test_what_a_script_registers_reaches_spawned_workers_and_dask(tmp_path):
    pytest.importorskip("distributed")
    (tmp_path / "script.py").write_text("""
if __name__ == "__main__":
    import distributed, norm_agents, norm_envs
    from norm_baselines.sweep import make_plan, run_sweep

    class Walker:
        def __init__(self, description, seed, action): self.action = action
        def act(self, observations): return dict.fromkeys(observations, self.action)

    norm_agents.register_policy("crowd", norm_agents.Population([Walker, "fixed"]), action=4)
    norm_envs.register_env("lab/costly", "hallway", step_cost=0.5)
    plan = make_plan({"env": "costly", "policy": "crowd", "runs": 4, "batch_size": 2})
    print(run_sweep(plan, "local", workers=2).results["mean_return"].tolist())
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(threads_per_worker=1, **options) as cluster:
        outcome = run_sweep(plan, "far", scheduler=cluster.scheduler_address)
    print(outcome.results["mean_return"].tolist())
""")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.stdout.splitlines() == [str([-15.0] * 4)] * 2, done.stderr


def test_a_sweep_does_not_resume_under_a_name_that_has_changed_its_meaning():
    settings = {"env": "variant", "policy": "mine", "runs": 2}
    for change in (None, "policy", "env"):
        POLICIES.added.clear(), ENVS.added.clear()
        register_policy("mine", Population(["fixed", "random"], [1, 1 + (change == "policy")]))
        register_env("variant", "hallway", step_cost=1 + (change == "env"))
        if change is None:
            assert run_sweep(make_plan(settings), "out", workers=1).played == 1
            assert run_sweep(make_plan(settings), "out", workers=1).kept == 1
        else:
            with pytest.raises(InputError, match="another sweep"):
                run_sweep(make_plan(settings), "out", workers=1)


def test_a_checkpoint_is_a_spec_too():
    sb3 = pytest.importorskip("norm_baselines.sb3")
    env = make_vec_env("hallway", 4)
    direct = episodes(env, sb3.load_policy(CHECKPOINT, env, seed=1, deterministic=True), 5)
    for spec in (CHECKPOINT, Population([CHECKPOINT, str(CHECKPOINT)])):
        played = episodes(env, make_policy(spec, env, seed=1, deterministic=True), 5)
        np.testing.assert_equal(played, direct)


def test_training_against_a_population_resumes_only_with_the_same_one():
    sb3 = pytest.importorskip("norm_baselines.sb3")
    pool = [CHECKPOINT, "scripted"]
    settings = sb3.Settings(env="hallway", setup="partners", partners=Population(pool), num_envs=4)
    train = functools.partial(sb3.train, out="run", resume=True, checkpoints=1, episodes=2)
    assert train(settings, steps=64)["agent_steps"].max() == 64
    assert train(settings, steps=128)["agent_steps"].max() == 128
    with pytest.raises(InputError, match="partners"):
        train(dataclasses.replace(settings, partners=Population(pool, [1, 2])), steps=192)


def test_a_users_class_sees_one_seat_in_the_benchmark_unless_it_is_marked():
    seats = []

    class Counting(Constant):
        def choose(self, observations):
            seats.append(observations.shape[1])
            return super().choose(observations)

    for joined, most in ((False, 1), (True, 6)):
        for spec in (Counting, Population([Counting])):
            seats.clear()
            result = evaluate(spec, scenarios=["ring"], runs=2, episodes=1, one_controller=joined)
            assert (max(seats), result.one_controller) == (most, joined)


def test_members_are_drawn_by_weight_for_each_copy_and_episode():
    members = [load_factory(each, action=i) for i, each in enumerate([Constant, InDicts] * 2)]
    env = make_vec_env("networked_game", 300, num_agents=8, max_cycles=2)
    played = np.array(episodes(env, make_policy(Population(members, [5, 3, 0, 2]), env, seed=0), 8))
    drawn = played[::2, :, 0]
    assert (played == drawn.repeat(2, axis=0)[..., None]).all()
    counts = np.bincount(drawn.ravel())
    assert counts[2] == 0
    assert stats.chisquare(counts[[0, 1, 3]], np.array([5, 3, 2]) * 120).pvalue > 0.001
    assert stats.chi2_contingency(stats.contingency.crosstab(*drawn[:2]).count).pvalue > 0.001


@pytest.mark.parametrize(
    ("env_id", "options", "members"),
    [
        (
            "networked_game",
            {"num_agents": 8, "max_cycles": 6},
            ["ev_l", "myopic", "fictitious_play"],
        ),
        ("hallway", {"max_steps": 7}, ["norm_learning", "random", "reactive"]),
    ],
)
def test_a_copy_of_a_population_plays_as_it_would_alone(env_id, options, members):
    crowd = Population([*members[:2], Population([members[2], InDicts])])
    env = make_vec_env(env_id, 5, **options)
    together = np.array(episodes(env, make_policy(crowd, env, seed=3), 50))
    for copy in range(5):
        alone = make_env(env_id, **options)
        played = episodes(alone, make_policy(crowd, alone, seed=3 + copy), 50, seed=copy)
        assert [list(actions.values()) for actions in played] == together[:, copy].tolist()


def test_a_gymnasium_seat_draws_anew_after_an_abandoned_episode():
    crowd = Population([load_factory(InDicts, action=action) for action in (0, 1)])
    env, moves = gymnasium.make("norm_envs/hallway-v0", partners=crowd), []
    for seed in (0, *[None] * 19):
        env.reset(seed=seed)
        moves.append(env.step(4)[0][env.unwrapped.observation_fields["partner_last_move"]].argmax())
    assert 4 <= sum(moves) <= 16


@given(st.integers(0, 10**9), st.lists(st.integers(1, 3), max_size=2))
def test_a_policys_uniform_draws_are_those_of_its_streams(seed, shape):
    policy = make_policy(Constant, make_vec_env("hallway", 2), seed=seed)
    streams, count = policy.streams.copy(), int(np.prod(shape))
    wanted = [[uniform(streams, agent) for _ in range(count)] for agent in range(4)]
    assert policy.uniform(*shape).reshape(4, -1).tolist() == wanted
    assert policy.streams.tolist() == streams.tolist()


def test_a_registered_env_is_in_all_three_registries_and_a_bare_id_is_the_newest():
    for version in (2, 10, 1):
        full = register_env(f"lab/village-v{version}", "networked_game", num_agents=10 + version)
    assert full == "lab/village-v1"
    assert [len(make_env(name).possible_agents) for name in ("village", "village_v2")] == [20, 12]
    assert gymnasium.make(full).unwrapped.vector_env.num_agents == 11
    assert gymnasium.make("lab_tuple/village-v1").unwrapped.n_agents == 11
    assert pettingzoo.make("parallel", full).max_num_agents == 11
    env = make_env("village", game="high_penalty")
    assert make_env("village", **env.options).game.name == "high_penalty"
    with pytest.raises(InputError, match="fixes its num_agents"):
        make_env("village", num_agents=9)
    register_env("other/village", "hallway")
    with pytest.raises(InputError, match="full name"):
        make_env("village")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: register_policy("ev_l", Constant), "taken"),
        (lambda: [register_policy("mine", each) for each in (Constant, InDicts)], "taken"),
        (lambda: register_policy("a:b", Constant), "letters"),
        (lambda: register_policy("mine", "ev_l", alfa=1), "alpha"),
        (lambda: register_env("hallway-v1", "hallway"), "taken"),
        (lambda: register_env("mine", "hallway", round=2), "rounds"),
        (lambda: Population([]), "list of policies"),
        (lambda: Population("ev_l"), "list of policies"),
        (lambda: Population(["ev_l"], [1, 2]), "each of the 1"),
        (lambda: Population(["ev_l"], [0]), "not all 0"),
        (lambda: Population(["ev_l"], [-1]), "at least 0"),
        (lambda: make_policy(Population(["ev_l"]), make_env("hallway")), "does not play grid"),
        (lambda: load_factory(lambda env, agents: None), "description.agents"),
    ],
)
def test_a_mistake_is_named(mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake()
    assert not ENVS.added


def test_a_definition_may_be_repeated_and_is_listed_under_its_family():
    for _ in range(2):
        register_policy("quick", "ev_l", alpha=0.9)
    assert ("quick" in list_policies("network"), "quick" in list_policies("grid")) == (True, False)
    assert make_policy("quick", make_env("networked_game"), c=2).rule.alpha == np.float32(0.9)


def test_a_digest_follows_the_content_of_files(tmp_path):
    (graph := tmp_path / "graph.txt").write_text("1 2\n")
    before = digest({"topology": str(graph)})
    graph.write_text("1 3\n")
    assert digest({"topology": str(graph)}) != before


class Dice:
    on_arrays = True

    def __init__(self, description, seed):
        self.shape, self.random = description.shape, np.random.default_rng(seed)

    def act(self, observations):
        return self.random.integers(4, size=self.shape)


def test_a_member_on_arrays_follows_the_seed_and_starts_afresh_or_is_refused():
    crowd, env = Population([Dice, Dice]), make_vec_env("networked_game", 16, max_cycles=2)
    first, again, other = (episodes(env, make_policy(crowd, env, seed=s), 4) for s in (0, 0, 99))
    np.testing.assert_equal(first, again)
    assert 0.2 < np.equal(first, other).mean() < 0.3
    assert 0.2 < np.equal(first[0], first[2]).mean() < 0.3
    grid = make_vec_env("grid_game", 16, layout="A . b\na . B")
    with pytest.raises(InputError, match=r"Dice .*reset\(mask\)"):
        episodes(grid, make_policy(crowd, grid, seed=0), 9)


def test_a_scenario_keeps_the_side_of_its_focal_seat():
    scenario = Scenario(name="mine", env_id="hallway", partners=[Partners("scripted", [0])])
    assert make_scenario(scenario).possible_agents == ["agent_1"]
    returns = evaluate("scripted", scenarios=[scenario], runs=2).episodes["focal_return"]
    assert (returns == 1).all()


def test_a_digest_tells_closures_apart():
    def walker(action):
        return lambda description, seed: InDicts(description, seed, action)

    assert digest(walker(1)) == digest(walker(1)) != digest(walker(2))
