"""Playing matches, and keeping each of their rounds."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from norm_baselines.runner import play_episodes
from norm_envs.core import Step
from norm_envs.kernels.streams import Seed

ROUNDS = 20


class Played(NamedTuple):
    """The raw results of one condition: a row for each dyad, and for each of its rounds."""

    dyads: pd.DataFrame
    rounds: pd.DataFrame


def play_matches(env: Any, policy: Any, seed: Seed = None) -> tuple[pd.DataFrame, np.ndarray]:
    """Each copy's metrics and rounds, kept as its first match ends."""
    history = env.history

    def keep(step: Step, running: np.ndarray) -> None:
        if (ended := running & (step[2] | step[3])).any():
            history[ended] = env.history[ended]

    return pd.DataFrame(play_episodes(env, policy, seed, keep).metrics, dtype=float), history


def tabulate(
    condition: dict[str, str], seeds: list[int], metrics: pd.DataFrame, history: np.ndarray
) -> Played:
    """What `play_matches` gave, with the condition in every row."""
    dyads = pd.DataFrame(condition | {"dyad": range(len(seeds)), "seed": seeds})
    dyad, index = np.indices(history.shape).reshape(2, -1)
    rounds = pd.DataFrame(condition | {"dyad": dyad, "round": index + 1})
    return Played(dyads.join(metrics), rounds.join(pd.DataFrame(history.ravel())))
