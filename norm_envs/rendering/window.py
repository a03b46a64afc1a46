"""The one window of this process. Only SDL holds it, so envs that use it still pickle."""

import os
import time
from typing import Any

import gymnasium
import numpy as np

from norm_envs.checks import InputError, number
from norm_envs.rendering import Viewer
from norm_envs.rendering.canvas import pygame

NO_DISPLAY = "There is no display to open a window on."


class WindowViewer(Viewer):
    """Shows a scene's first copy after each reset and step, until the user closes the window."""

    def __init__(self, scene: Viewer, metadata: dict[str, Any]) -> None:
        self.scene, self.metadata = scene, metadata
        self._shown_at: float | None = None
        # No error, since Gymnasium's checker tries every mode, on servers too.
        self._dismissed = not has_display()
        if self._dismissed:
            gymnasium.logger.warn(NO_DISPLAY)

    def update(self, actions: np.ndarray | None = None) -> None:
        self.scene.update(actions)
        if self._shown_at is not None:
            period = 1 / number("render_fps", self.metadata["render_fps"], 0.01)
            time.sleep(np.clip(self._shown_at + period - time.monotonic(), 0, period))
        self.draw(0)

    def restart(self, copies: np.ndarray) -> None:
        self.scene.restart(copies)

    def draw(self, copy: int) -> None:
        if copy or self._dismissed:
            return
        started = time.monotonic()
        show(self.scene.draw(0), self.scene.core.batch.env_id)
        self._shown_at = started
        if any(_key_of(event) == "escape" for event in pygame.event.get()):
            self._dismissed = True
            self.close()

    def close(self) -> None:
        if self._shown_at is not None:
            close()
            self._shown_at = None


def has_display() -> bool:
    """Without one SDL picks a driver that shows nothing, which counts only if it was asked for."""
    pygame.display.init()
    driver = pygame.display.get_driver()
    return driver not in ("dummy", "offscreen") or driver == os.getenv("SDL_VIDEODRIVER")


def require_display() -> None:
    """Refuse work that is of no use unseen."""
    if not has_display():
        raise InputError(NO_DISPLAY)


def show(frame: np.ndarray, caption: str) -> None:
    """Put a frame in the window, which opens if need be."""
    pygame.display.init()
    image = pygame.surfarray.make_surface(frame.swapaxes(0, 1))
    screen = pygame.display.get_surface()
    if screen is None or screen.get_size() != image.get_size():
        screen = pygame.display.set_mode(image.get_size())
        pygame.display.set_caption(caption)
    screen.blit(image, (0, 0))
    pygame.display.flip()


def next_key() -> str:
    """Wait for a key and return its name. Closing the window counts as "escape"."""
    # The timeout lets Ctrl-C through, and the flip repaints a window that was covered.
    while (key := _key_of(pygame.event.wait(200))) is None:
        pygame.display.flip()
    return key


def close() -> None:
    pygame.display.quit()


def _key_of(event: pygame.event.Event) -> str | None:
    if event.type == pygame.KEYDOWN:
        return pygame.key.name(event.key)
    return "escape" if event.type == pygame.QUIT else None
