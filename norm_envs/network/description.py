"""What a network policy may know before it plays."""

import dataclasses
import functools
import itertools
from typing import Any, Self

import numpy as np

from norm_envs.checks import InputError
from norm_envs.description import Description
from norm_envs.network.game import Game
from norm_envs.populations.graph import offsets_of


class HiddenError(InputError, AttributeError):
    """A policy has asked for a secret."""


class HiddenGame(Game):
    """A game of which only the shape is told."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self.name, self.shape = "hidden", shape

    def __getattr__(self, name: str) -> Any:
        raise HiddenError(
            "This scenario hides its payoffs, so its game has only a shape. Learn them from play."
        )


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class NetworkDescription(Description):
    """Seats of a networked game.

    Attributes:
        game: The game. A scenario that draws its game tells only the `shape`.
        roles: Is an action `row_action * columns + column_action`, or one for both roles?
        interaction: "collective" or "pairwise".
        degrees: Each seat's number of neighbours, with shape (copies, seats).
        vacancies: Is that only its number of slots? Then those that never play come last.
    """

    family = "network"
    game: Game
    roles: bool
    interaction: str
    degrees: np.ndarray
    vacancies: bool = False

    @property
    def hides_payoffs(self) -> bool:
        """Must a policy learn the payoffs from its own games?"""
        return isinstance(self.game, HiddenGame)

    @functools.cached_property
    def offsets(self) -> np.ndarray:
        """Rows `offsets[i]` to `offsets[i + 1]` of `games` are of `i = copy * seats + column`."""
        return offsets_of(self.degrees.ravel())

    def begins(self, observations: np.ndarray) -> np.ndarray:
        return observations[..., self.observation_fields["row_action"]].sum(axis=-1) == 0

    def slots(self, columns: np.ndarray) -> np.ndarray:
        starts = self.offsets[:-1].reshape(self.shape)[:, columns].ravel()
        degrees = self.degrees[:, columns].ravel()
        return (starts - offsets_of(degrees)[:-1]).repeat(degrees) + np.arange(degrees.sum())

    def take(self, columns: np.ndarray) -> Self:
        degrees = self.degrees.take(columns, axis=1)
        return dataclasses.replace(self, seats=self.seats[columns], degrees=degrees)

    def of_copy(self, copy: int, num_envs: int | None) -> Self:
        return dataclasses.replace(self, num_envs=num_envs, degrees=self.degrees[copy : copy + 1])

    def infos_by_agent(self, infos: dict[str, Any], copy: int) -> dict[str, dict[str, Any]]:
        games = infos["games"]
        return {agent: {"games": games[rows]} for agent, rows in self._rows[copy]}

    @functools.cached_property
    def _rows(self) -> list[list[tuple[str, slice]]]:
        slices = itertools.starmap(slice, itertools.pairwise(self.offsets.tolist()))
        return [list(zip(self.agents, slices, strict=False)) for _ in range(self.shape[0])]
