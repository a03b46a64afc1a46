"""Recurrent PPO: our quick form against sb3-contrib's, and its checkpoints as policies."""

import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy

from norm_agents import make_policy
from norm_baselines import evaluate, make_scenario, make_vec_scenario
from norm_baselines.sb3 import Settings, algorithms, load_models, make_sb3_env, model_policy, train
from norm_envs import make_vec_env

SMALL = {"n_steps": 20, "batch_size": 40, "lstm_hidden_size": 8}


def test_minibatches_hold_each_step_once_and_replay_the_rollout_as_the_base_class_would():
    env = make_sb3_env("hallway", 4, max_steps=7)
    options = algorithms.hyperparameters("recurrent_ppo", SMALL)
    model = algorithms.new_model("recurrent_ppo", options, env, 0)
    _, callback = model._setup_learn(1000)
    for _ in range(2):
        model.collect_rollouts(env, callback, model.rollout_buffer, 20)
    advantages = []
    for batch in model.rollout_buffer.get(40):
        given = batch.observations, batch.actions.long().flatten(), batch.lstm_states
        values, log_probs, _ = model.policy.evaluate_actions(*given, batch.episode_starts)
        torch.testing.assert_close(log_probs[batch.mask], batch.old_log_prob[batch.mask])
        torch.testing.assert_close(values.flatten()[batch.mask], batch.old_values[batch.mask])
        features = model.policy.extract_features(batch.observations)
        sequence = features, batch.lstm_states.pi, batch.episode_starts, model.policy.lstm_actor
        slow, quick = (
            each._process_sequence(*sequence)[0]
            for each in (RecurrentActorCriticPolicy, model.policy)
        )
        torch.testing.assert_close(quick[batch.mask], slow[batch.mask])
        advantages += batch.advantages[batch.mask].tolist()
    assert sorted(advantages) == sorted(model.rollout_buffer.advantages.ravel().tolist())


def assert_plays_as(model, policy, env):
    """As `predict` does with its own memory, across the ends of episodes."""
    seen, state, starts = env.reset(seed=0)[0], None, np.ones(env.num_envs * env.num_agents, bool)
    for _ in range(110):
        expected, state = model.predict(seen.reshape(len(starts), -1), state, starts, True)
        assert policy.act(seen).ravel().tolist() == expected.tolist()
        np.testing.assert_allclose(policy._memory[..., :8].reshape(-1, 8), state[0][0], atol=1e-5)
        seen, _, terminated, truncated, _ = env.step(expected.reshape(env.num_envs, -1))
        starts = (terminated | truncated).repeat(env.num_agents)


@pytest.mark.parametrize("name", ["mixed_society", "early_habit"])
def test_a_checkpoint_resumes_and_plays_as_its_model_without_pickles(name, tmp_path, monkeypatch):
    settings = Settings(env=name, algorithm="recurrent_ppo", algorithm_options=SMALL, num_envs=4)
    train(settings, tmp_path, 200, checkpoints=1, episodes=1)
    train(settings, tmp_path, 500, checkpoints=1, episodes=1, resume=True)
    (model,), env = load_models(tmp_path), make_vec_scenario(name, 3)
    for loader in ("cloudpickle.loads", "torch.load"):
        monkeypatch.delattr(loader)
    assert_plays_as(model, make_policy(tmp_path, env, deterministic=True), env)
    single = make_scenario(name)
    assert make_policy(tmp_path, single).act(single.reset()[0]).keys() == set(single.agents)
    assert len(evaluate(tmp_path, scenarios=[name], runs=2, episodes=1).episodes) == 2


def test_a_users_own_recurrent_model_plays():
    sizes = {"policy_kwargs": {"lstm_hidden_size": 8}, "device": "cpu"}
    model, env = (
        RecurrentPPO("MlpLstmPolicy", make_sb3_env("hallway"), **sizes),
        make_vec_env("hallway", 2),
    )
    assert_plays_as(model, model_policy(model, env, deterministic=True), env)


def test_it_learns_what_only_memory_can_tell(tmp_path):
    curve = train(
        Settings(env="risky_newcomer", algorithm="recurrent_ppo", num_envs=64),
        tmp_path,
        400_000,
        checkpoints=1,
    )
    assert curve["score"].iloc[-1] > 0.5


def test_a_checkpoint_plays_an_env_that_adds_fields_to_its_own(tmp_path):
    train(Settings(env="hallway", algorithm="a2c"), tmp_path, 2500, checkpoints=1, episodes=1)
    envs = [make_vec_env("hallway", 9, observation=kind) for kind in ("summary", "map")]
    plain, mapped = (make_policy(tmp_path, env, seed=0).act(env.reset()[0]) for env in envs)
    assert plain.tolist() == mapped.tolist()
    assert (
        evaluate(tmp_path, scenarios=["own_goals"], runs=2, episodes=1).scores["score"].item() < 1
    )
