"""A partner's character, as a small automaton: how to play one, and how to infer its state.

In each round the automaton shows a choice: an action on a network, or a convention on a grid. Then
it moves on, perhaps by the *fit*: the choice that would have suited what the other side did.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from norm_envs.kernels.compiled import inline_kernel, kernel
from norm_envs.kernels.streams import below, uniform

State = tuple[int, ...]  # Its first number is the choice that it shows.
Move = Callable[[State, int], Mapping[State, float]]  # From a state and the fit, the next states.


class Character(NamedTuple):
    """An automaton, or several side by side of which a partner draws one."""

    start: np.ndarray  # (state,): the chance to begin there
    shows: np.ndarray  # (state,)
    noise: np.ndarray  # (state,): the chance of a random choice in place of that one
    kind: np.ndarray  # (state,): which of the `joined` parts it belongs to
    following: np.ndarray  # (state, fit, branch)
    chances: np.ndarray  # (state, fit, branch)

    @property
    def choices(self) -> np.ndarray:
        """The chance of each choice: (state, choice)."""
        size = self.following.shape[1]
        return np.eye(size)[self.shows] * (1 - self.noise[:, None]) + self.noise[:, None] / size

    @property
    def reacts(self) -> np.ndarray:
        """Marks the states that move on by the fit."""
        tables = np.stack([self.following, self.chances])
        return (tables != tables[:, :, :1]).any(axis=(0, 2, 3))

    def with_noise(self, levels: Iterable[float]) -> "Character":
        """The same, with one of these levels of noise, or its own where that is higher."""
        return joined([self._replace(noise=np.maximum(self.noise, level)) for level in levels])


def automaton(size: int, starts: Iterable[State], move: Move) -> Character:
    """The character that begins in one of `starts`. A state that shows -1 chooses at random."""
    states = list(dict.fromkeys(starts))
    places, first, rows = {state: place for place, state in enumerate(states)}, len(states), []
    for state in states:
        rows.append([move(state, fit) for fit in range(size)])
        for target in (target for branches in rows[-1] for target in branches):
            if places.setdefault(target, len(states)) == len(states):
                states.append(target)
    chances = np.zeros((len(states), size, max(len(each) for row in rows for each in row)))
    following = np.zeros(chances.shape, np.int64)
    for place, fit in np.ndindex(chances.shape[:2]):
        for branch, (target, chance) in enumerate(rows[place][fit].items()):
            following[place, fit, branch], chances[place, fit, branch] = places[target], chance
    shows, start = np.array([state[0] for state in states]), np.arange(len(states)) < first
    return Character(start / first, shows.clip(0), 1.0 * (shows < 0), 0 * shows, following, chances)


def joined(parts: Sequence[Character], weights: Sequence[float] | None = None) -> Character:
    """The character that is one of `parts`, by default with equal chances."""
    shares = np.ones(len(parts)) if weights is None else np.array(weights, float)
    branches, first, tables = max(part.chances.shape[2] for part in parts), 0, []
    for kind, (part, share) in enumerate(zip(parts, shares / shares.sum(), strict=True)):
        padding = (0, 0), (0, 0), (0, branches - part.chances.shape[2])
        moves = np.pad(part.following + first, padding), np.pad(part.chances, padding)
        tables.append((part.start * share, part.shows, part.noise, 0 * part.shows + kind, *moves))
        first += len(part.start)
    return Character(*map(np.concatenate, zip(*tables, strict=True)))


@kernel
def begin(
    character: Character, streams: np.ndarray, copies: np.ndarray, states: np.ndarray
) -> None:
    """Draw a first state in the copies of a mask. `streams` has the axes (copy, member)."""
    for copy in range(len(states)):
        if copies[copy]:
            states[copy] = _pick(character.start, uniform(streams[copy], 0))


@kernel
def show(character: Character, streams: np.ndarray, states: np.ndarray, out: np.ndarray) -> None:
    """Each member's choice (copy, member). The members share a state, and slip by themselves."""
    for copy, state in enumerate(states):
        for member in range(out.shape[1]):
            out[copy, member] = character.shows[state]
            if uniform(streams[copy], member) < character.noise[state]:
                out[copy, member] = below(streams[copy], member, character.following.shape[1])


@kernel
def move_on(
    character: Character, streams: np.ndarray, fits: np.ndarray, states: np.ndarray
) -> None:
    """Draw each copy's next state."""
    for copy, state in enumerate(states):
        branch = _pick(character.chances[state, fits[copy]], uniform(streams[copy], 0))
        states[copy] = character.following[state, fits[copy], branch]


@kernel
def infer(
    character: Character, beliefs: np.ndarray, evidence: np.ndarray, fits: np.ndarray, out: Any
) -> None:
    """From `beliefs` (row, state) about this round, write those about the next.

    `evidence` (row, state) is the likelihood of what was seen, and `fits` (row, choice) the fit
    for a partner who shows that choice. Evidence that no state explains is passed over.
    """
    for row, belief in enumerate(beliefs):
        total = 0.0
        for state in range(len(belief)):
            total, out[row, state] = total + belief[state] * evidence[row, state], 0
        for state in range(len(belief)):
            weight = belief[state] * (evidence[row, state] / total if total > 0 else 1.0)
            fit = fits[row, character.shows[state]]
            for branch in range(character.chances.shape[2] if weight > 1e-30 else 0):
                target = character.following[state, fit, branch]
                out[row, target] += weight * character.chances[state, fit, branch]


@inline_kernel
def _pick(chances: np.ndarray, draw: float) -> int:
    picked = 0
    for index, chance in enumerate(chances):
        if chance > 0 and draw >= 0:
            picked, draw = index, draw - chance
    return picked
