"""Stable-Baselines3 on the array core: a native `VecEnv`, training, and models as policies."""

from norm_envs.checks import require_extra

require_extra("sb3", "stable_baselines3", "sb3_contrib", "torch")

from norm_baselines.sb3.checkpoint import load_models  # noqa: E402
from norm_baselines.sb3.evaluation import EvalCallback, evaluate_policy  # noqa: E402
from norm_baselines.sb3.own_models import model_policy, save_policy  # noqa: E402
from norm_baselines.sb3.policy import load_policy  # noqa: E402
from norm_baselines.sb3.settings import Settings  # noqa: E402
from norm_baselines.sb3.training import train  # noqa: E402
from norm_baselines.sb3.vec_env import SB3VecEnv, make_sb3_env  # noqa: E402

__all__ = [
    "EvalCallback",
    "SB3VecEnv",
    "Settings",
    "evaluate_policy",
    "load_models",
    "load_policy",
    "make_sb3_env",
    "model_policy",
    "save_policy",
    "train",
]
