"""The base of the grid policies, which know the layouts and read the rest from observations."""

import functools
from typing import Any, NamedTuple

import numpy as np

from norm_agents.grid.drawn_layouts import OnDrawnLayouts
from norm_agents.policy import Policy, Seating, describe
from norm_agents.seating.view import SeatView
from norm_envs.checks import InputError
from norm_envs.grid.board import pack_cells, pack_stages
from norm_envs.grid.description import GridDescription
from norm_envs.grid.observation import (
    BLOCKED,
    GOAL,
    LAST_MOVE,
    PARTNER_LAST_MOVE,
    PARTNER_POSITION,
    POSITION,
    ROUND,
    ROUND_ENDED,
    STEP,
)
from norm_envs.kernels.compiled import kernel

OTHER_ENV = (
    "These observations are not from the layout, seats and max_steps that this policy was made "
    "for, or a wrapper has changed them. To move it to another env, call policy.transfer(env)."
)


class Situation(NamedTuple):
    """What each seat's observation says, as int64 arrays (copy, seat)."""

    layout: np.ndarray  # The index into `description.layouts`.
    state: np.ndarray  # The joint state: cell_0 * cells + cell_1.
    step: np.ndarray  # Steps taken in this round.
    round: np.ndarray  # Rounds finished.
    last_action: np.ndarray  # The last joint action: action_0 * 5 + action_1, or -1.
    round_ended: np.ndarray


class _Board(NamedTuple):
    stages: np.ndarray
    cells: np.ndarray
    schedule: np.ndarray  # (rounds + 1,)
    cell_at: np.ndarray  # (layout, row, column), -1 off the floor


class GridPolicy(Policy[GridDescription]):
    """Remembers across rounds, episodes and layouts, until `reset`.

    A subclass builds its tables in `prepare`, which it calls at the end of `__init__`. Where a
    scenario draws its layouts, `OnDrawnLayouts` makes one for each seat and episode.
    """

    family = "grid"

    def __init__(self, seating: Seating) -> None:
        super().__init__(seating)
        self._board = _pack_board(self.description)

    @classmethod
    def seated(cls, seating: Seating, /, **params: Any) -> Policy[Any]:
        if seating.env.layouts:
            return cls(seating, **params)
        return OnDrawnLayouts(seating, make=functools.partial(cls, **params))

    def prepare(self) -> None:
        """Build what depends on `description`, and keep what carries over between layouts."""

    def transfer(self, env: Any) -> None:
        """Move to the same seats of another grid env, with what it has learned."""
        other = describe(env)
        if not isinstance(other, GridDescription) or other.num_envs != self.description.num_envs:
            raise InputError("A policy transfers to a grid env with the same number of copies.")
        whole = other.select(self.view.env.seats)
        before = dict(vars(self))
        try:
            self.view = SeatView(whole, self.columns)
            self.description = self.view.description
            self._board = _pack_board(self.description)
            self.prepare()
        except InputError:
            vars(self).update(before)
            raise

    def read(self, observations: np.ndarray) -> Situation:
        """Decode its own seats' observations. Every index in the result is within bounds."""
        table = np.empty((len(Situation._fields), *self.shape), np.int64)
        if not _read(self._board, observations, self.description.seats, table):
            raise InputError(OTHER_ENV)
        return Situation(*table)


def _pack_board(description: GridDescription) -> _Board:
    layouts, schedule = description.layouts, description.schedule
    cell_at = np.full((len(layouts), *np.max([layout.shape for layout in layouts], axis=0)), -1)
    for padded, layout in zip(cell_at, layouts, strict=True):
        padded[: layout.shape[0], : layout.shape[1]] = layout.cell_at
    stages = pack_stages(layouts, schedule, description.max_steps, 0)
    return _Board(stages, pack_cells(layouts), np.append(schedule, schedule[-1]), cell_at)


@kernel
def _read(board: _Board, observations: np.ndarray, seats: np.ndarray, out: np.ndarray) -> bool:
    """Fill the fields of `Situation`. False if an observation does not fit the board."""
    for copy in range(len(observations)):
        for column, seat in enumerate(seats):
            values = observations[copy, column]
            if not (0 <= values[ROUND] <= 1 and 0 <= values[STEP] <= 1):
                return False
            played = round(values[ROUND] * (len(board.stages) - 1))
            stage, layout = board.stages[played], board.schedule[played]
            own = _cell(board.cell_at[layout], values, POSITION)
            partner = _cell(board.cell_at[layout], values, PARTNER_POSITION)
            goal = _cell(board.cell_at[layout], values, GOAL) + stage.first_cell
            if min(own, partner) < 0 or goal != (stage.goal_1 if seat else stage.goal_0):
                return False
            for way in range(4):
                if values[BLOCKED + way] != board.cells[stage.first_cell + own].blocked[way]:
                    return False
            step = values[STEP] * np.int64(stage.max_steps)
            if abs(step - round(step)) > 1e-3 * step:
                return False
            move, other = _hot(values, LAST_MOVE), _hot(values, PARTNER_LAST_MOVE)
            if seat:
                own, partner, move, other = partner, own, other, move
            out[0, copy, column] = layout
            out[1, copy, column] = own * np.int64(stage.stop_cell - stage.first_cell) + partner
            out[2, copy, column] = round(step)
            out[3, copy, column] = played
            out[4, copy, column] = -1 if min(move, other) < 0 else move * 5 + other
            out[5, copy, column] = values[ROUND_ENDED] > 0
    return True


@kernel
def _cell(cell_at: np.ndarray, values: np.ndarray, field: int) -> int:
    row, column = values[field], values[field + 1]
    inside = 0 <= row < cell_at.shape[0] and 0 <= column < cell_at.shape[1]
    return cell_at[int(row), int(column)] if inside else -1


@kernel
def _hot(values: np.ndarray, field: int) -> int:
    hot = -1
    for index in range(5):
        hot = index if values[field + index] else hot
    return hot
