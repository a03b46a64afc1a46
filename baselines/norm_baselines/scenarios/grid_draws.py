"""Matches that draw their layouts, sides, mirrors and the partner's habit anew for each episode."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from norm_agents.grid.conventions import HABITS, TIE_DRAWS, conventions
from norm_baselines.scenarios.kinds import chosen_kinds
from norm_baselines.scenarios.layouts import LAYOUTS, MAX_STEPS, SIDE, layout_pool
from norm_envs.core import Batch, Field
from norm_envs.grid import board
from norm_envs.grid.batch import Matches
from norm_envs.grid.core import GridCore
from norm_envs.grid.description import GridDescription
from norm_envs.grid.layout import Layout
from norm_envs.grid.match import LANES, stage_of
from norm_envs.grid.observation import ROUND
from norm_envs.grid.rules import WAIT
from norm_envs.grid.views import Views
from norm_envs.kernels.compiled import kernel
from norm_envs.options import Option

ROUNDS = 16


class _Pool(NamedTuple):
    """All that a scenario can draw."""

    layouts: tuple[Layout, ...]
    stages: np.ndarray  # (layout,)
    cells: np.ndarray
    ways: np.ndarray  # (cell_0, cell_1, side, move): a shortest success by it takes so many steps
    odds: np.ndarray  # (layout, side, habit): cumulative, in this order
    exclusive: np.ndarray  # (side, habit, layout)
    pairs: np.ndarray  # (layout, side, habit, draw of its ties, convention): the route
    routes: np.ndarray  # (route, step)


class DrawnMatches(GridCore):
    """A round ends after the fewest steps that its layout allows, so no collision can be made good.

    Attributes:
        routes: The true moves of seat 1 under its habit: (copy, round, convention, step).
    """

    move_fields = (
        Field("ways", 5, 0, 1, "1 for each own move that can still lead to success in time"),
        Field("partner_ways", 5, 0, 1, "the same for the partner"),
    )

    def __init__(
        self,
        batch: Batch,
        background: Sequence[int],
        *,
        layouts: Sequence[str] = ("doors",),
        habits: Sequence[str] = ("plans",),
        stay: Annotated[int | None, Option("The rounds on one layout. By default all.", 1)] = None,
        rounds: Annotated[int, Option("The rounds in an episode.", 1, 1000)] = ROUNDS,
    ) -> None:
        kinds = chosen_kinds("layouts", layouts, LAYOUTS), chosen_kinds("habits", habits, HABITS)
        self._pool = pool = _pool(*map(tuple, kinds))
        sizes: Any = {"rounds": rounds, "max_steps": MAX_STEPS, "map_size": SIDE}
        super().__init__(batch, layout=pool.layouts[0], observation="map", **sizes)
        self.layouts, self.views = pool.layouts, Views(self.copies)
        self._visits = np.arange(rounds) // (stay or rounds)
        self.routes = np.zeros((self.copies, rounds, 2, MAX_STEPS), np.int8)
        stages, blocks = np.tile(self.matches.stages, self.copies), self.matches.blocks
        self.matches = self.matches._replace(stages=stages, cells=pool.cells.copy())
        blocks["first_stage"].flat[: self.copies] = np.arange(self.copies) * (rounds + 1)

    def describe(self) -> GridDescription:
        return dataclasses.replace(super().describe(), layouts=())

    def _draw_secrets(self, views: Views, copies: np.ndarray) -> None:
        super()._draw_secrets(views, copies)
        pool, visits = self._pool, self._visits
        draws = views.uniform(copies, 2 * (visits[-1] + 1)).reshape(-1, visits[-1] + 1, 2)
        drawn = pool.odds.ravel()[:-1].searchsorted(draws[:, 0, 0], side="right")
        first, side, habit = (each[:, None] for each in np.unravel_index(drawn, pool.odds.shape))
        suited = pool.exclusive[side, habit].cumsum(axis=2)  # Later layouts must suit the habit.
        layouts = (suited <= draws[..., :1] * suited[..., -1:]).sum(axis=2)
        layouts[:, :1] = first
        pairs = pool.pairs[layouts, side, habit, (draws[..., 1] * TIE_DRAWS).astype(int)]
        self.routes[copies] = pool.routes[pairs[:, visits]]
        views.swapped[copies] = side[:, 0] == 0
        stages = pool.stages[layouts[:, np.append(visits, visits[-1])]]
        stages["progress"] = np.arange(len(visits) + 1) / len(visits)
        self.matches.stages.reshape(self.copies, -1)[copies] = stages

    def _show(self, views: Views, observations: np.ndarray, copies: np.ndarray) -> None:
        _mark_ways(self.matches, self._pool.ways, observations, copies)
        super()._show(views, observations, copies)


@functools.cache
def _pool(kinds: tuple[str, ...], habits: tuple[str, ...]) -> _Pool:
    layouts = tuple(layout for kind in kinds for layout in layout_pool(kind))
    stages = board.pack_stages(layouts, np.arange(len(layouts)), MAX_STEPS, SIDE)[:-1]
    stages["cap"] = stages["shortest"]
    routes: list[np.ndarray] = []
    pairs, odds = [], []
    for layout, side, kind in np.ndindex(len(layouts), 2, len(habits)):
        own = conventions(layouts[layout], habits[kind])[side]
        shape = len(own.pairs), TIE_DRAWS, 2
        pairs.append(np.broadcast_to(own.pairs + len(routes), shape).astype(np.int32))
        odds.append(own.exclusive / max(own.exclusive.sum(), 1))
        waits = MAX_STEPS - own.routes.shape[1]
        routes.extend(np.pad(own.routes, ((0, 0), (0, waits)), constant_values=WAIT))
    chances = np.concatenate(odds).reshape(len(layouts), 2, -1)
    return _Pool(
        layouts,
        stages,
        board.pack_cells(layouts),
        board.pack_pairs(list(map(_ways, layouts))),
        (chances.cumsum() / chances.sum()).reshape(chances.shape),
        chances.transpose(1, 2, 0) > 0,
        np.concatenate(pairs).reshape(*chances.shape, TIE_DRAWS, 2),
        np.array(routes, np.int8),
    )


def _ways(layout: Layout) -> np.ndarray:
    joint = layout.on_course().reshape(len(layout.moves), -1, 5, 5)
    on_course = np.stack([joint.any(axis=3), joint.any(axis=2)], axis=2)
    return np.where(on_course, layout.distances()[..., None, None], 99).astype(np.int8)


@kernel
def _mark_ways(matches: Matches, ways: np.ndarray, seen: np.ndarray, copies: np.ndarray) -> None:
    for copy in range(len(copies)):
        if copies[copy] and seen[copy, 0, ROUND] < 1:
            block, lane = matches.blocks[copy // LANES], copy % LANES
            first = stage_of(matches.stages, block, lane).first_cell
            needed = ways[block.cell_0[lane], block.cell_1[lane] - first]
            for side in range(2):
                for move in range(5):
                    is_way = needed[side, move] <= block.cap[lane] - block.step[lane]
                    seen[copy, side, move - 10] = seen[copy, 1 - side, move - 5] = is_way
