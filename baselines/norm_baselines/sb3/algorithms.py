"""The algorithms, with defaults that suit many rows of small observations on a CPU."""

import functools
import math
from collections.abc import Mapping
from typing import Any

from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv

from norm_baselines.sb3.recurrent import RecurrentPPO
from norm_envs.checks import InputError, flag, integer, number, one_of, within_limit

ALGORITHMS: dict[str, Any] = {"ppo": PPO, "a2c": A2C, "dqn": DQN, "recurrent_ppo": RecurrentPPO}
MAX_BUFFER_VALUES = 500_000_000
MAX_LAYER_SIZE = 4096
LEAST_RATE = 0.1  # The share of the learning rate at which annealing stops.

_COMMON = {"net_arch": [64, 64], "gamma": 0.95, "anneal": True}
_ON_POLICY = {"gae_lambda": 0.9, "ent_coef": 0.01, "vf_coef": 0.5, "max_grad_norm": 0.5}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "ppo": _ON_POLICY
    | {"learning_rate": 3e-3, "n_steps": 16, "batch_size": 1024, "n_epochs": 4, "clip_range": 0.2},
    "a2c": _ON_POLICY | {"learning_rate": 2e-3, "n_steps": 5, "normalize_advantage": True},
    "recurrent_ppo": _ON_POLICY  # Chosen on the benchmark's training scenarios.
    | {"learning_rate": 3e-3, "n_steps": 96, "batch_size": 768, "n_epochs": 1, "clip_range": 0.2}
    | {"gamma": 0.96, "gae_lambda": 0.55, "ent_coef": 0.005}
    | {"lstm_hidden_size": 64, "net_arch": [64]},
    "dqn": {
        "learning_rate": 1e-3,
        "buffer_size": 100_000,
        "learning_starts": 2000,
        "batch_size": 256,
        "train_freq": 1,
        "gradient_steps": 4,
        "target_update_interval": 10_000,
        "exploration_fraction": 0.5,
        "exploration_final_eps": 0.05,
    },
}
_SHARES = ("gamma", "gae_lambda", "exploration_fraction", "exploration_final_eps")
_LEAST = {"learning_starts": 0, "batch_size": 2, "exploration_fraction": 1e-6}
_LEAST |= dict.fromkeys(("learning_rate", "max_grad_norm", "clip_range"), 1e-9)  # 0 stops learning.


def hyperparameters(algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """An algorithm's options under SB3's names: the defaults, and the given ones checked."""
    options = _COMMON | _DEFAULTS[one_of("algorithm", algorithm, ALGORITHMS)]
    for name, value in given.items():
        default = options[one_of(f"{algorithm} option", name, options)]
        options[name] = _checked(name, value, default)
    return options


def title_of(algorithm: str) -> str:
    """Its name in a sentence."""
    return algorithm.upper().replace("RECURRENT_", "recurrent ")


def check_run(algorithm: str, options: Mapping[str, Any], env: VecEnv, steps: int) -> None:
    """Refuse a run that would not fit in memory, or would end before its first update."""
    stored = options.get("buffer_size", _rollout(options, env))
    width = env.observation_space.shape[0] + 2 * options.get("lstm_hidden_size", 0)  # type: ignore[index]
    values = stored * width
    within_limit("observed values in a model's buffer", values, MAX_BUFFER_VALUES)
    if stored < 2:
        raise InputError("A model needs at least 2 steps in its buffer.")
    if count_updates(options, env, steps) < 1:
        start = options["learning_starts"]
        raise InputError(
            f"{algorithm.upper()} makes no update in its first {start:,} steps, so {steps:,} would "
            "train nothing. Raise the steps, or lower learning_starts."
        )


def count_updates(options: Mapping[str, Any], env: VecEnv, steps: int) -> int:
    """How many rollouts a model learns from, in a run of `steps` in all."""
    rollout = _rollout(options, env)
    return max(math.ceil(steps / rollout) - options.get("learning_starts", 0) // rollout, 0)


def new_model(algorithm: str, options: Mapping[str, Any], env: VecEnv, seed: int) -> BaseAlgorithm:
    """An untrained model, from what `hyperparameters` returned."""
    options = {name: value for name, value in options.items() if name != "anneal"}
    if algorithm == "ppo":  # Equal minibatches: a short last one would make a noisy update.
        stored = _rollout(options, env)
        most = max(stored // options["batch_size"], 1)
        options["batch_size"] = stored // next(n for n in range(most, 0, -1) if stored % n == 0)
    policy = {
        name: options.pop(name) for name in ("net_arch", "lstm_hidden_size") if name in options
    }
    return ALGORITHMS[algorithm](
        "MlpPolicy", env, policy_kwargs=policy, seed=seed, device="cpu", **options
    )


def set_schedule(model: Any, options: Mapping[str, Any], steps: int) -> None:
    """Give a new or resumed model the learning rates of a run of `steps` in all."""
    if options["anneal"]:
        rollout = _rollout(options, model.env) / steps
        schedule = functools.partial(_annealed, options["learning_rate"], rollout=rollout)
        model.learning_rate = model.lr_schedule = schedule


def _annealed(rate: float, remaining: float, rollout: float = 0.0) -> float:
    """The rate for the share of the run that remained when a rollout began.

    SB3 tells what remains after it. Stored models refer to this function by its name.
    """
    return rate * min(max(remaining + rollout, LEAST_RATE), 1.0)


def _rollout(options: Mapping[str, Any], env: VecEnv) -> int:
    """The agent steps from one update to the next."""
    return (options.get("n_steps") or options["train_freq"]) * env.num_envs


def _checked(name: str, value: Any, default: Any) -> Any:
    if isinstance(default, list):
        if not isinstance(value, list | tuple):
            raise InputError(f"{name} is a list of layer sizes, such as [64, 64], not {value!r}.")
        return [integer("A layer's size", size, 1, MAX_LAYER_SIZE) for size in value]
    if isinstance(default, bool):
        return flag(name, value)
    if isinstance(default, int):
        most = MAX_LAYER_SIZE if name == "lstm_hidden_size" else 10**9
        return integer(name, value, _LEAST.get(name, 1), most)
    return number(name, value, _LEAST.get(name, 0), 1 if name in _SHARES else 1000)
