"""The scripted partners. They are part of a scenario, so they may read its secrets."""

import functools
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from norm_agents import characters
from norm_agents.policy import Policy, Seating
from norm_baselines.scenarios.grid_draws import DrawnMatches
from norm_baselines.scenarios.kinds import KINDS, chosen_kinds, flipping
from norm_envs.checks import InputError, integer, number
from norm_envs.grid.match import ROUND_OVER
from norm_envs.grid.rules import SUCCEEDED
from norm_envs.network.observation import PARTNER_ACTION, PLAYED

MAX_FLIP = 10_000


class Residents(Policy[Any]):
    """A group that shares one character, which it draws anew for each episode.

    Args:
        core: The scenario's whole env.
        kinds: The kinds of character, all equally likely. By default `steady`, or with `flip`,
            `flipping`.
        noise: The chance, for each member and round, of a random choice. Of a list, one is drawn.
        flip: The first and last round, from 0, in which `flipping` may take another choice.
    """

    def __init__(
        self,
        seating: Seating,
        *,
        core: Any = None,
        kinds: Sequence[str] | None = None,
        noise: float | Sequence[float] = 0.0,
        flip: Sequence[int] = (),
    ) -> None:
        super().__init__(seating)
        self.core, self.learns, makers = core, True, dict(KINDS)
        usual = ["flipping" if flip else "steady"]
        self.kinds = chosen_kinds("partners", usual if kinds is None else kinds, KINDS)
        if not isinstance(flip, list | tuple) or len(flip) not in (0, 2):
            raise InputError(f"flip is a first and a last round, such as [5, 9], not {flip!r}.")
        if flip:
            if "flipping" not in self.kinds:
                raise InputError("flip belongs to the kind flipping.")
            first = integer("The first round of flip", flip[0], 1)
            last = integer("The last round of flip", flip[1], first, MAX_FLIP)
            makers["flipping"] = functools.partial(flipping, first=first, last=last)
        levels = [number("noise", each, 0, 1) for each in np.ravel(noise).tolist() or [noise]]
        size = self.count_choices()
        self.character = characters.joined([makers[k](size).with_noise(levels) for k in self.kinds])
        self.states = np.zeros(self.shape[0], np.int64)
        self.shown = np.zeros(self.shape, np.int64)
        self.reset()

    @abstractmethod
    def count_choices(self) -> int:
        """How many choices it has in this env, or an error if it cannot play there."""

    def forget(self, copies: np.ndarray) -> None:
        characters.begin(self.character, self.streams.reshape(self.shape), copies, self.states)

    def secrets(self) -> np.ndarray:
        """For each copy, its kind and its present choice, one-hot."""
        kinds = np.eye(len(self.kinds))[self.character.kind[self.states]]
        return np.hstack([kinds, self.character.choices[self.states]])


class NetworkResidents(Residents):
    """Each choice is an action for both roles. The fit is the best reply in their first game."""

    family = "network"

    def count_choices(self) -> int:
        rows, columns = self.description.game.shape
        if rows != columns or rows < 2:
            raise InputError("Residents keep one action in both roles, so the game must be square.")
        if not self.description.degrees[:, 0].all():
            raise InputError(f"The first resident, {self.description.agents[0]}, has no neighbour.")
        return rows

    @functools.cached_property
    def fits(self) -> np.ndarray:
        """(game, the other's action, own action): a best reply, their own if it is one."""
        payoffs = np.array([mean_payoffs(game).T for game in self.core.games])
        is_best = np.isclose(payoffs, payoffs.max(axis=2, keepdims=True))
        return np.where(is_best, np.arange(payoffs.shape[2]), payoffs.argmax(axis=2)[..., None])

    def choose(self, observations: np.ndarray) -> np.ndarray:
        characters.show(self.character, self.streams.reshape(self.shape), self.states, self.shown)
        self._meant = self.character.shows[self.states]
        return self._as_actions(self.shown)

    def greedy(self) -> np.ndarray:
        """Their choice of the last round, without noise."""
        return self._as_actions(self._meant[:, None].repeat(self.shape[1], axis=1))

    def observe(self, *step: Any) -> None:
        games = self.view.games(step[4])[self.description.offsets[: -1 : self.shape[1]]]
        theirs = games[:, PARTNER_ACTION].astype(np.int64)
        fits = self.fits[self.core.societies.games, theirs, self._meant]
        fits = np.where(games[:, PLAYED], fits, self._meant)
        characters.move_on(self.character, self.streams.reshape(self.shape), fits, self.states)

    def forget(self, copies: np.ndarray) -> None:
        super().forget(copies)
        self._meant = self.character.shows[self.states]

    def _as_actions(self, choices: np.ndarray) -> np.ndarray:
        return choices * (self.description.game.shape[0] + 1 if self.description.roles else 1)


class GridResidents(Residents):
    """Each choice is a convention of the drawn habit. It walks that route, and never gives way.

    The fit is its own convention after a success, and else the other one.
    """

    family = "grid"

    def count_choices(self) -> int:
        if not isinstance(self.core, DrawnMatches) or self.description.seats.tolist() != [1]:
            raise InputError(
                "On a grid, residents need drawn layouts and the seat 1. See scripted."
            )
        return 2

    def choose(self, observations: np.ndarray) -> np.ndarray:
        core, copies = self.core, np.arange(self.shape[0])
        moves = core.routes[copies, core.field("round"), self.shown[:, 0], core.field("step")]
        return core.views.actions_for(moves[:, None].astype(np.int64), [1])

    def observe(self, *step: Any) -> None:
        outcomes = self.core.field("outcome")
        if len(over := np.flatnonzero(outcomes & ROUND_OVER)):
            fits = self.shown[over, 0] ^ (outcomes[over] & SUCCEEDED != SUCCEEDED)
            states, streams = self.states[over], self.streams[over, None]
            characters.move_on(self.character, streams, fits, states)
            self.states[over], self.streams[over] = states, streams[:, 0]
            self._commit(over)

    def forget(self, copies: np.ndarray) -> None:
        super().forget(copies)
        self._commit(np.flatnonzero(copies))

    def secrets(self) -> np.ndarray:
        """With the moves of its route in this round."""
        copies = np.arange(self.shape[0])
        route = self.core.routes[copies, self.core.field("round"), self.shown[:, 0]]
        return np.hstack([super().secrets(), np.eye(5)[route].reshape(len(copies), -1)])

    def _commit(self, copies: np.ndarray) -> None:
        streams, shown = self.streams[copies, None], self.shown[copies]
        characters.show(self.character, streams, self.states[copies], shown)
        self.streams[copies], self.shown[copies] = streams[:, 0], shown


def mean_payoffs(game: Any) -> np.ndarray:
    """A player's, over both roles: (own action, the partner's action)."""
    return (game.expected[..., 0] + game.expected[..., 1].T) / 2
