"""Viewers, which draw a core's copies. Only the modes with pictures load pygame."""

import pkgutil
from typing import Any

import numpy as np

from norm_envs.checks import one_of, require_extra, within_limit
from norm_envs.core import Core

MAX_COPIES = 1024  # A frame takes about 1 MB.
RENDER_MODES = ("ansi", "rgb_array", "human")
METADATA = {"render_modes": list(RENDER_MODES), "render_fps": 6}


class Viewer:
    """Draws in characters. Each family has a subclass, its scene, that draws RGB arrays."""

    def __init__(self, core: Core) -> None:
        self.core = core

    def update(self, actions: np.ndarray | None = None) -> None:
        """Take note of a step with these actions (copy, agent), or without any of a reset."""

    def restart(self, copies: np.ndarray) -> None:
        """Take note that the copies of a mask were taken back to their start."""

    def draw(self, copy: int) -> Any:
        """One copy's frame."""
        return self.core.as_text(copy)

    def close(self) -> None:
        """Release what the viewer holds."""


def open_viewer(core: Core, render_mode: str, metadata: dict[str, Any]) -> Viewer:
    """The viewer for a render mode. A window keeps to `metadata["render_fps"]`."""
    if one_of("render_mode", render_mode, RENDER_MODES) == "ansi":
        return Viewer(core)
    require_extra("render", "pygame")
    from norm_envs.registry import family_of
    from norm_envs.rendering.window import WindowViewer

    within_limit("copies to draw", core.copies, MAX_COPIES)
    scene = pkgutil.resolve_name(family_of(core.batch.env_id).scene)(core)
    return scene if render_mode == "rgb_array" else WindowViewer(scene, metadata)
