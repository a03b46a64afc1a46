"""A user's own model: playing it, and saving it if a checkpoint would play as the model does."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.vec_env import unwrap_vec_normalize

from norm_agents.policy import describe, seat_policy
from norm_baselines.files import write_atomically
from norm_baselines.sb3.checkpoint import PathLike, pack_checkpoint
from norm_baselines.sb3.networks import NeedsCodeError, model_network, read_network
from norm_baselines.sb3.policy import Trained
from norm_baselines.sb3.vec_env import SB3VecEnv
from norm_envs import Description, InputError
from norm_envs.checks import flag
from norm_envs.description import Agents
from norm_envs.kernels.streams import Seed

PROBES = 256


def model_policy(
    model: Any,
    env: Any,
    *,
    agents: Agents | None = None,
    seed: Seed = None,
    deterministic: bool = False,
) -> Any:
    """A PPO, A2C, DQN or recurrent PPO model with any layers as a policy.

    The rest is as for `load_policy`.
    """
    _check_observations(model, describe(env))
    greedy = flag("deterministic", deterministic) or isinstance(model, DQN)
    networks = [model_network(model)]
    return seat_policy(Trained, env, agents, seed, networks=networks, deterministic=greedy)


def save_policy(model: BaseAlgorithm, path: PathLike, env: Any) -> None:
    """Save your own PPO, A2C or DQN model as a checkpoint that `load_policy` takes.

    Args:
        model: An `MlpPolicy` with any `net_arch` and one of torch's plain activations. It was
            trained on the env's own observations, so not on those of `VecNormalize`.
        path: The file to write. It must not exist.
        env: The env it was trained on: of this suite, or from `make_sb3_env`.
    """
    inner = getattr(env, "unwrapped", env)
    description = describe(inner.envs[0] if isinstance(inner, SB3VecEnv) else env)
    _check_observations(model, description, env)
    if model.observation_space != description.observation_space:
        raise InputError(
            f"This model's observations have other bounds than those of this {description.env_id}. "
            "Give the env that it was trained on. A wrapper must not have changed them."
        )
    if Path(path).exists():
        raise InputError(f"{path} exists already.")
    content = pack_checkpoint([model], description, None, {})
    try:
        _check_stored_form(model, description)
    except NeedsCodeError as part:
        raise InputError(
            f"A checkpoint plays from weights alone, and this model needs code: {part}. Keep it "
            "with model.save, and play it with norm_baselines.sb3.model_policy(model, env)."
        ) from None
    except ValueError as cause:
        raise InputError(f"This model cannot be stored: {cause}.") from None
    write_atomically(Path(path), content)


def _check_stored_form(model: Any, description: Description) -> None:
    """Read the model back as a player would, and compare the outputs on random observations."""
    space = description.observation_space
    model.save(saved := io.BytesIO())
    stored = read_network(saved, len(space.low), int(description.action_space.n))
    reach = np.geomspace(1, 64, PROBES)[:, None]
    drawn = np.random.default_rng(0).uniform(
        np.maximum(space.low, -reach), np.minimum(space.high, reach)
    )
    with torch.no_grad():
        probes = torch.tensor(drawn, dtype=torch.float32)
        memory = [torch.zeros(PROBES, size)] if (size := getattr(stored, "memory_size", 0)) else []
        own, read = (network(probes, *memory) for network in (model_network(model), stored))
        own, read = (own[0], read[0]) if memory else (own, read)
    if (own.log_softmax(1) - read.log_softmax(1)).abs().max() > 1e-5 * (1 + read.abs().max()):
        raise NeedsCodeError("layers other than its policy_kwargs describe")


def _check_observations(model: Any, description: Description, env: Any = None) -> None:
    """Refuse a model that was trained on other observations, as far as it or its `env` shows."""
    own = model.observation_space.shape, model.action_space
    if own != (description.observation_space.shape, description.action_space):
        raise InputError(f"This model's spaces are not those of {description.env_id}.")
    # A loaded model has lost its env, and remembers only what it last saw.
    seen, space = model._last_obs, model.observation_space
    strays = seen is not None and not np.allclose(seen, seen.clip(space.low, space.high), atol=1e-6)
    wrappers = [each for each in (model.get_vec_normalize_env(), unwrap_vec_normalize(env)) if each]
    if any(wrapper.norm_obs for wrapper in wrappers) or strays:
        raise InputError(
            "This model needs observations that VecNormalize or another wrapper has changed, "
            "which a policy never gets. Train it with norm_obs=False."
        )
    was_wrapped = isinstance(model, OnPolicyAlgorithm) and model._last_original_obs is not None
    if was_wrapped and not wrappers and seen is None:
        raise InputError(
            "This model was trained under VecNormalize, and a policy never gets normalised "
            "observations. If it had norm_obs=False, load the model with that env."
        )
