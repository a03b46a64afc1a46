"""The gridworlds as a PettingZoo env and as a vector env."""

from collections.abc import Mapping
from operator import index
from typing import Any

import numpy as np

from norm_envs.family import Family
from norm_envs.grid.batch import step_single
from norm_envs.grid.core import GridCore
from norm_envs.grid.layout import Layout, list_layouts
from norm_envs.grid.match import TERMINATED, TRUNCATED
from norm_envs.grid.metrics import METRICS
from norm_envs.grid.rules import OUTCOMES
from norm_envs.kernels.compiled import Pinned
from norm_envs.shells.base import NOT_RUNNING
from norm_envs.shells.parallel import DictStep, ParallelShell
from norm_envs.shells.vector import VectorShell


class GridEnv(ParallelShell[GridCore]):
    """Two agents move at once, and score if they reach their goals in the same step."""

    def __init__(self, core: GridCore, render_mode: str | None = None) -> None:
        super().__init__(core, render_mode)
        self._shape = core.observations_shape
        self._step = Pinned(step_single)
        self._results = [self._result(outcome) for outcome in range(2 * TRUNCATED)]

    def step(self, actions: Mapping[str, Any]) -> DictStep:
        """Play one step. Actions: 0 up, 1 down, 2 left, 3 right, 4 wait.

        With two agents, the general step's arrays would cost several times what the rules do.
        """
        if not self.agents:
            raise RuntimeError(NOT_RUNNING)
        try:
            move_0, move_1 = index(actions["agent_0"]), index(actions["agent_1"])
        except (LookupError, TypeError):
            raise self._fault(actions) from None
        if not (0 <= move_0 < 5 and 0 <= move_1 < 5 and len(actions) == 2):
            raise self._fault(actions)
        seen, core = np.empty(self._shape, np.float32), self.core
        if (views := core.views) is not None:
            move_0, move_1 = views.true_moves(np.array([[move_0, move_1]]))[0].tolist()
        (stages, cells, _, blocks, history), limit = core.matches, core.cycle_limit
        outcome = self._step.call(stages, cells, blocks, history, seen, move_0, move_1, limit)
        if views is not None:
            views.show(core.matches, seen, np.ones(1, np.bool_))
        if outcome >= TERMINATED:
            self.agents = []
        if self._viewer is not None:
            self._viewer.update(np.array([[move_0, move_1]]))
        rewards, terminations, truncations = self._results[outcome]
        return (
            {"agent_0": seen[0, 0], "agent_1": seen[0, 1]},
            rewards.copy(),
            terminations.copy(),
            truncations.copy(),
            {"agent_0": {}, "agent_1": {}},
        )

    @property
    def positions(self) -> dict[str, tuple[int, int]]:
        """Each agent's (row, column), with row 0 at the top."""
        positions = map(tuple, self.core.positions()[0].tolist())
        return dict(zip(self.possible_agents, positions, strict=True))

    @property
    def layout(self) -> Layout:
        """The layout of the current round."""
        return self.core.layout(0)

    @property
    def history(self) -> np.ndarray:
        """A record for each finished round: its steps, collisions, passing rows and success."""
        matches = self.core.matches
        return matches.history[0, : matches.blocks["round"].item(0)].copy()

    def _result(self, outcome: int) -> tuple[dict[str, float], dict[str, bool], dict[str, bool]]:
        """The rewards, terminations and truncations of a step with this outcome."""
        rewards = self.core.matches.rewards[outcome % OUTCOMES].tolist()
        return (
            dict(zip(self.possible_agents, rewards, strict=True)),
            dict.fromkeys(self.possible_agents, bool(outcome & TERMINATED)),
            dict.fromkeys(self.possible_agents, bool(outcome & TRUNCATED)),
        )


class GridVectorEnv(VectorShell[GridCore]):
    """Copies of a gridworld."""

    @property
    def positions(self) -> np.ndarray:
        """Each agent's (row, column), with shape (num_envs, 2, 2)."""
        return self.core.positions()

    @property
    def history(self) -> np.ndarray:
        """Records of shape (num_envs, rounds). A copy's first `metrics()["rounds"]` are valid."""
        return self.core.matches.history.copy()


GRID = Family(
    "grid",
    GridCore,
    GridEnv,
    GridVectorEnv,
    scene="norm_envs.rendering.grid:GridScene",
    default_partner="norm_learning",
    metrics=METRICS,
    file_options={"layout": list_layouts},
    list_options=("layout",),
)
