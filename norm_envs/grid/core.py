"""The gridworlds' options, and a batch of matches as arrays."""

import functools
import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from gymnasium.spaces import Box, Discrete

from norm_envs.checks import InputError, integer, within_limit
from norm_envs.core import Batch, Core, Field, Metrics, Step, episode_end
from norm_envs.grid import board
from norm_envs.grid.batch import (
    Matches,
    Outputs,
    begin_again,
    measure_batch,
    observe_batch,
    reset_batch,
    step_batch,
)
from norm_envs.grid.description import GridDescription
from norm_envs.grid.layout import Layout, LayoutLike, load_layout
from norm_envs.grid.match import BLOCK, LANES
from norm_envs.grid.metrics import METRICS, ROUND
from norm_envs.grid.observation import FIELDS, POSITION, map_field
from norm_envs.grid.parser import MAX_SIDE, write
from norm_envs.grid.rules import reward_table
from norm_envs.grid.views import Views, check_mirror
from norm_envs.kernels.buffers import Buffers
from norm_envs.kernels.compiled import Pinned
from norm_envs.kernels.streams import Seed, copy_seeds
from norm_envs.kernels.threads import over_ranges, useful_threads
from norm_envs.options import Option

DEFAULT_MAX_STEPS = 30
DEFAULT_MAP_SIZE = 8
MAX_COST = 1e15
MAX_RECORDED_ROUNDS = 100_000_000
_SECONDS_A_VALUE = 0.2e-9  # Roughly what a step costs for each observed value.


class GridCore(Core):
    """Matches between two agents. The rules hold no chance: a seed only draws private labels."""

    num_agents = 2
    move_fields: tuple[Field, ...] = ()  # Those that follow the map, with a value for each move.

    def __init__(
        self,
        batch: Batch,
        *,
        layout: Annotated[
            LayoutLike | Sequence[LayoutLike],
            Option(
                "A built-in name, the text or a path. A list shares the rounds evenly, in order."
            ),
        ] = "hallway",
        rounds: Annotated[
            int | None,
            Option("The rounds in an episode. By default one for each layout.", 1, 10**6),
        ] = None,
        max_steps: Annotated[
            int | None,
            Option("The cap on a round: 30 by default. Set it if a layout needs more.", 1, 10**6),
        ] = None,
        step_cost: Annotated[float, Option("What each step costs both agents.", 0, MAX_COST)] = 0.0,
        collision_cost: Annotated[float, Option("What a collision costs both.", 0, MAX_COST)] = 0.0,
        reward: Annotated[
            Literal["shared", "individual"],
            Option("`individual` pays each agent 1 for its own goal (Austerweil et al. 2016)."),
        ] = "shared",
        private_labels: Annotated[
            bool,
            Option(
                "At each reset, a secret coin for each agent mirrors its view and its moves, top "
                "to bottom. The mirror must not change the layout."
            ),
        ] = False,
        observation: Annotated[
            Literal["summary", "map"], Option("`map` adds a padded map.")
        ] = "summary",
        map_size: Annotated[int | None, Option("The side of that map: 8 by default.")] = None,
        max_cycles: Annotated[
            int | None, Option("An outer limit on an episode's steps. By default never reached.")
        ] = None,
    ) -> None:
        super().__init__(batch)
        layouts: Any = layout if isinstance(layout, list | tuple) else [layout]
        self.layouts = tuple(map(load_layout, layouts))
        if not (count := len(self.layouts)):
            raise InputError("The list of layouts is empty.")
        rounds = integer("rounds", rounds or count, count)
        within_limit("rounds in a batch", self.copies * rounds, MAX_RECORDED_ROUNDS)
        self.schedule = np.arange(rounds) * count // rounds
        self.max_steps = max_steps or DEFAULT_MAX_STEPS
        needed = max(each.shortest for each in self.layouts)
        if max_steps is None and needed > DEFAULT_MAX_STEPS:
            raise InputError(
                f"The layout needs {needed} steps to succeed, and max_steps is {DEFAULT_MAX_STEPS} "
                "by default. Set max_steps."
            )
        self.max_cycles = rounds * self.max_steps + 1 if max_cycles is None else max_cycles
        map_size = _map_size(observation, map_size, self.layouts)
        self.options = {"rounds": rounds, "max_steps": self.max_steps, "map_size": map_size or None}

        self.action_space = Discrete(5)
        self._lay_out([*FIELDS, map_field(map_size), *self.move_fields] if map_size else FIELDS)
        self.matches = Matches(
            board.pack_stages(self.layouts, self.schedule, self.max_steps, map_size),
            board.pack_cells(self.layouts),
            reward_table(reward, step_cost, collision_cost),
            np.zeros(-(-self.copies // LANES), BLOCK),
            np.zeros((self.copies, rounds), ROUND),
        )
        self.restart(np.ones(self.copies, np.bool_))
        self.views = Views(self.copies) if private_labels else None
        for each in self.layouts if private_labels else ():
            check_mirror(each)
        seconds = math.prod(self.observations_shape) * _SECONDS_A_VALUE
        self.threads = useful_threads(self.max_threads, len(self.matches.blocks), seconds)
        self._step = Pinned(step_batch)
        self._outputs = (
            Buffers(self.observations_shape, np.float32),
            Buffers((self.copies, 2), np.float64),
            Buffers((self.copies,), np.bool_),
            Buffers((self.copies,), np.bool_),
            Buffers(self.observations_shape, np.float32),
            Buffers((self.copies, len(METRICS)), np.float64),
        )

    def reset(self, seed: Seed) -> np.ndarray:
        everyone = np.ones(self.copies, np.bool_)
        if self.views is not None:
            self.views.seed(seed)
            unplayed = (self.field("cycle") == 0) & (self.field("past_cycles") > 0)
            self._draw_secrets(self.views, ~unplayed | (seed is not None))
        elif seed is not None:
            copy_seeds(seed, self.copies)
        self.restart(everyone)
        observations = self._observations()
        if self.views is not None:
            self._show(self.views, observations, everyone)
        return observations

    def restart(self, copies: np.ndarray) -> None:
        reset_batch(self.matches, copies)

    def step(self, actions: np.ndarray) -> Step:
        out, views = Outputs(*map(Buffers.fresh, self._outputs)), self.views
        moves = actions if views is None else views.true_moves(actions)
        arguments = self.matches, moves, self.cycle_limit, out
        over_ranges(self._step.call, len(self.matches.blocks), self.threads, *arguments)
        ended = out.terminations | out.truncations
        infos = {}
        if np.count_nonzero(ended):
            infos = episode_end(ended, out.final_observations, _named(out.final_metrics))
        if views is not None:
            views.deal_rewards(out.rewards)
            if infos:
                self._show(views, out.final_observations, ended)
                self._draw_secrets(views, ended)
                begin_again(self.matches, ended, out.observations)
            self._show(views, out.observations, np.ones_like(ended))
        return out.observations, out.rewards, out.terminations, out.truncations, infos

    @property
    def state_space(self) -> Box:
        return Box(self.observation_space.low[POSITION:], self.observation_space.high[POSITION:])

    def state(self) -> np.ndarray:
        """What agent_0 would see without a mirror, and without the seat: all there is."""
        return self._observations()[:, 0, POSITION:].copy()

    def metrics(self) -> Metrics:
        table = np.empty((self.copies, len(METRICS)))
        measure_batch(self.matches, table)
        return _named(table)

    def positions(self) -> np.ndarray:
        """(copy, agent, row and column)."""
        cells, at = self.matches.cells, np.stack([self.field("cell_0"), self.field("cell_1")], 1)
        return np.stack([cells["row"][at], cells["column"][at]], axis=2, dtype=np.int64)

    def layout(self, copy: int) -> Layout:
        """The layout on which a copy's agents stand."""
        return self.layout_at(self.matches.blocks["cell_0"].item(copy))

    def layout_at(self, cell: int) -> Layout:
        """The layout that holds one of `matches.cells`."""
        return self.layouts[self._stops.searchsorted(cell, side="right")]

    def field(self, name: str) -> np.ndarray:
        """One field of `BLOCK`, for each copy."""
        return self.matches.blocks[name].ravel()[: self.copies]

    def layout_indices(self) -> np.ndarray:
        """For each copy, the index of the layout on which its agents stand."""
        return self._stops.searchsorted(self.field("cell_0"), side="right")

    def steps_to_success(self) -> np.ndarray:
        """For each copy, the fewest steps in which both can reach their goals, or -1."""
        first = self.matches.stages["first_cell"][self.field("first_stage") + self.field("round")]
        return self.distances[self.field("cell_0"), self.field("cell_1") - first]

    @functools.cached_property
    def _stops(self) -> np.ndarray:
        return np.cumsum([len(layout.moves) for layout in self.layouts])

    @functools.cached_property
    def distances(self) -> np.ndarray:
        """Those of all layouts, as `board.pack_pairs` joins them."""
        return board.pack_pairs([layout.distances() for layout in self.layouts])

    def describe(self) -> GridDescription:
        return GridDescription(
            **self._common_facts(),
            layouts=self.layouts,
            schedule=self.schedule.copy(),
            max_steps=self.max_steps,
            rewards=self.matches.rewards.copy(),
        )

    def as_text(self, copy: int) -> str:
        blocks, rounds = self.matches.blocks, len(self.schedule)
        finished, step = blocks["round"].item(copy), blocks["step"].item(copy)
        drawing = self.layout(copy).drawing
        agents = dict(zip("AB", map(tuple, self.positions()[copy].tolist()), strict=True))
        scored = self.matches.history["scored"][copy, :finished].sum()
        return (
            f"round {min(finished + 1, rounds)}/{rounds}, "
            f"step {step}/{self.max_steps}, scored {scored}\n"
            + write(drawing._replace(marks=drawing.marks | agents))
        )

    def _draw_secrets(self, views: Views, copies: np.ndarray) -> None:
        """Prepare the next episode in the copies of a mask."""
        views.mirrored[copies] = views.uniform(copies, 2) < 0.5

    def _show(self, views: Views, observations: np.ndarray, copies: np.ndarray) -> None:
        """Turn true observations into the agents' own, in the copies of a mask."""
        views.show(self.matches, observations, copies)

    def _observations(self) -> np.ndarray:
        observations = np.empty(self.observations_shape, np.float32)
        observe_batch(self.matches, observations)
        return observations


def _named(table: np.ndarray) -> Metrics:
    return {name: table[:, column] for column, name in enumerate(METRICS)}


def _map_size(observation: str, map_size: int | None, layouts: Sequence[Layout]) -> int:
    """The side of the padded map, or 0 for none."""
    if observation == "summary":
        if map_size is not None:
            raise InputError("map_size needs observation='map'.")
        return 0
    side = max(max(layout.shape) for layout in layouts)
    return integer("map_size", DEFAULT_MAP_SIZE if map_size is None else map_size, side, MAX_SIDE)
