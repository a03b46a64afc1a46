"""The kinds of partner, game and graph that only tests draw, joined to the training ones."""

import functools
from collections.abc import Callable, Iterable, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from norm_agents import training_kinds
from norm_agents.characters import Character, State, automaton, joined
from norm_agents.training_kinds import rota, singles
from norm_envs import Game, InputError, Lottery, make_game
from norm_envs.checks import one_of


def cycling(size: int) -> Character:
    """Goes round three choices. With only two, it plays aaab."""
    return rota(size, ["abc" if size > 2 else "aaab"])


def shifts(size: int) -> Character:
    """Takes two choices in turn, for two rounds each."""
    return rota(size, ["aabb"])


def flipping(size: int, first: int = 4, last: int = 12) -> Character:
    """Takes another choice once and for good, in one of the rounds from `first` to `last`."""

    def move(state: State, fit: int) -> dict[State, float]:
        choice, number = state[0], state[1] + 1
        if not number:
            return {state: 1}
        chance = 1 / (last - number + 1) if number >= first else 0
        flips = {(other, -1): chance / (size - 1) for other in range(size) if other != choice}
        return flips | ({(choice, number): 1 - chance} if number < last else {})

    return automaton(size, [(choice, 0) for choice in range(size)], move)


def drifting(size: int) -> Character:
    """Moves to the next choice every five to seven rounds, always the same way round."""

    def move(state: State, fit: int) -> dict[State, float]:
        choice, way, age = state
        chance = 1 / (7 - age) if age >= 4 else 0
        moved = {((choice + way) % size, way, 0): chance}
        return moved | ({(choice, way, age + 1): 1 - chance} if age < 6 else {})

    return automaton(size, [(c, way, 0) for c in range(size) for way in (1, -1)], move)


def wavering(size: int) -> Character:
    """Has a first and a second choice, and takes the second in 15% of the rounds."""
    starts = [(first, first, second) for first, second in permutations(range(size), 2)]
    return automaton(size, starts, lambda s, _: {(s[1], *s[1:]): 0.85, (s[2], *s[1:]): 0.15})


def moody(size: int) -> Character:
    """Keeps its choice, but for spells of random play that last two rounds on average."""

    def move(state: State, fit: int) -> dict[State, float]:
        calm = 0.5 if state[0] < 0 else 0.85
        return {(state[1], state[1]): calm, (-1, state[1]): 1 - calm}

    return automaton(size, [(choice, choice) for choice in range(size)], move)


def hesitant(size: int) -> Character:
    """Gives way once the same other choice would have suited two, or three, rounds in a row."""

    def move(patience: int, state: State, fit: int) -> dict[State, float]:
        choice, asked, times = state
        times = 1 + times * (fit == asked)
        return {(fit, fit, 0) if fit == choice or times == patience else (choice, fit, times): 1}

    starts = [(choice, choice, 0) for choice in range(size)]
    return joined([automaton(size, starts, functools.partial(move, times)) for times in (2, 3)])


def tallying(size: int) -> Character:
    """Grows surer of its choice while that suits, up to three times, and gives way at a doubt."""

    def move(state: State, fit: int) -> dict[State, float]:
        choice, sureness = state[0], state[1] + (1 if fit == state[0] else -1)
        return {(fit, 0) if sureness < 0 else (choice, min(sureness, 3)): 1}

    return automaton(size, [(choice, 1) for choice in range(size)], move)


def restless(size: int) -> Character:
    """Keeps a choice that suits, and otherwise draws one at random."""
    anew = dict.fromkeys(singles(size), 1 / size)
    return automaton(
        size, singles(size), lambda state, fit: {state: 1} if state[0] == fit else anew
    )


_HELD_OUT = cycling, shifts, flipping, drifting, wavering, moody, hesitant, tallying, restless
KINDS: dict[str, Callable[..., Character]] = training_kinds.KINDS | {
    kind.__name__: kind for kind in _HELD_OUT
}


def _symmetric(payoffs: Sequence[Sequence[float]]) -> Game:
    """The game in which either role earns `payoffs[own action][partner's action]`."""
    return Game.from_matrices(np.array(payoffs), np.transpose(payoffs))


def _lottery(payoffs: np.ndarray) -> Game:
    return Game([[Lottery([mean - 0.5, mean + 0.5]) for mean in row] for row in payoffs.tolist()])


GAMES: dict[str, Callable[[], Iterable[Any]]] = {
    **{name: tables.copy for name, tables in training_kinds.GAMES.items()},
    "risky": lambda: [make_game("high_penalty").expected[..., 0] / 10],
    "lottery": lambda: [
        _lottery(0.8 * training_kinds.GAMES[n][0]) for n in ("matching", "opposing")
    ],
    "passing": lambda: [1 - 2 * np.eye(3)],
    "stag_hunt": lambda: [_symmetric([[1, -1, -1], [-0.6, 0.3, -0.6], [-1, -1, 0.6]])],
    "unequal": lambda: [_symmetric([[-1, -1, 1], [-1, 0.6, -1], [0.3, -1, -1]])],
}

# Each kind of graph, as the options of the topologies that it may be.
GRAPHS: dict[str, list[dict[str, Any]]] = {
    "star": [],
    "ring": [{"topology": "ring", "degree": degree} for degree in (2, 4)],
    "complete": [{"topology": "complete"}],
    "lattice": [{"topology": "lattice"}],
    "small_world": [{"topology": "small_world", "degree": 4, "rewire": 0.3}],
    "scale_free": [{"topology": "scale_free", "degree": 4}],
}


def chosen_kinds(what: str, names: Any, known: Iterable[str]) -> list[str]:
    """The checked names of a list of kinds."""
    if not isinstance(names, list | tuple) or not names:
        raise InputError(
            f"The kinds of {what} must be a list of some of: {', '.join(known)}. Not {names!r}."
        )
    return [one_of(f"kind of {what}", name, known) for name in dict.fromkeys(names)]
