"""A scenario's focal seats as a PettingZoo env and as a vector env."""

from typing import Any

import numpy as np

from norm_baselines.scenarios.catalogue import get_scenario
from norm_baselines.scenarios.core import ScenarioCore
from norm_baselines.scenarios.record import Scenario
from norm_envs.checks import integer
from norm_envs.shells.base import Shell
from norm_envs.shells.parallel import ParallelShell
from norm_envs.shells.vector import VectorShell


class _ScenarioShell(Shell[ScenarioCore]):
    """The whole env draws the pictures, partners included."""

    def __init__(self, core: ScenarioCore) -> None:
        super().__init__(core)
        self.render_mode = core.env.render_mode

    def close(self, **_: Any) -> None:
        self.core.env.close()
        super().close()


class ScenarioEnv(_ScenarioShell, ParallelShell[ScenarioCore]):
    """The focal seats of one scenario."""

    def render(self) -> Any:
        """The frame that `render_mode` asks for."""
        frames = self.core.env.render()
        return frames and frames[0]


class ScenarioVectorEnv(_ScenarioShell, VectorShell[ScenarioCore]):
    """The focal seats of copies of a scenario."""

    @property
    def offsets(self) -> np.ndarray:
        """On a network, where each agent's rows of `infos["games"]` start."""
        return self.core.focal.description.offsets.copy()

    def metrics(self, actions: Any = None) -> Any:
        """On a network, other actions are judged beside the partners' greedy choices."""
        return self.core.metrics(None if actions is None else self.core.checked(actions))

    def render(self) -> Any:
        """A frame for each copy."""
        return self.core.env.render()


def make_scenario(name: str | Scenario, /, *, render_mode: str | None = None) -> ScenarioEnv:
    """Make a PettingZoo `ParallelEnv` of a scenario's focal seats."""
    return ScenarioEnv(ScenarioCore(get_scenario(name), None, render_mode))


def make_vec_scenario(
    name: str | Scenario,
    /,
    num_envs: int = 1,
    *,
    render_mode: str | None = None,
    true_state: bool = False,
    shaping: float = 0.0,
    num_threads: int = 1,
) -> ScenarioVectorEnv:
    """Make a vector env of a scenario's focal seats. It works as those of `make_vec_env` do.

    Args:
        name: The scenario.
        num_envs: The number of copies.
        render_mode: As for `make_vec_env`.
        true_state: For a critic, `state()` adds the secrets and the env's own state.
        shaping: On a grid, a reward for each step nearer to success. The metrics leave it out.
        num_threads: As for `make_vec_env`.
    """
    copies = integer("num_envs", num_envs, 1)
    how: Any = {"true_state": true_state, "shaping": shaping, "num_threads": num_threads}
    return ScenarioVectorEnv(ScenarioCore(get_scenario(name), copies, render_mode, **how))
