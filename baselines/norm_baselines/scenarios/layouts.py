"""The kinds of layout that grid scenarios draw. On each, both agents must guess how to pass."""

import contextlib
import functools
import itertools
from collections.abc import Callable

import numpy as np

from norm_agents.grid.conventions import conventions
from norm_envs import InputError, Layout
from norm_envs.grid.parser import Drawing, Position
from norm_envs.kernels.streams import new_streams, uniform

SIDE, MAX_STEPS = 5, 10
POOL = 64  # The layouts of each kind.


class _Dice:
    """The chance behind one layout."""

    def __init__(self, kind: str, seed: int) -> None:
        self._stream = new_streams(kind, np.array([seed], np.uint64), [0])[0]

    def between(self, low: int, high: int) -> int:
        return low + int(uniform(self._stream, 0) * (high - low + 1))

    def scatter(self, rows: range, columns: range, chance: float) -> set[Position]:
        return {at for at in itertools.product(rows, columns) if uniform(self._stream, 0) < chance}

    def hall(self, least_width: int = 3) -> Drawing:
        """An empty room, in which the agents must exchange places across it."""
        height, width = self.between(3, SIDE), self.between(least_width, SIDE)
        left, right = (self.between(0, height - 1), 0), (self.between(0, height - 1), width - 1)
        marks = {"A": left, "b": left, "B": right, "a": right}
        return Drawing((height, width), set(), set(), set(), marks)


def doors(dice: _Dice) -> Drawing:
    """One wall with doors divides the room."""
    hall = dice.hall()
    column = dice.between(0, hall.shape[1] - 2)
    return hall._replace(
        walls_right=dice.scatter(range(hall.shape[0]), range(column, column + 1), 0.5)
    )


def pillars(dice: _Dice) -> Drawing:
    """Blocked cells leave bottlenecks between them."""
    hall = dice.hall()
    return hall._replace(
        blocked=dice.scatter(range(hall.shape[0]), range(1, hall.shape[1] - 1), 0.3)
    )


def courtyards(dice: _Dice) -> Drawing:
    """A yard lies between two walls with entrances."""
    hall = dice.hall(4)
    rows, last = range(hall.shape[0]), hall.shape[1] - 2
    return hall._replace(walls_right=dice.scatter(rows, range(0, last + 1, last), 0.5))


def mazes(dice: _Dice) -> Drawing:
    """Thin walls run both ways."""
    hall = dice.hall(4)
    rows, columns = hall.shape
    below = dice.scatter(range(rows - 1), range(columns), 0.3)
    return hall._replace(
        walls_below=below, walls_right=dice.scatter(range(rows), range(columns - 1), 0.15)
    )


def crossings(dice: _Dice) -> Drawing:
    """Among pillars, each goal lies apart from the other's start."""
    room = pillars(dice)
    rows, columns = room.shape
    goals = {"a": (dice.between(0, rows - 1), columns - 1), "b": (dice.between(0, rows - 1), 0)}
    return room._replace(marks=room.marks | goals)


# Each kind, and what a layout must have to be of that kind and of no other.
LAYOUTS: dict[str, tuple[Callable[[_Dice], Drawing], Callable[[Drawing], object]]] = {
    "doors": (doors, lambda room: room.walls_right),
    "pillars": (pillars, lambda room: room.blocked),
    "courtyards": (courtyards, lambda room: len({at[1] for at in room.walls_right}) == 2),
    "mazes": (mazes, lambda room: room.walls_below),
    "crossings": (crossings, lambda room: len(set(room.marks.values())) == 4),
}


@functools.cache
def layout_pool(kind: str) -> tuple[Layout, ...]:
    """The first distinct layouts of a kind on which each side has habits that force a guess."""
    (draw, is_of_kind), pool, seen = LAYOUTS[kind], [], []
    for seed in itertools.count():
        if is_of_kind(drawing := draw(_Dice(kind, seed))) and drawing not in seen:
            seen.append(drawing)
            with contextlib.suppress(InputError):
                if _forces_a_guess(layout := Layout(drawing, kind)):
                    pool.append(layout)
        if len(pool) == POOL:
            break
    return tuple(pool)


def _forces_a_guess(layout: Layout) -> bool:
    return layout.shortest <= MAX_STEPS and all(
        side.exclusive.any() for habits in ("plans", "goal") for side in conventions(layout, habits)
    )
