"""Agent steps of PPO's training on 64 Hallways, through three kinds of `VecEnv`."""

import statistics
import time
from typing import Any

import numpy as np
from stable_baselines3 import PPO

import norm_envs
from norm_baselines.sb3.vec_env import SB3VecEnv, make_sb3_env
from stopwatch import Work

COPIES = 64
TURNS = 60  # After one to warm up.


class DoNothing(SB3VecEnv):
    """Returns fresh zeros, and never ends an episode."""

    def step_wait(self) -> Any:
        rows, size = self.num_envs, self.observation_space.shape
        infos: list[dict[str, Any]] = [{} for _ in range(rows)]
        return np.zeros((rows, *size), np.float32), np.zeros(rows), np.zeros(rows, bool), infos


def native_and_do_nothing() -> list[float]:
    """Both rates, taking turns at every rollout: they differ by less than the machine drifts."""
    envs = make_sb3_env("hallway", COPIES), DoNothing(norm_envs.make_vec_env("hallway", COPIES))
    trainings = [_training(env) for env in envs]
    turns = [[_rate_once(work) for work in trainings] for _ in range(1 + TURNS)]
    return [statistics.harmonic_mean(rates[1:]) for rates in zip(*turns, strict=True)]


def supersuit() -> Work:
    import supersuit

    rows = supersuit.pettingzoo_env_to_vec_env_v1(norm_envs.make_env("hallway"))
    return _training(supersuit.concat_vec_envs_v1(rows, COPIES, base_class="stable_baselines3"))


def _rate_once(work: Work) -> float:
    start = time.perf_counter()
    return work() / (time.perf_counter() - start)


def _training(env: Any) -> Work:
    model = PPO("MlpPolicy", env, n_steps=128, batch_size=2048, n_epochs=4, device="cpu")
    steps = model.n_steps * env.num_envs
    return lambda: model.learn(steps, reset_num_timesteps=False) and steps
