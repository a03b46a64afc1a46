"""Independent learners: a model for each seat, all learning from the same steps of one env.

SB3's `learn` owns its loop and calls `env.step` from inside. So each model's `learn` runs in a
thread that pauses at every step, until all seats have chosen. Only one thread runs at a time, in
seat order, so a seed fixes the result.
"""

import threading
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

_FINISHED = object()


class _Cancelled(BaseException):
    """Unwinds a learner whose run has ended."""


class SeatRows(VecEnvWrapper):
    """One seat's rows of a `VecEnv`. It moves only inside `learn_together`."""

    def __init__(self, venv: VecEnv, seat: int, seats: int) -> None:
        super().__init__(venv)
        self.num_envs = venv.num_envs // seats
        self.rows = slice(seat, None, seats)
        self.requests: SimpleQueue[Any] = SimpleQueue()
        self.replies: SimpleQueue[Any] = SimpleQueue()

    def reset(self) -> np.ndarray:
        return self._ask(None)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        return self._ask(self._actions)

    def serve(self, learn: Callable[[], Any]) -> None:
        """The body of this seat's thread."""
        try:
            self._next_reply()
            learn()
            self.requests.put(_FINISHED)
        except BaseException as error:
            self.requests.put(error)

    def resume(self, reply: Any) -> Any:
        """Let the learner run until it needs the env: its actions, None to reset, or its end."""
        self.replies.put(reply)
        if isinstance(request := self.requests.get(), BaseException):
            raise request
        return request

    def _ask(self, request: np.ndarray | None) -> Any:
        self.requests.put(request)
        return self._next_reply()

    def _next_reply(self) -> Any:
        if (reply := self.replies.get()) is _FINISHED:
            raise _Cancelled
        return reply


def learn_together(
    env: VecEnv, views: Sequence[SeatRows], learners: Sequence[Callable[[], Any]]
) -> None:
    """Run one `learn` call on each seat's view. All must take the same number of steps."""
    threads = [
        threading.Thread(target=view.serve, args=(learn,), daemon=True)
        for view, learn in zip(views, learners, strict=True)
    ]
    for thread in threads:
        thread.start()
    try:
        requests = [view.resume(None) for view in views]
        while requests[0] is not _FINISHED:
            if requests[0] is None:
                observations: Any = env.reset()
                requests = [view.resume(observations[view.rows]) for view in views]
            else:
                step: Any = env.step(np.stack(requests, axis=1).ravel())
                requests = [view.resume(tuple(part[view.rows] for part in step)) for view in views]
    finally:
        for view, thread in zip(views, threads, strict=True):
            view.replies.put(_FINISHED)
            thread.join()
