import contextlib
import copy
import json
import pickle
import sys
import zipfile

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

from norm_agents import Mixture
from norm_baselines import cli
from norm_baselines.sb3 import load_models, load_policy, make_sb3_env, save_policy
from norm_envs import InputError, make_env, make_vec_env

pytestmark = pytest.mark.usefixtures("no_figures")


def rewrite(path, **changes):
    """Change a checkpoint's metadata, and leave nothing in it that could be loaded."""
    with zipfile.ZipFile(path) as archive:
        metadata = json.loads(archive.read("metadata.json"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("metadata.json", json.dumps(metadata | changes))


@pytest.fixture
def saved(tmp_path):
    """An untrained PPO model with clear preferences, and its checkpoint."""
    env = make_sb3_env("hallway")
    model = PPO("MlpPolicy", env, seed=0)
    model.policy.action_net.weight.data *= 150
    save_policy(model, tmp_path / "model.zip", env)
    return model, tmp_path / "model.zip"


def test_actions_follow_the_models_distribution(saved):
    model, path = saved
    env = make_vec_env("hallway", 20_000)
    observations, _ = env.reset()
    actions = load_policy(path, env, seed=0).act(observations)
    expected = model.policy.get_distribution(torch.tensor(observations[0])).distribution.probs
    shares = [np.bincount(actions[:, seat], minlength=5) / len(actions) for seat in range(2)]
    assert expected.max() > 0.3
    np.testing.assert_allclose(shares, expected.detach(), atol=0.015)


@pytest.mark.parametrize("cls", [PPO, DQN])
def test_deterministic_actions_are_those_of_predict(tmp_path, cls):
    env = make_vec_env("hallway", 50)
    model = cls("MlpPolicy", make_sb3_env("hallway"), seed=0)
    save_policy(model, tmp_path / "model.zip", env)
    observations = np.random.default_rng(0).normal(size=env.reset()[0].shape).astype(np.float32)
    policy = load_policy(tmp_path / "model.zip", env, deterministic=cls is PPO)
    expected, _ = model.predict(observations.reshape(100, -1), deterministic=True)
    np.testing.assert_array_equal(policy.act(observations).ravel(), expected)


@pytest.mark.parametrize("setup", ["shared", "independent"])
def test_one_policy_plays_as_one_for_each_seat_and_survives_copying(train_briefly, tmp_path, setup):
    train_briefly(setup=setup)
    path, env = tmp_path / "run", make_env("hallway")
    observations, _ = env.reset()
    state = torch.get_rng_state()
    whole = load_policy(path, env, seed=4)
    parts = Mixture(*(load_policy(path, env, agents=[seat], seed=4) for seat in (1, 0)))
    policies = [whole, parts, copy.deepcopy(whole), pickle.loads(pickle.dumps(whole))]
    plays = [[policy.act(observations) for _ in range(20)] for policy in policies]
    assert plays.count(plays[0]) == 4
    assert torch.equal(state, torch.get_rng_state())


def test_each_seat_is_played_by_its_own_model(train_briefly, tmp_path):
    train_briefly(setup="independent")
    env = make_vec_env("hallway", 50)
    observations = np.random.default_rng(0).normal(size=env.reset()[0].shape).astype(np.float32)
    for seat, model in enumerate(load_models(tmp_path / "run")):
        expected, _ = model.predict(observations[:, seat], deterministic=True)
        for agents, column in ((None, seat), ([seat], 0)):
            policy = load_policy(tmp_path / "run", env, agents=agents, deterministic=True)
            np.testing.assert_array_equal(policy.act(observations)[:, column], expected)


@pytest.mark.parametrize(
    ("changes", "env", "cause"),
    [
        ({"format": "other"}, {}, "is not a checkpoint"),
        ({"version": 2}, {}, "format version 2"),
        ({"algorithm": "sac"}, {}, "made with sac"),
        ({"env_id": "norm_envs/hallway-v9"}, {}, "hallway-v9"),
        ({"spaces": None}, {}, "no valid 'spaces'"),
        ({"seats": [0]}, {}, "none for agent_1"),
        ({"spaces": {"the size of the field map": 448}}, {}, "map is 448 there and absent here"),
        ({}, None, "family is grid there and network here"),
        ({}, {}, "cannot read its model_0.zip"),
    ],
)
def test_metadata_is_checked_before_any_model_is_read(saved, changes, env, cause):
    rewrite(saved[1], **changes)
    with pytest.raises(InputError, match=cause):
        load_policy(
            saved[1], make_env("networked_game") if env is None else make_env("hallway", **env)
        )


def test_other_files_are_refused(saved, tmp_path):
    saved[0].save(tmp_path / "bare.zip")
    (tmp_path / "cut.zip").write_bytes(saved[1].read_bytes()[:1000])
    for name in ("bare.zip", "cut.zip"):
        with pytest.raises(InputError, match="is not a checkpoint"):
            load_policy(tmp_path / name, make_env("hallway"))
    with pytest.raises(InputError, match="no checkpoint at"):
        load_policy(tmp_path, make_env("hallway"))


def test_saving_refuses_what_would_play_wrongly_or_overwrite(saved, tmp_path):
    (model, path), env = saved, VecNormalize(make_sb3_env("hallway"))
    with pytest.raises(InputError, match="VecNormalize"):
        save_policy(PPO("MlpPolicy", env), tmp_path / "new.zip", env)
    with pytest.raises(InputError, match="spaces"):
        save_policy(model, tmp_path / "new.zip", make_env("networked_game"))
    with pytest.raises(InputError, match="exists"):
        save_policy(model, path, model.env)


@pytest.mark.parametrize("norm_obs", [True, False])
@pytest.mark.parametrize(("cls", "options"), [(A2C, {}), (DQN, {"buffer_size": 64})])
def test_a_loaded_model_is_saved_only_if_it_saw_plain_observations(
    tmp_path, cls, options, norm_obs
):
    plain = make_sb3_env("hallway")
    wrapped = VecNormalize(plain, norm_obs=norm_obs)
    cls("MlpPolicy", wrapped, seed=0, **options).learn(40).save(tmp_path / "bare.zip")
    for name, env in (("wrapped.zip", wrapped), ("plain.zip", plain)):
        refusal = pytest.raises(InputError, match="VecNormalize")
        with refusal if norm_obs else contextlib.nullcontext():
            save_policy(cls.load(tmp_path / "bare.zip"), tmp_path / name, env)
        assert (tmp_path / name).exists() != norm_obs


def test_a_model_that_forgot_its_observations_needs_its_wrapper(tmp_path):
    plain = make_sb3_env("hallway")
    wrapped = VecNormalize(plain)
    A2C("MlpPolicy", wrapped).learn(10).save(tmp_path / "bare.zip")
    model = A2C.load(tmp_path / "bare.zip", plain)
    for env, cause in ((plain, "was trained under VecNormalize"), (wrapped, "norm_obs=False")):
        with pytest.raises(InputError, match=cause):
            save_policy(model, tmp_path / "new.zip", env)


def test_a_model_of_rescaled_observations_is_not_saved(tmp_path):
    env = gymnasium.wrappers.NormalizeObservation(gymnasium.make("norm_envs/hallway-v0"))
    with pytest.raises(InputError, match="other bounds"):
        save_policy(PPO("MlpPolicy", env), tmp_path / "new.zip", make_env("hallway"))


def test_a_missing_extra_gets_the_install_command(monkeypatch, capsys, tmp_path):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    monkeypatch.delitem(sys.modules, "norm_baselines.sb3")
    monkeypatch.delattr("norm_baselines.sb3")
    assert cli.main(["train", "hallway", "--out", str(tmp_path)]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert "pip install" in message
    assert "[sb3]" in message
