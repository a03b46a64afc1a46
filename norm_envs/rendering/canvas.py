"""The colours, and smooth drawing on a surface that needs no display."""

import functools
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
import pygame

Color = tuple[int, int, int]
Point = Any  # (x, y) in pixels, from the top left

PAPER, WHITE, FAINT = (241, 239, 234), (255, 255, 255), (212, 211, 205)
INK, MUTED = (44, 48, 58), (112, 116, 126)
# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN = (0, 114, 178), (230, 159, 0), (0, 158, 115)
SKY, PURPLE, YELLOW = (86, 180, 233), (204, 121, 167), (240, 228, 66)
FAILURE = (213, 94, 0)

_ZOOM = 2  # Drawing larger and scaling down smooths every edge.


def _outline(radii: Sequence[float], turn: float = 0.0) -> np.ndarray:
    angles = 2 * np.pi * (np.arange(len(radii)) / len(radii) + turn)
    return np.stack([np.sin(angles), -np.cos(angles)], axis=1) * np.array(radii)[:, None]


_OUTLINES = {
    "square": _outline([1.25] * 4, 1 / 8),
    "diamond": _outline([1.25] * 4),
    "triangle": _outline([1.35] * 3),
    "burst": _outline([1, 0.5] * 8),
}


def tint(color: Color, strength: float, base: Color = WHITE) -> Color:
    """A colour thinned with `base`."""
    red, green, blue = (round(b + (c - b) * strength) for c, b in zip(color, base, strict=True))
    return red, green, blue


class Canvas:
    """One frame."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._surface = pygame.Surface((width * _ZOOM, height * _ZOOM), depth=32)
        self._surface.fill(PAPER)

    def box(self, color: Color, corner: Point, size: Point, rounding: float = 0) -> None:
        area = [round(value * _ZOOM) for value in (*corner, *size)]
        pygame.draw.rect(self._surface, color, area, border_radius=round(rounding * _ZOOM))

    def marks(self, shape: str, color: Color, centres: Any, radius: float) -> None:
        """A circle, square, diamond, triangle or burst at one point or at each of several."""
        centres = np.reshape(centres, (-1, 2)) * _ZOOM
        if shape == "circle":
            for centre in centres.tolist():
                pygame.draw.circle(self._surface, color, centre, radius * _ZOOM)
        else:
            for corners in (centres[:, None] + _OUTLINES[shape] * radius * _ZOOM).tolist():
                pygame.draw.polygon(self._surface, color, corners)

    def segments(self, color: Color, ends: Any, width: float) -> None:
        """Separate lines, with the axes (line, end, x and y)."""
        thickness = max(round(width * _ZOOM), 1)
        for start, stop in (np.reshape(ends, (-1, 2, 2)) * _ZOOM).tolist():
            pygame.draw.line(self._surface, color, start, stop, thickness)

    def path(self, color: Color, points: Any, width: float) -> None:
        """A line through points, with round joints."""
        self.segments(color, np.stack([points[:-1], points[1:]], axis=1), width)
        self.marks("circle", color, points, width / 2)

    def text(
        self, words: str, at: Point, size: float, color: Color = INK, anchor: str = "midleft"
    ) -> None:
        """A line of text. `anchor` names the point of its rectangle that lies at `at`."""
        image = _lettering(words, round(size * _ZOOM), color)
        place = image.get_rect(**{anchor: (at[0] * _ZOOM, at[1] * _ZOOM)})
        self._surface.blit(image, place)

    def pixels(self) -> np.ndarray:
        """The frame as uint8, with the axes (y, x, RGB)."""
        small = pygame.transform.smoothscale(self._surface, self._size)
        data = bytearray(pygame.image.tobytes(small, "RGB"))
        return np.frombuffer(data, np.uint8).reshape(*self._size[::-1], 3)


@functools.lru_cache(maxsize=256)
def _lettering(words: str, size: int, color: Color) -> pygame.Surface:
    """The image of a line. Fonts are not kept, since `pygame.quit` would void them."""
    pygame.font.init()
    return pygame.font.Font(None, size).render(words, True, color)


def title_of(name: str) -> str:
    """A layout's or game's name as a heading."""
    words = "".join(filter(str.isprintable, str(name).replace("_", " ")))
    return (words if len(words) <= 24 else words[:23] + "…").capitalize()
