"""The symmetries of a game: renamings of actions that keep both players' payoff distributions.

A game with 20 equal conventions has 20! of them, so they are never listed. They are kept as a
stabiliser chain, from which a uniform draw takes one choice for each level.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from norm_envs.checks import InputError
from norm_envs.network.game import Game

MAX_SEARCH_STEPS = 50_000


class Symmetries(NamedTuple):
    """Every symmetry is, in exactly one way, a product of one permutation from each level.

    A permutation acts on points: the row actions, then the column actions.
    """

    permutations: np.ndarray  # (permutations, points)
    levels: np.ndarray  # (levels + 1,): where each level's permutations start


def hiding_symmetries(game: Game, roles: bool) -> Symmetries:
    """The game's symmetries, which must move every norm if private labels are to hide it."""
    symmetries = find_symmetries(game, roles)
    fixed = (symmetries.permutations == np.arange(sum(game.shape))).all(axis=0)
    for row, column in game.norms:
        if fixed[row] and fixed[game.shape[0] + column]:
            raise InputError(
                "private_labels would hide nothing: every symmetry of this game leaves the norm "
                f"{(row, column)} in place."
            )
    if fixed.all():
        raise InputError("private_labels would hide nothing: this game has no symmetry.")
    return symmetries


def find_symmetries(game: Game, roles: bool) -> Symmetries:
    """All symmetries. Without roles, rows and columns are renamed alike."""
    rows, columns = game.shape
    colours = _cell_colours(game)
    if roles:
        colours = np.pad(colours, ((0, columns), (rows, 0)), constant_values=-1)
    np.fill_diagonal(colours, -3 - colours.diagonal())  # So that only a point matches a point.
    levels = _Search(colours).stabiliser_chain()
    permutations = np.array([p for level in levels for p in level], np.uint8)
    permutations = permutations.reshape(-1, len(colours))
    if not roles:
        permutations = np.hstack([permutations, permutations + rows])
    return Symmetries(permutations, np.cumsum([0, *map(len, levels)]))


def _cell_colours(game: Game) -> np.ndarray:
    """A number for each cell, equal where each player's payoff has the same distribution."""

    def distribution(payoffs: np.ndarray, chances: np.ndarray) -> frozenset[tuple[float, str]]:
        merged: dict[float, float] = defaultdict(float)
        for payoff, chance in zip(payoffs.tolist(), chances.tolist(), strict=True):
            merged[float(f"{payoff:.15g}")] += chance  # So 0.1 + 0.2 is 0.3 at every scale.
        return frozenset((payoff, f"{chance:.12g}") for payoff, chance in merged.items())

    known: dict[object, int] = {}
    colours = np.empty(game.shape, np.int64)
    for cell in np.ndindex(game.shape):
        key = tuple(distribution(own, game.probabilities[cell]) for own in game.outcomes[cell].T)
        colours[cell] = known.setdefault(key, len(known))
    return colours


class _Search:
    """Backtracking for the permutations `p` with `colours[p[u], p[v]] == colours[u, v]`.

    `allowed[u, v]` says that point `u` may still go to point `v`.
    """

    def __init__(self, colours: np.ndarray) -> None:
        self.colours = colours
        self.steps = 0

    def stabiliser_chain(self) -> list[list[np.ndarray]]:
        """For each point, a symmetry to each place it can go while earlier points stay put."""
        points = len(self.colours)
        profiles = np.hstack([np.sort(self.colours), np.sort(self.colours.T)])
        allowed = [(profiles[:, None] == profiles).all(axis=2)]
        for point in range(points - 1):
            allowed.append(self._send(allowed[-1], point, point))
        generators: list[np.ndarray] = []
        levels = []
        for point in reversed(range(points)):
            orbit = {point: np.arange(points)}
            for image in np.flatnonzero(allowed[point][point]).tolist():
                if image not in orbit:
                    found = self._complete(self._send(allowed[point], point, image))
                    if found is not None:
                        generators.append(found)
                        _close(orbit, generators)
            if len(orbit) > 1:
                levels.append(list(orbit.values()))
        return levels[::-1]

    def _send(self, allowed: np.ndarray, point: int, image: int) -> np.ndarray:
        self.steps += 1
        if self.steps > MAX_SEARCH_STEPS:
            raise InputError("This game's symmetries are too costly to find for private_labels.")
        outgoing = self.colours[point][:, None] == self.colours[image]
        incoming = self.colours[:, point][:, None] == self.colours[:, image]
        return allowed & outgoing & incoming

    def _complete(self, allowed: np.ndarray) -> np.ndarray | None:
        choices = allowed.sum(axis=1)
        if not choices.all() or not allowed.any(axis=0).all():
            return None
        if (choices == 1).all():
            images = allowed.argmax(axis=1)
            return images if (self.colours[np.ix_(images, images)] == self.colours).all() else None
        point = int(np.where(choices > 1, choices, len(choices) + 1).argmin())
        for image in np.flatnonzero(allowed[point]).tolist():
            if (found := self._complete(self._send(allowed, point, image))) is not None:
                return found
        return None


def _close(orbit: dict[int, np.ndarray], generators: list[np.ndarray]) -> None:
    """Add every place that the generators lead to, each with a symmetry that goes there."""
    frontier = list(orbit)
    for place in frontier:
        for generator in generators:
            if (image := int(generator[place])) not in orbit:
                orbit[image] = generator[orbit[place]]
                frontier.append(image)
