"""Gymnasium's wrappers give the right numbers. The lowest allowed versions run this file too."""

import copy
import pickle
import sys
from unittest import mock

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector as wrappers
from numpy.testing import assert_allclose, assert_array_equal

from norm_baselines import make_vec_scenario
from norm_envs import InputError, make_env, make_vec_env

SETUPS = {
    "network": ("networked_game", {"num_agents": 8, "max_cycles": 4, "private_labels": True}),
    "grid": ("grid_game", {"layout": "A . b\na . B", "max_steps": 9, "step_cost": 0.1}),
    "one_step": ("hallway", {"max_cycles": 1}),
}
COPIES = 3
pytestmark = pytest.mark.filterwarnings("ignore:.*(precision lowered|overflow encountered in cast)")
every_setup = pytest.mark.parametrize(("env_id", "options"), SETUPS.values(), ids=SETUPS)


class Row(gymnasium.Env):
    """One agent of a single env. The first row steps the env, with the actions of `joint`."""

    def __init__(self, env, seat, shared):
        self.env, self.agent, self.leads, self.shared = env, f"agent_{seat}", not seat, shared
        self.observation_space = env.observation_space(self.agent)
        self.action_space = env.action_space(self.agent)

    def reset(self, *, seed=None, options=None):
        if self.leads:
            self.shared["seen"] = self.env.reset(self.shared.pop("seed", None))[0]
        return self.shared["seen"][self.agent], {}

    def step(self, action):
        if self.leads:
            self.shared["step"] = self.env.step(self.shared["joint"])
        return *(part[self.agent] for part in self.shared["step"][:4]), {}


class SlowRows(SyncVectorEnv):
    """What `flat()` should be, with Gymnasium's own resets."""

    def __init__(self, env_id, options):
        envs = [make_env(env_id, **options) for _ in range(COPIES)]
        self.names, self.shared = envs[0].possible_agents, [{"seed": i} for i in range(COPIES)]
        rows = [
            Row(env, seat, shared)
            for env, shared in zip(envs, self.shared, strict=True)
            for seat in range(len(self.names))
        ]
        super().__init__([lambda row=row: row for row in rows])

    def step(self, actions):
        for shared, joint in zip(self.shared, np.reshape(actions, (COPIES, -1)), strict=True):
            shared["joint"] = dict(zip(self.names, joint, strict=True))
        return super().step(actions)


def play(env, steps=60):
    rng, count = np.random.default_rng(0), env.unwrapped.single_action_space.n
    first = env.reset(seed=0)[0]
    return first, [
        copy.deepcopy(env.step(rng.integers(count, size=env.num_envs))) for _ in range(steps)
    ]


WRAPPERS = {
    "none": lambda env: env,
    "DictInfoToList": wrappers.DictInfoToList,
    "NormalizeObservation": wrappers.NormalizeObservation,
    "RescaleObservation": lambda env: wrappers.RescaleObservation(env, -1.0, 1.0),
    "FlattenObservation": wrappers.FlattenObservation,
    "ReshapeObservation": lambda env: wrappers.ReshapeObservation(
        env, (1, *env.single_observation_space.shape)
    ),
    "DtypeObservation": lambda env: wrappers.DtypeObservation(env, np.float64),
    "TransformObservation": lambda env: wrappers.TransformObservation(env, np.negative),
    "TransformAction": lambda env: wrappers.TransformAction(env, lambda actions: actions // 2),
    "NormalizeReward": wrappers.NormalizeReward,
    "ClipReward": lambda env: wrappers.ClipReward(env, -0.05, 0.5),
    "TransformReward": lambda env: wrappers.TransformReward(env, np.square),
}


@every_setup
@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapper_gives_what_it_gives_on_single_envs(wrap, env_id, options):
    first, steps = play(wrap(make_vec_env(env_id, COPIES, **options).flat()))
    slow_first, slow_steps = play(wrap(SlowRows(env_id, options)))
    assert_allclose(first, slow_first, atol=1e-6)
    for step, slow in zip(steps, slow_steps, strict=True):
        for part, wanted in zip(step[:4], slow[:4], strict=True):
            assert_allclose(part, wanted, atol=1e-6)


def test_the_grids_copies_end_at_different_times():
    env_id, options = SETUPS["grid"]
    ends = [step[2] for step in play(make_vec_env(env_id, COPIES, **options).flat())[1]]
    assert any(0 < ended.mean() < 1 for ended in ends)


@every_setup
def test_episode_statistics_count_every_step(env_id, options):
    flat = make_vec_env(env_id, COPIES, **options).flat()
    _, steps = play(wrappers.RecordEpisodeStatistics(flat))
    earned, episodes = [], 0
    for _, rewards, terminations, truncations, infos in steps:
        earned.append(rewards[-1])
        if terminations[-1] or truncations[-1]:
            length = len(earned) - bool(episodes)  # A later episode's first step is its reset.
            final = infos["final_info"]
            assert infos["episode"]["l"][-1] == length == final.get("steps", final["rounds"])[-1]
            assert infos["episode"]["r"][-1] == pytest.approx(sum(earned))
            earned, episodes = [], episodes + 1
    assert episodes > 3


def test_a_scenarios_copies_reset_in_the_next_step():
    flat = make_vec_scenario("two_rounds", 8).flat()
    _, steps = play(wrappers.RecordEpisodeStatistics(flat), 1500)
    ended = np.zeros(8, bool)
    for observations, rewards, terminations, truncations, infos in steps:
        assert_array_equal(flat.env.description.begins(observations), ended)
        assert not rewards[ended].any()
        if (ended := terminations | truncations).any():
            final = infos["final_info"]
            assert_allclose(infos["episode"]["r"][ended], final["focal_return"][ended])
            assert_array_equal(infos["episode"]["l"][ended], final["steps"][ended])
    assert any(0 < step[2].mean() < 1 for step in steps)


@every_setup
def test_the_same_step_view_resets_as_the_env_does(env_id, options):
    env, twin = (make_vec_env(env_id, COPIES, **options) for _ in range(2))
    flat = env.flat("SameStep")
    assert flat.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    flat.reset(seed=0), twin.reset(seed=0)
    for _ in range(36):
        step = flat.step(np.ones(flat.num_envs, int))
        wanted = twin.step(np.ones((COPIES, env.num_agents), int))
        assert_array_equal(step[0].ravel(), wanted[0].ravel())
    assert_array_equal(step[4]["final_obs"].ravel(), wanted[4]["final_obs"].ravel())
    with pytest.raises(InputError, match="NextStep"):
        env.flat(AutoresetMode.DISABLED)


@pytest.mark.skipif(not hasattr(wrappers, "RecordVideo"), reason="The oldest Gymnasium has none.")
@pytest.mark.parametrize("name", ["network", "grid"])
def test_a_video_runs_from_an_episodes_start_to_its_end(name, tmp_path, monkeypatch):
    encoder = mock.MagicMock()
    for module in ("", ".video", ".video.io", ".video.io.ImageSequenceClip"):
        monkeypatch.setitem(sys.modules, f"moviepy{module}", encoder)
    env_id, options = SETUPS[name]
    flat = make_vec_env(env_id, COPIES, render_mode="rgb_array", **options).flat()
    folder = str(tmp_path / "videos")
    env = wrappers.RecordVideo(flat, folder, record_first_only=True, episode_trigger=lambda _: True)
    _, steps = play(env, 24)
    env.close()
    lengths = np.diff([-1] + [i for i, step in enumerate(steps) if step[2][0] or step[3][0]])
    first, second = (call.args[0] for call in encoder.ImageSequenceClip.call_args_list[:2])
    assert [len(first), len(second)] == [lengths[0] + 1, lengths[1]]
    assert not np.array_equal(first[0], first[-1])
    assert_array_equal(first[0], second[0])


def test_infos_split_into_each_copys_games():
    options = {"num_agents": 9, "max_cycles": 2, "graph_seed": [1, 2]}
    env, twin = (make_vec_env("networked_game", 2, **options) for _ in range(2))
    listed = wrappers.DictInfoToList(env)
    listed.reset(seed=0), twin.reset(seed=0)
    for _ in range(2):
        parts, whole = (each.step(np.ones((2, 9), int))[4] for each in (listed, twin))
        assert_array_equal(parts[1]["games"], whole["games"][twin.offsets[9] :])
        assert_array_equal(parts[1]["degrees"], np.diff(twin.offsets[9:]))
    assert parts[0]["final_info"]["rounds"] == 2
    for clone in (dict(whole), copy.deepcopy(whole), pickle.loads(pickle.dumps(whole))):
        assert_array_equal(clone["games"], whole["games"])


def test_seats_of_different_degrees_make_a_vector_env():
    setups = [{"seat": 0}, {"seat": 90}, {"graph_seed": 1}, {"topology": "ring", "degree": 2}]
    makers = [lambda o=o: gymnasium.make("norm_envs/networked_game-v0", **o) for o in setups]
    env = SyncVectorEnv(makers)
    env.reset(seed=0)
    games = env.step(np.zeros(4, int))[4]["games"]
    assert len({len(rows) for rows in games}) > 2
    for seed, make in enumerate(makers):
        (alone := make()).reset(seed=seed)
        assert_array_equal(games[seed], alone.step(0)[4]["games"])


@pytest.mark.parametrize("env_id", ["norm_envs/hallway-v0", "norm_envs_tuple/networked_game-v0"])
@pytest.mark.parametrize(("mode", "frame"), [("rgb_array_list", np.ndarray), ("ansi_list", str)])
def test_gymnasium_collects_frames(env_id, mode, frame):
    env = gymnasium.make(env_id, render_mode=mode)
    env.reset(seed=0)
    env.step(env.action_space.sample())
    assert [type(each) for each in env.render()] == [frame, frame]


@pytest.mark.parametrize(
    "make", [lambda: make_vec_env("hallway"), lambda: make_vec_scenario("newcomer")]
)
def test_closing_marks_an_env_as_closed(make):
    env, flat = make(), make().flat()
    assert not env.closed
    env.close(), flat.close()
    assert (env.closed, flat.closed, flat.env.closed) == (True, True, True)
