"""The picture of a gridworld: walls, goals, trails, collisions and the match's rounds."""

import collections
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from norm_envs.grid.core import GridCore
from norm_envs.grid.layout import Layout
from norm_envs.grid.rules import COLLIDED, SUCCEEDED, resolve
from norm_envs.rendering import Viewer
from norm_envs.rendering import canvas as paint
from norm_envs.rendering.canvas import FAILURE, FAINT, GREEN, INK, MUTED, WHITE, Canvas, tint

WIDTH, MARGIN, HEADER, FOOTER = 480, 24, 56, 56
MAX_CELL = 86
TRAIL_STEPS = 256
ROUNDS_SHOWN = 20
AGENTS = (("A", "circle", paint.BLUE), ("B", "square", paint.ORANGE))


class Round(NamedTuple):
    """One copy's round so far, in (row, column) positions."""

    layout: Layout
    number: int
    steps: int
    trails: np.ndarray  # (step + 1, agent, 2): where they stood, and last where they stand
    collisions: list[np.ndarray]  # Where each happened.
    just_collided: bool
    is_over: bool


class GridScene(Viewer):
    """Remembers the last steps, since the core forgets a round as soon as it ends."""

    def __init__(self, core: GridCore) -> None:
        self.core: GridCore = core
        self._blocks = core.matches.blocks.copy()
        self._steps: collections.deque[tuple[np.ndarray, np.ndarray]]  # Blocks, and actions there.
        self._steps = collections.deque(maxlen=TRAIL_STEPS)
        cells = core.matches.cells
        self._positions = np.stack([cells["row"], cells["column"]], axis=1)
        rows, columns = np.max([layout.shape for layout in core.layouts], axis=0).tolist()
        self._cell = min((WIDTH - 2 * MARGIN) // max(rows, columns), MAX_CELL)
        self._height = -(-(HEADER + rows * self._cell + FOOTER) // 16) * 16  # As video codecs like.

    def update(self, actions: np.ndarray | None = None) -> None:
        if actions is None:
            self._steps.clear()
        else:
            moves = actions if self.core.views is None else self.core.views.moves
            self._steps.append((self._blocks, moves.copy()))
        self._blocks = self.core.matches.blocks.copy()

    def restart(self, copies: np.ndarray) -> None:
        self._steps[-1][1][copies] = -1  # Their last step was taken back.
        self._blocks = self.core.matches.blocks.copy()

    def draw(self, copy: int, caption: str = "") -> np.ndarray:
        """One copy's frame. A caption adds a line below it."""
        played = self.last_round(copy)
        layout = played.layout
        canvas = Canvas(WIDTH, self._height + 32 * bool(caption))
        origin = np.array([(WIDTH - layout.shape[1] * self._cell) / 2, HEADER])
        self._draw_board(canvas, layout, origin)
        self._draw_play(canvas, layout, played, origin)
        canvas.text(paint.title_of(layout.name), (MARGIN, HEADER / 2), 26)
        rounds = f"round {played.number + 1}/{len(self.core.schedule)}"
        status = f"{rounds}   step {played.steps}/{self.core.max_steps}"
        canvas.text(status, (WIDTH - MARGIN, HEADER / 2 + 2), 19, MUTED, "midright")
        self._draw_record(canvas, self.core.matches.history[copy], played)
        canvas.text(caption, (WIDTH / 2, self._height + 8), 19, INK, "center")
        return canvas.pixels()

    def last_round(self, copy: int) -> Round:
        """Replay the round of the last step. If that ended it, the agents are where it ended."""
        if not self._steps or self._steps[-1][1][copy, 0] < 0:
            start = self._positions[[_cells(self._blocks, copy)]]
            layout = self.core.layout(copy)
            return Round(layout, self._blocks["round"].item(copy), 0, start, [], False, False)
        last, _ = self._steps[-1]
        number, taken = last["round"].item(copy), last["step"].item(copy) + 1
        goals = last["goal_0"].item(copy), last["goal_1"].item(copy)
        moves = self.core.matches.cells["moves"]
        visited, collisions = [], []
        for blocks, actions in list(self._steps)[-taken:]:
            cells = _cells(blocks, copy)
            targets = moves[cells, actions[copy]]
            *after, outcome = resolve.py_func(*cells, *targets, *goals)  # type: ignore[attr-defined]
            visited.append(cells)
            if outcome & COLLIDED:
                collisions.append(self._positions[targets].mean(axis=0))
        trails = self._positions[[*visited, after]]
        collided = bool(outcome & COLLIDED)
        is_over = bool(outcome & SUCCEEDED) or taken >= last["cap"].item(
            copy
        )  # Either one arrived.
        layout = self.core.layout_at(goals[0])
        return Round(layout, number, taken, trails, collisions, collided, is_over)

    def _centres(self, positions: ArrayLike, origin: np.ndarray) -> np.ndarray:
        return origin + (np.asarray(positions)[..., ::-1] + 0.5) * self._cell

    def _draw_board(self, canvas: Canvas, layout: Layout, origin: np.ndarray) -> None:
        cell, size = self._cell, np.array(layout.shape[::-1]) * self._cell
        wall, gap = max(cell / 14, 2), min(cell / 40, 1)
        canvas.box(INK, origin - wall, size + 2 * wall, wall)
        for centre in self._centres(layout.positions, origin):
            canvas.box(FAINT, centre - cell / 2, (cell, cell))
            canvas.box(WHITE, centre - cell / 2 + gap, (cell - 2 * gap, cell - 2 * gap))
        drawing = layout.drawing
        for walls, across in ((drawing.walls_right, (1, 0)), (drawing.walls_below, (0, 1))):
            for position in walls:
                middle = self._centres(position, origin) + np.multiply(across, cell / 2)
                extent = np.multiply(across[::-1], cell) + wall
                canvas.box(INK, middle - extent / 2, extent, wall / 2)

    def _draw_play(self, canvas: Canvas, layout: Layout, played: Round, origin: np.ndarray) -> None:
        cell, trails = self._cell, self._centres(played.trails, origin)
        for seat, (_, _, color) in enumerate(AGENTS):
            lane = trails[:, seat] + (2 * seat - 1) * cell * 0.07
            canvas.path(tint(color, 0.55), lane, max(cell * 0.08, 1.5))
        goals = self._centres(layout.positions[list(layout.goals)], origin)
        for (name, shape, color), goal in zip(AGENTS, goals, strict=True):
            canvas.marks(shape, color, goal, cell * 0.42)
            canvas.marks(shape, tint(color, 0.16), goal, cell * 0.385)
            canvas.text(name.lower(), goal, cell * 0.5, color, "center")
        for place in played.collisions:
            canvas.marks("burst", FAILURE, self._centres(place, origin), cell * 0.16)
        for (name, shape, color), centre in zip(AGENTS, trails[-1], strict=True):
            canvas.marks(shape, color, centre, max(cell * 0.3, 3))
            canvas.text(name, np.add(centre, (0, cell * 0.02)), cell * 0.46, WHITE, "center")
        if played.just_collided:
            centre = self._centres(played.collisions[-1], origin)
            canvas.marks("burst", FAILURE, centre, cell * 0.32)
            canvas.marks("burst", WHITE, centre, cell * 0.13)

    def _draw_record(self, canvas: Canvas, history: np.ndarray, played: Round) -> None:
        """A mark for each round: scored, scored after a collision, failed or still to come."""
        finished = history[: played.number + played.is_over]
        first = max(played.number + 1 - ROUNDS_SHOWN, 0)
        y = self._height - FOOTER / 2 + 2
        for index in range(first, min(first + ROUNDS_SHOWN, len(history))):
            centre = np.array([MARGIN + 6 + (index - first) * 17, y])
            if index >= len(finished):
                canvas.marks("circle", MUTED if index == played.number else FAINT, centre, 3.5)
            elif not finished[index]["scored"]:
                canvas.segments(INK, centre + 5 * np.array([[-1, -1], [1, 1], [-1, 1], [1, -1]]), 3)
            elif finished[index]["collisions"]:
                canvas.marks("burst", FAILURE, centre, 8.5)
                canvas.marks("circle", GREEN, centre, 4)
            else:
                canvas.marks("circle", GREEN, centre, 6)
        scored = f"scored {finished['scored'].sum()}"
        canvas.text(scored, (WIDTH - MARGIN, y + 1), 19, INK, "midright")


def _cells(blocks: np.ndarray, copy: int) -> list[int]:
    return [blocks["cell_0"].item(copy), blocks["cell_1"].item(copy)]
