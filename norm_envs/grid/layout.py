"""A layout: its cells and moves, and what follows from them under the rules."""

import functools
import os
from pathlib import Path

import numpy as np

from norm_envs.checks import InputError, integer, one_of, within_limit
from norm_envs.grid import rules
from norm_envs.grid.parser import MAX_CHARACTERS, Drawing, Position, parse
from norm_envs.grid.rules import DOWN, LEFT, RIGHT, UP

MAX_JOINT_STATES = 4_000_000  # For transition tables, which take 125 bytes a state.
_USUAL_DETOUR = 2  # The steps that it takes to let the other pass.
_BUILT_IN = Path(__file__).parent / "layouts"


class Layout:
    """A gridworld for two agents that has a way to succeed.

    Attributes:
        name: The built-in name, the file's stem, or "custom".
        drawing: What the text says.
        shape: (rows, columns).
        positions: The (row, column) of each floor cell; its index is the cell's number.
        cell_at: The number of the cell at each position, -1 where blocked.
        moves: The cell that each action leads to, with shape (cells, 5).
        starts: The two agents' starting cells.
        goals: The two agents' goal cells.
        shortest: The fewest steps in which both can reach their goals.
    """

    def __init__(self, drawing: Drawing, name: str = "custom") -> None:
        self.name, self.drawing, self.shape = name, drawing, drawing.shape
        floor = ~self._marked(drawing.blocked)
        self.positions: np.ndarray = np.argwhere(floor).astype(np.int32, order="C")
        self.cell_at = np.full(self.shape, -1, np.int32)
        self.cell_at[floor] = np.arange(len(self.positions))
        self.moves = self._find_moves()
        cells = {mark: int(self.cell_at[position]) for mark, position in drawing.marks.items()}
        self.starts, self.goals = (cells["A"], cells["B"]), (cells["a"], cells["b"])
        for array in (self.positions, self.cell_at, self.moves):
            array.flags.writeable = False
        self.shortest = self._find_shortest()
        if self.shortest < 0:
            raise InputError(
                "The layout has no way to succeed: the agents cannot reach their goals together."
            )

    def __repr__(self) -> str:
        return f"<Layout {self.name}, {self.shape[0]} x {self.shape[1]}>"

    @property
    def start_state(self) -> int:
        """The joint state in which a round begins."""
        return self.starts[0] * len(self.moves) + self.starts[1]

    @property
    def entrance_row(self) -> int:
        """The one row left open in the vertical walls."""
        walled = {row for row, _ in self.drawing.walls_right}
        open_rows = set(range(self.shape[0])) - walled
        if not walled or len(open_rows) != 1:
            raise InputError(
                f"The layout {self.name!r} has no entrance row: that needs vertical walls "
                "in every row but one."
            )
        return open_rows.pop()

    def distances(self) -> np.ndarray:
        """The fewest steps to success from each (cell_0, cell_1); -1 where there is no way."""
        cells = len(self.moves)
        return self._distances(np.full((2, cells), cells**2))

    def steps_to(self, cell: int) -> np.ndarray:
        """Each cell's distance from `cell` for a lone agent; -1 where there is no way."""
        cells = len(self.moves)
        steps = np.full(cells, -1)
        rules.fill_steps(self.moves, integer("cell", cell, 0, cells - 1), steps, steps.copy())
        return steps

    def transitions(self) -> tuple[np.ndarray, np.ndarray]:
        """The next joint state and the outcome bits, each with shape (joint states, 25)."""
        states = len(self.moves) ** 2
        within_limit("joint states (cells x cells) to plan over", states, MAX_JOINT_STATES)
        following, outcomes = np.empty((states, 25), np.int32), np.empty((states, 25), np.uint8)
        rules.fill_transitions(self.moves, *self.goals, following, outcomes)
        return following, outcomes

    def on_course(self) -> np.ndarray:
        """Marks the joint actions that begin a shortest way to success: (joint states, 25)."""
        (following, outcomes), distances = self.transitions(), self.distances().ravel()
        nearer = (distances[following] == distances[:, None] - 1) & (distances[:, None] > 0)
        return nearer & np.isin(outcomes, (0, rules.SUCCEEDED))

    def _marked(self, positions: set[Position]) -> np.ndarray:
        marked = np.zeros(self.shape, np.bool_)
        marked.flat[[row * self.shape[1] + column for row, column in positions]] = True
        return marked

    def _find_moves(self) -> np.ndarray:
        """A move into a wall, a blocked cell or the edge is a wait."""
        moves = np.arange(len(self.positions), dtype=np.int32)[:, None].repeat(5, axis=1)
        at, drawing = self.cell_at, self.drawing
        for before, after, walls, forth, back in (
            (at[:-1], at[1:], self._marked(drawing.walls_below)[:-1], DOWN, UP),
            (at[:, :-1], at[:, 1:], self._marked(drawing.walls_right)[:, :-1], RIGHT, LEFT),
        ):
            is_open = (before >= 0) & (after >= 0) & ~walls
            before, after = before[is_open], after[is_open]
            moves[before, forth], moves[after, back] = after, before
        return moves

    def _find_shortest(self) -> int:
        """Try the ways that are about as short as the slower agent's own, and only then all."""
        from_starts = np.stack([self.steps_to(start) for start in self.starts])
        alone = from_starts[(0, 1), self.goals]
        if alone.min() < 0:
            return -1
        found = self._distances(alone.max() + _USUAL_DETOUR - from_starts)[self.starts]
        return int(found if found >= 0 else self.distances()[self.starts])

    def _distances(self, limits: np.ndarray) -> np.ndarray:
        cells = len(self.moves)
        distances = np.full((cells, cells), -1, np.int32)
        queue = np.empty((cells * cells, 2), np.int16)
        rules.fill_distances(self.moves, self.goals, limits, distances, queue)
        return distances


LayoutLike = Layout | str | os.PathLike[str]


def list_layouts() -> list[str]:
    """The names of the built-in layouts."""
    return sorted(path.stem for path in _BUILT_IN.glob("*.txt"))


def load_layout(layout: LayoutLike) -> Layout:
    """A layout from a built-in name, its text or the path of a text file."""
    if isinstance(layout, Layout):
        return layout
    if not isinstance(layout, str | os.PathLike):
        raise InputError(f"A layout is a name, a text or a path, not {layout!r}.")
    if layout in list_layouts():
        return _read(_BUILT_IN / f"{layout}.txt")
    # Unlike Path.is_file, this takes a text of any length.
    if not isinstance(layout, str) or os.path.isfile(layout):  # noqa: PTH113
        return _read(Path(layout))
    if len(layout.split()) == 1:
        one_of("layout name or file", layout, list_layouts())
    return _from_text(layout, "custom")


def _read(path: Path) -> Layout:
    try:
        with path.open(encoding="utf-8") as file:
            return _from_text(file.read(MAX_CHARACTERS + 1), path.stem)
    except OSError as error:
        raise InputError(f"Cannot read the layout {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"Cannot read the layout {path}: save it as UTF-8 text.") from None


@functools.lru_cache(maxsize=64)
def _from_text(text: str, name: str) -> Layout:
    return Layout(parse(text), name)
