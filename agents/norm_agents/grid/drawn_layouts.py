"""A `GridPolicy` in a scenario that draws its layouts and sides, which it reads from the map."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from norm_agents.policy import Experience, Policy, Seating
from norm_envs.grid.description import GridDescription
from norm_envs.grid.observation import LAST_MOVE, ROUND_ENDED, SEAT, STEP
from norm_envs.kernels.streams import next_units


class OnDrawnLayouts(Policy[GridDescription]):
    """Each seat gets a new policy for each episode, which transfers between its layouts."""

    def __init__(self, seating: Seating, *, make: Callable[[Seating], Any]) -> None:
        super().__init__(seating)
        self._make = make
        self._players: Any = np.full(self.shape, None)
        self._openings = np.zeros((*self.shape, LAST_MOVE), np.float32)  # Of the present round.

    def choose(self, observations: np.ndarray) -> np.ndarray:
        actions = np.zeros(self.shape, np.int64)
        self._players[self.description.begins(observations)] = None
        for at in np.ndindex(self.shape):
            if self.playing[at[0]]:
                if not observations[at][STEP]:
                    self._begin_round(at, observations[at])
                if self._players[at] is not None:  # It may have been reset in mid-round.
                    actions[at] = self._players[at].act(observations[at][None, None]).item()
        return actions

    def learn(self, experience: Experience) -> None:
        observations, rewards, terminations, truncations, _ = experience
        observations = observations.copy()
        # The next round's layout may be new, and the player still stands on the last.
        moved_on = (observations[..., ROUND_ENDED] > 0) & ~terminations[:, None]
        observations[moved_on, :LAST_MOVE] = self._openings[moved_on]
        for at, player in np.ndenumerate(self._players):
            if player is not None and self.playing[at[0]]:
                ends = terminations[at[0], None], truncations[at[0], None]
                player.observe(observations[at][None, None], rewards[at][None, None], *ends, {})

    def forget(self, copies: np.ndarray) -> None:
        self._players[copies] = None

    def _begin_round(self, at: tuple[int, ...], seen: np.ndarray) -> None:
        player, layout = self._players[at], self.description.layout_of(seen)
        self._openings[at] = seen[:LAST_MOVE]
        if player is not None and player.description.layouts[0].drawing == layout.drawing:
            return
        own: Any = {"seats": np.array([int(seen[SEAT])]), "layouts": (layout,), "num_envs": 1}
        description = dataclasses.replace(self.description, **own)
        if player is None:
            seed = int(next_units(self.streams.reshape(*self.shape, 1)[at], 1).item() * 2**53)
            self._players[at] = self._make(Seating(description, np.arange(1), seed))
        else:
            player.transfer(description)
