"""The picture of a society: conventions, failed edges, and agreement over time."""

import numpy as np

from norm_envs.checks import within_limit
from norm_envs.network.core import NetworkCore
from norm_envs.network.game import Game
from norm_envs.rendering import Viewer
from norm_envs.rendering import canvas as paint
from norm_envs.rendering.canvas import FAINT, INK, MUTED, PAPER, WHITE, Canvas, tint
from norm_envs.rendering.placement import Placement, place

MAX_AGENTS, MAX_EDGES = 10_000, 1_000_000
DRAWN_EDGES = 5_000  # Of more, an even sample is drawn.

WIDTH, HEIGHT = 768, 480
LEFT, RIGHT = 496, 744  # The panel beside the graph.
CHART_TOP, CHART_BOTTOM = 330, 436
LISTED = 5

_COLORS = (paint.GREEN, paint.PURPLE, paint.SKY, paint.YELLOW)
_SHAPES = ("diamond", "triangle", "circle", "square")
# The first two have a colour to themselves, and the last serves all further conventions.
STYLES = [
    ("circle", paint.BLUE),
    ("square", paint.ORANGE),
    *[(_SHAPES[(at + lap) % 4], color) for lap in range(4) for at, color in enumerate(_COLORS)],
    ("circle", MUTED),
]
FAILED_EDGE = (128, 16, 40)  # Darker than any agent or other edge.


class NetworkScene(Viewer):
    """Remembers each round's agreement, and where the agents stand."""

    def __init__(self, core: NetworkCore) -> None:
        within_limit("agents to draw", core.num_agents, MAX_AGENTS)
        edges = np.diff(core.population.offsets[:: core.num_agents]).max() // 2
        within_limit("edges to draw", int(edges), MAX_EDGES)
        self.core: NetworkCore = core
        self.agreement: list[np.ndarray] = []  # (round, copy)
        self._placements: dict[int, Placement] = {}
        # A convention keeps its style. Norms come first, then the better paid.
        game = core.game
        playable = np.ones(game.shape) if core.roles else np.eye(game.shape[0])
        keys = (game.expected.sum(axis=2), game.is_norm, playable)
        ranks = np.argsort(np.lexsort([-1.0 * key.ravel() for key in keys]))
        self._styles = np.minimum(ranks, len(STYLES) - 1).reshape(game.shape)

    def update(self, actions: np.ndarray | None = None) -> None:
        if self.core.cycle <= 1:
            self.agreement.clear()
        if self.core.cycle:
            self.agreement.append(self.core.metrics(brief=True)["agreement"])

    def draw(self, copy: int) -> np.ndarray:
        """One copy's frame, of the actions last played."""
        core, canvas = self.core, Canvas(WIDTH, HEIGHT)
        actions, edges, game = core.last_actions()[copy], core.edges(copy), core.game_of(copy)
        rows, columns = actions[edges].transpose(2, 0, 1)
        failed = ~game.is_norm[rows, columns[:, ::-1]].all(axis=1) & (core.cycle > 0)
        self._draw_society(canvas, copy, actions, edges, failed)
        canvas.text(paint.title_of(game.name), (LEFT, 36), 26)
        status = f"{core.num_agents:,} agents   round {core.cycle:,}/{core.max_cycles:,}"
        canvas.text(status, (LEFT, 62), 19, MUTED)
        if core.cycle:
            self._draw_legend(canvas, game, actions, failed)
        self._draw_chart(canvas, copy)
        return canvas.pixels()

    def _draw_society(
        self, canvas: Canvas, copy: int, actions: np.ndarray, edges: np.ndarray, failed: np.ndarray
    ) -> None:
        if copy not in self._placements:
            self._placements[copy] = place(self.core.options["topology"], len(actions), edges)
        placement = self._placements[copy]
        reach = HEIGHT / 2 - 30
        points = HEIGHT / 2 + placement.points * reach
        radius = float(np.clip(placement.spacing * reach * 0.3, 1.2, 8))
        lengths = np.hypot(*(placement.points[edges[:, 0]] - placement.points[edges[:, 1]]).T)
        edges, failed = edges[lengths <= placement.longest], failed[lengths <= placement.longest]
        stride = len(edges) // (DRAWN_EDGES + 1) + 1
        for color, chosen in ((tint(INK, 0.3, PAPER), ~failed), (FAILED_EDGE, failed)):
            ends = points[edges[::stride][chosen[::stride]]]
            # The more lines there are, the lighter each is drawn.
            weight = float(np.clip(9 / np.sqrt(len(ends) + 1), 0.3, 1))
            canvas.segments(tint(color, weight, PAPER), ends, min(weight * 1.5, radius / 2.5))
        canvas.marks("circle", PAPER, points, radius * 1.25)
        if not self.core.cycle:
            canvas.marks("circle", FAINT, points, radius)
            return
        styles = self._styles[tuple(actions.T)]
        for style in np.unique(styles):
            canvas.marks(*STYLES[style], points[styles == style], radius)

    def _draw_legend(
        self, canvas: Canvas, game: Game, actions: np.ndarray, failed: np.ndarray
    ) -> None:
        conventions, counts = np.unique(actions, axis=0, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:LISTED]
        for line, index in enumerate(commonest):
            (row, column), y = conventions[index], 106 + 28 * line
            shape, color = STYLES[self._styles[row, column]]
            width = (RIGHT - LEFT - 24) * counts[index] / len(actions)
            canvas.box(tint(color, 0.33, PAPER), (LEFT + 24, y - 12), (width, 23), 3)
            canvas.marks(shape, color, (LEFT + 8, y - 1), 7)
            name = f"row {row}, column {column}" if self.core.roles else f"action {row}"
            norm = "  (norm)" if game.is_norm[row, column] else ""
            canvas.text(name + norm, (LEFT + 30, y), 18)
            canvas.text(f"{counts[index]:,}", (RIGHT - 5, y), 18, INK, "midright")
        y = 112 + 28 * LISTED
        canvas.segments(FAILED_EDGE, [(LEFT, y - 1), (LEFT + 16, y - 1)], 2)
        canvas.text("failed edges", (LEFT + 30, y), 18)
        canvas.text(f"{failed.sum():,} of {len(failed):,}", (RIGHT - 5, y), 18, INK, "midright")

    def _draw_chart(self, canvas: Canvas, copy: int) -> None:
        width, height = RIGHT - LEFT, CHART_BOTTOM - CHART_TOP
        canvas.text("Agreement", (LEFT, CHART_TOP - 20), 20)
        canvas.box(WHITE, (LEFT, CHART_TOP), (width, height))
        levels = np.linspace(CHART_TOP, CHART_BOTTOM, 3)
        canvas.segments(FAINT, [[(LEFT, y), (RIGHT, y)] for y in levels], 1)
        canvas.text("50%", (RIGHT - 4, levels[1] + 10), 15, MUTED, "midright")
        played, span = len(self.agreement), 100
        while span < played:
            span *= 2
        span = max(min(span, self.core.max_cycles), played)
        canvas.text("0", (LEFT, CHART_BOTTOM + 14), 16, MUTED)
        canvas.text(f"round {span:,}", (RIGHT, CHART_BOTTOM + 14), 16, MUTED, "midright")
        if played:
            rounds = np.linspace(1, played, min(played, width)).round().astype(int)
            shares = np.array([self.agreement[each - 1][copy] for each in rounds])
            curve = np.stack([LEFT + width * rounds / span, CHART_BOTTOM - height * shares], axis=1)
            canvas.path(INK, curve, 2)
            canvas.marks("circle", INK, curve[-1], 3.5)
            # Rounded down, so that 100% means everyone.
            percent = f"{int(shares[-1] * 100 + 1e-9)}%"
            canvas.text(percent, (RIGHT, CHART_TOP - 20), 20, INK, "midright")
