"""The partners and games of the benchmark's training split. `bayes` may know these, and no others.

A kind of partner is a function from the number of choices to a `Character`.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from norm_agents.characters import Character, State, automaton, joined
from norm_envs.kernels.streams import as_units, new_streams


def singles(size: int) -> list[State]:
    """A state for each choice."""
    return [(choice,) for choice in range(size)]


def turn(state: State, fit: int) -> dict[State, float]:
    """The move of a rota, whose state is its coming choices."""
    return {(*state[1:], state[0]): 1}


def rota(size: int, patterns: Iterable[Sequence[str]]) -> Character:
    """Repeats one of the patterns, from any place in it. Its letters stand for distinct choices."""

    def starts(pattern: Sequence[str]) -> Iterator[State]:
        letters = sorted(set(pattern))
        for choices in itertools.permutations(range(size), len(letters)):
            turns = [choices[letters.index(letter)] for letter in pattern]
            yield from ((*turns[place:], *turns[:place]) for place in range(len(turns)))

    fitting = [pattern for pattern in patterns if len(set(pattern)) <= size]
    return joined([automaton(size, starts(p), turn) for p in fitting])


def steady(size: int) -> Character:
    """Keeps its choice, whatever happens."""
    return rota(size, ["a"])


def lapsing(size: int) -> Character:
    """Keeps its choice, but a quarter of the rounds take the whole group to a random one."""

    def move(state: State, fit: int) -> dict[State, float]:
        return {(c, state[1]): 0.25 / size + 0.75 * (c == state[1]) for c in range(size)}

    return automaton(size, [(choice, choice) for choice in range(size)], move)


def changing(size: int) -> Character:
    """Takes another choice for good, with a chance of 6% or 15% in each round."""

    def move(chance: float, state: State, fit: int) -> dict[State, float]:
        return dict.fromkeys(singles(size), chance / (size - 1)) | {state: 1 - chance}

    return joined(
        [automaton(size, singles(size), functools.partial(move, p)) for p in (0.06, 0.15)]
    )


def alternating(size: int) -> Character:
    """Takes two choices in turn."""
    return rota(size, ["ab"])


def uneven(size: int) -> Character:
    """Repeats an uneven rota: aab, abac or aabc."""
    return rota(size, ["aab", "abac", "aabc"])


def following(size: int) -> Character:
    """Takes the choice that suits your last one, with a chance of 30%, 60% or 100%."""

    def move(chance: float, state: State, fit: int) -> dict[State, float]:
        return {state: 1} if state[0] == fit else {(fit,): chance, state: 1 - chance}

    movers = (functools.partial(move, chance) for chance in (0.3, 0.6, 1))
    return joined([automaton(size, singles(size), each) for each in movers])


def swapping(size: int) -> Character:
    """Takes two choices in turn, but waits with each until it has suited you."""
    pairs = itertools.permutations(range(size), 2)
    return automaton(size, pairs, lambda state, fit: {state[::-1] if state[0] == fit else state: 1})


KINDS: dict[str, Callable[[int], Character]] = {
    kind.__name__: kind
    for kind in (steady, lapsing, changing, alternating, uneven, following, swapping)
}

GAMES_OF_A_KIND, BEST = 128, 1.0
Range = tuple[float, float]
_SAME, _OPPOSITE = np.eye(3, dtype=bool), np.eye(3, dtype=bool)[::-1]


def _games(name: str, hits: Range, misses: Range, *norms: np.ndarray) -> list[np.ndarray]:
    """Symmetric matrices with payoffs from these ranges. One norm always pays `BEST`."""
    games = []
    draws = as_units(new_streams(name, np.arange(GAMES_OF_A_KIND, dtype=np.uint64), range(9)))
    for cells, units in zip(itertools.cycle(norms), draws.reshape(-1, 3, 3)):
        units = np.triu(units) + np.triu(units, 1).T
        game = np.where(cells, np.interp(units, (0, 1), hits), np.interp(units, (0, 1), misses))
        games.append(np.where(cells & (units == units[cells].max()), BEST, game))
    return list(np.unique(np.round(games, 2), axis=0))


# Each kind's payoff matrices. Both players get the same.
GAMES = {
    "matching": _games("matching", (1, 1), (-1, -1), _SAME),
    "opposing": _games("opposing", (1, 1), (-1, -1), _OPPOSITE),
    "ranked": _games("ranked", (0, 0.4), (-1, -0.3), _SAME, _OPPOSITE),
    "irregular": _games("irregular", (0.3, 1), (-2, 0), _SAME, _OPPOSITE),
}
