"""What single and vector envs have in common."""

from copy import deepcopy
from typing import Any, Generic, TypeVar

from gymnasium.spaces import Box

from norm_envs.core import Core
from norm_envs.description import Description
from norm_envs.rendering import METADATA, open_viewer

CoreType = TypeVar("CoreType", bound=Core)
NOT_RUNNING = "No episode is running. Call reset() before step()."


class Shell(Generic[CoreType]):
    """An interface to a core."""

    metadata: dict[str, Any]
    render_mode: str | None
    closed = False

    def __init__(self, core: CoreType, render_mode: str | None = None) -> None:
        self.core = core
        self.render_mode = render_mode
        self.metadata = {"name": core.batch.env_id, **deepcopy(METADATA), "is_parallelizable": True}
        self._viewer = (
            None if render_mode is None else open_viewer(core, render_mode, self.metadata)
        )

    @property
    def max_cycles(self) -> int:
        """The number of steps after which an episode is truncated. Writable."""
        return self.core.max_cycles

    @max_cycles.setter
    def max_cycles(self, value: int) -> None:
        self.core.max_cycles = value

    @property
    def observation_fields(self) -> dict[str, slice]:
        """The slice of an observation that each name stands for."""
        return dict(self.core.observation_fields)

    @property
    def state_space(self) -> Box:
        """The space of one copy's `state()`."""
        return self.core.state_space

    @property
    def options(self) -> dict[str, Any]:
        """Every option of this env, with the defaults filled in."""
        options = dict(self.core.options)
        return options | {"max_cycles": self.max_cycles} if "max_cycles" in options else options

    @property
    def description(self) -> Description:
        """The static facts that policies are given."""
        return self.core.describe()

    def close(self, **_: Any) -> None:
        """Close the window, if there is one."""
        if self._viewer is not None:
            self._viewer.close()
        self.closed = True
